"""Telling whether a user's database file has changed, without reading it."""

import errno
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

JOURNALS = ("-wal", "-journal")
OF_THE_PATH = (
    *(errno.ENOENT, errno.ENOTDIR, errno.EISDIR),
    *(errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG),
)
"""The errors that a wrong path causes. Any other is a fault of the machine."""
_TICK_S = 0.02
_COARSE_TICK_S = 2.0


class FileVersion(Struct, frozen=True):
    """A file as it is now. Writing to it, or to a journal beside it, gives another version."""

    path: str
    """Not a symbolic link, since SQLite keeps a journal beside the file itself."""
    size: int
    changed_ns: int
    journals: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> "FileVersion | None":
        """None if no file is there."""
        try:
            if stat.S_ISLNK(mode := os.lstat(path).st_mode):
                mode = os.lstat(path := os.path.realpath(path, strict=True)).st_mode
            if not stat.S_ISREG(mode):
                return None
            return cls._at(os.fspath(path if os.path.isabs(path) else Path(path).absolute()))  # noqa: PTH117
        except ValueError:
            return None
        except OSError as error:
            if error.errno in OF_THE_PATH:
                return None
            raise

    @classmethod
    def _at(cls, path: str) -> "FileVersion":
        status, journals = os.stat(path), []  # noqa: PTH116
        for suffix in JOURNALS:
            with suppress(FileNotFoundError):
                if (journal := os.stat(path + suffix)).st_size:  # noqa: PTH116
                    journals.append((journal.st_size, journal.st_mtime_ns))
        return cls(path, status.st_size, status.st_ctime_ns, tuple(journals))

    def is_current(self) -> bool:
        with suppress(FileNotFoundError):
            return self._at(self.path) == self
        return False

    def settle(self) -> None:
        """Wait out the file system's tick, within which another write would leave the same time."""
        changed_ns = max([self.changed_ns, *(at for _, at in self.journals)])
        tick_s = _TICK_S if changed_ns % 10**9 else _COARSE_TICK_S
        if 0 < (left_s := changed_ns / 1e9 + tick_s - time.time()) <= tick_s:
            time.sleep(left_s)
