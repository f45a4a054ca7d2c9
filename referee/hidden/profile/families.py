"""Which parents have children along a foreign key, and of which kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import apsw

from referee.engines import Value
from referee.engines.tokens import literal, quote
from referee.hidden.budget import rows_within
from referee.hidden.profile.sampling import SEARCH_STEPS
from referee.hidden.profile.schema import ForeignKey
from referee.hidden.profile.tables import CONVINCING_REPEATS, TableProfile

CONVINCING_PARENTS = 20


class Flag(NamedTuple):
    """One value of a column that has only two, such as `role = 'owner'`."""

    column: str
    value: Value
    other: Value

    @property
    def sql(self) -> str:
        return f"{quote(self.column)} IS {literal(self.value)}"


@dataclass(frozen=True)
class Family:
    is_complete: bool = False
    """Whether every parent has a child: every district has an account."""
    one_child: Flag | None = None
    """What exactly one child of each parent is: an account has one owner."""
    every_parent: Flag | None = None
    """What every parent with a child is: only owners hold cards."""


def find_family(
    connection: apsw.Connection, fk: ForeignKey, child: TableProfile, parent: TableProfile
) -> Family:
    if len(fk.columns) > 1 or fk.child == fk.parent or len(parent.rows) < CONVINCING_PARENTS:
        return Family()
    column, key = quote(fk.columns[0]), quote(fk.keys[0])
    children, parents = f"SELECT {column} FROM {quote(fk.child)}", quote(fk.parent)

    def never(sql: str) -> bool:
        return rows_within(connection, f"{sql} LIMIT 1", steps=SEARCH_STEPS) == []

    def covers(rows: str) -> bool:
        return never(f"SELECT 1 FROM {parents} WHERE ({key} IN ({rows})) IS NOT TRUE")

    def is_one_child(flag: Flag) -> bool:
        own = [row[fk.columns[0]] for row in child.rows if row[flag.column] == flag.value]
        if len(set(own)) < len(own) or len(child.rows) - len(own) < CONVINCING_REPEATS:
            return False
        flagged = f"{children} WHERE {flag.sql}"
        return covers(flagged) and never(f"{flagged} GROUP BY 1 HAVING count(*) > 1")

    def is_every_parent(flag: Flag) -> bool:
        others = sum(row[flag.column] == flag.other for row in parent.rows) / len(parent.rows)
        by_chance = others * len(child.columns[fk.columns[0]].sample_rows)
        exceptions = f"SELECT 1 FROM {parents} WHERE NOT {flag.sql} AND {key} IN ({children})"
        return by_chance >= CONVINCING_REPEATS and never(exceptions)

    if covers(children):
        return Family(is_complete=True, one_child=next(filter(is_one_child, _flags(child)), None))
    return Family(every_parent=next(filter(is_every_parent, _flags(parent)), None))


def _flags(profile: TableProfile) -> Iterator[Flag]:
    for name in profile.table.stored:
        column = profile.columns[name]
        if len(column.sample_rows) == 2 and not column.nullable:
            one, other = column.sample_rows
            yield from (Flag(name, one, other), Flag(name, other, one))
