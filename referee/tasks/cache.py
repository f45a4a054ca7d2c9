"""Work that is done once and kept: a value packed with the stored files that it names.

`pack` and `unpack` are the format. The library keeps such entries in a `Cache`, which is one
file, and a server in its table of builds. An entry's name is a hash of all that it depends on, so
none ever goes out of date.
"""

import hashlib
import os
import sqlite3
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from msgspec import Raw, Struct, msgpack

from referee.errors import InputError, PlatformError
from referee.limits import Limits
from referee.store import Store
from referee.version import GENERATOR_VERSION, GRADER_VERSION

Value = TypeVar("Value")

DEFAULT_BYTES = 2_000_000_000
LARGEST_ENTRY_BYTES = 200_000_000
_WAIT_S = 5
_NAMES_AT_ONCE = 500
_TABLE = "CREATE TABLE IF NOT EXISTS entry (name BLOB NOT NULL UNIQUE, content BLOB NOT NULL)"
_BYTES_USED = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = """DELETE FROM entry
    WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid)) / 20 FROM entry)"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_OF_OTHERS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY)


class _Entry(Struct, frozen=True, array_like=True):
    name: bytes
    value: Raw
    problem: str | None
    files: list[bytes]


def name_of(work: object, limits: Limits) -> bytes:
    """`work` is all that the entry is made from, besides the limits and our own version."""
    parts = GRADER_VERSION, GENERATOR_VERSION, limits, work
    try:
        encoded = msgpack.encode(parts, order="deterministic")
    except UnicodeEncodeError:
        encoded = ascii(parts).encode()
    return hashlib.sha256(encoded).digest()[:20]


def pack(name: bytes, value: object, files: Iterable[bytes] = ()) -> bytes:
    """`value` may be the `InputError` that says why there is none."""
    problem = None
    if isinstance(value, InputError):
        value, problem = None, str(value).encode("utf-8", "replace").decode()
    entry = _Entry(name, Raw(msgpack.encode(value)), problem, list(files))
    return zlib.compress(msgpack.encode(entry), 1)


def unpack(
    name: bytes, packed: bytes, kind: type[Value], store: Store
) -> Value | InputError | None:
    """Its files are then in the store. None for an entry that is damaged, or has another name."""
    try:
        entry = msgpack.decode(zlib.decompress(packed), type=_Entry)
        if entry.name != name:
            return None
        if entry.problem is not None:
            return InputError(entry.problem)
        value = msgpack.decode(entry.value, type=kind)
    except (zlib.error, ValueError, TypeError):
        return None
    for file in entry.files:
        store.put(file)
    return value


def default_folder() -> Path:
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "sqlarena").expanduser()


class Cache(Struct, frozen=True):
    """Entries in one SQLite file, for any number of processes. The oldest make room for new ones.

    It has a rollback journal, since a write-ahead log does not work on a network file system.
    A file that is damaged is begun again, and one that stays locked is done without.
    """

    folder: Path
    most_bytes: int = DEFAULT_BYTES

    @classmethod
    def at(cls, folder: str | os.PathLike[str] | None, most_bytes: int = DEFAULT_BYTES) -> "Cache":
        return cls(Path(folder or default_folder()).expanduser().absolute(), most_bytes)

    @property
    def path(self) -> Path:
        return self.folder / "builds.sqlite"

    def get(self, names: Collection[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if wanted := list(names):
            with self._connected() as connection:
                connection.execute(_TABLE)
                for start in range(0, len(wanted), _NAMES_AT_ONCE):
                    some = wanted[start : start + _NAMES_AT_ONCE]
                    marks = ",".join("?" * len(some))
                    query = f"SELECT name, content FROM entry WHERE name IN ({marks})"
                    found.update(connection.execute(query, some))
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        most = min(LARGEST_ENTRY_BYTES, self.most_bytes // 4)
        if not (rows := [(name, entry) for name, entry in entries.items() if len(entry) <= most]):
            return
        with self._connected() as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(_TABLE)
            connection.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?)", rows)
            while connection.execute(_BYTES_USED).fetchone()[0] > self.most_bytes:
                if not connection.execute(_EVICT).rowcount:
                    break
            connection.execute("COMMIT")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with _connecting:
            try:
                connection = sqlite3.connect(self.path, timeout=_WAIT_S, isolation_level=None)
            except sqlite3.Error as error:
                raise self._fault(error) from error
            try:
                with closing(connection):
                    yield connection
            except sqlite3.Error as error:
                if (code := getattr(error, "sqlite_errorcode", 0) & 0xFF) in _DAMAGED:
                    with suppress(FileNotFoundError):
                        self.path.unlink()
                elif code not in _OF_OTHERS:
                    raise self._fault(error) from error

    def _fault(self, error: sqlite3.Error) -> PlatformError:
        return PlatformError(f"The cache {self.path} cannot be used: {error}.")


# A connection must not be open across a fork.
_connecting = Lock()
os.register_at_fork(
    before=_connecting.acquire,
    after_in_parent=_connecting.release,
    after_in_child=_connecting.release,
)
