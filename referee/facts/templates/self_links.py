"""Two foreign keys to one table never agree: no flight lands where it left."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from referee.engines import ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.joins import parents_in, simple_keys
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class NoSelfLink(RowFact):
    foreign_key: ForeignKey

    @property
    def broken(self) -> str:
        return " = ".join(map(quote, self.names))

    def holds(self, row: Record) -> bool:
        return row[self.names[0]] is None or row[self.names[0]] != row[self.names[1]]

    def repair(self, row: Record, draft: Draft) -> None:
        name, weight = self.weakest(row, draft)
        if others := [key for key in parents_in(draft, self.foreign_key) if key != row[name]]:
            draft.set(self.table, row, name, draft.rng.choice(others), weight)


def find(visible: Visible) -> Iterator[Fact]:
    for one, other in combinations(simple_keys(visible), 2):
        if (one.child, one.parent, one.keys) == (other.child, other.parent, other.keys):
            fact = NoSelfLink(visible, one.child, (*other.columns, *one.columns), one)
            if all(map(fact.holds, fact.profile.rows)):
                yield fact
