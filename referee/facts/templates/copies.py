"""A column repeats one of its parent's, as an invoice's city does its customer's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import CONVINCING, Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import ParentsByValue, ancestor_keys, join_parent, pairs_in, sampled_pairs
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class Copy(Fact):
    foreign_key: ForeignKey
    copy: str
    original: str

    @cached_property
    def violations(self) -> str:
        join = join_parent(self.visible, self.foreign_key, "p")
        differ = f"c.{quote(self.copy)} IS DISTINCT FROM p.{quote(self.original)}"
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {differ}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return self.refs(self.copy) | {ColumnRef(self.foreign_key.parent, self.original)}

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.subject | self.refs(*self.foreign_key.columns)

    def mend(self, draft: Draft) -> None:
        """The lighter value gives way. Where both matter, the row may change its parent."""
        fk, copy, original = self.foreign_key, self.copy, self.original
        parents = ParentsByValue(draft, fk, original)
        taken: set[int] = set()
        for row, parent in pairs_in(draft, fk):
            if row[copy] != parent[original]:
                own = draft.weight(fk.child, row, copy)
                theirs = draft.weight(fk.parent, parent, original)
                is_disputed = id(parent) in taken and min(own, theirs) >= Weight.TESTED
                if is_disputed and parents.adopt(row, row[copy]):
                    continue
                if own > theirs and own >= Weight.DRAWN:
                    draft.set(fk.parent, parent, original, row[copy], own)
                else:
                    draft.set(fk.child, row, copy, parent[original], theirs)
            taken.add(id(parent))
            parents.note(parent)


@lru_cache(maxsize=1)
def copied_columns(visible: Visible) -> set[ColumnRef]:
    """Their values repeat with their parents, which is no evidence of anything else."""
    return {
        ColumnRef(fact.table, fact.copy)
        for fact in find(visible)
        if isinstance(fact.basis, Evidence) and fact.basis.by_chance >= CONVINCING
    }


def find(visible: Visible) -> Iterator[Copy]:
    for fk in ancestor_keys(visible):
        child, joined = visible.tables[fk.child], sampled_pairs(visible, fk)
        own = [
            n for n in child.table.stored if n not in fk.columns and (n,) not in child.table.keys
        ]
        theirs = [name for name in visible.tables[fk.parent].table.stored if name not in fk.keys]
        for copy, original in product(own, theirs) if joined else ():
            if nearly_all((row[copy] == of[original] for row, of in joined), len(joined)):
                evidence = Evidence.of_matches([row[copy] for row, _ in joined])
                yield Copy(visible, fk.child, fk, copy, original, basis=evidence)
