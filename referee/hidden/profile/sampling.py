"""Reading a bounded part of a visible database, however large it is."""

from collections.abc import Sequence

import apsw

from referee.engines import Value
from referee.engines.tokens import quote
from referee.hidden.budget import rows_within
from referee.hidden.profile.schema import Table

Record = dict[str, Value]

WHOLE_TABLE_ROWS = 6_000
RUNS = 40
RUN_ROWS = 25
SAMPLE_CELLS = 100_000
SEARCH_STEPS = 2_000_000
LONGEST_VALUE = 1_000


def sample(connection: apsw.Connection, table: Table) -> tuple[list[Record], bool]:
    """Some rows of a table, and whether they are all of it.

    A large table is read in short runs, evenly spread: neighbours show which values repeat.
    """
    most = min(WHOLE_TABLE_ROWS, SAMPLE_CELLS // len(table.types))
    beyond = f"SELECT 1 FROM {quote(table.name)} LIMIT 1 OFFSET {most}"
    if rows_within(connection, beyond, steps=SEARCH_STEPS) == []:
        return find(connection, table, "1", limit=most), True
    rowid = next((name for name in ("rowid", "_rowid_", "oid") if not table.column(name)), None)
    ends = (f"(SELECT {end}({rowid}) FROM {quote(table.name)})" for end in ("min", "max"))
    seekable = rowid and table.has_rowid and not table.virtual
    span = seekable and rows_within(connection, f"SELECT {', '.join(ends)}", steps=SEARCH_STEPS)
    if not span:
        return find(connection, table, "1", limit=RUNS * RUN_ROWS), False
    first, last = (int(end or 0) for end in span[0])
    starts = [first + (last - first) * run // RUNS for run in range(RUNS)]
    between = f"{rowid} BETWEEN ? AND ?"
    return [
        record
        for start, after in zip(starts, [*starts[1:], last + 1], strict=True)
        for record in find(connection, table, between, (start, after - 1), limit=RUN_ROWS)
    ], False


def find(
    connection: apsw.Connection,
    table: Table,
    condition: str,
    bindings: Sequence[Value] = (),
    *,
    limit: int,
) -> list[Record]:
    """The first rows that meet a condition; none if the search would take too long."""
    columns = ", ".join(map(_shortened, table.types))
    sql = f"SELECT {columns} FROM {quote(table.name)} WHERE {condition} LIMIT {limit}"
    rows = rows_within(connection, sql, bindings, steps=SEARCH_STEPS + SAMPLE_CELLS * 20) or []
    return [dict(zip(table.types, row, strict=True)) for row in rows]


def _shortened(column: str) -> str:
    """A picture or an essay is cut. JSON, which a cut would break, is allowed ten times more."""
    name = quote(column)
    return (
        f"CASE WHEN octet_length({name}) > {LONGEST_VALUE}"
        f" AND NOT (octet_length({name}) < {LONGEST_VALUE * 10} AND json_valid({name}))"
        f" THEN iif(json_valid({name}), '{{}}', substr({name}, 1, {LONGEST_VALUE})) ELSE {name} END"
    )
