"""CPU time, enforced by a timer of the kernel's."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import process_time

from referee.engines import cpu_time

OUT_OF_TIME = 124
"""The exit status of a child that used up its time."""

_due = inf


def die_after(cpu_s: float) -> None:
    """End this process after `cpu_s` more of CPU time. Zero calls it off."""
    global _due
    _due = process_time() + cpu_s if cpu_s else inf
    signal.setitimer(signal.ITIMER_PROF, cpu_s)


def enforce_time() -> None:
    """Make `die_after` work. Call it before any other thread is started."""
    # An ignored signal is inherited, and would never be delivered.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPROF})
    threading.Thread(target=_await_timer, daemon=True).start()


def _await_timer() -> None:
    """On some machines the signal comes early, so the time that was really used decides."""
    while signal.sigwait({signal.SIGPROF}):
        left_s = _due - process_time()
        if left_s <= 0:
            os._exit(OUT_OF_TIME)
        if left_s < inf:
            signal.setitimer(signal.ITIMER_PROF, max(left_s, 0.001))


class Meter:
    """One query's CPU time over all its databases.

    SQLite is asked to stop at `deadline`. A single LIKE can run for minutes without looking,
    so `grace_s` later the process dies. Most stop by then, so no new child is needed.
    """

    def __init__(self, cpu_s: float, grace_s: float) -> None:
        self._started = cpu_time()
        self._grace_s = grace_s
        self.deadline = self._started + cpu_s
        die_after(cpu_s + grace_s)

    def used_s(self) -> float:
        return cpu_time() - self._started

    def stop(self) -> None:
        die_after(0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work that is ours and not the query's, such as opening a file."""
        self.stop()
        before = cpu_time()
        yield
        pause = cpu_time() - before
        self._started += pause
        self.deadline += pause
        die_after(max(0.0, self.deadline - cpu_time()) + self._grace_s)
