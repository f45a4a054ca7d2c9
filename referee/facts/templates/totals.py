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
from referee.facts.joins import grouped, simple_keys
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import some_of
from referee.facts.profile.values import number_in
from referee.facts.profile.visible import Visible

PARENTS_SAMPLED = 30
MOST_FACTORS = 5
TOLERANCE = 0.006
STEERED = (2, 4, 8, 1_000)
"""How many totals of a draft keep their drawn values. Children that share a price spoil some."""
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
        fk, link = self.foreign_key, quote(self.foreign_key.columns[0])
        sums = f"SELECT {link} AS link, {_sum(self.factors)} AS total"
        sums += f" FROM {self.visible.source(fk.child)} GROUP BY {link}"
        return (
            f"SELECT 1 FROM {self.source} AS p LEFT JOIN ({sums}) AS c"
            f" ON c.link = p.{quote(fk.keys[0])}"
            f" WHERE abs(p.{quote(self.column)} - coalesce(c.total, 0)) > {TOLERANCE}"
        )

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return self.refs(self.column) | {
            ColumnRef(fk.child, n) for n in (*fk.columns, *self.factors)
        }

    def mend(self, draft: Draft) -> None:
        """A total follows its children, after they are steered to one that the gold reads."""
        fk, fmt = self.foreign_key, self.profile.columns[self.column].format
        families, steered = grouped(draft.rows[fk.child], fk.columns[0]), draft.rng.choice(STEERED)
        lightest = min((draft.weights.get((fk.child, n), 0) for n in self.factors), default=1)
        for parent in draft.rows[self.table]:
            children, total = families[parent[fk.keys[0]]], number_in(parent[self.column])
            if total is None:
                continue
            weight = draft.weight(self.table, parent, self.column)
            if weight >= Weight.TESTED or int(weight) > lightest:
                draft.weigh(parent, self.column, Weight.COPIED)
                if (steered := steered - 1) >= 0:
                    self._steer(draft, parent, children, total)
            if abs(total - (added := self._added(children))) > TOLERANCE:
                value = fmt.number(added)
                is_exact = abs((number_in(value) or 0) - added) <= TOLERANCE
                draft.set(self.table, parent, self.column, value if is_exact else round(added, 6))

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
        most = draft.rng.choice((1, len(children))) if self.factors else total
        while len(children) > most or (children and self._added(children[1:]) >= total):
            draft.remove(fk.child, children.pop())
        while len(children) < min(1 if self.factors else total, MOST_CHILDREN_ADDED):
            if not (child := draft.add(fk.child, {fk.columns[0]: parent[fk.keys[0]]})):
                return
            children.append(child)
        if self.factors and children:
            self._make_up(draft, children, total)

    def _make_up(self, draft: Draft, children: list[Record], total: float) -> None:
        """Give the first child what the others lack: one unit, at that price."""
        table, first = self.foreign_key.child, children[0]
        formats = {
            name: self.visible.column(ColumnRef(table, name)).format for name in self.factors
        }
        price = max(formats, key=lambda name: (formats[name].decimals, formats[name].high))
        values = {name: fmt.number(1) for name, fmt in formats.items()}
        values[price] = formats[price].number(total - self._added(children[1:]))
        # An answer that adds up the children must reach the very same number.
        if self._added([first | values, *children[1:]]) == total:
            for name, value in values.items():
                draft.set(table, first, name, value, Weight.TESTED)


def find(visible: Visible) -> Iterator[Fact]:
    for fk in simple_keys(visible):
        totals, rows = visible.measures(fk.parent), visible.tables[fk.parent].rows
        if not totals or visible.column(fk.pairs[0][0]).unique:
            continue
        parents = some_of(rows, PARENTS_SAMPLED)
        measures = visible.measures(fk.child, constant_too=True)[:MOST_FACTORS]
        terms = [*combinations(measures, 2), *combinations(measures, 1), ()]
        link, keys = fk.columns[0], [parent[fk.keys[0]] for parent in parents]
        sql = f"SELECT {quote(link)}, {', '.join(map(_sum, terms))} FROM {visible.source(fk.child)}"
        sql += f" WHERE {visible.among(link, keys)} GROUP BY {quote(link)}"
        sums = {key: added for key, *added in visible.rows(sql, STEPS_ACROSS_TABLES) or ()}
        for column in totals if sums else ():
            known = [(p[column], sums.get(p[fk.keys[0]])) for p in parents if p[column] is not None]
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
