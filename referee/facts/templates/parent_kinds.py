"""Only parents of one kind have children: only an account's owner holds a card."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence
from referee.facts.fact import Fact
from referee.facts.joins import join_parent, parents_in, sampled_parents, simple_keys
from referee.facts.profile.visible import Visible
from referee.facts.templates.children import MOST_KINDS, having_children


@dataclass(frozen=True, eq=False)
class ParentKind(Fact):
    foreign_key: ForeignKey
    column: str
    kind: Value

    @cached_property
    def violations(self) -> str:
        join = join_parent(self.visible, self.foreign_key, "p")
        differs = f"p.{quote(self.column)} IS DISTINCT FROM {self.visible.literal(self.kind)}"
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {differs}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return having_children(self.foreign_key)

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return frozenset({fk.pairs[0][0], ColumnRef(fk.parent, self.column)})

    def mend(self, draft: Draft) -> None:
        link, parents = self.foreign_key.columns[0], parents_in(draft, self.foreign_key)
        fitting = [key for key, parent in parents.items() if parent[self.column] == self.kind]
        for row in draft.rows[self.table]:
            if (parent := parents.get(row[link])) and parent[self.column] != self.kind:
                if fitting:
                    draft.set(self.table, row, link, draft.rng.choice(fitting))
                else:
                    draft.remove(self.table, row)


def find(visible: Visible) -> Iterator[Fact]:
    for fk in simple_keys(visible):
        profile, parents = visible.tables[fk.parent], sampled_parents(visible, fk)
        keys = dict.fromkeys(row[fk.columns[0]] for row in visible.tables[fk.child].spread)
        with_children = [parents[key] for key in keys if key in parents]
        for name in profile.table.stored if with_children else ():
            kind = with_children[0][name]
            is_few = kind is not None and len(profile.columns[name].sample_rows) <= MOST_KINDS
            if is_few and all(parent[name] == kind for parent in with_children):
                others = sum(row[name] != kind for row in profile.rows) / len(profile.rows)
                evidence = Evidence(len(with_children), others * len(with_children))
                yield ParentKind(visible, fk.child, fk, name, kind, basis=evidence)
