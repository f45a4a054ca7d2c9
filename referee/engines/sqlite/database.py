"""A read-only database that runs one untrusted statement at a time, within limits."""

import marshal
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import apsw

from referee.engines import base, cpu_time, engine_for
from referee.engines.result import (
    Column,
    QueryFailed,
    Result,
    Row,
    forbidden,
    refuse_unless_text,
    too_many_bytes,
    too_many_rows,
    weight,
)
from referee.engines.schema import Schema
from referee.engines.sqlite import rows as stored_rows
from referee.engines.sqlite import subqueries
from referee.engines.sqlite.connection import REPEATABLE, allow_heap, connect, connect_to_file
from referee.engines.sqlite.guard import Guard
from referee.engines.sqlite.schema import read_schema
from referee.engines.sqlite.writes.running import write_copy
from referee.engines.tokens import is_blank, quote, words
from referee.engines.write_rule import WriteRule
from referee.errors import PlatformError
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK
from referee.types import Verdict

_STEPS_BETWEEN_CHECKS = 4000
_STEPS_AS_WRITTEN = 1_000_000
"""Then a query that repeats a subquery begins again, with that subquery computed once."""
_SMALL_BYTES = 50_000
_ABRIDGED = frozenset({"Blob", "Real"})
_NUMBER_OR_BLOB = re.compile(r"\.?\d|x'")
_OPENS_TABLE = ("OpenRead", "ReopenIdx")
_ROOT_PAGES = "SELECT rootpage, tbl_name FROM sqlite_master WHERE type IN ('table', 'index')"


