"""A stored database, which is a plain dump, and its two copies in the cluster.

One copy holds its rows. The other is for every `Scratch` of it: there each table is a view of the
rows in one of the session's settings. So a scratch is private and is filled by one SET, and a
query that was planned once serves for every fill.
"""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from referee.engines.postgres import catalog, loading, script
from referee.engines.postgres.catalog import Catalog, Relation
from referee.engines.postgres.cluster import cluster_beside
from referee.engines.postgres.loading import Loader
from referee.engines.postgres.reader import Reader, close_reader, reader_of
from referee.engines.postgres.script import Statement
from referee.engines.postgres.session import Refused, retried
from referee.engines.postgres.values import literal
from referee.engines.schema import Schema, Table
from referee.engines.tokens import name_in, words
from referee.errors import InputError, PlatformError
from referee.limits import Limits

PIVOT = "crosstab"
"""The function of `tablefunc` that runs a query which it is given as a string."""

_T = TypeVar("_T")
_MOST_KEPT = 1024
_SLOWNESS = 20
"""It loaded within its limit once, but perhaps on a quicker machine."""
_NEEDED_BY_QUERIES = re.compile(
    r"create (or replace )?(schema|extension|type|domain|function|aggregate|operator|cast"
    r"|collation|text search|table|view|materialized view) |alter text search "
)
_HAS_A_BODY = re.compile(rb"CREATE (OR REPLACE )?(FUNCTION|VIEW|MATERIALIZED VIEW) ")
_MATERIALIZED = re.compile(rb"CREATE MATERIALIZED VIEW (.*)\sWITH NO DATA", re.DOTALL)
# GROUP BY a primary key allows a table's other columns, and only this catalogue tells the parser
# of a key. No command gives one to a view, so a row is copied from a system table's.
_DECLARE_KEY = """
    INSERT INTO pg_constraint
    SELECT (jsonb_populate_record(c, jsonb_build_object(
        'oid', pg_nextoid('pg_constraint', 'oid', 'pg_constraint_oid_index'),
        'conrelid', {view}::regclass::oid, 'conindid', 0, 'conkey', ARRAY{key}))).*
    FROM pg_constraint c WHERE conrelid = 'pg_class'::regclass AND contype = 'p'
"""


