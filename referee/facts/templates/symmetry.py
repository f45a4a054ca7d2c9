"""A table holds each link in both directions, as one of friendships or borders may."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import simple_keys
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class Symmetry(Fact):
    """For each row there is one with its two `ends` swapped, and the `same` other values."""

    ends: tuple[str, str]
    same: tuple[str, ...]
    own: tuple[str, ...] = ()
    """Those of `same` in which each link has a value of its own, such as a bond's id."""
    has_loops: bool = True
    """Whether a row may link to itself."""

    steps = STEPS_ACROSS_TABLES
    needs_rows = True

    @cached_property
    def violations(self) -> str:
        forth, back = (
            f"SELECT {', '.join(map(quote, (*ends, *self.same)))} FROM {self.source}"
            for ends in (self.ends, self.ends[::-1])
        )
        shared = (
            f" UNION ALL SELECT 1 FROM {self.source} WHERE {name} IS NOT NULL"
            f" GROUP BY {name} HAVING count(*) > 2"
            for name in map(quote, self.own)
        )
        loops = f" UNION ALL SELECT 1 FROM {self.source} WHERE {' = '.join(map(quote, self.ends))}"
        others = "".join(shared) + ("" if self.has_loops else loops)
        return f"SELECT 1 FROM ({forth} EXCEPT {back}) AS one_way{others}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(*self.ends, *self.same)

    def mend(self, draft: Draft) -> None:
        """The first row of each link decides what the others hold."""
        (one, other), rows = self.ends, draft.fixed_first(self.table)
        present = {(row[one], row[other], *map(row.get, self.same)) for row in rows}
        links: dict[frozenset[Value], Record] = {}
        owners: dict[tuple[str, Value], Record] = {}
        for row in rows:
            first = links.setdefault(frozenset((row[one], row[other])), row)
            values = {name: row[name] for name in self.same}
            is_taken = any(
                owners.setdefault((name, row[name]), first) is not first
                for name in self.own
                if row[name] is not None
            )
            reverse = values | {one: row[other], other: row[one]}
            if (
                is_taken
                or (row[one] == row[other] and not self.has_loops)
                or any(first[name] != value for name, value in values.items())
                or not (
                    (row[other], row[one], *values.values()) in present
                    or draft.add(self.table, reverse)
                )
            ):
                draft.remove(self.table, row)


def find(visible: Visible) -> Iterator[Fact]:
    for a, b in combinations(simple_keys(visible), 2):
        if (a.child, a.parent, a.keys) != (b.child, b.parent, b.keys):
            continue
        profile, ends = visible.tables[a.child], (a.columns[0], b.columns[0])
        same = tuple(
            n for n in profile.table.stored if n not in ends and not profile.columns[n].unique
        )
        links = [frozenset(map(row.get, ends)) for row in profile.rows]
        evidence = Evidence.of_count(sum(len(link) == 2 for link in links))
        own = tuple(n for n in same if len(profile.columns[n].sample_rows) == len(set(links)))
        has_loops = evidence.cases < len(links)
        yield Symmetry(visible, a.child, ends, same, own, has_loops, basis=evidence)
