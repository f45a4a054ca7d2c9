"""Running a task's own queries where a draft was filled.

They have passed the sandbox's guard on the visible database, and are run on many drafts. Opening
each draft anew and compiling them again would take as long as filling it.
"""

from contextlib import suppress
from math import inf

import apsw

from referee.engines import Column, QueryFailed, Result, Row
from referee.engines.sqlite.changes import WriteRule
from referee.engines.sqlite.connection import REPEATABLE
from referee.hidden.budget import rows_within
from referee.spec import DEFAULT_CLOCK
from referee.types import Verdict


class Workspace:
    """A `Runner` for golds and mutants, and never for an answer."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        self._columns: dict[str, list[Column]] = {}

    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        assert write is None and deadline == inf, "a draft's work is counted in steps"
        REPEATABLE.restart(clock)
        rows = rows_within(self._connection, sql, steps=steps)
        if rows is None or (max_rows is not None and len(rows) > max_rows):
            raise QueryFailed(Verdict.ERROR, "the query fails, overruns or has too many rows")
        if sql not in self._columns:
            self._columns[sql] = [Column("", None, None)] * self._width(sql, rows)
        return Result(self._columns[sql], rows)

    def _width(self, sql: str, rows: list[Row]) -> int:
        """A statement that gives no rows describes its columns only until it has run."""
        widths = [len(row) for row in rows[:1]]

        def describe(cursor: apsw.Cursor, *_: object) -> bool:
            widths.extend([len(cursor.description)] if cursor.has_vdbe else [])
            return not widths

        if not widths:
            cursor = self._connection.cursor()
            cursor.exec_trace = describe
            with suppress(apsw.ExecTraceAbort):
                cursor.execute(sql)
        return widths[0]