class Database(base.Database):
    def __init__(
        self,
        connection: apsw.Connection,
        limits: Limits,
        source: Path | bytes = b"",
        *,
        backwards: bool = False,
    ) -> None:
        self._connection = connection
        self._source = source
        self._is_backwards = backwards
        self._limits = limits
        self._deadline = self._steps_left = inf
        self._unread = ""
        self._heap_before = 0
        self._columns: list[Column] = []
        connection.execute("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")
        self._pages: list[tuple[Any, ...]] = connection.execute(_ROOT_PAGES).fetchall()
        self._virtual = {name.lower() for page, name in self._pages if not page}
        for name in self._virtual:
            # An R-tree prepares its writes on first use, which the authorizer would refuse.
            with suppress(apsw.SQLError):
                connection.execute(f"SELECT 1 FROM {quote(name)} LIMIT 0")
        self._guard = Guard(has_virtual_tables=bool(self._virtual))
        connection.limit(apsw.SQLITE_LIMIT_LENGTH, limits.value_bytes)
        connection.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
        connection.authorizer = self._guard.authorize
        connection.exec_trace = self._admit
        connection.set_progress_handler(self._is_spent, _STEPS_BETWEEN_CHECKS)

    @classmethod
    def open(cls, path: Path, limits: Limits) -> Self:
        allow_heap(limits.heap_bytes)
        try:
            return cls(connect_to_file(path, limits.value_bytes), limits, path)
        except apsw.Error as error:
            raise PlatformError(f"database {path.name} cannot be opened: {error}") from error

    @classmethod
    def load(cls, content: bytes, limits: Limits, *, backwards: bool = False) -> Self:
        """Open a serialized database in memory. `backwards` scans its tables from their ends."""
        allow_heap(limits.heap_bytes + len(content))
        connection = connect(":memory:", apsw.SQLITE_OPEN_READWRITE, limits.value_bytes)
        connection.deserialize("main", content)
        if backwards:
            connection.pragma("reverse_unordered_selects", True)
        return cls(connection, limits, content, backwards=backwards)

    def close(self) -> None:
        self._connection.close()

    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        limits: Limits | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        self._guard.reset()
        refuse_unless_text(sql)
        limits = limits or self._limits
        if write:
            self._begin(sql, clock, deadline, steps)
            return self._write(sql, write, limits)
        most = limits.result_rows if max_rows is None else max_rows
        may_restart = steps == inf and self._repeats_a_subquery(sql)
        self._begin(sql, clock, deadline, _STEPS_AS_WRITTEN if may_restart else steps)
        try:
            return self._read(sql, most, limits)
        except QueryFailed:
            if not may_restart or self._steps_left >= 0:
                raise
        columns, reads = self._columns, self._guard.reads.copy()
        quicker = subqueries.computed_once(sql, self._program)
        self._begin(quicker, clock, deadline, steps)
        rows = self._read(quicker, most, limits).rows
        self._guard.reads = reads
        return Result(columns, rows)

    def _repeats_a_subquery(self, sql: str) -> bool:
        """A recursive one may be endless and read only in part, so it is never materialized."""
        text = sql.lower() if self._is_large else ""
        may_repeat = text.count("select") > 1 and "recursive" not in text
        return may_repeat and subqueries.repeated(self._program(sql)) > 0

    @cached_property
    def _is_large(self) -> bool:
        return isinstance(self._source, Path) and self._source.stat().st_size > _SMALL_BYTES

    def _begin(self, sql: str, clock: str, deadline: float, steps: float) -> None:
        self._deadline, self._steps_left = deadline, steps
        self._unread, self._columns = sql, []
        REPEATABLE.restart(clock)
        self._heap_before = apsw.memory_used()

    def _read(self, sql: str, max_rows: int, limits: Limits) -> Result:
        allow_heap(limits.heap_bytes)
        cursor = self._connection.cursor()
        try:
            cursor.execute(sql)
            rows = _fetch(cursor, max_rows, limits)
        except (apsw.Error, MemoryError) as error:
            raise self._guard.explain(error) from None
        finally:
            cursor.close(True)
        if not self._columns:
            raise QueryFailed(Verdict.ERROR, "there is no statement to run", False)
        return Result(self._columns, rows)

    def _write(self, sql: str, rule: WriteRule, limits: Limits) -> Result:
        def prepare(copy: apsw.Connection) -> None:
            copy.pragma("reverse_unordered_selects", self._is_backwards)
            copy.set_progress_handler(self._is_spent, _STEPS_BETWEEN_CHECKS)

        fetch = partial(_fetch, max_rows=limits.result_rows, limits=limits)
        return write_copy(
            self.content, sql, rule, limits, prepare=prepare, fetch=fetch, reads=self._guard.reads
        )

    @property
    def engine(self) -> base.Engine:
        return engine_for("sqlite")

    @cached_property
    def schema(self) -> Schema:
        with self._reading() as connection:
            return read_schema(connection)

    def sample(self, table: str, most: int) -> list[Row]:
        found = self.schema.tables[table]
        with self._reading() as connection, suppress(apsw.SQLError, apsw.TooBigError):
            return stored_rows.sample(connection, found, most)
        return []

    def dump(self) -> str:
        schema = self.schema
        with self._reading() as connection:
            return stored_rows.dump(connection, schema)

    def scratch(self) -> base.Scratch:
        from referee.engines.sqlite.scratch import Scratch

        return Scratch(self.schema, self.encoding, self._limits)

    def staging(self, limits: Limits, *, constraints: bool = True) -> base.Staging:
        from referee.engines.sqlite.staging import SQLiteStaging

        return SQLiteStaging(self, limits, constraints=constraints)

    def without_rows(self, limits: Limits) -> base.Database:
        """It has no table either."""
        allow_heap(limits.heap_bytes)
        return Database(connect(":memory:", apsw.SQLITE_OPEN_READWRITE, limits.value_bytes), limits)

    @cached_property
    def encoding(self) -> str:
        with self._reading() as connection:
            return str(connection.pragma("encoding"))

    @contextmanager
    def _reading(self) -> Iterator[apsw.Connection]:
        try:
            with self._unguarded() as connection:
                yield connection
        except apsw.Error as error:
            raise PlatformError(f"a stored database cannot be read: {error}") from error

    @contextmanager
    def _unguarded(self, steps: float = inf) -> Iterator[apsw.Connection]:
        """The connection, for statements of our own."""
        connection = self._connection
        allow_heap(self._limits.heap_bytes)
        self._deadline, self._steps_left = inf, steps
        self._guard.refused, self._guard.allows_all = False, True
        connection.exec_trace = None
        try:
            yield connection
        finally:
            self._guard.allows_all, connection.exec_trace = False, self._admit

    @property
    def heap_used(self) -> int:
        return apsw.memory_high_water() - self._heap_before

    @property
    def content(self) -> bytes:
        source = self._source
        return source.read_bytes() if isinstance(source, Path) else source

    @property
    def steps_left(self) -> float:
        return self._steps_left

    @property
    def reads(self) -> list[tuple[str, str]]:
        reads = self._guard.reads
        return [((table or "").lower(), (column or "").lower()) for table, column in reads]

    @property
    def saw_catalogue(self) -> bool:
        return self._guard.saw_catalogue

    def reads_a_table(self, sql: str) -> bool:
        # What the authorizer saw is free, but it also names CTEs, which may shadow a table.
        if "with" not in sql.lower() and not self._guard.named.isdisjoint(self._table_names):
            return True
        return bool(self.tables_read(sql))

    def tables_read(self, sql: str) -> frozenset[str]:
        """The tables, in lower case, that the program of a statement that ran opens.

        The authorizer would miss those joined by USING or NATURAL.
        """
        program = self._program(sql)
        pages = {row[3] for row in program if row[1] in _OPENS_TABLE and row[4] == 0}
        stored = {name.lower() for page, name in self._pages if page in pages}
        return frozenset(stored | (self._virtual & self._guard.named))

    def compiles(self, sql: str) -> bool:
        with suppress(QueryFailed):
            refuse_unless_text(sql)
            return bool(self._program(sql))
        return False

    def program(self, sql: str) -> bytes | None:
        if not (steps := self._program(sql)) or self._virtual:
            return None
        # The listing abridges a blob, and may round a real number.
        is_abridged = not _ABRIDGED.isdisjoint(map(itemgetter(1), steps))
        constants = [w for w in words(sql) if _NUMBER_OR_BLOB.match(w)] if is_abridged else []
        # Version 2 writes equal values alike, whether or not they are one object.
        return marshal.dumps((steps, constants), 2)

    def _program(self, sql: str) -> list[Any]:
        self._guard.reset()
        self._deadline = self._steps_left = inf
        cursor = self._connection.cursor()
        cursor.exec_trace = lambda *_: True
        try:
            return cursor.execute(sql, explain=1).fetchall()
        except (apsw.Error, MemoryError) as error:
            if isinstance(fault := self._guard.explain(error), PlatformError):
                raise fault from None
            return []
        finally:
            cursor.close(True)

    @cached_property
    def _table_names(self) -> frozenset[str]:
        return frozenset(name.lower() for _, name in self._pages)

    def _admit(self, cursor: apsw.Cursor, statement: str, _: object) -> bool:
        """Called between compiling a statement and running it."""
        if self._columns:
            return True
        self._unread = self._unread[len(statement) :]
        if not cursor.has_vdbe:
            return True
        if self._unread and not is_blank(self._unread):
            raise QueryFailed(Verdict.ERROR, "send one statement at a time", False)
        if cursor.is_explain or not cursor.is_readonly:
            raise forbidden()
        self._columns = [Column(c[0], c[3], c[4]) for c in cursor.description_full]
        if not self._columns:
            raise QueryFailed(Verdict.ERROR, "the statement has no result columns")
        return True

    def _is_spent(self) -> bool:
        self._steps_left -= _STEPS_BETWEEN_CHECKS
        return self._steps_left < 0 or cpu_time() > self._deadline


def _fetch(cursor: Iterable[Row], max_rows: int, limits: Limits) -> list[Row]:
    rows: list[Row] = []
    room = limits.result_bytes
    for row in cursor:
        rows.append(row)
        room -= weight(row)
        if room < 0:
            raise too_many_bytes(limits.result_bytes)
        if len(rows) > max_rows:
            raise too_many_rows(max_rows)
    return rows
