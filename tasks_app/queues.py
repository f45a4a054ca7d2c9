"""Celery's queues. Each has a twin for PostgreSQL's work, which only workers that have it serve."""

import logging
import time
from contextlib import suppress
from typing import Any

from celery import current_app
from celery.canvas import Signature
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from referee.engines.postgres import programs

log = logging.getLogger(__name__)

SLOW = "slow"
"""The queue of jobs and builds. `episodes.dispatch` has the graders'."""
ANNOUNCE_EVERY_S = 1
SILENCE_S = 8
_SLOW_WORKER = "slow-worker"


def for_dialect(queue: str, dialect: str) -> str:
    return queue if dialect == "sqlite" else f"{queue}-{dialect}"


def served_here(queue: str) -> list[str]:
    return [queue, for_dialect(queue, "postgres")] if programs.find() else [queue]


def send_slow(work: "Signature[Any]", dialect: str = "sqlite") -> None:
    """Only for work that is sent again, or done by another, if its message is lost."""
    try:
        work.apply_async(queue=for_dialect(SLOW, dialect), ignore_result=True)
    except BrokerError:
        log.warning("The broker does not answer, so slow work has to wait")


def announce_slow_worker() -> None:
    """Runs for ever on a thread of a slow worker.

    A worker with the solo pool answers Celery's ping, and sends its heartbeat, only between tasks.
    """
    backend: Any = current_app.backend
    while True:
        with suppress(RedisError):
            backend.client.set(backend.get_key_for_task(_SLOW_WORKER), 1, ex=SILENCE_S)
        time.sleep(ANNOUNCE_EVERY_S)


def has_slow_worker() -> bool:
    """Raises `RedisError`."""
    backend: Any = current_app.backend
    return bool(backend.client.exists(backend.get_key_for_task(_SLOW_WORKER)))
