"""One date or number of a row is never above another: a stay starts before it ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible

MOST_DATES = 8
VALUES_TRIED = 8
LONGEST_GAP_DAYS = 30


@dataclass(frozen=True, eq=False)
class Order(RowFact):
    """`names` are the later column, then the earlier."""

    @property
    def broken(self) -> str:
        return " < ".join(map(quote, self.names))

    def holds(self, row: Record) -> bool:
        late: Any = row[self.names[0]]
        try:
            return bool(late >= row[self.names[1]])
        except TypeError:
            return True

    def repair(self, row: Record, draft: Draft) -> None:
        name, weight = self.weakest(row, draft)
        fmt, rng, is_late = self.profile.columns[name].format, draft.rng, name == self.names[0]
        gap = rng.randint(1, LONGEST_GAP_DAYS) * fmt.is_dated * (1 if is_late else -1)
        near = [fmt.shifted(v, gap, rng) for v in fmt.values_for(row[self.names[is_late]], rng)]
        for value in (*rng.choices(fmt.examples, k=VALUES_TRIED), *near):
            if self.holds(row | {name: value}):
                draft.set(self.table, row, name, value, weight)
                return


def find(visible: Visible) -> Iterator[Fact]:
    for table in visible.tables:
        for names in (visible.of_kind(table, Kind.DATE)[:MOST_DATES], visible.measures(table)):
            for pair in permutations(names, 2):
                yield from Order(visible, table, pair).if_seen()
