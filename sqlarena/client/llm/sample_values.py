"""A few values of each column, for a prompt.

They are read by exploring in practice episodes, so they come from the visible database alone.
"""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from referee.engines.tokens import quote
from referee.types import Cell
from sqlarena.client.errors import ArenaError
from sqlarena.client.local import LocalEnvironment
from sqlarena.client.responses import Observation, Reply, Task
from sqlarena.client.transport.http import Client

MOST_VALUES = 10

_COLUMNS_AT_ONCE = 20
_ROWS_READ = 1000
_LONGEST_VALUE = 40
# Each table's name as a query writes it and as a prompt does, with its columns as JSON.
_TABLES = {
    "sqlite": """SELECT format('"%w"', m.name), m.name,
        (SELECT json_group_array(name) FROM pragma_table_info(m.name))
        FROM sqlite_master m WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'
        ORDER BY rowid LIMIT -1 OFFSET {}""",
    "postgres": """SELECT c.oid::regclass, c.oid::regclass, json_agg(attname ORDER BY attnum)
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
        WHERE relkind IN ('r', 'p') AND NOT relispartition AND c.oid >= 16384
        GROUP BY c.oid ORDER BY c.oid OFFSET {}""",
}
_VALUES = {
    "sqlite": """(SELECT group_concat(shown, ', ') FROM (
        SELECT DISTINCT quote(iif(length(v) > {longest}, substr(v, 1, {longest}) || '…', v)) shown
        FROM (SELECT {column} AS v FROM {table} NOT INDEXED LIMIT {rows})
        WHERE typeof(v) NOT IN ('null', 'blob') LIMIT {count})) AS v""",
    "postgres": """(SELECT string_agg(shown, ', ') FROM (
        SELECT CASE WHEN jsonb_typeof(to_jsonb(v)) IN ('number', 'boolean') THEN v::text ELSE
            quote_literal(regexp_replace(v::text, '^(.{{{longest}}}).+', '\\1…'))
        END AS shown
        FROM (SELECT {column} AS v, row_number() OVER () AS n FROM {table} LIMIT {rows}) r
        WHERE v IS NOT NULL AND pg_typeof(v) <> 'bytea'::regtype
        GROUP BY 1 ORDER BY min(n) LIMIT {count}) s) AS v""",
}


def read_sample_values(
    client: Client | LocalEnvironment, suite: str, tasks: Sequence[Task], count: int
) -> dict[str, str]:
    """By task id, lines such as `-- boat.name: 'Wren', 'Tern'`. A blind task gets none."""
    if not 1 <= count <= MOST_VALUES:
        raise ArenaError(f"Ask for 1 to {MOST_VALUES} sample values, not {count}.")
    sighted = [task for task in tasks if task.schema is not None]
    by_database = {
        database: "\n".join(_lines(_Explorer(client, suite, task.id), task.dialect, count))
        for database, task in {task.database: task for task in sighted}.items()
    }
    return {task.id: by_database[task.database] for task in sighted}


class _Explorer:
    """Begins another episode whenever one's explorations are spent."""

    def __init__(self, client: Client | LocalEnvironment, suite: str, task_id: str) -> None:
        self._client, self._suite, self._task_id = client, suite, task_id
        self._reply: Reply | None = None

    def run(self, sql: str) -> Observation:
        if not (self._reply and self._reply.observation.explorations_remaining):
            self._reply = self._client.reset(self._suite, self._task_id)
        self._reply = self._client.step(sql, explore=True, episode_id=self._reply.episode_id)
        if error := self._reply.observation.error:
            raise ArenaError(f"The sample values of task {self._task_id} cannot be read: {error}.")
        return self._reply.observation


def _lines(explorer: _Explorer, dialect: str, count: int) -> Iterator[str]:
    columns = _columns(explorer, _TABLES[dialect])
    values_of = partial(
        _VALUES[dialect].format, longest=_LONGEST_VALUE, rows=_ROWS_READ, count=count
    )
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        some = columns[start : start + _COLUMNS_AT_ONCE]
        listed = ", ".join(values_of(table=table, column=quote(name)) for table, _, name in some)
        [row] = explorer.run(f"SELECT {listed}").rows
        for (_, table, column), values in zip(some, row, strict=True):
            if values is not None:
                yield " ".join(f"-- {table}.{column}: {values}".splitlines())


def _columns(explorer: _Explorer, query: str) -> list[tuple[Cell, Cell, str]]:
    seen = explorer.run(query.format(0))
    tables = list(seen.rows)
    while seen.rows_truncated:
        seen = explorer.run(query.format(len(tables)))
        tables += seen.rows
    return [(sql, table, name) for sql, table, names in tables for name in json.loads(str(names))]
