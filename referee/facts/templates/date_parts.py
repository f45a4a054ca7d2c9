"""A column holds the year or the month of a date in its row."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind, day_in, number_in, with_day
from referee.facts.profile.visible import Visible

UNITS = {"year": ("1, 4", 9999), "month": ("6, 2", 12)}
"""Where each stands in a date's text, and its largest value."""


@dataclass(frozen=True, eq=False)
class DatePart(RowFact):
    """`names` are the part, then the date."""

    unit: str

    @property
    def broken(self) -> str:
        part, date = map(quote, self.names)
        digits = f"substr(CAST({date} AS TEXT), {UNITS[self.unit][0]})"
        return f"CAST({part} AS INTEGER) <> CAST({digits} AS INTEGER)"

    def holds(self, row: Record) -> bool:
        part, day = row[self.names[0]], day_in(row[self.names[1]])
        return part is None or day is None or number_in(part) == getattr(day, self.unit)

    def repair(self, row: Record, draft: Draft) -> None:
        (part, date), (name, weight) = self.names, self.weakest(row, draft)
        day, number = day_in(row[date]), int(number_in(row[part]) or 0)
        assert day is not None
        if name == date and 1 <= number <= UNITS[self.unit][1]:
            year, month = (number, day.month) if self.unit == "year" else (day.year, number)
            moved = day.replace(year, month, min(day.day, monthrange(year, month)[1]))
            draft.set(self.table, row, date, with_day(str(row[date]), moved), weight)
        else:
            value = self.profile.columns[part].format.number(getattr(day, self.unit))
            draft.set(self.table, row, part, value, weight)


def find(visible: Visible) -> Iterator[Fact]:
    for table in visible.tables:
        numbers = visible.of_kind(table, Kind.INTEGER, Kind.REAL, Kind.NUMERAL)
        for number, date, unit in product(numbers, visible.of_kind(table, Kind.DATE), UNITS):
            yield from DatePart(visible, table, (number, date), unit).if_seen()
