"""A date is never before one of its row's parent, or never after: a post comes before its likes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import join_parent, pairs_in, parent_keys, sampled_pairs
from referee.facts.profile.ordering import Ordering
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class ParentOrder(Fact):
    foreign_key: ForeignKey
    own: ColumnRef
    theirs: ColumnRef
    side: int
    """1 if the child's date is the later one, and otherwise -1."""
    ordering: Ordering

    @cached_property
    def violations(self) -> str:
        own, theirs = f"c.{quote(self.own.column)}", f"p.{quote(self.theirs.column)}"
        astray = " < ".join(map(self.ordering.sql, (own, theirs)[:: self.side]))
        join = join_parent(self.visible, self.foreign_key, "p")
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {astray}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return frozenset({self.own, self.theirs})

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.subject | self.refs(*self.foreign_key.columns)

    def holds(self, row: Record, parent: Record) -> bool:
        return self.ordering.sign(row[self.own.column], parent[self.theirs.column]) != -self.side

    def mend(self, draft: Draft) -> None:
        """The date that matters less to the gold moves."""
        for row, parent in pairs_in(draft, self.foreign_key):
            if self.holds(row, parent):
                continue
            ends = [(self.own, row, self.side), (self.theirs, parent, -self.side)]
            weights = [draft.weight(ref.table, each, ref.column) for ref, each, _ in ends]
            (ref, moving, side), (other, fixed, _) = ends[:: 1 if weights[0] <= weights[1] else -1]
            fmt = self.visible.column(ref).format
            value = self.ordering.value_beside(fixed[other.column], (0, side), fmt, draft.rng)
            if value is None:
                draft.remove(self.table, row)
            else:
                draft.set(ref.table, moving, ref.column, value, max(weights))


def find(visible: Visible) -> Iterator[Fact]:
    for fk in parent_keys(visible):
        in_child, in_parent = visible.dates(fk.child), visible.dates(fk.parent)
        for own, theirs, side in product(in_child, in_parent, (1, -1)):
            ordering = Ordering.of(visible.column(own).format, visible.column(theirs).format)
            fact = ParentOrder(visible, fk.child, fk, own, theirs, side, ordering)
            pairs = sampled_pairs(visible, fk)
            if pairs and nearly_all((fact.holds(*pair) for pair in pairs), len(pairs)):
                yield replace(fact, basis=Evidence.by_pairing_anew(pairs, fact.holds))
