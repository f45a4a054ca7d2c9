"""CPU time, enforced by a timer of the kernel's."""

import os
import signal
import threading
from collections.abc import Callable
from math import inf
from time import process_time

from referee.engines import Database, QueryFailed, cpu_time
from referee.engines.open_databases import OpenDatabases
from referee.errors import OutOfTime
from referee.hidden.examine.timer import SEARCH_ANSWER_S, SearchTimer
from referee.types import Graded, Verdict

OUT_OF_TIME = 124
"""The exit status of a child that used up its time."""

_GRACE_S = 0.25
_QUICK_GRACE_S = 0.05
_QUICK_SEARCH_S = 0.08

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
    """One query's CPU time over all its databases: the `QueryTimer` of `referee.grading.verdict`.

    The engine is asked to stop at `deadline`. A single LIKE can run for minutes without looking,
    so a little later the process dies. Most stop by then, so no new child is needed.

    With `is_quick` it has only a quick budget, and gets a verdict within that, or none.
    """

    def __init__(
        self, pool: OpenDatabases, cpu_s: float, is_quick: bool, record: Callable[[Graded], None]
    ) -> None:
        self._pool, self._is_quick, self._record = pool, is_quick, record
        self.latest = ""
        """The digest of the database that the query last ran on."""
        self._started = cpu_time()
        self._grace_s = _QUICK_GRACE_S if is_quick else _GRACE_S
        self.deadline = self._started + cpu_s
        die_after(cpu_s + self._grace_s)

    def used_s(self) -> float:
        return cpu_time() - self._started

    def check(self, failure: QueryFailed | None = None) -> None:
        if (failure and failure.verdict == Verdict.TIMEOUT) or cpu_time() > self.deadline:
            raise OutOfTime("the query ran past its time limit")

    def open(self, digest: str) -> Database:
        self.latest = digest
        if database := self._pool.find(digest):
            return database
        die_after(0)
        before = cpu_time()
        database = self._pool.open(digest)
        pause = cpu_time() - before
        self._started += pause
        self.deadline += pause
        die_after(max(0.0, self.deadline - cpu_time()) + self._grace_s)
        return database

    def record(self, graded: Graded) -> None:
        if not self._is_quick:
            self._record(graded)

    def for_search(self) -> SearchTimer:
        die_after(0)
        if self._is_quick:
            deadline = cpu_time() + _QUICK_SEARCH_S
            return SearchTimer(die_after, _QUICK_SEARCH_S + _QUICK_GRACE_S, deadline)
        return SearchTimer(die_after, SEARCH_ANSWER_S)

    def close(self) -> None:
        die_after(0)
