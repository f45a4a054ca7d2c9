"""Only parents of some kinds have children, and perhaps all of those: a sent order is paid for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence
from referee.facts.fact import Fact
from referee.facts.joins import families, join_parent, link_to, pairs_in, parent_keys, sampled_pairs
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible
from referee.facts.templates.children import HasChild, having_children

MOST_KINDS = 6


@dataclass(frozen=True, eq=False)
class ParentKind(Fact):
    foreign_key: ForeignKey
    column: str
    kinds: tuple[Value, ...]

    @cached_property
    def violations(self) -> str:
        join = join_parent(self.visible, self.foreign_key, "p")
        differs = f"(p.{self.visible.among(self.column, self.kinds)}) IS NOT TRUE"
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {differs}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return having_children(self.foreign_key)

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return self.refs(*fk.columns) | {ColumnRef(fk.parent, self.column)}

    def mend(self, draft: Draft) -> None:
        fk = self.foreign_key
        fitting = [parent for parent in draft.rows[fk.parent] if parent[self.column] in self.kinds]
        for row, parent in pairs_in(draft, fk):
            if parent[self.column] not in self.kinds:
                if not fitting:
                    draft.remove(self.table, row)
                    continue
                for name, value in link_to(fk, draft.rng.choice(fitting)).items():
                    draft.set(self.table, row, name, value)


@dataclass(frozen=True, eq=False)
class KindHasChild(HasChild):
    column: str
    kinds: tuple[Value, ...]

    @cached_property
    def violations(self) -> str:
        return f"{self.childless()} AND {self.visible.among(self.column, self.kinds)}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(self.column) | {child for child, _ in self.foreign_key.pairs}

    def binds(self, parent: Record) -> bool:
        return parent[self.column] in self.kinds


def find(visible: Visible) -> Iterator[Fact]:
    for fk in parent_keys(visible):
        profile, child = visible.tables[fk.parent], visible.tables[fk.child]
        with_children = list({id(row): row for _, row in sampled_pairs(visible, fk)}.values())
        for name in profile.table.stored if with_children else ():
            if len(profile.columns[name].sample_rows) > MOST_KINDS or name in fk.keys:
                continue
            kinds = tuple(dict.fromkeys(parent[name] for parent in with_children))
            own = [row for row in profile.rows if row[name] in kinds]
            if None in kinds or len(own) == len(profile.rows):
                continue
            others = 1 - len(own) / len(profile.rows)
            evidence = Evidence(len(with_children), others * len(with_children))
            yield ParentKind(visible, fk.child, fk, name, kinds, basis=evidence)
            if not child.whole or all(found for _, found in families(fk, own, child.rows)):
                evidence = Evidence(len(own), others * len(own))
                yield KindHasChild(visible, fk.parent, fk, name, kinds, basis=evidence)
