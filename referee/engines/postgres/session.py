"""One connection to the cluster, whose server process is watched from outside.

A statement can change its session's timeouts, and some functions never look at them. So the
kernel is asked how much CPU and memory the process has used, and it is ended when that is too much.
Time spent waiting for a busy machine is not counted.
"""

import os
import select
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from mmap import PAGESIZE
from pathlib import Path
from typing import TypeVar

import psycopg
from psycopg import pq
from psycopg.pq.abc import PGresult

from referee.engines.cpu import charge, note_wait
from referee.engines.result import QueryFailed, timed_out
from referee.errors import PlatformError
from referee.types import Verdict

_T = TypeVar("_T")
_TRIES = 6
_LOOK_S = 0.005
_GRACE_S = 0.5
"""The CPU that a process gets to end by itself. Killing one restarts all the others."""
_COPY_BYTES = 1 << 18
_END_OF_PIPELINE = pq.ExecStatus.PIPELINE_SYNC
_FAILED = pq.ExecStatus.FATAL_ERROR
_FIELD = pq.DiagnosticField


class SessionLost(PlatformError):
    """The server went away, through no known fault of the statement's. It can be tried again."""


def retried(work: Callable[[], _T], again: Callable[[], _T] | None = None) -> _T:
    """If the server goes away, the work is tried a few more times, or `again` is."""
    for tries in range(_TRIES - 1):
        with suppress(SessionLost):
            return work()
        work = again or work
        time.sleep(pause_s := 0.02 * tries**2)
        note_wait(pause_s)
    return work()


class Refused(Exception):
    """The server's error. `state` is its SQLSTATE."""

    def __init__(self, result: PGresult) -> None:
        def field(name: pq.DiagnosticField) -> str:
            return (result.error_field(name) or b"").decode(errors="replace")

        super().__init__(field(_FIELD.MESSAGE_PRIMARY))
        self.state = field(_FIELD.SQLSTATE)
        self.detail, self.hint = field(_FIELD.MESSAGE_DETAIL), field(_FIELD.MESSAGE_HINT)
        self.context = field(_FIELD.CONTEXT)
        self.ends_session = field(_FIELD.SEVERITY_NONLOCALIZED) != "ERROR"
        self.is_syntax_error = self.state == "42601"
        self.is_several_statements = str(self).startswith("cannot insert multiple commands")


@dataclass
class Budget:
    """What some statements may use, and what they did."""

    cpu_s: float = inf
    heap_bytes: float = inf
    is_charged: bool = False
    """Whether the time is a query's own, and so counts in `cpu_time`."""
    heap_used: int = 0


