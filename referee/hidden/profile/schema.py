"""What a database declares: its tables, keys and foreign keys."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import apsw

from referee.engines import ColumnRef as ColumnRef
from referee.engines import Row
from referee.engines.sqlite.extensions import is_readable, without_extensions
from referee.engines.tokens import quote

EXTERNAL_CONTENT = re.compile(r"\bcontent\s*=", re.IGNORECASE)


@dataclass(frozen=True)
class ForeignKey:
    """Columns of a child table that take their values from a row of a parent table."""

    child: str
    columns: tuple[str, ...]
    parent: str
    keys: tuple[str, ...]
    declared: bool = False
    always: bool = True
    """Whether every child finds a parent."""
    copies: tuple[tuple[str, str], ...] = ()
    """Columns of the child that repeat one of the parent's, as a billing address does."""
    respelt: bool = False
    """Whether the child writes the key in its own letter case and padding."""
    among: str = "1"
    """A condition that a parent must meet, as SQL."""

    def reversed(self, among: str = "1") -> "ForeignKey":
        """The rule that every parent has a child."""
        return ForeignKey(
            self.parent, self.keys, self.child, self.columns, respelt=self.respelt, among=among
        )

    @cached_property
    def carried(self) -> tuple[tuple[str, str], ...]:
        """Each column that the parent decides, with the parent's column."""
        return (*zip(self.columns, self.keys, strict=True), *self.copies)

    @cached_property
    def pairs(self) -> tuple[tuple[ColumnRef, ColumnRef], ...]:
        return tuple(
            (ColumnRef(self.child, column), ColumnRef(self.parent, key))
            for column, key in zip(self.columns, self.keys, strict=True)
        )


def lineage(ref: ColumnRef, foreign_keys: Sequence[ForeignKey]) -> list[ColumnRef]:
    """A column, the column of its parent that it takes its values from, and so on."""
    parents = {
        ColumnRef(fk.child, column): ColumnRef(fk.parent, source)
        for fk in reversed(foreign_keys)
        for column, source in fk.carried
    }
    found = [ref]
    while (parent := parents.get(found[-1])) and parent not in found:
        found.append(parent)
    return found


@dataclass(frozen=True)
class Table:
    name: str
    sql: str
    types: dict[str, str]
    """Each column's declared type, in the schema's order."""
    generated: tuple[str, ...]
    required: tuple[str, ...]
    primary_key: tuple[str, ...]
    keys: tuple[tuple[str, ...], ...]
    has_rowid: bool
    virtual: bool

    def column(self, name: str) -> str | None:
        return self._by_lower_name.get(name.lower())

    def rows_in(self, connection: apsw.Connection, columns: Iterable[str]) -> list[Row]:
        """In the order in which a scan of the table meets them."""
        listed = ", ".join(map(quote, columns))
        return connection.execute(f"SELECT {listed} FROM {quote(self.name)} NOT INDEXED").fetchall()

    @cached_property
    def stored(self) -> list[str]:
        """The columns that an INSERT gives."""
        return [column for column in self.types if column not in self.generated]

    @cached_property
    def _by_lower_name(self) -> dict[str, str]:
        return {column.lower(): column for column in reversed(self.types)}


@dataclass(frozen=True)
class Schema:
    tables: dict[str, Table]
    views: dict[str, str]
    """Each view's CREATE statement, by its name in lower case."""
    text_indexes: tuple[str, ...]
    """Full-text tables that hold no rows of their own, and so are rebuilt rather than filled."""
    foreign_keys: tuple[ForeignKey, ...]
    statements: tuple[str, ...]
    encoding: str

    def table(self, name: str) -> Table | None:
        return _named(self.tables, name)


def read_schema(connection: apsw.Connection) -> Schema:
    listed = {
        name: (kind, bool(without_rowid))
        for schema, name, kind, _, without_rowid, _ in connection.execute("PRAGMA table_list")
        if schema == "main"
    }
    entries = [
        (kind, name, sql)
        for kind, name, owner, sql in connection.execute(
            "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid"
        )
        if not name.lower().startswith("sqlite_") and listed.get(owner, ("",))[0] != "shadow"
    ]
    statements = without_extensions(tuple(sql for _, _, sql in entries))
    entries = [
        (kind, name, sql)
        for kind, name, sql in entries
        if listed.get(name, ("",))[0] != "virtual" or sql in statements
    ]
    text_indexes = tuple(
        name
        for kind, name, sql in entries
        if kind == "table" and listed[name][0] == "virtual" and EXTERNAL_CONTENT.search(sql)
    )
    tables = {
        name: _read_table(connection, name, sql, *listed[name])
        for kind, name, sql in entries
        if kind == "table" and name not in text_indexes
    }
    return Schema(
        tables=tables,
        views={name.lower(): sql for kind, name, sql in entries if kind == "view"},
        text_indexes=text_indexes,
        foreign_keys=tuple(
            fk for name in tables for fk in _read_foreign_keys(connection, name, tables)
        ),
        statements=statements,
        encoding=connection.pragma("encoding"),
    )


def _named(tables: dict[str, Table], name: str) -> Table | None:
    return tables.get(name) or next(
        (table for table in tables.values() if table.name.lower() == name.lower()), None
    )


def _read_table(
    connection: apsw.Connection, name: str, sql: str, kind: str, without_rowid: bool
) -> Table:
    columns: list[Any] = connection.execute(
        'SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1',
        (name,),
    ).fetchall()
    columns = [row for row in columns if not row[4] or is_readable(connection, name, row[0])]
    primary_key = tuple(str(row[0]) for row in sorted(columns, key=lambda row: row[3]) if row[3])
    indexes = connection.execute(
        'SELECT name FROM pragma_index_list(?) WHERE "unique" AND NOT partial ORDER BY name',
        (name,),
    ).fetchall()
    indexed = [
        tuple(
            column for (column,) in connection.execute("SELECT name FROM pragma_index_info(?)", i)
        )
        for i in indexes
    ]
    return Table(
        name=name,
        sql=sql,
        types={str(row[0]): str(row[1]) for row in columns},
        generated=tuple(str(row[0]) for row in columns if row[4]),
        required=tuple(str(row[0]) for row in columns if row[2] or row[3]),
        primary_key=primary_key,
        keys=tuple(dict.fromkeys(key for key in (primary_key, *indexed) if key and all(key))),
        has_rowid=not without_rowid,
        virtual=kind == "virtual",
    )


def _read_foreign_keys(
    connection: apsw.Connection, child: str, tables: dict[str, Table]
) -> list[ForeignKey]:
    """The table's foreign keys, less those that name a table or column that is not there."""
    parts: dict[tuple[int, str], list[tuple[str, str | None]]] = {}
    for number, parent_name, column, key in connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq',
        (child,),
    ):
        parts.setdefault((number, parent_name), []).append((column, key))
    foreign_keys = []
    for (_, parent_name), pairs in parts.items():
        if parent := _named(tables, parent_name):
            columns = tuple(filter(None, (tables[child].column(column) for column, _ in pairs)))
            named = tuple(filter(None, (parent.column(key) for _, key in pairs if key)))
            keys = named if pairs[0][1] else parent.primary_key
            if len(columns) == len(keys) == len(pairs) and (child, columns) != (parent.name, keys):
                foreign_keys.append(ForeignKey(child, columns, parent.name, keys, declared=True))
    return list(dict.fromkeys(foreign_keys))
