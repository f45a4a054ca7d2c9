"""A column holds no NULL, empty text, zero or other sign if its visible rows hold none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class Excluded(RowFact):
    condition: str
    """With `{}` for the column."""
    test: Callable[[Value], bool]

    @property
    def broken(self) -> str:
        return self.condition.format(quote(self.names[0]))

    def holds(self, row: Record) -> bool:
        return not self.test(row[self.names[0]])

    def allows(self, ref: ColumnRef, value: Value) -> bool:
        return not self.test(value)


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        for declared in profile.table.columns:
            if declared.generated:
                continue
            names, column = (declared.name,), profile.columns[declared.name]
            fmt = column.format
            if not (column.nullable or declared.not_null):
                yield Excluded(visible, table, names, "{} IS NULL", lambda value: value is None)
            if not fmt.kind.is_number:
                if "" not in column.sample_rows and fmt.kind is not Kind.BLOB:
                    yield Excluded(visible, table, names, "CAST({} AS TEXT) = ''", _is_empty)
                continue
            is_text = fmt.kind is Kind.NUMERAL
            if fmt.low >= 0:
                negative = "substr({}, 1, 1) = '-'" if is_text else "{} < 0"
                if not (is_text and any(str(v).startswith("-") for v in fmt.examples)):
                    yield Excluded(visible, table, names, negative, _is_negative)
            if 0 not in fmt.spellings:
                yield Excluded(visible, table, names, "{} = '0'" if is_text else "{} = 0", _is_zero)


def _is_empty(value: Value) -> bool:
    return value == ""


def _is_negative(value: Value) -> bool:
    return (number_in(value) or 0) < 0


def _is_zero(value: Value) -> bool:
    return number_in(value) == 0