class Session:
    def __init__(self, address: str) -> None:
        self.connection = pq.PGconn.connect(address.encode())
        if self.connection.status != pq.ConnStatus.OK:
            message = self.connection.get_error_message()
            self.connection.finish()
            raise SessionLost(message)
        self.connection.nonblocking = 1
        self._pid = self.connection.backend_pid
        self._memory = Path(f"/proc/{self._pid}/statm")
        # What clock_getcpuclockid(3) gives, which Python does not offer.
        self._clock = (~self._pid << 3) | 2
        self._poll = select.poll()
        self._budget = Budget()
        self._used_s = self._next_look = 0.0
        self.is_open = True

    def close(self) -> None:
        self.is_open = False
        self.connection.finish()

    def execute(self, sql: str) -> list[list[str]]:
        """Run statements of our own. Returns the last one's rows, with NULL as empty text."""
        with self.watched(Budget()):
            self.connection.send_query(sql.encode())
            *_, last = self.results()
        return [
            [(last.get_value(row, column) or b"").decode() for column in range(last.nfields)]
            for row in range(last.ntuples)
        ]

    def load(self, sql: bytes, rows: bytes | memoryview, budget: Budget) -> None:
        """Run one statement of a script, and discard its result. `rows` are for a COPY."""
        with self.watched(budget):
            self.connection.send_query_params(sql, None)
            self.connection.set_single_row_mode()
            for result in self.results():
                if result.status == pq.ExecStatus.COPY_OUT:
                    raise QueryFailed(Verdict.FORBIDDEN, "COPY TO has no place in a script")
                if result.status == pq.ExecStatus.COPY_IN:
                    for start in range(0, len(rows), _COPY_BYTES):
                        self.connection.put_copy_data(rows[start : start + _COPY_BYTES])
                        self._send()
                    self.connection.put_copy_end()
                    self._send()

    def parameter_types(self, sql: bytes) -> list[int]:
        """The types that the server infers for `$1` and so on, or none if it refuses `sql`."""
        with suppress(Refused):
            self.connection.send_prepare(b"", sql)
            self.finish_statement()
            self.connection.send_describe_prepared(b"")
            [described] = self.results()
            return [described.param_type(place) for place in range(described.nparams)]
        return []

    @contextmanager
    def watched(self, budget: Budget) -> Iterator[None]:
        """Raises `QueryFailed` when the budget is spent. Only `Refused` leaves the session open."""
        self._budget = budget
        self._next_look = time.monotonic() + _LOOK_S
        try:
            self._used_s = time.clock_gettime(self._clock)
            try:
                yield
            except Refused:
                self._count_time()
                raise
            self._count_time()
        except Refused:
            raise
        except (psycopg.OperationalError, OSError) as error:
            self.close()
            raise SessionLost(f"PostgreSQL went away: {error}") from error
        except BaseException:
            self._end()
            raise

    def results(self) -> Iterator[PGresult]:
        """Those of the next statement that was sent. Raises `Refused` after the last."""
        refusal = None
        self._send()
        # This runs for each row.
        is_busy, get_result = self.connection.is_busy, self.connection.get_result
        while (result := self._next_result() if is_busy() else get_result()) is not None:
            if result.status != _FAILED:
                yield result
            elif (refusal := Refused(result)).ends_session:
                raise SessionLost(f"PostgreSQL went away: {result.get_error_message()}")
        if refusal:
            raise refusal

    def finish_statement(self) -> None:
        """Wait for the next statement that was sent, whose result is of no use."""
        deque(self.results(), maxlen=0)

    def leave_pipeline(self) -> None:
        """Pass over what is left of a pipeline."""
        while (result := self._next_result()) is None or result.status != _END_OF_PIPELINE:
            if self.connection.status != pq.ConnStatus.OK:
                raise SessionLost("PostgreSQL went away")
        self.connection.exit_pipeline_mode()

    def _next_result(self) -> PGresult | None:
        while self.connection.is_busy():
            self._wait(select.POLLIN)
        return self.connection.get_result()

    def heap_bytes(self) -> int:
        """The private memory that the server's process holds now."""
        return int(self._memory.read_bytes().split()[5]) * PAGESIZE

    def _send(self) -> None:
        while self.connection.flush():
            self._wait(select.POLLIN | select.POLLOUT)

    def _wait(self, events: int) -> None:
        self._poll.register(self.connection.socket, events)
        if not self._poll.poll(_LOOK_S * 1000):
            self._watch_until_ready()
        self.connection.consume_input()
        if (now := time.monotonic()) >= self._next_look:
            self._next_look = now + _LOOK_S
            self._look()

    def _watch_until_ready(self) -> None:
        """Watching is not the query's work. So a server that has stopped shows as no progress."""
        started = time.thread_time()
        while not self._poll.poll(_LOOK_S * 1000):
            self._look()
            before, started = started, time.thread_time()
            if self._budget.is_charged:
                charge(before - started)

    def _look(self) -> None:
        budget = self._budget
        self._count_time()
        if budget.cpu_s < 0:
            raise timed_out()
        budget.heap_used = max(budget.heap_used, self.heap_bytes())
        if budget.heap_used > budget.heap_bytes:
            raise QueryFailed(Verdict.TOO_LARGE, "the query needs too much memory")

    def _count_time(self) -> None:
        before, self._used_s = self._used_s, time.clock_gettime(self._clock)
        self._budget.cpu_s -= self._used_s - before
        (charge if self._budget.is_charged else note_wait)(self._used_s - before)

    def _end(self) -> None:
        """End the server's process in mid-statement, and wait until it is gone."""
        self.close()
        with suppress(OSError):
            limit_s = time.clock_gettime(self._clock) + _GRACE_S
            os.kill(self._pid, signal.SIGTERM)
            for _ in range(10_000):
                if time.clock_gettime(self._clock) > limit_s:
                    break
                time.sleep(0.001)
            os.kill(self._pid, signal.SIGKILL)
