"""Reading a database's rows for our own use: a sample, or all of them as a script."""

from collections.abc import Iterator

import apsw

from referee.engines.result import Row
from referee.engines.schema import Schema, Table
from referee.engines.sqlite.schema import statements
from referee.engines.tokens import literal, quote

RUN_ROWS = 25


def sample(connection: apsw.Connection, table: Table, most: int) -> list[Row]:
    source, select = table.sql_name, _select(table)
    rowid = next((name for name in ("rowid", "_rowid_", "oid") if not table.column(name)), None)
    is_large = connection.execute(f"SELECT 1 FROM {source} LIMIT 1 OFFSET {most}").fetchall()
    if not (is_large and rowid and table.has_rowid and not table.virtual):
        return connection.execute(f"{select} LIMIT {most}").fetchall()
    first, last = (
        connection.execute(f"SELECT {end}({rowid}) FROM {source}").get for end in ("min", "max")
    )
    runs = max(1, most // RUN_ROWS)
    starts = [first + (last - first) * run // runs for run in range(runs)]
    spans = zip(starts, [*(start - 1 for start in starts[1:]), last], strict=True)
    between = f"{select} WHERE {rowid} BETWEEN ? AND ? LIMIT {most // runs}"
    return connection.executemany(between, spans).fetchall()


def dump(connection: apsw.Connection, schema: Schema) -> str:
    """Triggers come last, because they would change the rows as they are inserted."""
    lines = statements(connection, ("table", "index", "view"))
    for table in schema.tables.values():
        lines += _inserts(connection, table)
    indexes = (table.sql_name for table in schema.relations if table.role == "text index")
    lines += [f"INSERT INTO {index}({index}) VALUES ('rebuild');" for index in indexes]
    lines += statements(connection, ("trigger",))
    return "\n".join(lines) + "\n"


def _inserts(connection: apsw.Connection, table: Table) -> Iterator[str]:
    is_whole = len(table.stored) == len(table.columns)
    listed = "" if is_whole else f" ({', '.join(map(quote, table.stored))})"
    for row in connection.execute(_select(table)) if table.stored else ():
        yield f"INSERT INTO {table.sql_name}{listed} VALUES ({', '.join(map(literal, row))});"


def _select(table: Table) -> str:
    """In the order in which a scan of the table meets them."""
    return f"SELECT {', '.join(map(quote, table.stored))} FROM {table.sql_name} NOT INDEXED"
