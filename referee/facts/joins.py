"""What the templates about two tables share."""

from collections import defaultdict
from functools import lru_cache

from referee.engines import ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible


def simple_keys(visible: Visible) -> list[ForeignKey]:
    """The foreign keys of one column that lead to another table, where both have rows."""
    return [
        fk
        for fk in visible.foreign_keys
        if len(fk.columns) == 1 and fk.child != fk.parent
        if visible.column(fk.pairs[0][0]).sample_rows and visible.column(fk.pairs[0][1]).unique
    ]


@lru_cache(maxsize=64)
def sampled_parents(visible: Visible, fk: ForeignKey) -> dict[Value, Record]:
    """The parents of the child's spread rows, by key."""
    if visible.tables[fk.parent].whole:
        return visible.column(fk.pairs[0][1]).sample_rows
    keys = dict.fromkeys(row[fk.columns[0]] for row in visible.tables[fk.child].spread)
    rows = visible.find(fk.parent, visible.among(fk.keys[0], keys), limit=len(keys))
    return {row[fk.keys[0]]: row for row in rows}


def parents_in(draft: Draft, fk: ForeignKey) -> dict[Value, Record]:
    key = fk.keys[0]
    return {row[key]: row for row in draft.rows[fk.parent] if row[key] is not None}


def grouped(rows: list[Record], column: str) -> dict[Value, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def join_parent(visible: Visible, fk: ForeignKey, alias: str) -> str:
    """The JOIN to a parent, for a query that calls the child `c`."""
    key, column = quote(fk.keys[0]), quote(fk.columns[0])
    return f"JOIN {visible.source(fk.parent)} AS {alias} ON {alias}.{key} = c.{column}"
