"""What a query may do, decided by SQLite's authorizer and never by matching its text."""

import re

import apsw

from referee.engines.result import QueryFailed, forbidden, timed_out
from referee.engines.sqlite.connection import memory_denied, reached_heap_limit
from referee.errors import PlatformError
from referee.types import Verdict

SCHEMA_PRAGMAS = frozenset(
    {
        "foreign_key_list",
        "index_info",
        "index_list",
        "index_xinfo",
        "table_info",
        "table_list",
        "table_xinfo",
    }
)
VIRTUAL_TABLE_PRAGMAS = frozenset({"data_version", "page_size"})
"""Full-text and R-tree tables read these for themselves."""
UNSAFE_FUNCTIONS = frozenset({"fts3_tokenizer", "load_extension", "sqlite_log"})
_CATALOGUE = frozenset(
    {"sqlite_master", "sqlite_schema", "sqlite_temp_master", "sqlite_temp_schema"}
    | {f"pragma_{name}" for name in SCHEMA_PRAGMAS}
)

_SYNTAX_ERROR = re.compile(
    r"syntax error|^incomplete input|^unrecognized token|^unknown join type"
    r"|^a JOIN clause is required|clause should come after"
)
# SQLite turns these down itself, before it asks the authorizer.
_REFUSED_EARLY = re.compile(
    r"^no such table: (\w+\.)?dbstat$|^table .* may not be (modified|dropped|altered|indexed)$"
    r"|^cannot modify .* because it is a view$",
    re.IGNORECASE,
)
_OUR_FAULTS = (apsw.IOError, apsw.CantOpenError, apsw.CorruptError, apsw.NotADBError)


class Guard:
    """The authorizer of one connection, and what it saw of the latest statement."""

    def __init__(self, has_virtual_tables: bool) -> None:
        self._inner_pragmas = VIRTUAL_TABLE_PRAGMAS if has_virtual_tables else frozenset()
        self.reads: set[tuple[str | None, str | None]] = set()
        self._pragmas: set[str] = set()
        self.refused = False
        self.allows_all = False
        """For statements of our own. Taking the authorizer away would expire all cached ones."""

    def reset(self) -> None:
        self.reads.clear()
        self._pragmas.clear()
        self.refused = False

    @property
    def named(self) -> set[str]:
        """The tables and pragmas, in lower case."""
        return {(table or "").lower() for table, _ in self.reads} | self._pragmas

    @property
    def saw_catalogue(self) -> bool:
        return not _CATALOGUE.isdisjoint(self.named)

    def authorize(
        self, action: int, first: str | None, second: str | None, _: str | None, __: str | None
    ) -> int:
        if self.allows_all:
            return apsw.SQLITE_OK
        if action == apsw.SQLITE_READ:
            self.reads.add((first, second))
            return apsw.SQLITE_OK
        if action == apsw.SQLITE_FUNCTION:
            allowed = second not in UNSAFE_FUNCTIONS
        elif action == apsw.SQLITE_PRAGMA:
            pragma = (first or "").lower()
            self._pragmas.add(f"pragma_{pragma}")
            allowed = pragma in SCHEMA_PRAGMAS or (second is None and pragma in self._inner_pragmas)
        else:
            allowed = action in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE)
        if allowed:
            return apsw.SQLITE_OK
        self.refused = True
        return apsw.SQLITE_DENY

    def explain(self, error: Exception) -> QueryFailed | PlatformError:
        """Whose fault an error is, and which verdict it earns."""
        message = str(error)
        if self.refused or _REFUSED_EARLY.search(message):
            return forbidden()
        match error:
            case apsw.InterruptError():
                return timed_out()
            case MemoryError() | apsw.NoMemError() if not reached_heap_limit():
                return memory_denied()
            case MemoryError() | apsw.NoMemError() | apsw.FullError():
                return QueryFailed(Verdict.TOO_LARGE, "the query needs too much memory")
            case apsw.TooBigError():
                return QueryFailed(Verdict.TOO_LARGE, "a value or a sorted row is too large")
            case apsw.BindingsError():
                return QueryFailed(Verdict.ERROR, "parameters are not supported: write the value")
        if isinstance(error, _OUR_FAULTS):
            return PlatformError(f"a stored database cannot be read: {message}")
        return QueryFailed(Verdict.ERROR, message, parses=not _SYNTAX_ERROR.search(message))
