"""Which of many targets make a difference to an answer.

A padded answer has more constants than the search can try one by one. So each is written into
every row of a copy of a candidate. That copy breaks the rules and proves nothing, but it shows
which values are worth a proper try.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import apsw

from referee.engines import Value
from referee.engines.sqlite.connection import connect
from referee.engines.tokens import quote
from referee.hidden.profile.schema import ColumnRef


def suspects(
    content: bytes,
    targets: Iterable[tuple[ColumnRef, Value]],
    differs: Callable[[bytes], bool],
    value_bytes: int,
) -> Iterator[tuple[ColumnRef, Value]]:
    """The targets with which the answer and the gold differ on the database in `content`."""
    with closing(connect(":memory:", apsw.SQLITE_OPEN_READWRITE, value_bytes)) as connection:
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
        connection.pragma("temp_store", "memory")
        for ref, value in targets:
            table, column = quote(ref.table), quote(ref.column)
            connection.deserialize("main", content)
            try:
                _drop_constraints(connection, table)
                connection.execute(f"UPDATE {table} SET {column} = ?", (value,))
            except apsw.Error:
                continue
            if differs(connection.serialize("main")):
                yield ref, value


def _drop_constraints(connection: apsw.Connection, table: str) -> None:
    connection.execute(
        "DROP TABLE IF EXISTS temp.copy;"
        f" CREATE TEMP TABLE copy AS SELECT * FROM main.{table}; DROP TABLE main.{table};"
        f" CREATE TABLE main.{table} AS SELECT * FROM temp.copy"
    )
