"""A column sums or counts a row's children, as an order's total does its lines."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import families_in, family_keys, link_to, sampled_families, with_aggregate
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import number_in
from referee.facts.profile.visible import Visible

MOST_FACTORS = 5
TOLERANCE = 0.006
STEERED = (2, 4, 8, 200)
"""How many totals of a draft keep their drawn values. Children that share a price spoil some.

In a larger draft all that the gold tests do, since it is made for the gold to have many rows.
"""
MOST_CHILDREN_ADDED = 300


@dataclass(frozen=True, eq=False)
class Total(Fact):
    foreign_key: ForeignKey
    column: str
    factors: tuple[str, ...]
    """The child's columns whose product is summed. With none, the children are counted."""

    steps = STEPS_ACROSS_TABLES
    needs_rows = True

    @cached_property
    def violations(self) -> str:
        joined = with_aggregate(self.visible, self.foreign_key, _sum(self.factors))
        differs = f"abs(p.{quote(self.column)} - coalesce(c.found, 0)) > {TOLERANCE}"
        return f"SELECT 1 FROM {joined} WHERE {differs}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return self.refs(self.column) | {
            ColumnRef(fk.child, n) for n in (*fk.columns, *self.factors)
        }

    @property
    def computed(self) -> frozenset[ColumnRef]:
        return self.refs(self.column)

    def mend(self, draft: Draft) -> None:
        """A total follows its children, after they are steered to one that the gold reads."""
        fk, fmt = self.foreign_key, self.profile.columns[self.column].format
        size = len(draft.rows[self.table])
        is_tested = draft.weights.get((self.table, self.column), 0) >= Weight.TESTED
        steered = size if is_tested and size >= STEERED[-1] else draft.rng.choice(STEERED)
        lightest = min((draft.weights.get((fk.child, n), 0) for n in self.factors), default=1)
        for parent, children in families_in(draft, fk):
            if (total := number_in(parent[self.column])) is None:
                continue
            weight = draft.weight(self.table, parent, self.column)
            matters = weight >= Weight.TESTED or int(weight) > lightest
            if draft.may_insist(parent, self.column) and matters and (steered := steered - 1) >= 0:
                self._steer(draft, parent, children, total)
            elif matters and self._is_spoilt(draft, parent, children, total):
                self._make_up(draft, children, total)
            if abs(total - (added := self._added(children))) > TOLERANCE:
                value = fmt.number(added)
                is_exact = abs((number_in(value) or 0) - added) <= TOLERANCE
                value = value if is_exact else round(added, 6)
                draft.set(self.table, parent, self.column, value, Weight.TESTED)

    def _is_spoilt(
        self, draft: Draft, parent: Record, children: list[Record], total: float
    ) -> bool:
        """Whether another fact has just changed the children of a total that was steered."""
        if not (self.factors and children) or draft.was_set(parent, self.column):
            return False
        is_off = abs(total - self._added(children)) > TOLERANCE
        return is_off and draft.may_insist(children[0], self.foreign_key.columns[0], times=3)

    def _added(self, children: list[Record]) -> float:
        terms = [1.0] * len(children)
        for name in self.factors:
            terms = [
                term * (number_in(row[name]) or 0)
                for term, row in zip(terms, children, strict=True)
            ]
        return math.fsum(terms)

    def _steer(self, draft: Draft, parent: Record, children: list[Record], total: float) -> None:
        fk = self.foreign_key
        is_large = len(draft.rows[self.table]) >= STEERED[-1]
        most = draft.rng.choice((1, 1 if is_large else len(children))) if self.factors else total
        while children and (len(children) > most or self._added(children[1:]) >= total):
            draft.remove(fk.child, children.pop())
        while len(children) < min(1 if self.factors else total, MOST_CHILDREN_ADDED):
            if not (child := draft.add(fk.child, link_to(fk, parent))):
                return
            children.append(child)
        if self.factors and children:
            self._make_up(draft, children, total)

    def _make_up(self, draft: Draft, children: list[Record], total: float) -> None:
        """Give the first child what the others lack: one unit, at that price.

        If the others leave nothing, each first gets one unit at the lowest price.
        """
        table, first = self.foreign_key.child, children[0]
        formats = {
            name: self.visible.column(ColumnRef(table, name)).format for name in self.factors
        }
        price = max(formats, key=lambda name: (formats[name].decimals, formats[name].high))
        values = {name: fmt.number(1) for name, fmt in formats.items()}
        lowest = values | {price: formats[price].number(formats[price].low)}
        for row in children[1:] if self._added(children[1:]) >= total else ():
            for name, value in lowest.items():
                draft.set(table, row, name, value, Weight.TESTED)
        if self._added(children[1:]) >= total:
            return
        values[price] = formats[price].number(total - self._added(children[1:]))
        # An answer that adds up the children must reach the very same number.
        if self._added([first | values, *children[1:]]) == total:
            for name, value in values.items():
                draft.set(table, first, name, value, Weight.TESTED)


def find(visible: Visible) -> Iterator[Fact]:
    for fk in family_keys(visible):
        totals = visible.measures(fk.parent)
        if not totals:
            continue
        measures = visible.measures(fk.child, constant_too=True)[:MOST_FACTORS]
        terms = [*combinations(measures, 2), *combinations(measures, 1), ()]
        sampled = sampled_families(visible, fk, list(map(_sum, terms)))
        for column in totals if sampled else ():
            known = [(row[column], added) for row, added in sampled if row[column] is not None]
            for place, factors in enumerate(terms):
                pairs = ((total, added[place] if added else 0) for total, added in known)
                if all(
                    abs((number_in(a) or 0) - (number_in(b) or 0)) <= TOLERANCE for a, b in pairs
                ):
                    evidence = Evidence.of_matches([total for total, _ in known])
                    yield Total(visible, fk.parent, fk, column, factors, basis=evidence)
                    break


def _sum(factors: tuple[str, ...]) -> str:
    return f"sum({' * '.join(('1.0', *map(quote, factors)))})"
