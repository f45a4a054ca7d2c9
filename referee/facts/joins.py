"""What the templates about two tables share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter

from referee.engines import ForeignKey, Row, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.fact import STEPS_ACROSS_TABLES
from referee.facts.profile.sampling import SAMPLE_ROWS, Record
from referee.facts.profile.tables import some_of
from referee.facts.profile.visible import Visible

PARENTS_SAMPLED = 30


@lru_cache(maxsize=1)
def parent_keys(visible: Visible) -> list[ForeignKey]:
    """The foreign keys that lead to one row of another table, where both have rows."""
    return [
        fk
        for fk in visible.foreign_keys
        if fk.child != fk.parent and visible.column(fk.pairs[0][0]).sample_rows
        if visible.column(fk.pairs[0][1]).unique
        or (len(fk.keys) > 1 and visible.tables[fk.parent].is_key(fk.keys))
    ]


def simple_keys(visible: Visible) -> list[ForeignKey]:
    """Those of one column."""
    return [fk for fk in parent_keys(visible) if len(fk.columns) == 1]


def family_keys(visible: Visible) -> list[ForeignKey]:
    """Those along which a parent may have several children. A sample can miss every sibling."""

    def is_one_to_one(fk: ForeignKey) -> bool:
        child = visible.tables[fk.child]
        return child.is_key(fk.columns) if child.whole else fk.columns in child.table.keys

    return [fk for fk in parent_keys(visible) if not is_one_to_one(fk)]


def ancestor_keys(visible: Visible) -> Iterator[ForeignKey]:
    """Also those to a grandparent whose key is part of the parent's, and so is in the child."""
    for fk in parent_keys(visible):
        yield fk
        own = dict(zip(fk.keys, fk.columns, strict=True))
        for above in parent_keys(visible):
            if above.child == fk.parent and {*above.columns} < own.keys():
                columns = tuple(own[name] for name in above.columns)
                implied = ForeignKey(fk.child, columns, above.parent, above.keys)
                yield from [implied] if implied not in visible.foreign_keys else ()


def _reader(names: Sequence[str]) -> Callable[[Record], Value]:
    """Of several columns it gives a tuple, which is only ever used as a key."""
    return itemgetter(*names)


def _by_key(fk: ForeignKey, parents: Iterable[Record]) -> dict[Value, Record]:
    key = _reader(fk.keys)
    return {key(row): row for row in parents if row[fk.keys[0]] is not None}


def _among(visible: Visible, names: Sequence[str], own: Sequence[str], rows: list[Record]) -> str:
    """The condition that each of `names` holds a value that `rows` have in its `own` column."""
    lists = (dict.fromkeys(row[name] for row in rows) for name in own)
    return " AND ".join(map(visible.among, names, lists))


@lru_cache(maxsize=64)
def sampled_parents(visible: Visible, fk: ForeignKey) -> dict[Value, Record]:
    """The parents of the child's spread rows, by key."""
    if (parents := visible.tables[fk.parent]).whole:
        return _by_key(fk, parents.rows)
    wanted = _among(visible, fk.keys, fk.columns, visible.tables[fk.child].spread)
    return _by_key(fk, visible.find(fk.parent, wanted, limit=SAMPLE_ROWS))


def sampled_pairs(visible: Visible, fk: ForeignKey) -> list[tuple[Record, Record]]:
    """The child's spread rows, each with its parent."""
    return list(_paired(fk, visible.tables[fk.child].spread, sampled_parents(visible, fk)))


def sampled_families(
    visible: Visible, fk: ForeignKey, aggregates: Sequence[str], count: int = PARENTS_SAMPLED
) -> list[tuple[Record, Row | None]]:
    """A few parents, each with these aggregates of all its children, if it has any."""
    parents, size = some_of(visible.tables[fk.parent].rows, count), len(fk.keys)
    link, wanted = listed(fk.columns), _among(visible, fk.columns, fk.keys, parents)
    sql = f"SELECT {link}, {', '.join(aggregates)} FROM {visible.source(fk.child)}"
    rows = visible.rows(f"{sql} WHERE {wanted} GROUP BY {link}", STEPS_ACROSS_TABLES) or ()
    found = {row[:size]: row[size:] for row in rows}
    return [(p, found.get(tuple(map(p.get, fk.keys)))) for p in parents if found]


