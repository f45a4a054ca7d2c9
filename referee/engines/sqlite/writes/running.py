"""Running untrusted statements that write, on a private copy of a database in memory."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

import apsw

from referee.engines.result import QueryFailed, Result, Row
from referee.engines.sqlite.connection import allow_heap, connect, in_memory
from referee.engines.sqlite.guard import SCHEMA_PRAGMAS, Guard
from referee.engines.sqlite.writes.changes import Changes, in_order, lowered
from referee.engines.sqlite.writes.side_effects import emptied_tables, moved_counters
from referee.engines.tokens import is_blank, name_in, quote, words
from referee.engines.write_rule import COLUMNS, WriteRule
from referee.limits import Limits
from referee.types import Verdict

LARGEST_DATABASE_BYTES = 16_000_000
"""Every attempt copies the database twice, and sorts each table that it writes to."""

_ROW_ACTIONS = frozenset({apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE})
_SCHEMA_ACTIONS = frozenset(
    {
        *(apsw.SQLITE_CREATE_TABLE, apsw.SQLITE_CREATE_VIEW, apsw.SQLITE_CREATE_INDEX),
        *(apsw.SQLITE_DROP_TABLE, apsw.SQLITE_DROP_VIEW, apsw.SQLITE_DROP_INDEX),
        *(apsw.SQLITE_DROP_TRIGGER, apsw.SQLITE_ALTER_TABLE),
    }
)
_HARMLESS_ACTIONS = frozenset(
    {
        *(apsw.SQLITE_CREATE_TEMP_TABLE, apsw.SQLITE_CREATE_TEMP_VIEW),
        *(apsw.SQLITE_DROP_TEMP_TABLE, apsw.SQLITE_DROP_TEMP_VIEW),
        *(apsw.SQLITE_CREATE_TEMP_INDEX, apsw.SQLITE_DROP_TEMP_INDEX),
        *(apsw.SQLITE_TRANSACTION, apsw.SQLITE_SAVEPOINT, apsw.SQLITE_REINDEX),
    }
)
_RESERVED = frozenset(f"pragma_{name}" for name in SCHEMA_PRAGMAS)
_FORBIDDEN = "not allowed: PRAGMA, ATTACH, VACUUM, ANALYZE, new triggers and virtual tables"


class _WriteGuard(Guard):
    """Also allows writes, and records them: those of triggers and cascades too."""

    def __init__(self) -> None:
        super().__init__(has_virtual_tables=True)
        self.written: set[str] = set()
        self.overwritten: set[str] = set()
        """The tables of an UPDATE or a DELETE that is no trigger's."""
        self.changes_schema = False

    def authorize(
        self, action: int, first: str | None, second: str | None, _: str | None, trigger: str | None
    ) -> int:
        if action in _ROW_ACTIONS:
            self.written.add(lowered(first or ""))
            if action != apsw.SQLITE_INSERT and trigger is None:
                self.overwritten.add(lowered(first or ""))
        elif action in _SCHEMA_ACTIONS:
            self.written.update(lowered(name) for name in (first, second) if name)
            self.changes_schema = True
        # Adding a column with a constraint makes SQLite check the table.
        elif action not in _HARMLESS_ACTIONS and first != "quick_check":
            return super().authorize(action, first, second, _, trigger)
        return apsw.SQLITE_OK


class _ViewGuard(Guard):
    """For finding the changes. A new view is the answer's own SQL, and only its reads are kept."""

    def authorize(
        self, action: int, first: str | None, second: str | None, _: str | None, view: str | None
    ) -> int:
        if action == apsw.SQLITE_READ and view is None:
            return apsw.SQLITE_OK
        return super().authorize(action, first, second, _, view)


def write_copy(
    content: bytes,
    sql: str,
    rule: WriteRule,
    limits: Limits,
    *,
    prepare: Callable[[apsw.Connection], None],
    fetch: Callable[[Iterable[Row]], list[Row]],
    reads: set[tuple[str | None, str | None]],
) -> Result:
    """The changes that `sql` makes to a copy of `content`, or `QueryFailed`. Nothing is kept.

    `prepare` puts the caller's budget of time on the connection, and `fetch` its limit on rows.
    `reads` gains the tables and columns that `sql` reads.
    """
    if is_blank(sql):
        raise QueryFailed(Verdict.ERROR, "there is no statement to run", False)
    content, guard = in_memory(content), _WriteGuard()
    allow_heap(limits.heap_bytes + 2 * len(content))
    with closing(connect(":memory:", apsw.SQLITE_OPEN_READWRITE, limits.value_bytes)) as copy:
        try:
            copy.deserialize("main", content)
            copy.execute("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON")
            prepare(copy)
            copy.limit(apsw.SQLITE_LIMIT_LENGTH, limits.value_bytes)
            copy.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
            _execute(copy, sql, guard)
            copy.limit(apsw.SQLITE_LIMIT_ATTACHED, 1)
            copy.execute("ATTACH ':memory:' AS before")
            copy.deserialize("before", content)
            _connect_virtual_tables(copy)
            copy.authorizer = (views := _ViewGuard(has_virtual_tables=True)).authorize
            changes, keys = _changes(lambda query: fetch(copy.execute(query)), sql, rule, guard)
            reads.update(guard.reads, views.reads)
            return Result(COLUMNS, fetch(in_order(changes)), keys)
        except (apsw.Error, MemoryError) as error:
            failure = guard.explain(error)
            is_refused = isinstance(failure, QueryFailed) and guard.refused
            raise (QueryFailed(Verdict.FORBIDDEN, _FORBIDDEN) if is_refused else failure) from None


def _changes(
    query: Callable[[str], list[Row]], sql: str, rule: WriteRule, guard: _WriteGuard
) -> tuple[Counter[Row], dict[str, list[str]]]:
    changes = Changes(query, rule, guard.written, guard.changes_schema)
    found = changes.counts()
    if rule.gold_words is not None:
        found.update(emptied_tables(query, sql, guard.overwritten, rule.gold_words))
        if "sqlite_sequence" in guard.written and "sqlite_sequence" in map(name_in, words(sql)):
            found.update(moved_counters(query))
    return found, changes.keys()


def _connect_virtual_tables(copy: apsw.Connection) -> None:
    """An R-tree prepares its writes on first use, which the authorizer would refuse."""
    for schema in ("main", "before"):
        virtual = f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table' AND NOT rootpage"
        for (name,) in copy.execute(virtual).fetchall():
            with suppress(apsw.SQLError):
                copy.execute(f"SELECT 1 FROM {schema}.{quote(str(name))} LIMIT 0")


def _execute(copy: apsw.Connection, sql: str, guard: _WriteGuard) -> None:
    def admit(cursor: apsw.Cursor, statement: str, _: object) -> bool:
        if cursor.is_explain or words(statement)[:1] == ["pragma"]:
            raise QueryFailed(Verdict.FORBIDDEN, _FORBIDDEN)
        return True

    copy.authorizer, copy.exec_trace = guard.authorize, admit
    for _ in copy.execute(sql):
        pass
    if copy.in_transaction:
        raise QueryFailed(Verdict.ERROR, "the transaction is left open: end it with COMMIT")
    copy.authorizer = copy.exec_trace = None
    # `Changes` reads the schema through these, and a table of the same name would take their place.
    names = "SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master"
    for (name,) in copy.execute(names).fetchall():
        if str(name).lower() in _RESERVED:
            raise QueryFailed(Verdict.FORBIDDEN, f"not allowed: the name {name} is reserved")
