"""Making a sound database file out of a curator's file or script. Neither is trusted."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from shutil import disk_usage

import apsw

from referee.engines.result import NOT_TEXT, printable
from referee.engines.sqlite.connection import (
    REPEATABLE,
    connect,
    connect_to_file,
    memory_denied,
    reached_heap_limit,
)
from referee.engines.sqlite.guard import UNSAFE_FUNCTIONS, VIRTUAL_TABLE_PRAGMAS
from referee.engines.sqlite.schema import read_statements, statements
from referee.engines.tokens import is_blank, outermost
from referee.errors import InputError, PlatformError
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK

_MOST_BYTES = 8_192_000_000
"""So that a script cannot fill the disk."""
_SCRIPT_PRAGMAS = {"defer_foreign_keys", "encoding", "foreign_keys", "user_version"}
_CREATE = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE


def check_file(path: Path, limits: Limits, read_only: bool = False) -> str:
    """Check a SQLite file and return its DDL.

    Any journal beside the file is folded into it, so it must be our own copy unless `read_only`.
    """
    try:
        if read_only:
            connection = connect_to_file(path, limits.value_bytes)
        else:
            connection = connect(path.as_uri(), _CREATE, limits.value_bytes)
        with closing(connection):
            ddl = _ddl(connection)
            # Broken constraints and unknown collations are common in real data, and harmless.
            with suppress(apsw.SQLError):
                for (finding,) in connection.execute("PRAGMA quick_check"):
                    if str(finding).startswith("***"):
                        raise apsw.CorruptError(str(finding).splitlines()[1])
            return ddl
    except (apsw.Error, MemoryError) as error:
        _raise_if_ours(error, path)
        raise InputError(
            f"the SQLite file is damaged ({printable(str(error))}). Export it again."
        ) from None


def run_script(script: Path, draft: Path, schema_of: Path | None, limits: Limits) -> str:
    """Run a script into the new file `draft`, one statement at a time, and return its DDL."""
    REPEATABLE.restart(DEFAULT_CLOCK)
    # A child that died in mid-script may have left part of the file.
    draft.unlink(missing_ok=True)
    with closing(connect(draft.as_uri(), _CREATE, limits.value_bytes)) as connection:
        connection.pragma("journal_mode", "memory")
        connection.pragma("synchronous", "off")
        connection.pragma("max_page_count", _MOST_BYTES // connection.pragma("page_size"))
        connection.authorizer = _authorize
        if schema_of and not any(_creates_table(sql) for _, sql in _statements(script)):
            for sql in read_statements(schema_of, ("table", "index", "view")):
                _execute(connection, sql, "the visible database's schema")
        for line, sql in _statements(script):
            _execute(connection, sql, f"line {line}")
        if connection.in_transaction:
            _execute(connection, "COMMIT", "the end of the script")
        connection.authorizer = None
        return _ddl(connection)


def _ddl(connection: apsw.Connection) -> str:
    if not statements(connection, ("table",)):
        raise InputError("it has no table. Give a SQLite file, or a script with CREATE TABLE.")
    return printable("\n".join(statements(connection, ("table", "view"))))


def _execute(connection: apsw.Connection, sql: str, place: str) -> None:
    try:
        deque(connection.execute(sql), maxlen=0)
    except apsw.AuthError:
        raise InputError(f"{place}: a script may not reach other files. Remove it.") from None
    except (apsw.Error, MemoryError) as error:
        _raise_if_ours(error, Path(connection.filename))
        if isinstance(error, MemoryError):
            raise InputError(f"{place}: the statement needs too much memory. Split it.") from None
        raise InputError(f"{place}: {printable(str(error))[:500]}") from None


def _raise_if_ours(error: Exception, path: Path) -> None:
    """A fault of the machine must not pass for a bad database, which is skipped for good."""
    if isinstance(error, MemoryError) and not reached_heap_limit():
        raise memory_denied() from None
    # SQLite says "full" for a script that reaches `_MOST_BYTES` too.
    is_full = isinstance(error, apsw.FullError) and disk_usage(path).free < _MOST_BYTES
    if is_full or isinstance(error, apsw.IOError):
        raise PlatformError(f"{path} cannot be read or written: {error}") from None


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == apsw.SQLITE_PRAGMA:
        pragma = (first or "").lower()
        if pragma in _SCRIPT_PRAGMAS or (second is None and pragma in VIRTUAL_TABLE_PRAGMAS):
            return apsw.SQLITE_OK
        # Dumps set pragmas for speed and safety, which are ours to choose.
        return apsw.SQLITE_IGNORE
    # VACUUM attaches a database with no name, and VACUUM INTO one with a name.
    if action == apsw.SQLITE_ATTACH and first != "":
        return apsw.SQLITE_DENY
    if action == apsw.SQLITE_FUNCTION and second in UNSAFE_FUNCTIONS:
        return apsw.SQLITE_DENY
    return apsw.SQLITE_OK


def _statements(script: Path) -> Iterator[tuple[int, str]]:
    """Whole statements, each with the number of the line on which it starts."""
    with script.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        pending: list[str] = []
        first = 1
        for number, line in _checked(file):
            if not pending:
                if is_blank(line) and "/*" not in line:
                    continue
                first = number
            pending.append(line)
            if ";" in line and _may_end(line) and apsw.complete(sql := "".join(pending)):
                yield first, sql
                pending = []
        if pending:
            yield first, "".join(pending)


def _may_end(line: str) -> bool:
    """Spares a long INSERT from being read again at every semicolon in its values."""
    return is_blank(line.rpartition(";")[2])


def _checked(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if NOT_TEXT.search(line):
            raise InputError(
                f"line {number}: this is neither a SQLite file nor UTF-8 text. "
                "Save the script as UTF-8."
            )
        yield number, line


def _creates_table(sql: str) -> bool:
    pairs = pairwise(token.text for token in outermost(sql))
    return any(pair in {("create", "table"), ("virtual", "table")} for pair in pairs)
