"""Running SQL within a number of virtual-machine steps, which load on the machine cannot change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice

import apsw

from referee.engines import Row, Value
from referee.engines.sqlite.connection import memory_denied, reached_heap_limit

STEPS_A_TICK = 1_000
MOST_ROWS = 100_000


@contextmanager
def step_limit(connection: apsw.Connection, steps: float) -> Iterator[None]:
    ticks = count(STEPS_A_TICK, STEPS_A_TICK)
    connection.set_progress_handler(lambda: next(ticks) > steps, STEPS_A_TICK, id=step_limit)
    try:
        yield
    finally:
        connection.set_progress_handler(None, id=step_limit)


def check_memory(error: Exception) -> None:
    """Memory that the host denies must not change what is built, so it raises `PlatformError`."""
    if isinstance(error, MemoryError | apsw.NoMemError) and not reached_heap_limit():
        raise memory_denied() from error


def rows_within(
    connection: apsw.Connection, sql: str, bindings: Sequence[Value] = (), *, steps: float
) -> list[Row] | None:
    """All the rows of a query, or None if it fails, overruns or returns too many."""
    cursor = connection.cursor()
    try:
        with step_limit(connection, steps):
            rows = list(islice(cursor.execute(sql, bindings), MOST_ROWS + 1))
    except (apsw.Error, MemoryError) as error:
        check_memory(error)
        return None
    finally:
        cursor.close(force=True)
    return rows if len(rows) <= MOST_ROWS else None
