"""Reading a database's schema."""

import re
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from referee.engines.schema import ForeignKey, Kind, Schema, Table, TableColumn
from referee.engines.sqlite.connection import connect
from referee.engines.sqlite.extensions import is_readable
from referee.errors import PlatformError
from referee.limits import Limits

_OWN_OBJECTS = r"""
    SELECT m.type, m.name, m.sql FROM sqlite_master m
    WHERE m.sql IS NOT NULL AND m.name NOT LIKE 'sqlite\_%' ESCAPE '\'
      AND m.tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY m.rowid
"""
_STORAGE = "SELECT name, type = 'virtual', NOT wr FROM pragma_table_list WHERE schema = 'main'"
_COLUMNS = 'SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?) WHERE hidden != 1'
_UNIQUE = 'SELECT name FROM pragma_index_list(?) WHERE "unique" AND NOT partial ORDER BY name'
_FOREIGN_KEYS = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
_EXTERNAL_CONTENT = re.compile(r"\bcontent\s*=", re.IGNORECASE)
# The first that fits. The middle three are SQLite's own rules of affinity.
_KINDS = {
    Kind.BOOLEAN: re.compile(r"^(bool|bit\b)"),
    Kind.INTEGER: re.compile("int"),
    Kind.TEXT: re.compile("char|clob|text"),
    Kind.REAL: re.compile("real|floa|doub|num|dec|money"),
    Kind.DATE: re.compile("date|timestamp"),
}


def read_schema(connection: apsw.Connection) -> Schema:
    objects: list[Any] = connection.execute(_OWN_OBJECTS).fetchall()
    storage = {name: flags for name, *flags in connection.execute(_STORAGE)}
    relations = tuple(
        Table(name, _columns(connection, name), sql, "view")
        if kind == "view"
        else _table(connection, name, sql, *map(bool, storage[name]))
        for kind, name, sql in objects
        if kind in ("table", "view")
    )
    bare = Schema(relations, (), ())
    keys = (key for table in bare.tables.values() for key in _foreign_keys(connection, table, bare))
    return Schema(relations, tuple(dict.fromkeys(keys)), tuple(sql for _, _, sql in objects))


def read_statements(path: Path, kinds: tuple[str, ...]) -> list[str]:
    uri = f"{path.absolute().as_uri()}?immutable=1"
    try:
        with closing(connect(uri, apsw.SQLITE_OPEN_READONLY, Limits().value_bytes)) as connection:
            return statements(connection, kinds)
    except apsw.Error as error:
        raise PlatformError(f"database {path.name} cannot be read: {error}") from error


def statements(connection: apsw.Connection, kinds: tuple[str, ...]) -> list[str]:
    """The CREATE statements of the objects of these kinds, each with its semicolon."""
    objects: list[Any] = connection.execute(_OWN_OBJECTS).fetchall()
    return [terminated(sql) for kind, _, sql in objects if kind in kinds]


def terminated(sql: str) -> str:
    """A view's text keeps a comment at its end, which would swallow the semicolon."""
    return f"{sql};" if apsw.complete(f"{sql};") else f"{sql}\n;"


def _table(connection: apsw.Connection, name: str, sql: str, virtual: bool, rowid: bool) -> Table:
    indexed = (
        tuple(key for (key,) in connection.execute("SELECT name FROM pragma_index_info(?)", index))
        for index in connection.execute(_UNIQUE, (name,)).fetchall()
    )
    return Table(
        name,
        _columns(connection, name),
        sql,
        "text index" if virtual and _EXTERNAL_CONTENT.search(sql) else "table",
        # An expression in an index has no name.
        unique=tuple(key for key in indexed if all(key)),
        has_rowid=rowid,
        virtual=virtual,
    )


def _columns(connection: apsw.Connection, table: str) -> tuple[TableColumn, ...]:
    rows: list[Any] = []
    # A broken view, or a virtual table whose module is absent, has no columns to read.
    with suppress(apsw.SQLError):
        rows = connection.execute(_COLUMNS, (table,)).fetchall()
    rows = [row for row in rows if not row[4] or is_readable(connection, table, row[0])]
    return tuple(
        TableColumn(name, declared, _kind(declared.lower()), bool(not_null), key, bool(hidden))
        for name, declared, not_null, key, hidden in rows
    )


def _kind(declared: str) -> Kind:
    return next((kind for kind, words in _KINDS.items() if words.search(declared)), Kind.OTHER)


def _foreign_keys(connection: apsw.Connection, child: Table, schema: Schema) -> list[ForeignKey]:
    """The table's foreign keys, less those that name a table or column that is not there."""
    parts: dict[tuple[int, str], list[tuple[str, str | None]]] = {}
    for number, parent_name, column, key in connection.execute(_FOREIGN_KEYS, (child.name,)):
        parts.setdefault((number, parent_name), []).append((column, key))
    found = []
    for (_, parent_name), pairs in parts.items():
        if parent := schema.table(parent_name):
            columns = _spelt(child, [column for column, _ in pairs])
            keys = _spelt(parent, [key for _, key in pairs if key]) if pairs[0][1] else None
            keys = parent.primary_key if keys is None else keys
            if len(columns) == len(keys) == len(pairs) and (child, columns) != (parent, keys):
                found.append(ForeignKey(child.name, columns, parent.name, keys))
    return found


def _spelt(table: Table, names: list[str]) -> tuple[str, ...]:
    return tuple(column.name for column in map(table.column, names) if column)
