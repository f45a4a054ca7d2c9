"""What `scratch` and `staging` share: an empty database in memory, and the SQL that fills it."""

from contextlib import closing, suppress
from functools import lru_cache

import apsw

from referee.engines.schema import Table
from referee.engines.sqlite.connection import connect
from referee.engines.tokens import quote
from referee.limits import Limits

_PAGE_BYTES = 512
"""Every table and index takes at least a page, and most hold only a few rows."""


def connect_to_empty(
    statements: tuple[str, ...], encoding: str, limits: Limits, cached_statements: int
) -> apsw.Connection:
    """To the database that these statements make."""
    flags = apsw.SQLITE_OPEN_READWRITE
    connection = connect(":memory:", flags, limits.value_bytes, cached_statements=cached_statements)
    connection.deserialize("main", _empty_file(statements, encoding))
    return connection


def insert_into(table: Table) -> str:
    listed, marks = ", ".join(map(quote, table.stored)), ", ".join("?" * len(table.stored))
    # OR ABORT overrides a constraint's own ON CONFLICT, which would drop rows in silence.
    return f"INSERT OR ABORT INTO {table.sql_name} ({listed}) VALUES ({marks})"


@lru_cache(maxsize=64)
def _empty_file(statements: tuple[str, ...], encoding: str) -> bytes:
    with closing(connect(":memory:", apsw.SQLITE_OPEN_READWRITE, Limits().value_bytes)) as empty:
        empty.pragma("page_size", _PAGE_BYTES)
        empty.pragma("encoding", encoding)
        # A file has no page until something is written to it.
        empty.pragma("user_version", 0)
        with empty:
            for sql in statements:
                with suppress(apsw.SQLError):
                    empty.execute(sql)
        return empty.serialize("main")
