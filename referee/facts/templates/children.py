"""Every parent has a child, or exactly one of a kind: each account has one owner."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import families, families_in, link_to, listed, parent_keys
from referee.facts.profile.sampling import Record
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
        return self.childless()

    def childless(self, *conditions: str) -> str:
        """A query for the parents with no child that meets the conditions."""
        fk = self.foreign_key
        met = " AND ".join([*(f"{quote(name)} IS NOT NULL" for name in fk.columns), *conditions])
        children = f"SELECT {listed(fk.columns)} FROM {self.visible.source(fk.child)} WHERE {met}"
        return f"SELECT 1 FROM {self.source} WHERE ({listed(fk.keys)}) NOT IN ({children})"

    def binds(self, parent: Record) -> bool:
        return True

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return having_children(self.foreign_key)

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return frozenset(child for child, _ in self.foreign_key.pairs)

    def mend(self, draft: Draft) -> None:
        """A table that the gold reads does not grow for the sake of one that it does not."""
        fk = self.foreign_key
        for parent, children in families_in(draft, fk):
            if not children and self.binds(parent):
                may_add = draft.is_wanted(fk.parent, parent) or fk.child not in draft.read
                if not (may_add and draft.add(fk.child, link_to(fk, parent))):
                    draft.remove(fk.parent, parent)


@dataclass(frozen=True, eq=False)
class OneOfAKind(HasChild):
    column: str
    kind: Value
    needed: tuple[Value, ...]
    """All the kinds of which a parent has one, as a match has a home side and an away side."""
    others: tuple[Value, ...]

    @cached_property
    def violations(self) -> str:
        fk, is_kind = self.foreign_key, self.visible.among(self.column, [self.kind])
        condition = f"{quote(fk.columns[0])} IS NOT NULL AND {is_kind}"
        several = f"GROUP BY {listed(fk.columns)} HAVING count(*) > 1"
        return (
            f"{self.childless(is_kind)} UNION ALL"
            f" SELECT 1 FROM {self.visible.source(fk.child)} WHERE {condition} {several}"
        )

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return frozenset(ColumnRef(fk.child, name) for name in (*fk.columns, self.column))

    def mend(self, draft: Draft) -> None:
        """A parent's first child of the kind stays so, or else a spare one becomes it."""
        super().mend(draft)
        fk, column = self.foreign_key, self.column
        for parent, children in families_in(draft, fk):
            own = [row for row in children if row[column] == self.kind]
            for row in own[1:]:
                if self.others:
                    draft.set(fk.child, row, column, draft.rng.choice(self.others), Weight.TESTED)
                else:
                    draft.remove(fk.child, row)
            if own or not children:
                continue
            if spare := next((row for row in children if row[column] not in self.needed), None):
                draft.set(fk.child, spare, column, self.kind, Weight.TESTED)
            elif not draft.add(fk.child, link_to(fk, parent) | {column: self.kind}):
                draft.remove(fk.parent, parent)


def find(visible: Visible) -> Iterator[Fact]:
    for fk in parent_keys(visible):
        child, parents = visible.tables[fk.child], visible.tables[fk.parent].rows
        childless = sum(not own for _, own in families(fk, parents, child.rows))
        if child.whole and childless * 100 > len(parents):
            continue
        yield HasChild(visible, fk.parent, fk, basis=Evidence.of_count(len(parents)))
        for name in child.table.stored:
            kinds = child.columns[name].sample_rows
            found: dict[Value, Evidence] = {}
            for kind in kinds if 1 < len(kinds) <= MOST_KINDS and name not in fk.columns else ():
                own = [tuple(map(row.get, fk.columns)) for row in child.rows if row[name] == kind]
                if len(set(own)) == len(own) and (len(own) == len(parents) or not child.whole):
                    found[kind] = Evidence.of_count(min(len(own), len(child.rows) - len(own)))
            needed = tuple(kind for kind in found if _is_as_common(visible, fk, name, kind))
            others = tuple(kind for kind in kinds if kind not in needed)
            for kind in needed:
                yield OneOfAKind(
                    visible, fk.parent, fk, name, kind, needed, others, basis=found[kind]
                )


def _is_as_common(visible: Visible, fk: ForeignKey, column: str, kind: Value) -> bool:
    """Whether a table has about as many rows of a kind as there are parents."""
    rows = visible.tables[fk.child].rows
    share = sum(row[column] == kind for row in rows) / len(rows)
    return 2 / 3 < share * visible.size(fk.child) / visible.size(fk.parent) < 3 / 2