class Stored:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cluster = cluster_beside(path)

    def use(self, work: Callable[[Reader], _T], *, scratch: bool = False) -> _T:
        """Do some work in a session, and again in another if the server goes away."""
        name = ("s" if scratch else "d") + self.path.name[: loading.NAME_DIGITS]

        def first() -> _T:
            return work(reader_of(self.cluster, name))

        def again() -> _T:
            close_reader(self.cluster, name)
            self._load(name, scratch)
            return first()

        return retried(first, again)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.of(self.use(lambda reader: reader.execute(catalog.QUERY))[0][0])

    @cached_property
    def schema(self) -> Schema:
        schema = self.catalog.schema(self.definitions(constrained=True))
        names = self._words_of.keys() - {name.lower() for _, name in self.catalog.tables}
        return replace(
            schema, functions=frozenset([PIVOT, *(n for n in names if self.read_behind([n]))])
        )

    @cached_property
    def settings(self) -> dict[str, str]:
        """The name of the setting that holds each table's rows in a scratch."""
        return {name: f"sqlarena.rows_{n}" for n, name in enumerate(self.schema.tables)}

    @cached_property
    def reals(self) -> frozenset[str]:
        """The names of its columns of the type `real`, in lower case."""
        columns = (column for relation in self.catalog.relations for column in relation.columns)
        return frozenset(column.name.lower() for column in columns if column.base == "float4")

    def read_behind(self, names: Iterable[str]) -> list[tuple[Table, list[str]]]:
        """The tables and columns in the text of these views and functions, and of those they use.

        A compiled query shows neither a function's body nor a materialized view's.
        """
        seen: set[str] = set()
        unread = list(names)
        while unread:
            new = self._words_of.get(unread.pop(), set()) - seen
            seen |= new
            unread += new
        return [
            (self.catalog.sources[place], [name for name in table.names if name.lower() in seen])
            for place, table in self.catalog.tables.items()
            if place[1].lower() in seen
        ]

    @cached_property
    def _words_of(self) -> dict[str, set[str]]:
        """By the name of each view and function, in lower case."""
        found: dict[str, set[str]] = defaultdict(set)
        for statement in script.statements(self.path):
            if start := _HAS_A_BODY.match(statement.sql):
                used = [name_in(word) for word in words(statement.sql[start.end() :].decode())]
                found[used[2 if used[1] == "." else 0]].update(used[2:])
        return found

    def definitions(self, *, constrained: bool) -> tuple[str, ...]:
        """The statements that make its tables, and all else that a query may use."""
        return tuple(
            table.definition(constrained=constrained) if table else statement.sql.decode()
            for statement, table in self._definitions
        )

    @cached_property
    def _definitions(self) -> list[tuple[Statement, Relation | None]]:
        """Each with its table, if any. Materialized views and partitions become plain views."""
        tables = {r.qualified.encode(): r for r in self.catalog.relations}
        found: list[tuple[Statement, Relation | None]] = []
        for statement in script.statements(self.path):
            if _NEEDED_BY_QUERIES.match(head := statement.head):
                table = tables[statement.name] if head.startswith("create table ") else None
                if view := _MATERIALIZED.fullmatch(statement.sql):
                    statement = replace(statement, sql=b"CREATE VIEW " + view[1])
                elif table and table.whole:
                    statement, table = replace(statement, sql=table.definition().encode()), None
                found.append((statement, table))
        return found

    def _load(self, name: str, scratch: bool) -> None:
        if loading.is_sealed(self.cluster, name):
            return
        # Reading these may need the other copy loaded, which takes the same lock.
        definitions, settings = (self._definitions, self.settings) if scratch else ([], {})

        def as_views(loader: Loader) -> Iterator[Statement]:
            for statement, table in definitions:
                if table is None:
                    yield statement
                    continue
                view = _view(table, settings[self.catalog.table(table).name])
                yield Statement(view.encode(), start=statement.start)
                if key := list(table.primary_key):
                    loader.admin.execute(
                        _DECLARE_KEY.format(view=literal(table.qualified), key=key)
                    )

        try:
            with self.cluster.exclusive():
                if loading.is_sealed(self.cluster, name):
                    return
                with loading.new_database(self.cluster, name, Limits()) as loader:
                    rows = [*script.statements(self.path), Statement(b"VACUUM (FREEZE, ANALYZE)")]
                    loader.run(as_views(loader) if scratch else rows, self.path, _SLOWNESS)
                    loading.seal(loader.admin, name)
        except (InputError, Refused, OSError) as error:
            raise PlatformError(f"database {self.path.name} cannot be loaded: {error}") from error


_opened: OrderedDict[str, Stored] = OrderedDict()


def stored_at(path: Path) -> Stored:
    """What is known of a database is kept for the next to open it."""
    stored = _opened.pop(path.name, None)
    _opened[path.name] = stored = stored if stored and stored.path == path else Stored(path)
    if len(_opened) > _MOST_KEPT:
        _opened.popitem(last=False)
    return stored


def opened(digest: str) -> Stored:
    """One that this process has opened lately."""
    return _opened[digest]


def _view(table: Relation, setting: str) -> str:
    """OFFSET 0 keeps a cast from being done again for each comparison."""
    stored = [column for column in table.columns if not column.formula]
    casts = ", ".join(
        f"(r ->> {place})::{column.type}{column.collate} AS {column.written}"
        for place, column in enumerate(stored)
    )
    columns = ", ".join(
        f"({c.formula})::{c.type}{c.collate} AS {c.written}" if c.formula else c.written
        for c in table.columns
    )
    rows = f"jsonb_array_elements(current_setting('{setting}')::jsonb) AS rows (r)"
    return (
        f"CREATE VIEW {table.qualified} AS "
        f"SELECT {columns} FROM (SELECT {casts} FROM {rows} OFFSET 0) AS stored"
    )
