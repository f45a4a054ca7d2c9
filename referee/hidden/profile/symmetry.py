"""Tables of links that hold each link in both directions, as friendships or borders may."""

from dataclasses import dataclass, replace
from itertools import combinations

import apsw

from referee.engines.tokens import quote
from referee.hidden.budget import rows_within
from referee.hidden.profile.sampling import SEARCH_STEPS, Record
from referee.hidden.profile.schema import ForeignKey, Table
from referee.hidden.profile.tables import CONVINCING_REPEATS, TableProfile


@dataclass(frozen=True)
class Symmetry:
    """For each row there is one with these two columns swapped, and all others the same."""

    table: Table
    one: str
    other: str
    link_keys: tuple[tuple[str], ...] = ()
    """The columns in which each link has its own value, such as a bond's id."""

    def reversed(self, row: Record) -> Record:
        return row | {self.one: row[self.other], self.other: row[self.one]}

    @property
    def breaches(self) -> str:
        """A query for the rows whose reverse is missing."""
        name, swap = quote(self.table.name), {self.one: self.other, self.other: self.one}
        same = " AND ".join(f"a.{quote(c)} IS b.{quote(swap.get(c, c))}" for c in self.table.stored)
        return f"SELECT 1 FROM {name} a WHERE NOT EXISTS (SELECT 1 FROM {name} b WHERE {same})"


def find_symmetry(
    connection: apsw.Connection, profile: TableProfile, foreign_keys: list[ForeignKey]
) -> Symmetry | None:
    """`foreign_keys` are the table's own."""
    for first, second in combinations(foreign_keys, 2):
        if (first.parent, first.keys) != (second.parent, second.keys) or len(first.keys) > 1:
            continue
        found = Symmetry(profile.table, first.columns[0], second.columns[0])
        links = sum(row[found.one] != row[found.other] for row in profile.rows)
        sql = f"{found.breaches} LIMIT 1"
        if links >= CONVINCING_REPEATS and rows_within(connection, sql, steps=SEARCH_STEPS) == []:
            return replace(found, link_keys=_link_keys(profile, found))
    return None


def _link_keys(profile: TableProfile, symmetry: Symmetry) -> tuple[tuple[str], ...]:
    links = {frozenset((row[symmetry.one], row[symmetry.other])) for row in profile.rows}
    return tuple(
        (name,)
        for name, column in profile.columns.items()
        if len(column.sample_rows) == len(links) and name not in (symmetry.one, symmetry.other)
    )
