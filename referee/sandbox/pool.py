"""Sandboxes for every core, shared by threads."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event, Semaphore
from typing import Self, TypeVar

from referee.cores import cores
from referee.errors import PlatformError
from referee.limits import Limits
from referee.sandbox.parent import Sandbox
from referee.store import Store

Item = TypeVar("Item")
Value = TypeVar("Value")

MOST_BY_DEFAULT = 32
_QUEUED_PER_PROCESS = 64
_DEFAULT_LIMITS = Limits()


class SandboxPool:
    """Starts a sandbox only when all the others are busy. A forked process gets its own."""

    def __init__(
        self, store: Store, limits: Limits = _DEFAULT_LIMITS, processes: int | None = None
    ) -> None:
        self.store, self.limits = store, limits
        self.processes = processes or min(cores(), MOST_BY_DEFAULT)
        self._by_pid: dict[int, tuple[Semaphore, list[Sandbox]]] = {}
        self._closings = 0
        weakref.finalize(self, _close_idle, self._by_pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End each sandbox, a busy one when it comes back. Others start if they are needed."""
        self._closings += 1
        _close_idle(self._by_pid)

    @contextmanager
    def borrow(self, wait_s: float | None = None) -> Iterator[Sandbox]:
        """Waits while `processes` sandboxes are lent. After `wait_s`, raises `PlatformError`."""
        pid = os.getpid()
        places, idle = self._by_pid.get(pid) or self._by_pid.setdefault(
            pid, (Semaphore(self.processes), [])
        )
        if not places.acquire(timeout=wait_s):
            raise PlatformError("Every sandbox is busy.")
        closings = self._closings
        try:
            sandbox = idle.pop()
        except IndexError:
            sandbox = Sandbox(self.store, self.limits)
        try:
            yield sandbox
        finally:
            if closings == self._closings and not sandbox.is_interrupted:
                idle.append(sandbox)
            else:
                sandbox.close()
            places.release()

    def map(
        self, work: Callable[[Sandbox, Item], Value], items: Iterable[Item]
    ) -> Generator[Value, None, None]:
        """`work(sandbox, item)` for each item, on all the cores. The values come in order.

        An exception, such as Ctrl-C's, or closing the generator stops the work in hand at once.
        """
        busy: set[Sandbox] = set()
        is_over = Event()

        def run(item: Item) -> Value:
            with self.borrow() as sandbox:
                busy.add(sandbox)
                try:
                    if is_over.is_set():
                        sandbox.interrupt()
                    return work(sandbox, item)
                finally:
                    busy.remove(sandbox)

        if self.processes == 1 or (isinstance(items, Sequence) and len(items) < 2):
            yield from map(run, items)
            return
        # Threads of the call's own, since a pool's would not survive a fork.
        threads = ThreadPoolExecutor(self.processes, thread_name_prefix="sandbox")
        queued: deque[Future[Value]] = deque()
        try:
            for item in items:
                queued.append(threads.submit(run, item))
                if len(queued) > self.processes * _QUEUED_PER_PROCESS:
                    yield queued.popleft().result()
            while queued:
                yield queued.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            is_over.set()
            for sandbox in list(busy):
                sandbox.interrupt()
            threads.shutdown()


def _close_idle(by_pid: dict[int, tuple[Semaphore, list[Sandbox]]]) -> None:
    for _, idle in list(by_pid.values()):
        with suppress(IndexError):
            while True:
                idle.pop().close()
