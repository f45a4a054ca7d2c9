"""Databases and built tasks on disk, shared by any number of processes.

`files/` is a store. `index/` has an entry for each database and task, named by a hash of all that
it depends on, so nothing in it ever goes out of date. Whoever misses an entry locks its file while
making it, and the others wait and then read it.
"""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import DecodeError, Struct, msgpack

from referee.engines.sqlite.intake import check_file
from referee.errors import InputError
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.databases import add_file, add_script
from referee.tasks.hashing import seed_of
from referee.tasks.result import BuildResult
from referee.version import GRADER_VERSION

Value = TypeVar("Value")

LINKED_FROM_BYTES = 16_000_000
"""A SQLite file of this size is read where it is. A smaller one is copied."""
_CHECK_CPU_S_PER_BYTE = 2e-6
_ABANDONED_AFTER_S = 86_400
"""On a network file system, one machine may not see another's lock on a folder."""
_DEFAULT_LIMITS = Limits()


class FileVersion(Struct, frozen=True):
    """A file as it is now. Writing to it, or to a journal beside it, gives another version."""

    path: str
    size: int
    changed_ns: int
    journals: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, path: str) -> "FileVersion":
        """Raises OSError."""
        status, journals = os.stat(path), []  # noqa: PTH116
        for suffix in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                if (journal := os.stat(path + suffix)).st_size:  # noqa: PTH116
                    journals.append((journal.st_size, journal.st_mtime_ns))
        return cls(path, status.st_size, status.st_ctime_ns, tuple(journals))


class _Entry(Struct, Generic[Value], frozen=True):
    value: Value | None = None
    problem: str = ""


def default_folder() -> Path:
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "sqlarena").expanduser()


class TaskCache:
    """Each method raises `InputError` for what cannot be used, and remembers that too."""

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, limits: Limits = _DEFAULT_LIMITS
    ) -> None:
        self.folder = Path(folder or default_folder()).expanduser().absolute()
        self.limits = limits
        self.store = Store(self.folder / "files")

    def database(self, source: FileVersion | str, sandbox: Sandbox) -> DatabaseSpec:
        """From a file, which is SQLite's or a script, or from the text of a script."""

        def add() -> DatabaseSpec:
            # The drafts of databases are the large ones.
            self.store.delete_abandoned(_ABANDONED_AFTER_S)
            if isinstance(source, str):
                return add_script(sandbox, source, name="script")
            return self._add_file(source, sandbox)

        if isinstance(source, FileVersion) and not os.access(source.path, os.R_OK):
            raise InputError(f"{source.path} cannot be read. Check its permissions.")
        return self._entry(repr(source), _Entry[DatabaseSpec], add, lambda spec: [spec.sha256])

    def build(self, task: TaskSpec, sandbox: Sandbox, *, wait: bool = True) -> BuildResult:
        """The task's database must be in `store`. Wordings that share a key share warnings.

        Without `wait`, raises `BlockingIOError` while another is building the task.
        """
        return self._entry(
            f"{seed_of(task)} {task.broken_query}",
            _Entry[BuildResult],
            lambda: build_task(task, sandbox),
            lambda built: [built.key, *built.hidden],
            wait=wait,
        )

    def check_machine(self, sandbox: Sandbox) -> None:
        """Raises `PlatformError` unless a sandbox can make a database here."""
        add_script(sandbox, "CREATE TABLE t (a)", name="test")

    def _add_file(self, file: FileVersion, sandbox: Sandbox) -> DatabaseSpec:
        path = Path(file.path)
        if file.size < LINKED_FROM_BYTES or file.journals or not _is_sqlite(path):
            return add_file(sandbox, path, name=path.name)
        cpu_s = self.limits.cpu_s + file.size * _CHECK_CPU_S_PER_BYTE
        try:
            ddl = sandbox.call(check_file, path, self.limits, True, cpu_s=cpu_s)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        digest = self.store.link_in(path)
        if (link := self.store.path(digest)).is_symlink() and not link.samefile(path):
            # Two files have this content. An edit to one must not change the other's verdicts.
            with self.store.scratch() as scratch:
                shutil.copyfile(path, Path(scratch, "copy")).replace(link)
            sandbox.close()
        return DatabaseSpec(name=path.name, sha256=digest, ddl=ddl)

    def _entry(
        self,
        name: str,
        kind: type[_Entry[Value]],
        make: Callable[[], Value],
        files_of: Callable[[Value], Iterable[str]],
        *,
        wait: bool = True,
    ) -> Value:
        def sound(content: bytes) -> _Entry[Value] | None:
            with suppress(DecodeError):
                entry = msgpack.decode(content, type=kind)
                if entry.value is None or all(map(self.store.has, files_of(entry.value))):
                    return entry
            return None

        path, entry = self._path(name), None
        with suppress(FileNotFoundError):
            entry = sound(path.read_bytes())
        if entry is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.store.folder.mkdir(exist_ok=True)
            with path.open("a+b", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
                try:
                    file.seek(0)
                    if (entry := sound(file.readall())) is None:
                        entry = _made(make)
                        file.truncate(0)
                        file.write(msgpack.encode(entry))
                finally:
                    # Closing would not do: a process forked meanwhile has the file open too.
                    fcntl.flock(file, fcntl.LOCK_UN)
        if entry.value is None:
            raise InputError(entry.problem)
        return entry.value

    def _path(self, name: str) -> Path:
        text = f"{GRADER_VERSION} {self.limits} {name}"
        digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
        return self.folder / f"index/{digest[:2]}/{digest}"


def _made(make: Callable[[], Value]) -> _Entry[Value]:
    try:
        return _Entry(make())
    except InputError as error:
        return _Entry(problem=str(error).encode("utf-8", "replace").decode())


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
