"""The private cluster beside a store, which a machine's processes share.

It holds nothing that the store does not, so its folder may be deleted at any time.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from referee.engines.cpu import note_wait
from referee.engines.postgres import programs
from referee.engines.postgres.session import Session, SessionLost
from referee.errors import PlatformError
from referee.spec import DEFAULT_CLOCK
from referee.store import SCRATCH

FOLDER = ".postgres"
_HERE = Path(__file__).parent
_START_S = 120
_MOST_FAILED_STARTS = 3
_PAUSE_S = 0.01
_ABANDONED_S = 24 * 3600


class Cluster:
    """Once this process has used it, it runs until this process ends or calls `leave`."""

    def __init__(self, store: Path) -> None:
        self.programs = programs.folder()
        self.folder = store / FOLDER / _identity(self.programs)
        self.home: int | None = None
        """The descriptor of the folder that holds the socket."""
        self._users: int | None = None
        self._keeper: subprocess.Popen[bytes] | None = None

    def address(self, database: str, role: str) -> str:
        # By the descriptor, since a socket's path may have only about a hundred bytes.
        place = f"host=/proc/self/fd/{self.home} port=5432 dbname={database} user={role}"
        return f"{place} client_encoding=UTF8 options=--sqlarena.clock={DEFAULT_CLOCK}"

    def connect(self, database: str, role: str) -> Session:
        """Raises `SessionLost` if the server is not up, or has no such database for that role."""
        if self.home is None:
            self._join()
        return Session(self.address(database, role))

    def admin(self) -> Session:
        """A superuser's session. The server is started if need be."""
        give_up, failed_starts = time.monotonic() + _START_S, 0
        while True:
            self._join()
            try:
                return self.connect("postgres", "admin")
            except SessionLost as error:
                if self._keeper and self._keeper.poll() is not None:
                    # Counted once: its server may take a while to end, and no other starts before.
                    failed_starts += bool(self._keeper.returncode)
                    self._keeper = None
                if failed_starts >= _MOST_FAILED_STARTS or time.monotonic() > give_up:
                    log = (self.folder / "log").read_text(errors="replace")[-2000:]
                    raise PlatformError(f"PostgreSQL does not start: {log or error}") from None
            if not self._keeper and _is_free(self.folder / "running"):
                self._start()
            _pause()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One process at a time makes or drops databases."""
        self._join()
        with (self.folder / "loading").open("w") as lock:
            while not _locks(lock.fileno()):
                _pause()
            yield

    def mark_used(self, database: str) -> None:
        (self.folder / f"{database}.used").touch()

    def least_used(self, keep: int) -> list[Path]:
        """The marks of all but the `keep` databases that were opened last."""
        marks = sorted(self.folder.glob("*.used"), key=lambda mark: -mark.stat().st_mtime)
        return marks[keep:]

    def leave(self) -> None:
        for descriptor in (self._users, self.home):
            if descriptor is not None:
                os.close(descriptor)
        self._users = self.home = None

    def _join(self) -> None:
        """The files are opened anew each time, since the folder may have been replaced."""
        self.folder.parent.mkdir(exist_ok=True, parents=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        users = os.open(self.folder / "users", os.O_RDWR | os.O_CREAT)
        fcntl.flock(users, fcntl.LOCK_SH)
        self.leave()
        self._users = users
        with suppress(FileNotFoundError):
            self.home = os.open(self.folder / "home", os.O_RDONLY)

    def _start(self) -> None:
        programs.version(self.programs)
        os.utime(self.folder)
        for other in self.folder.parent.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - _ABANDONED_S and _is_free(other / "users"):
                    shutil.rmtree(other)
        with (self.folder / "log").open("ab") as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-IS", _HERE / "keeper.py", self.programs, self.folder],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def cluster_beside(file: Path) -> Cluster:
    """For a file in a store, or in one of a store's scratch folders."""
    store = file.absolute().parent.parent
    # The library's store is itself a scratch folder of the cache, whose users share one cluster.
    return _cluster(store.parent if store.name.startswith(SCRATCH) else store)


_cluster = cache(Cluster)


def _identity(folder: Path) -> str:
    """Processes share a cluster only if they can see and signal its processes.

    So containers that share a volume each have their own. A new boot gets a new one too, since
    nothing is synced to disk, and so do other programs or another template.
    """
    facts = (
        Path("/proc/sys/kernel/random/boot_id").read_text(),
        Path("/proc/self/ns/pid").stat().st_ino,
        os.geteuid(),
        str(folder),
        (folder / "postgres").stat().st_mtime,
        (_HERE / "template.sql").read_text(),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _is_free(path: Path) -> bool:
    with path.open("a") as file:
        return _locks(file.fileno())


def _locks(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _pause() -> None:
    time.sleep(_PAUSE_S)
    note_wait(_PAUSE_S)
