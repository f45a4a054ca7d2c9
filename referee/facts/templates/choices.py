"""A flag has no third value, and ratings from 1 to 5 have no 6."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from referee.engines import ColumnRef, Value
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence, Given
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.calendars import YEAR
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import TableProfile
from referee.facts.profile.values import normalized, number_in
from referee.facts.profile.visible import Visible

LONGEST_SCALE = 12
ROWS_A_STEP = 4
COUNTING = re.compile(r"(?i:(\b|_)(count|qty|quantity|units|total|amount)(\b|_))|[a-z]Count$")


@dataclass(frozen=True, eq=False)
class Choices(RowFact):
    values: tuple[Value, ...]

    @property
    def broken(self) -> str:
        return f"NOT ({self.visible.among(self.names[0], self.values)})"

    def holds(self, row: Record) -> bool:
        return row[self.names[0]] is None or row[self.names[0]] in self.values

    def allows(self, ref: ColumnRef, value: Value) -> bool:
        return value is None or value in self.values

    def repair(self, row: Record, draft: Draft) -> None:
        draft.set(self.table, row, self.names[0], draft.rng.choice(self.values))

    def is_foreign(self, constant: Value) -> bool:
        """Whether it says nothing of these values: it is no part of one, and far above a scale."""
        numbers = [number for number in map(number_in, self.values) if number is not None]
        if numbers:
            return (number_in(constant) or 0) > max(LONGEST_SCALE, 2 * max(numbers))
        text = str(normalized(constant)).strip("%*")
        own = (str(normalized(value)) for value in self.values)
        return not any(text in value or text.startswith(value) for value in own)

    def widened(self, values: Sequence[Value]) -> "Choices":
        return replace(self, values=tuple(dict.fromkeys([*self.values, *values])))


def find(visible: Visible) -> Iterator[Fact]:
    referring = {child for fk in visible.foreign_keys for child, _ in fk.pairs}
    for table, profile in visible.tables.items():
        for declared in profile.table.columns:
            name, column = declared.name, profile.columns[declared.name]
            fmt, values = column.format, column.format.examples
            if declared.choices:
                yield Choices(visible, table, (name,), declared.choices, basis=Given.DECLARED)
            if declared.generated or column.unique or ColumnRef(table, name) in referring:
                continue
            if COUNTING.search(name):
                continue
            if {*values} == {0, 1}:
                yield Choices(visible, table, (name,), values)
                continue
            known = sum(row[name] is not None for row in profile.rows)
            is_small = fmt.kind.is_number and not fmt.decimals and fmt.low in (0, 1)
            is_scale = is_small and fmt.high <= LONGEST_SCALE and _is_reached(profile, name, known)
            if is_scale and known >= ROWS_A_STEP * len(values) > 8:
                steps = map(fmt.number, range(int(fmt.low), int(fmt.high) + 1))
                values = tuple(dict.fromkeys([*values, *steps]))
            elif len(column.sample_rows) != 2 or fmt.decimals or YEAR.search(str(values[0])):
                continue  # Two prices are no flag, and nor are two years.
            yield Choices(visible, table, (name,), values, basis=Evidence.of_count(known))


def _is_reached(profile: TableProfile, name: str, known: int) -> bool:
    """Whether a fair share of the rows has the highest value. Counts thin out, and have no end."""
    fmt = profile.columns[name].format
    highest = sum(number_in(row[name]) == fmt.high for row in profile.rows)
    return highest * ROWS_A_STEP * len(fmt.examples) >= known
