"""Whether a step could be played and stored now, and a slow job taken."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from tempfile import TemporaryFile

from django.conf import settings
from redis import RedisError

from episodes.connections import release_connection
from episodes.dispatch import graders
from episodes.errors import Unavailable
from referee.types import Query
from tasks_app import queues
from tasks_app.models import TaskVersion

log = logging.getLogger(__name__)

TRIAL_WRITE_BYTES = 1_000_000

# One long-lived thread, because Celery keeps a Redis connection for each.
_checker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="ready")
_starting = threading.Lock()
_latest: Future[None] | None = None


def check() -> None:
    """Raises unless all is well. Callers who come during a check share its result."""
    global _latest
    release_connection()
    with _starting:
        if _latest is None or _latest.done():
            _latest = _checker.submit(_check)
        running = _latest
    running.result()


def _check() -> None:
    _check_disk()
    _check_grading()
    if not settings.EMBEDDED:
        _check_slow_worker()


def _check_disk() -> None:
    """A real write also finds a quota, or a disk that has become read-only."""
    try:
        with TemporaryFile(dir=settings.DATA_DIR) as file:
            file.write(bytes(TRIAL_WRITE_BYTES))
    except OSError as error:
        log.error("Cannot write to %s: %s", settings.DATA_DIR, error)
        raise Unavailable(f"The server's disk takes no write: {error.strerror}.") from error


def _check_grading() -> None:
    """Reads a task from the database and has a worker grade a query on it. Stores nothing."""
    try:
        task = TaskVersion.objects.order_by("pk").first()
    finally:
        release_connection()
    queries = (
        [Query.of(task.build.key, "SELECT 1", dialect=task.spec.database.dialect)] if task else []
    )
    graders.check(queries)


def _check_slow_worker() -> None:
    try:
        is_alive = queues.has_slow_worker()
    except RedisError as error:
        raise Unavailable("Redis does not answer.") from error
    if not is_alive:
        raise Unavailable("No worker takes slow jobs: start one without --grading-only.")
