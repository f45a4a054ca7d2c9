"""How a worker's reply reaches the thread that waits for it: a Redis list of one item.

Celery's own way subscribes, reads, stores, publishes and unsubscribes, which for a small batch
costs more than the grading. This takes one round trip on each side, on Celery's connection.
"""

import time
from functools import lru_cache
from typing import Any

from celery import current_app

KEPT_S = 60
FAILED = b""
# Well inside the connection's own timeout, which would take a long wait for a dead server.
_LONGEST_WAIT_S = 2
_CLOCK_READ_EVERY_S = 5


def now() -> float:
    """By Redis's clock, which a web process and a worker share. Their own may be far apart."""
    return time.monotonic() + _clock_offset(int(time.monotonic() // _CLOCK_READ_EVERY_S))


@lru_cache(maxsize=1)
def _clock_offset(period: int) -> float:
    backend: Any = current_app.backend
    seconds, microseconds = backend.client.time()
    return float(seconds + microseconds / 1e6 - time.monotonic())


def post(task_id: str, reply: bytes) -> None:
    backend: Any = current_app.backend
    key = backend.get_key_for_task(task_id)
    backend.client.pipeline(transaction=False).rpush(key, reply).expire(key, KEPT_S).execute()


def wait(task_id: str, timeout_s: float) -> bytes | None:
    """None if no reply came in time."""
    backend: Any = current_app.backend
    key, deadline = backend.get_key_for_task(task_id), time.monotonic() + timeout_s
    # Redis waits for ever on a timeout that rounds to zero.
    while (left_s := deadline - time.monotonic()) > 0.01:
        if popped := backend.client.blpop([key], min(left_s, _LONGEST_WAIT_S)):
            return bytes(popped[1])
    return None
