"""Connections whose clock and random numbers repeat, so that a verdict does too."""

import codecs
import mmap
import resource
from pathlib import Path
from random import Random
from typing import Any

import apsw

from referee.engines.sqlite.clock import fixed_time_vfs, set_time
from referee.errors import PlatformError

_ROUNDING_BYTES = 4096
_CACHE_BYTES = 2_000_000
_SAFE_MODULES = ("fts3", "fts4", "fts4aux", "fts5", "fts5vocab", "geopoly", "rtree", "rtree_i32")
_SETTINGS = {
    apsw.SQLITE_DBCONFIG_DEFENSIVE: 1,
    apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA: 0,
    apsw.SQLITE_DBCONFIG_DQS_DML: 1,
    apsw.SQLITE_DBCONFIG_DQS_DDL: 1,
}


def keep_undecodable_text() -> None:
    """Make text that is not UTF-8 survive, byte for byte, into Python and back.

    apsw decodes strictly and has no setting for it. This changes what "strict" means for the
    whole process, so only the sandbox's child calls it.
    """
    codecs.register_error("strict", codecs.lookup_error("surrogateescape"))


class _Repeatable:
    """The clock and the random numbers: all that a query can learn outside its database."""

    def __init__(self) -> None:
        self._random: Random | None = None

    def restart(self, clock: str) -> None:
        set_time(clock)
        self._random = None

    def random(self, *_: Any) -> int:
        return self._generator().getrandbits(64) - 2**63

    def random_bytes(self, size: Any, limit: int) -> bytes:
        try:
            count = max(1, int(min(float(size), limit + 1)))
        except (TypeError, ValueError, OverflowError):
            count = 1
        # One byte past the limit is enough for SQLite to refuse the value.
        return self._generator().randbytes(count)

    def _generator(self) -> Random:
        # Seeding costs as much as a small query, and few queries draw a number.
        if self._random is None:
            self._random = Random(0)
        return self._random


REPEATABLE = _Repeatable()


def connect(
    uri: str, flags: int, value_bytes: int, *, cached_statements: int = 0
) -> apsw.Connection:
    """An authorizer is not told of a statement that is cached."""
    connection = apsw.Connection(
        uri,
        flags=flags | apsw.SQLITE_OPEN_URI,
        vfs=fixed_time_vfs(),
        statementcachesize=cached_statements,
    )
    for setting, value in _SETTINGS.items():
        connection.config(setting, value)
    connection.drop_modules(_SAFE_MODULES)
    connection.create_scalar_function("random", REPEATABLE.random, 0, flags=apsw.SQLITE_INNOCUOUS)
    connection.create_scalar_function(
        "randomblob",
        lambda *size: REPEATABLE.random_bytes(size[0], value_bytes),
        1,
        flags=apsw.SQLITE_INNOCUOUS,
    )
    return connection


def connect_to_file(path: Path, value_bytes: int) -> apsw.Connection:
    """For reading a file that does not change.

    One that outgrows SQLite's cache is mapped into memory, where a scan takes a third of the time.
    If it is cut short meanwhile, the process dies, which for a sandbox's child is a fault.
    """
    # Immutable: no locks, no journal, and no look at the file before each query.
    uri = f"{path.absolute().as_uri()}?immutable=1"
    connection = connect(uri, apsw.SQLITE_OPEN_READONLY, value_bytes)
    # Under `ulimit -v`, a map would take the room that queries need.
    has_room = resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY
    if has_room and (size := path.stat().st_size) > _CACHE_BYTES:
        connection.pragma("mmap_size", size)
    return connection


def in_memory(content: bytes) -> bytes:
    """A file's bytes 18 and 19 may ask for a write-ahead log, which memory cannot have."""
    return content if content[18:20] == b"\1\1" else content[:18] + b"\1\1" + content[20:]


def heap_in_use() -> int:
    """What all of this process's connections hold, in bytes."""
    return apsw.memory_used()


def allow_heap(size: int) -> None:
    """Let SQLite take `size` bytes more. Its limit is process-wide, and counts idle connections."""
    apsw.hard_heap_limit(limit := apsw.memory_used() + size)
    # Lowering the hard limit lowers the soft one too, and raising it does not undo that.
    apsw.soft_heap_limit(limit)
    apsw.memory_high_water(True)
    apsw.status(apsw.SQLITE_STATUS_MALLOC_SIZE, True)


def reached_heap_limit() -> bool:
    """After a failed allocation: whether `allow_heap`'s limit refused it, and not the host."""
    limit = apsw.hard_heap_limit(-1)
    used = apsw.memory_high_water()
    _, largest_request = apsw.status(apsw.SQLITE_STATUS_MALLOC_SIZE)
    if used + largest_request + _ROUNDING_BYTES < limit:
        return False
    if largest_request < limit // 8:
        return True
    # A large block that grows is counted twice above, so the host may have refused it after all.
    try:
        mmap.mmap(-1, limit).close()
    except (OSError, MemoryError):
        return False
    return True


def memory_denied() -> PlatformError:
    return PlatformError("the host denied the sandbox memory that the limits allow")
