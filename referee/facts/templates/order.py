"""One date or number of a row is never above another: a stay starts before it ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.ordering import Ordering
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible

MOST_DATES = 8


@dataclass(frozen=True, eq=False)
class Order(RowFact):
    """`names` are the later column, then the earlier."""

    ordering: Ordering

    @property
    def broken(self) -> str:
        return " < ".join(self.ordering.sql(quote(name)) for name in self.names)

    def holds(self, row: Record) -> bool:
        return self.ordering.sign(row[self.names[0]], row[self.names[1]]) != -1

    def repair(self, row: Record, draft: Draft) -> None:
        name, weight = self.weakest(row, draft)
        fmt, is_late = self.profile.columns[name].format, name == self.names[0]
        signs = (0, 1) if is_late else (0, -1)
        value = self.ordering.value_beside(row[self.names[is_late]], signs, fmt, draft.rng)
        if value is not None:
            draft.set(self.table, row, name, value, weight)


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        for names in (visible.of_kind(table, Kind.DATE)[:MOST_DATES], visible.measures(table)):
            for pair in permutations(names, 2):
                ordering = Ordering.of(*(profile.columns[name].format for name in pair))
                yield from Order(visible, table, pair, ordering).if_seen()
