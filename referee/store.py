"""A folder of immutable files, each named by the SHA-256 of its content.

A file is at `ab/abcdef…`, or directly in the folder if the first release stored it. Those are
not moved: no migration reaches every machine's folder, or a backup. A file's name is its checksum,
so damage can always be told, and storing the same content again repairs it.
"""

import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from referee.errors import PlatformError

_DIGEST = re.compile("[0-9a-f]{64}")
SCRATCH = ".draft-"
_SCRATCH_GRACE_S = 2
"""A new scratch folder is locked within this time."""
_MOST_REMEMBERED = 50_000
_SYNC_THREADS = 16


class DamagedFile(PlatformError):
    """A stored file is missing, or is not what was stored."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)
        self.held: Mapping[str, bytes] = {}
        """Contents that `read` gives as if they were files."""
        self._sound: dict[str, tuple[Path, tuple[int, int, int]]] = {}

    def path(self, digest: str) -> Path:
        """Where the file is or would be. Before a file decides a verdict, use `check`."""
        is_flat = os.access(f"{self.folder}/{digest}", os.F_OK)
        return self.folder / (digest if is_flat else f"{digest[:2]}/{digest}")

    def check(self, digest: str) -> Path:
        """The path of a file that is as it was stored. Raises DamagedFile.

        It is read the first time, and again only if its size or time of change is another.
        """
        if known := self._sound.get(digest):
            path, stamp = known
            try:
                if stamp == _stamp(path):
                    return path
            except OSError:
                pass
        path = self.path(digest)
        with _reading(path):
            stamp = _stamp(path)
            _compare(path, digest_of(path))
        self._remember(path, stamp)
        return path

    def has(self, digest: str) -> bool:
        """Whether the file is here, undamaged."""
        try:
            self.check(digest)
        except DamagedFile:
            return False
        return True

    def read(self, digest: str) -> bytes:
        """Raises DamagedFile."""
        if digest in self.held:
            return self.held[digest]
        path = self.path(digest)
        with _reading(path):
            content = path.read_bytes()
        _compare(path, hashlib.sha256(content).hexdigest())
        return content

    def digests(self) -> Iterator[str]:
        for pattern in ("*", "??/*"):
            names = (path.name for path in self.folder.glob(pattern))
            yield from filter(_DIGEST.fullmatch, names)

    def put(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not self.has(digest):
            draft = self.folder / f"{SCRATCH}{os.urandom(8).hex()}"
            try:
                with draft.open("xb") as file, _locked(draft):
                    file.write(content)
                    file.flush()
                    self._place(draft, digest)
            finally:
                draft.unlink(missing_ok=True)
        return digest

    def move_in(self, draft: Path) -> str:
        """Take over a file on the same file system, such as one made in `scratch()`."""
        digest = digest_of(draft)
        if not self.has(digest):
            self._place(draft, digest)
        draft.unlink(missing_ok=True)
        return digest

    def sync(self, digests: Collection[str]) -> None:
        """Make these files survive a power cut. Call it before storing a record that names one."""
        paths = [self.path(digest) for digest in digests]
        folders = {self.folder, *(path.parent for path in paths)}
        # The disk commits syncs that wait at the same time together.
        with ThreadPoolExecutor(_SYNC_THREADS) as threads:
            list(threads.map(_sync, [*paths, *folders]))

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """A temporary folder beside the files. It is locked, so `abandoned` leaves it out."""
        with temporary_folder(SCRATCH, self.folder) as folder, _locked(folder):
            yield folder

    def abandoned(self, idle_s: float = _SCRATCH_GRACE_S) -> Iterator[Path]:
        """The scratch folders and drafts of processes that were killed."""
        for path in self.folder.glob(f"{SCRATCH}*"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - idle_s:
                    with _locked(path) as was_free:
                        if was_free:
                            yield path

    def delete_abandoned(self, idle_s: float = _SCRATCH_GRACE_S) -> int:
        """Returns how many there were."""
        count = 0
        for path in self.abandoned(idle_s):
            count += 1
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        return count

    def _place(self, draft: Path, digest: str) -> None:
        path = self.path(digest)
        if path.is_file() and not path.is_symlink() and os.access(path, os.W_OK):
            # A damaged file is overwritten in place, to repair it for whoever has it open too.
            with path.open("r+b") as damaged, draft.open("rb") as content:
                shutil.copyfileobj(content, damaged)
                damaged.truncate()
        else:
            path.parent.mkdir(exist_ok=True)
            draft.replace(path)
        self._remember(path, _stamp(path))

    def _remember(self, path: Path, stamp: tuple[int, int, int]) -> None:
        if len(self._sound) >= _MOST_REMEMBERED:
            self._sound.clear()
        self._sound[path.name] = path, stamp


@contextmanager
def temporary_folder(prefix: str, parent: Path | None = None) -> Iterator[str]:
    """Unlike `TemporaryDirectory`, it is not deleted by a fork that exits."""
    folder, pid = mkdtemp(prefix=prefix, dir=parent), os.getpid()
    try:
        yield folder
    finally:
        if os.getpid() == pid:
            shutil.rmtree(folder, ignore_errors=True)


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def digest_of(path: Path) -> str:
    # Not `hashlib.file_digest`, whose buffer takes longer to make than most files do to read.
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.hexdigest()


def _compare(path: Path, digest: str) -> None:
    if digest != path.name:
        raise DamagedFile(f"The stored file {path} is damaged.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DamagedFile(f"The stored file {path} cannot be read: {error.strerror}.") from error


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _locked(path: Path | str) -> Iterator[bool]:
    """False if another holds the lock, or the file system has none."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = True
        except OSError:
            is_ours = False
        yield is_ours
    finally:
        os.close(descriptor)
