"""The time that SQLite's date functions read, which a task fixes.

SQLite asks a connection's VFS for the time. With a VFS written in Python every page is read through
Python too, and a scan takes 1.3 times as long. So one of SQLite's own, which nothing else uses by
default, gets our clock in place of the system's.
"""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

import apsw

from referee.rules.clock import moment_of

_VFS = "unix-excl"
_UNIX_EPOCH_JULIAN_MS = 210_866_760_000_000
_Clock = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))

_now_ms = 0


class _Vfs(ctypes.Structure):
    """The start of `sqlite3_vfs`, which only ever grows: sqlite.org/c3ref/vfs.html."""

    _fields_ = (
        ("numbers", ctypes.c_int * 3),
        ("pointers", ctypes.c_void_p * 3),
        ("methods_of_version_1", ctypes.c_void_p * 12),
        ("xCurrentTimeInt64", _Clock),
    )


@cache
def julian_ms(clock: str) -> int:
    return _UNIX_EPOCH_JULIAN_MS + round(moment_of(clock).timestamp() * 1000)


def set_time(clock: str) -> None:
    """For every connection that uses `fixed_time_vfs`."""
    global _now_ms
    _now_ms = julian_ms(clock)


@contextmanager
def at_time(clock: str) -> Iterator[None]:
    global _now_ms
    earlier, _now_ms = _now_ms, julian_ms(clock)
    try:
        yield
    finally:
        _now_ms = earlier


@cache
def fixed_time_vfs() -> str:
    """The name of the VFS whose time is the one that `set_time` was last given."""
    vfs = ctypes.POINTER(_Vfs)()
    with closing(apsw.Connection(":memory:", vfs=_VFS)) as connection:
        connection.file_control("main", apsw.SQLITE_FCNTL_VFS_POINTER, ctypes.addressof(vfs))
    vfs.contents.xCurrentTimeInt64 = _TELL_TIME
    return _VFS


def _tell_time(_: int, milliseconds: Any) -> int:
    milliseconds[0] = _now_ms
    return apsw.SQLITE_OK


_TELL_TIME = _Clock(_tell_time)
"""SQLite holds only its address, so it must never be freed."""
