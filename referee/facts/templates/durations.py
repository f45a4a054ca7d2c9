"""A column holds the time between two dates of its row, in days, hours, minutes or seconds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.moments import seconds_in, with_seconds
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible
from referee.facts.templates.arithmetic import ROUNDING

MOST_DATES = 6
UNITS = ((86_400, 10), (86_400, 19), (3_600, 19), (60, 19), (1, 19))
"""In seconds, each with how much of a date's text counts: nights ignore the time of day."""


@dataclass(frozen=True, eq=False)
class Duration(RowFact):
    """`names` are the duration, the end and the start."""

    unit: int
    read: int

    @property
    def broken(self) -> str:
        own, *dates = map(quote, self.names)
        seconds = self.visible.database.engine.spellings.seconds
        end, start = (seconds.format(f"substr(CAST({d} AS TEXT), 1, {self.read})") for d in dates)
        return f"abs({own} - ({end} - {start}) / {self.unit}.0) > {self._tolerance}"

    @property
    def _tolerance(self) -> float:
        return self.profile.columns[self.names[0]].format.step * ROUNDING

    def holds(self, row: Record) -> bool:
        own, between = number_in(row[self.names[0]]), self._between(row)
        return own is None or between is None or abs(own - between) <= self._tolerance

    def repair(self, row: Record, draft: Draft) -> None:
        """A date moves if it may. Where it is too coarse to fit, the duration follows it."""
        own, (name, weight) = self.names[0], self.weakest(row, draft)
        if name != own:
            short = round(((number_in(row[own]) or 0) - (self._between(row) or 0)) * self.unit)
            moved = (seconds_in(row[name]) or 0) + (short if name == self.names[1] else -short)
            draft.set(self.table, row, name, with_seconds(row[name], moved), weight)
        if not self.holds(row):
            value = self.profile.columns[own].format.number(self._between(row) or 0)
            draft.set(self.table, row, own, value, weight)

    def _between(self, row: Record) -> float | None:
        end, start = (seconds_in(str(row[name])[: self.read]) for name in self.names[1:])
        return None if end is None or start is None else (end - start) / self.unit


def find(visible: Visible) -> Iterator[Fact]:
    for table in visible.tables:
        pairs = permutations(visible.of_kind(table, Kind.DATE)[:MOST_DATES], 2)
        for own, dates in product(visible.measures(table), pairs):
            facts = (Duration(visible, table, (own, *dates), *unit) for unit in UNITS)
            yield from filter(None, [next((f for each in facts for f in each.if_seen()), None)])
