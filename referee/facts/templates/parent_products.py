"""A number is another of its row times one of its parent: an amount is units times a price."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import ParentsByValue, ancestor_keys, join_parent, pairs_in, sampled_pairs
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import number_in
from referee.facts.profile.visible import Visible

TOLERANCE = 0.006
MOST_FACTORS = 6


@dataclass(frozen=True, eq=False)
class ParentProduct(Fact):
    foreign_key: ForeignKey
    amount: str
    units: str
    price: str
    """Of the parent."""

    @cached_property
    def violations(self) -> str:
        amount, units, price = map(quote, (self.amount, self.units, self.price))
        join = join_parent(self.visible, self.foreign_key, "p")
        differs = f"abs(c.{amount} - 1.0 * c.{units} * p.{price}) > {TOLERANCE}"
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {differs}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return self.refs(self.amount, self.units, *fk.columns) | {ColumnRef(fk.parent, self.price)}

    def mend(self, draft: Draft) -> None:
        """An amount that the gold tests is kept, as one unit, at another parent or a free price."""
        fk, table = self.foreign_key, self.table
        parents = ParentsByValue(draft, fk, self.price)
        one = self.profile.columns[self.units].format.number(1)
        for row, parent in pairs_in(draft, fk):
            if _holds(row, parent, self.amount, self.units, self.price):
                continue
            weights = [
                draft.weight(table, row, self.units),
                draft.weight(fk.parent, parent, self.price),
            ]
            own = draft.weight(table, row, self.amount)
            if own >= max(Weight.TESTED, *weights) and parents.adopt(row, row[self.amount]):
                draft.set(table, row, self.units, one, Weight.TESTED)
            elif own >= Weight.TESTED > max(weights):
                draft.set(table, row, self.units, one, Weight.TESTED)
                draft.set(fk.parent, parent, self.price, row[self.amount], Weight.TESTED)
            else:
                amount = (number_in(row[self.units]) or 0) * (number_in(parent[self.price]) or 0)
                draft.set(table, row, self.amount, round(amount, 6), max(weights))


def _holds(row: Record, parent: Record, amount: str, units: str, price: str) -> bool:
    a, b, c = number_in(row[amount]), number_in(row[units]), number_in(parent[price])
    return a is None or b is None or c is None or abs(a - b * c) <= TOLERANCE


def find(visible: Visible) -> Iterator[Fact]:
    for fk in ancestor_keys(visible):
        own, theirs = (visible.measures(table)[:MOST_FACTORS] for table in (fk.child, fk.parent))
        if len(own) < 2 or not theirs:
            continue
        joined = sampled_pairs(visible, fk)
        for (amount, units), price in product(permutations(own, 2), theirs) if joined else ():
            if nearly_all((_holds(*pair, amount, units, price) for pair in joined), len(joined)):
                known = [
                    row[amount]
                    for row, of in joined
                    if None not in (row[amount], row[units], of[price])
                ]
                evidence = Evidence.of_matches(known)
                yield ParentProduct(visible, fk.child, fk, amount, units, price, basis=evidence)
