"""Reading a bounded part of a database, however large it is."""

import json
from collections.abc import Iterable

from referee.engines import Database, QueryFailed, Row, Table, Value
from referee.engines.result import weight
from referee.engines.tokens import quote
from referee.spec import DEFAULT_CLOCK

Record = dict[str, Value]

WHOLE_TABLE_ROWS = 6_000
SAMPLE_ROWS = 1_000
FEWEST_ROWS = 25
SAMPLE_CELLS = 100_000
SAMPLE_BYTES = 20_000_000
SEARCH_STEPS = 4_000_000
LONGEST_VALUE = 1_000
LONGEST_DOCUMENT = 10_000


def rows_within(
    database: Database, sql: str, steps: float = SEARCH_STEPS, clock: str = DEFAULT_CLOCK
) -> list[Row] | None:
    """All the rows of a query, or None if it fails or runs out of steps."""
    try:
        return database.run(sql, clock=clock, steps=steps).rows
    except QueryFailed:
        return None


def sample(database: Database, table: Table) -> tuple[list[Record], bool]:
    """Some rows of a table, and whether they are all of it."""
    heaviest = max(map(weight, database.sample(table.name, FEWEST_ROWS)), default=1)
    most = min(WHOLE_TABLE_ROWS, SAMPLE_CELLS // len(table.columns), SAMPLE_BYTES // heaviest)
    most = max(most, FEWEST_ROWS)
    whole = rows_within(database, f"SELECT 1 FROM {table.sql_name} LIMIT 1 OFFSET {most}") == []
    most = most if whole else min(most, SAMPLE_ROWS)
    if table.stored != table.names:
        return find(database, table, "1 = 1", limit=most), whole
    return _records(table, database.sample(table.name, most)), whole


def find(database: Database, table: Table, condition: str, *, limit: int) -> list[Record]:
    """The first rows that meet a condition; none if the search would take too long."""
    columns = ", ".join(map(quote, table.names))
    sql = f"SELECT {columns} FROM {table.sql_name} WHERE {condition} LIMIT {limit}"
    return _records(table, rows_within(database, sql) or ())


def _records(table: Table, rows: Iterable[Row]) -> list[Record]:
    short = (row if weight(row) <= LONGEST_VALUE else map(_shortened, row) for row in rows)
    return [dict(zip(table.names, row, strict=True)) for row in short]


def _shortened(value: Value) -> Value:
    """A picture or an essay is cut. JSON, which a cut would break, is allowed ten times more."""
    if not isinstance(value, str | bytes) or len(value) <= LONGEST_VALUE:
        return value
    try:
        json.loads(value)
    except (ValueError, RecursionError):
        return value[:LONGEST_VALUE]
    return value if len(value) < LONGEST_DOCUMENT else "{}"
