"""Two joins from a row lead to the same place: a bond's molecule is that of its atoms."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import grouped, join_parent, parents_in, sampled_parents, simple_keys
from referee.facts.profile.visible import Visible

PARENTS_TRIED = 6


class Path(NamedTuple):
    link: str
    """The child's foreign key."""
    foreign_key: ForeignKey
    column: str
    """Of the parent."""

    @property
    def end(self) -> ColumnRef:
        return ColumnRef(self.foreign_key.parent, self.column)


@dataclass(frozen=True, eq=False)
class PathsAgree(Fact):
    first: Path
    second: Path

    @cached_property
    def violations(self) -> str:
        a, b = self.first, self.second
        joins = (join_parent(self.visible, path.foreign_key, n) for path, n in ((a, "a"), (b, "b")))
        differ = f"a.{quote(a.column)} IS DISTINCT FROM b.{quote(b.column)}"
        return f"SELECT 1 FROM {self.source} AS c {' '.join(joins)} WHERE {differ}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        """Not asked about by a gold that compares a column with itself in another row."""
        ends = frozenset({self.first.end, self.second.end})
        return ends if len(ends) == 2 else frozenset()

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(self.first.link, self.second.link) | {self.first.end, self.second.end}

    def mend(self, draft: Draft) -> None:
        """The lighter link moves to a parent that agrees. If both are fixed, its parent changes."""
        table, paths = self.table, (self.second, self.first)
        a, b = paths
        ours, theirs = parents_in(draft, a.foreign_key), parents_in(draft, b.foreign_key)
        astray = [
            row
            for row in draft.rows[table]
            if (x := ours.get(row[a.link])) and (y := theirs.get(row[b.link]))
            if x[a.column] != y[b.column]
        ]
        if not astray:
            return
        parents = {a.link: ours, b.link: theirs}
        agreeing = {path.link: grouped(draft.rows[path.end.table], path.column) for path in paths}
        uses = Counter(row[path.link] for path in paths for row in draft.rows[table])
        for row in astray:
            weights = [draft.weight(table, row, path.link) for path in paths]
            weak, strong = paths if weights[0] <= weights[1] else (b, a)
            own, model = parents[weak.link][row[weak.link]], parents[strong.link][row[strong.link]]
            wanted, (key,) = model[strong.column], weak.foreign_key.keys
            if min(weights) == Weight.FIXED:
                draft.set(weak.end.table, own, weak.column, wanted, Weight.FIXED)
                continue
            fitting = agreeing[weak.link][wanted]
            tried = draft.rng.sample(fitting, min(len(fitting), PARENTS_TRIED))
            others = [parent for parent in tried if parent is not model]
            parent = min(others, key=lambda other: uses[other[key]], default=None)
            if not parent and (parent := draft.add(weak.end.table, {weak.column: wanted})):
                fitting.append(parent)
            if parent:
                draft.set(table, row, weak.link, parent[key], max(weights))
                uses[parent[key]] += 1
            else:
                draft.remove(table, row)


def find(visible: Visible) -> Iterator[Fact]:
    for one, other in combinations(simple_keys(visible), 2):
        if one.child != other.child:
            continue
        ours, theirs = sampled_parents(visible, one), sampled_parents(visible, other)
        joined = [
            (a, b)
            for row in visible.tables[one.child].spread
            if (a := ours.get(row[one.columns[0]])) and (b := theirs.get(row[other.columns[0]]))
        ]
        names = (
            [name for name in visible.tables[fk.parent].table.stored if name not in fk.keys]
            for fk in (one, other)
        )
        for x, y in product(*names) if joined else ():
            if nearly_all((a[x] == b[y] for a, b in joined), len(joined)):
                evidence = Evidence.of_matches([a[x] for a, _ in joined])
                paths = Path(one.columns[0], one, x), Path(other.columns[0], other, y)
                yield PathsAgree(visible, one.child, *paths, basis=evidence)
