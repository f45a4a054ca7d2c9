"""Reading a database's schema."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw
from msgspec import Struct

from referee.engines.sqlite.connection import connect
from referee.errors import PlatformError
from referee.limits import Limits

_OWN_OBJECTS = r"""
    SELECT m.type, m.name, m.sql FROM sqlite_master m
    WHERE m.sql IS NOT NULL AND m.name NOT LIKE 'sqlite\_%' ESCAPE '\'
      AND m.tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY m.rowid
"""
_COLUMNS = 'SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?) WHERE hidden != 1'


class TableColumn(Struct, frozen=True):
    """`primary_key` is the column's place in the key, from 1, or 0 if it is not in it."""

    name: str
    type: str
    not_null: bool
    primary_key: int
    generated: bool


class Table(Struct, frozen=True):
    name: str
    columns: tuple[TableColumn, ...]
    is_view: bool = False


def read_tables(path: Path, views: bool = False) -> tuple[Table, ...]:
    with _reading(path) as connection:
        objects: list[Any] = connection.execute(_OWN_OBJECTS).fetchall()
        return tuple(
            Table(name, _columns(connection, name), kind == "view")
            for kind, name, _ in objects
            if kind == "table" or (views and kind == "view")
        )


def read_statements(path: Path, kinds: tuple[str, ...]) -> list[str]:
    with _reading(path) as connection:
        return statements(connection, kinds)


def statements(connection: apsw.Connection, kinds: tuple[str, ...]) -> list[str]:
    """The CREATE statements of the objects of these kinds, each with its semicolon."""
    objects: list[Any] = connection.execute(_OWN_OBJECTS).fetchall()
    # A view's text keeps a comment at its end, which would swallow the semicolon.
    return [
        f"{sql};" if apsw.complete(f"{sql};") else f"{sql}\n;"
        for kind, _, sql in objects
        if kind in kinds
    ]


def _columns(connection: apsw.Connection, table: str) -> tuple[TableColumn, ...]:
    rows: list[Any] = []
    # A broken view, or a virtual table whose module is absent, has no columns to read.
    with suppress(apsw.SQLError):
        rows = connection.execute(_COLUMNS, (table,)).fetchall()
    return tuple(
        TableColumn(name, kind, bool(not_null), key, bool(hidden))
        for name, kind, not_null, key, hidden in rows
    )


@contextmanager
def _reading(path: Path) -> Iterator[apsw.Connection]:
    uri = f"{path.absolute().as_uri()}?immutable=1"
    try:
        with closing(connect(uri, apsw.SQLITE_OPEN_READONLY, Limits().value_bytes)) as connection:
            yield connection
    except apsw.Error as error:
        raise PlatformError(f"database {path.name} cannot be read: {error}") from error
