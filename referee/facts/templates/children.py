"""Every parent has a child, or exactly one of a kind: each account has one owner."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import grouped, simple_keys
from referee.facts.profile.visible import Visible

MOST_KINDS = 4


def having_children(fk: ForeignKey) -> frozenset[ColumnRef]:
    """The subject of the facts that say which parents have children."""
    return frozenset({ColumnRef(fk.child, ""), fk.pairs[0][0]})


@dataclass(frozen=True, eq=False)
class HasChild(Fact):
    foreign_key: ForeignKey

    steps = STEPS_ACROSS_TABLES
    needs_rows = True

    @cached_property
    def violations(self) -> str:
        return self._childless(f"{quote(self.foreign_key.columns[0])} IS NOT NULL")

    def _childless(self, condition: str) -> str:
        fk = self.foreign_key
        children = f"SELECT {quote(fk.columns[0])} FROM {self.visible.source(fk.child)}"
        return (
            f"SELECT 1 FROM {self.source}"
            f" WHERE {quote(fk.keys[0])} NOT IN ({children} WHERE {condition})"
        )

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return having_children(self.foreign_key)

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return frozenset({self.foreign_key.pairs[0][0]})

    def mend(self, draft: Draft) -> None:
        """A table that the gold reads does not grow for the sake of one that it does not."""
        fk = self.foreign_key
        held = {row[fk.columns[0]] for row in draft.rows[fk.child]}
        for parent in list(draft.rows[fk.parent]):
            if (key := parent[fk.keys[0]]) not in held:
                may_add = draft.is_wanted(fk.parent, parent) or fk.child not in draft.read
                if not (may_add and draft.add(fk.child, {fk.columns[0]: key})):
                    draft.remove(fk.parent, parent)


@dataclass(frozen=True, eq=False)
class OneOfAKind(HasChild):
    column: str
    kind: Value
    others: tuple[Value, ...]

    @cached_property
    def violations(self) -> str:
        fk, is_kind = self.foreign_key, self.visible.among(self.column, [self.kind])
        condition = f"{quote(fk.columns[0])} IS NOT NULL AND {is_kind}"
        several = f"GROUP BY {quote(fk.columns[0])} HAVING count(*) > 1"
        return (
            f"{self._childless(condition)} UNION ALL"
            f" SELECT 1 FROM {self.visible.source(fk.child)} WHERE {condition} {several}"
        )

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return frozenset({fk.pairs[0][0], ColumnRef(fk.child, self.column)})

    def mend(self, draft: Draft) -> None:
        """Of a parent's children, the first of the kind stays so, or else the first becomes it."""
        super().mend(draft)
        fk = self.foreign_key
        for children in grouped(draft.rows[fk.child], fk.columns[0]).values():
            first = min(children, key=lambda row: row[self.column] != self.kind)
            for row in children:
                if (row[self.column] == self.kind) != (row is first):
                    value = self.kind if row is first else draft.rng.choice(self.others)
                    draft.set(fk.child, row, self.column, value, Weight.TESTED)


def find(visible: Visible) -> Iterator[Fact]:
    for fk in simple_keys(visible):
        child, (link, key) = visible.tables[fk.child], fk.pairs[0]
        parents, held = visible.column(key).sample_rows, visible.column(link).sample_rows
        if child.whole and sum(parent not in held for parent in parents) * 100 > len(parents):
            continue
        yield HasChild(visible, fk.parent, fk, basis=Evidence.of_count(len(parents)))
        for name in child.table.stored:
            kinds = child.columns[name].sample_rows
            for kind in kinds if 1 < len(kinds) <= MOST_KINDS and name != link.column else ():
                own = [row[link.column] for row in child.rows if row[name] == kind]
                if len(set(own)) == len(own) and (len(own) == len(parents) or not child.whole):
                    evidence = Evidence.of_count(min(len(own), len(child.rows) - len(own)))
                    others = tuple(other for other in kinds if other != kind)
                    yield OneOfAKind(visible, fk.parent, fk, name, kind, others, basis=evidence)
