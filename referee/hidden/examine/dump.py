"""A database as a SQL script that builds it from nothing."""

import re

import apsw

from referee.engines.tokens import literal, quote
from referee.hidden.profile.schema import Schema, Table

_TRIGGER = re.compile(r"CREATE\s+TRIGGER\b", re.IGNORECASE)


def rowid_of(table: Table) -> str | None:
    """A name for the table's rowid that no column hides."""
    names = ("rowid", "_rowid_", "oid") if table.has_rowid else ()
    return next((name for name in names if not table.column(name)), None)


def script(connection: apsw.Connection, schema: Schema, *, with_rowids: bool = False) -> str:
    """Triggers are left out, because they would change the rows as they are inserted."""
    # A statement may end in a comment, which would swallow a semicolon on the same line.
    lines = [
        f"{sql};" if apsw.complete(f"{sql};") else f"{sql}\n;"
        for sql in schema.statements
        if not _TRIGGER.match(sql)
    ]
    for table in schema.tables.values():
        rowid = rowid_of(table) if with_rowids else None
        columns = [*filter(None, [rowid]), *table.stored]
        listed = f" ({', '.join(map(quote, columns))})" if rowid or table.generated else ""
        lines += [
            f"INSERT INTO {quote(table.name)}{listed} VALUES ({', '.join(map(literal, row))});"
            for row in table.rows_in(connection, columns)
        ]
    lines += [f"INSERT INTO {i}({i}) VALUES ('rebuild');" for i in map(quote, schema.text_indexes)]
    return "\n".join(lines) + "\n"
