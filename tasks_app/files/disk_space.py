"""Freeing disk space: local copies past the cache's bound, and what killed processes left."""

import os
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from referee.store import Store
from tasks_app.files import storage

_KEPT_SHARE = 0.9
IN_USE_S = 60
"""A copy that was made or read this recently may be about to be opened, and so is kept."""

_lock = threading.Lock()
_room: dict[Path, float] = {}
"""By store: the bytes that this process may add before it measures the store again."""


def make_room(store: Store, size: int) -> None:
    """Before a copy of `size` bytes is added, delete the copies that were read longest ago."""
    with _lock:
        _room[store.folder] = _room.get(store.folder, 0) - size
        if _room[store.folder] < 0:
            _shrink(store, settings.CACHE_BYTES * _KEPT_SHARE - size)
            # The other graders on this machine add copies too.
            _room[store.folder] = settings.CACHE_BYTES * (1 - _KEPT_SHARE) / settings.GRADERS


def note_use(path: Path) -> None:
    """File systems record reads seldom or never, and eviction goes by the time of the last one."""
    _note_use_once_in(int(time.time() * 2 // IN_USE_S), path)


@lru_cache(maxsize=16_384)
def _note_use_once_in(period: int, path: Path) -> None:
    with suppress(OSError):
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))


def delete_abandoned(store: Store, *, dry_run: bool = False) -> int:
    """Deletes the drafts of processes that were killed, and returns how many there were."""
    return len(list(store.abandoned())) if dry_run else store.delete_abandoned()


def _shrink(store: Store, most_bytes: float) -> None:
    copies = []
    for digest in store.digests():
        with suppress(FileNotFoundError):
            status = store.path(digest).stat()
            copies.append((max(status.st_atime, status.st_mtime), status.st_size, digest))
    excess = sum(size for _, size, _ in copies) - most_bytes
    for used_at, size, digest in sorted(copies):
        if excess <= 0 or used_at > time.time() - IN_USE_S:
            return
        # A data folder that is older than the storage may hold the only copy.
        if storage.holds(digest):
            store.path(digest).unlink(missing_ok=True)
            excess -= size
