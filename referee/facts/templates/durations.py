"""A column holds the number of days between two dates of its row."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind, day_in, number_in
from referee.facts.profile.visible import Visible

MOST_DATES = 6
DAY_NUMBER = {"sqlite": "julianday(substr({}, 1, 10))", "postgres": "CAST({} AS DATE)"}


@dataclass(frozen=True, eq=False)
class Duration(RowFact):
    """`names` are the days, the end and the start."""

    @property
    def broken(self) -> str:
        days, *dates = map(quote, self.names)
        end, start = map(DAY_NUMBER[self.visible.database.engine.dialect].format, dates)
        return f"{days} <> {end} - {start}"

    def holds(self, row: Record) -> bool:
        days = self._between(row)
        return days is None or row[self.names[0]] in (None, days)

    def repair(self, row: Record, draft: Draft) -> None:
        name, weight = self.weakest(row, draft)
        fmt, days = self.profile.columns[name].format, self._between(row) or 0
        if name == self.names[0]:
            value = fmt.number(days)
        else:
            short = int(number_in(row[self.names[0]]) or 0) - days
            value = fmt.shifted(row[name], short if name == self.names[1] else -short, draft.rng)
        draft.set(self.table, row, name, value, weight)

    def _between(self, row: Record) -> int | None:
        end, start = day_in(row[self.names[1]]), day_in(row[self.names[2]])
        return (end - start).days if end and start else None


def find(visible: Visible) -> Iterator[Fact]:
    for table in visible.tables:
        pairs = permutations(visible.of_kind(table, Kind.DATE)[:MOST_DATES], 2)
        for days, dates in product(visible.measures(table), pairs):
            yield from Duration(visible, table, (days, *dates)).if_seen()
