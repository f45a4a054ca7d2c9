"""A few values of each column, for a prompt.

They are read by exploring in practice episodes, so they come from the visible database alone.
"""

import json
from collections.abc import Iterator, Sequence

from referee.engines.tokens import quote
from sqlarena.client.errors import ArenaError
from sqlarena.client.local import LocalEnvironment
from sqlarena.client.responses import Observation, Reply, Task
from sqlarena.client.transport.http import Client

MOST_VALUES = 10

_COLUMNS_AT_ONCE = 20
_ROWS_READ = 1000
_LONGEST_VALUE = 40
_TABLES = (
    "SELECT m.name, (SELECT json_group_array(name) FROM pragma_table_info(m.name)) "
    "FROM sqlite_master m WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*' "
    "ORDER BY rowid LIMIT -1 OFFSET {}"
)


def read_sample_values(
    client: Client | LocalEnvironment, suite: str, tasks: Sequence[Task], count: int
) -> dict[str, str]:
    """By task id, lines such as `-- boat.name: 'Wren', 'Tern'`. A blind task gets none."""
    if not 1 <= count <= MOST_VALUES:
        raise ArenaError(f"Ask for 1 to {MOST_VALUES} sample values, not {count}.")
    sighted = [task for task in tasks if task.schema is not None]
    by_database = {
        database: "\n".join(_lines(_Explorer(client, suite, task_id), count))
        for database, task_id in {task.database: task.id for task in sighted}.items()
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


def _lines(explorer: _Explorer, count: int) -> Iterator[str]:
    columns = _columns(explorer)
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        some = columns[start : start + _COLUMNS_AT_ONCE]
        [row] = explorer.run(f"SELECT {', '.join(_values(*c, count) for c in some)}").rows
        for (table, column), values in zip(some, row, strict=True):
            if values is not None:
                yield " ".join(f"-- {table}.{column}: {values}".splitlines())


def _columns(explorer: _Explorer) -> list[tuple[str, str]]:
    seen = explorer.run(_TABLES.format(0))
    tables = list(seen.rows)
    while seen.rows_truncated:
        seen = explorer.run(_TABLES.format(len(tables)))
        tables += seen.rows
    return [(str(table), name) for table, names in tables for name in json.loads(str(names))]


def _values(table: str, column: str, count: int) -> str:
    shown = f"quote(iif(length(v) > {_LONGEST_VALUE}, substr(v, 1, {_LONGEST_VALUE}) || '…', v))"
    rows = f"SELECT {quote(column)} AS v FROM {quote(table)} NOT INDEXED LIMIT {_ROWS_READ}"
    return (
        f"(SELECT group_concat(shown, ', ') FROM (SELECT DISTINCT {shown} AS shown FROM ({rows}) "
        f"WHERE typeof(v) NOT IN ('null', 'blob') LIMIT {count})) AS v"
    )
