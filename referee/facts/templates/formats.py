"""A code keeps the start and the punctuation that all of its column's have: `TR%_%`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from referee.engines import ColumnRef, Value
from referee.engines.structure import TextIndex
from referee.facts.evidence import Evidence
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.likeness import Likeness, punctuation
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible

DIGIT = re.compile("[0-9]")


@dataclass(frozen=True, eq=False)
class Formatted(RowFact):
    likeness: Likeness

    @property
    def broken(self) -> str:
        return f"NOT ({self.likeness.sql(self.names[0])})"

    def holds(self, row: Record) -> bool:
        return row[self.names[0]] is None or self.likeness.fits(row[self.names[0]])

    def allows(self, ref: ColumnRef, value: Value) -> bool:
        return value is None or self.likeness.fits(value)


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        for name in profile.table.stored:
            fmt, values = profile.columns[name].format, profile.columns[name].sample_rows
            is_code = fmt.kind is Kind.TEXT and not isinstance(fmt.structure, TextIndex)
            if not is_code or fmt.is_json or not values:
                continue
            if all(isinstance(value, str) and DIGIT.search(value) for value in values):
                marks = min((punctuation(str(v)[len(fmt.prefix) :]) for v in values), key=len)
                likeness = Likeness(fmt.prefix, marks)
                if (fmt.prefix or marks) and all(map(likeness.fits, values)):
                    evidence = Evidence.of_count(len(values))
                    yield Formatted(visible, table, (name,), likeness, basis=evidence)