def parents_in(draft: Draft, fk: ForeignKey) -> dict[Value, Record]:
    return _by_key(fk, draft.rows[fk.parent])


def pairs_in(draft: Draft, fk: ForeignKey) -> Iterator[tuple[Record, Record]]:
    """Each child that finds its parent, with that parent."""
    return _paired(fk, draft.rows[fk.child], parents_in(draft, fk))


def _paired(
    fk: ForeignKey, children: list[Record], parents: dict[Value, Record]
) -> Iterator[tuple[Record, Record]]:
    link = _reader(fk.columns)
    return ((row, parent) for row in children if (parent := parents.get(link(row))))


def families(
    fk: ForeignKey, parents: list[Record], children: list[Record]
) -> list[tuple[Record, list[Record]]]:
    """Each parent, with its children."""
    key, groups = _reader(fk.keys), grouped(children, *fk.columns)
    return [(parent, groups[key(parent)]) for parent in parents]


def families_in(draft: Draft, fk: ForeignKey) -> list[tuple[Record, list[Record]]]:
    return families(fk, draft.rows[fk.parent], draft.rows[fk.child])


def link_to(fk: ForeignKey, parent: Record) -> Record:
    """The values that make a row this parent's child."""
    return {child.column: parent[key.column] for child, key in fk.pairs}


@dataclass
class ParentsByValue:
    """Finds a row another parent, when its own cannot hold the value that the row needs."""

    draft: Draft
    foreign_key: ForeignKey
    column: str
    _known: dict[Value, Record] = field(default_factory=dict)

    def note(self, parent: Record) -> None:
        self._known[parent[self.column]] = parent

    def adopt(self, row: Record, value: Value) -> bool:
        """Whether the row now has such a parent. It keeps its own if the gold reads the parents."""
        draft, fk = self.draft, self.foreign_key
        if fk.parent in draft.read or not draft.may_insist(row, fk.columns[0], times=2):
            return False
        parent = self._known.get(value)
        if not parent or parent[self.column] != value:
            parent = draft.add(fk.parent, {self.column: value})
        if parent:
            self.note(parent)
            for name, key in link_to(fk, parent).items():
                draft.set(fk.child, row, name, key, Weight.TESTED)
        return bool(parent)


def grouped(rows: list[Record], *columns: str) -> dict[Value, list[Record]]:
    groups, read = defaultdict(list), _reader(columns)
    for row in rows:
        groups[read(row)].append(row)
    return groups


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names))


def join_parent(visible: Visible, fk: ForeignKey, alias: str) -> str:
    """The JOIN to a parent, for a query that calls the child `c`."""
    equal = (f"{alias}.{quote(key.column)} = c.{quote(own.column)}" for own, key in fk.pairs)
    return f"JOIN {visible.source(fk.parent)} AS {alias} ON {' AND '.join(equal)}"


def with_aggregate(visible: Visible, fk: ForeignKey, aggregate: str) -> str:
    """A FROM clause with each parent as `p`, and the aggregate of its children as `c.found`."""
    links = ", ".join(f"{quote(name)} AS link{n}" for n, name in enumerate(fk.columns))
    groups = f"{visible.source(fk.child)} GROUP BY {listed(fk.columns)}"
    equal = " AND ".join(f"c.link{n} = p.{quote(key)}" for n, key in enumerate(fk.keys))
    children = f"(SELECT {links}, {aggregate} AS found FROM {groups}) AS c"
    return f"{visible.source(fk.parent)} AS p LEFT JOIN {children} ON {equal}"
