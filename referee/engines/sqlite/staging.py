"""`Staging` in SQLite: a database in memory, whose statements stay compiled."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from math import inf
from operator import itemgetter

import apsw

from referee.engines.base import Staging
from referee.engines.result import Column, QueryFailed, Result, Row, Value, timed_out, too_many_rows
from referee.engines.schema import Schema
from referee.engines.sqlite.connection import (
    REPEATABLE,
    allow_heap,
    memory_denied,
    reached_heap_limit,
)
from referee.engines.sqlite.database import Database
from referee.engines.sqlite.extensions import without_extensions
from referee.engines.sqlite.filling import connect_to_empty, insert_into
from referee.engines.tokens import quote
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK
from referee.types import Verdict

_CACHED_STATEMENTS = 200
_FILL_STEPS = 50_000_000
_STEPS_A_TICK = 1_000
_REFUSALS = (apsw.ConstraintError, apsw.MismatchError, apsw.SQLError, apsw.ReadOnlyError)
_NAMELESS = Column("", None, None)


class SQLiteStaging(Staging):
    def __init__(self, database: Database, limits: Limits, *, constraints: bool) -> None:
        self.engine = database.engine
        self._schema, self._limits = database.schema, limits
        self._steps_left = inf
        self._widths: dict[str, int] = {}
        allow_heap(limits.heap_bytes)
        statements = self._schema.statements if constraints else _bare(self._schema)
        self._connection = connection = connect_to_empty(
            without_extensions(statements), database.encoding, limits, _CACHED_STATEMENTS
        )
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
        connection.pragma("temp_store", "memory")
        connection.limit(apsw.SQLITE_LIMIT_LENGTH, limits.value_bytes)
        connection.set_progress_handler(self._is_spent, _STEPS_A_TICK)
        self._text_indexes = [t.sql_name for t in self._schema.relations if t.role == "text index"]
        self._counts_keys = connection.table_exists("main", "sqlite_sequence")

    def fill(self, table: str, rows: list[dict[str, Value]]) -> list[dict[str, Value]]:
        found, connection = self._schema.tables[table], self._connection
        insert = insert_into(found)
        cells = map(itemgetter(*found.stored), rows)
        values = list(cells if len(found.stored) > 1 else zip(cells))
        with self._within(_FILL_STEPS), connection:
            self._empty(table)
            try:
                connection.executemany(insert, values)
            except (*_REFUSALS, OverflowError):
                self._empty(table)
                rows = [r for r, v in zip(rows, values, strict=True) if self._tried(insert, v)]
            for index in self._text_indexes:
                self._tried(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
        return rows

    def _empty(self, table: str) -> None:
        self._tried(f"DELETE FROM {quote(table)}")
        if self._counts_keys:
            self._tried("DELETE FROM sqlite_sequence WHERE name = ?", (table,))

    def _tried(self, sql: str, values: Row = ()) -> bool:
        try:
            self._connection.execute(sql, values)
        except (*_REFUSALS, OverflowError):
            return False
        return True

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
        assert write is None and deadline == inf, "its work is counted in steps"
        most = self._limits.result_rows if max_rows is None else max_rows
        REPEATABLE.restart(clock)
        cursor = self._connection.cursor()
        try:
            with self._within(steps):
                rows = list(islice(cursor.execute(sql), most + 1))
        finally:
            cursor.close(True)
        if len(rows) > most:
            raise too_many_rows(most)
        return Result([_NAMELESS] * (len(rows[0]) if rows else self._width(sql)), rows)

    def _width(self, sql: str) -> int:
        """A statement that gives no rows describes its columns only until it has run."""

        def describe(cursor: apsw.Cursor, *_: object) -> bool:
            if cursor.has_vdbe:
                self._widths[sql] = len(cursor.description)
            return not cursor.has_vdbe

        if sql not in self._widths:
            cursor = self._connection.cursor()
            cursor.exec_trace = describe
            with suppress(apsw.ExecTraceAbort):
                cursor.execute(sql)
        return self._widths[sql]

    @contextmanager
    def _within(self, steps: float) -> Iterator[None]:
        self._steps_left = steps
        try:
            yield
        except apsw.InterruptError:
            raise timed_out() from None
        except (apsw.Error, MemoryError) as error:
            # Memory that the host denies must not change what is built.
            if isinstance(error, MemoryError | apsw.NoMemError) and not reached_heap_limit():
                raise memory_denied() from error
            raise QueryFailed(Verdict.ERROR, str(error)) from None
        finally:
            self._steps_left = inf

    def _is_spent(self) -> bool:
        self._steps_left -= _STEPS_A_TICK
        return self._steps_left < 0

    @contextmanager
    def backwards(self) -> Iterator[None]:
        self._connection.pragma("reverse_unordered_selects", True)
        try:
            yield
        finally:
            self._connection.pragma("reverse_unordered_selects", False)

    def opened(self, *, backwards: bool = False) -> Database:
        return Database.load(self.content(), self._limits, backwards=backwards)

    def content(self) -> bytes:
        return self._connection.serialize("main")

    def close(self) -> None:
        self._connection.close()


def _bare(schema: Schema) -> tuple[str, ...]:
    return tuple(
        table.sql
        if table.is_view or table.virtual
        else f"CREATE TABLE {table.sql_name}"
        f" ({', '.join(f'{quote(column.name)} {column.type}' for column in table.columns)})"
        for table in schema.relations
    )
