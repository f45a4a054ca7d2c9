"""Each process's `Grader`, which is replaced when it fails or has grown large."""

import os
from collections.abc import Callable
from functools import lru_cache
from typing import Self, TypeVar

from referee.errors import PlatformError
from referee.limits import Limits
from referee.tasks.cache import Cache
from referee.tasks.grader import Grader

Value = TypeVar("Value")

_TRIES = 3
_MOST_HELD = 20_000
"""Tasks and databases in one grader, whose memory and folder grow with them."""


class Graders:
    """One `Grader` at a time for each process. One that is replaced ends with its last call."""

    def __init__(self, cache: Cache, limits: Limits, processes: int | None) -> None:
        self._cache, self._limits, self._processes = cache, limits, processes
        self._by_pid: dict[int, Grader] = {}

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        # A worker may be sent the same reward with every call, and must not start anew each time.
        return _shared, (self._cache, self._limits, self._processes)  # type: ignore[return-value]

    def close(self) -> None:
        if (grader := self._by_pid.pop(os.getpid(), None)) is not None:
            grader.pool.close()

    def current(self) -> Grader:
        if (grader := self._by_pid.get(pid := os.getpid())) is not None:
            return grader
        grader = Grader(self._limits, cache=self._cache, processes=self._processes)
        return self._by_pid.setdefault(pid, grader)

    def run(self, work: Callable[[Grader], Value], tries: int = _TRIES) -> Value:
        """A database may be edited, or the cache deleted, at any moment: the work begins again."""
        try:
            value = work(grader := self.current())
        except (PlatformError, OSError) as error:
            self.close()
            if tries > 1:
                return self.run(work, tries - 1)
            if isinstance(error, OSError):
                raise PlatformError(f"A file cannot be read or written: {error}") from error
            raise
        if len(grader) > _MOST_HELD:
            self.close()
        return value


@lru_cache(maxsize=8)
def _shared(cache: Cache, limits: Limits, processes: int | None) -> Graders:
    return Graders(cache, limits, processes)
