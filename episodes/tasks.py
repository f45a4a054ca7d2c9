"""The Celery task that grades. It reads stored files, and needs no connection to Postgres."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

import msgspec
from celery import Task, shared_task
from celery.exceptions import Ignore
from kombu import serialization

from episodes.dispatch import replies
from referee.errors import PlatformError
from referee.types import Graded, GradingOutcome, Query, Ungraded
from referee.version import GRADER_VERSION
from tasks_app import files

log = logging.getLogger(__name__)

QUICK_BUDGET_S = 0.02
QUICK_OVERRUNS = 2
PAUSE_WITHOUT_FILES_S = 0.5
_MOST_SANDBOXES = 1000
"""The threads that grade are the real limit, and none of them should wait for a sandbox."""

# Celery's JSON would escape the queries' text once more, and cannot carry bytes as they are.
SERIALIZER = "msgspec"
_codec: Any = msgspec.msgpack  # Kombu's type stubs allow only text.
serialization.register(SERIALIZER, _codec.encode, _codec.decode, "application/x-msgspec", "binary")


class WorkerGrade(msgspec.Struct, frozen=True, array_like=True):
    graded: Graded
    grader: str
    """The worker's version, which during an upgrade may differ from the web process's."""


WorkerOutcome = WorkerGrade | Ungraded

_queries = msgspec.msgpack.Decoder(list[Query])
_found_files, _missed_files = threading.Event(), threading.Event()


class _Replying(Task[..., bytes]):
    def on_success(self, retval: bytes, task_id: str, *_: Any, **__: Any) -> None:
        replies.post(task_id, retval)
        # Failing is faster than grading, so a worker that has none of the files would take
        # most of the messages, and the ones that are sent again too.
        if _missed_files.is_set() and not _found_files.is_set():
            _missed_files.clear()
            time.sleep(PAUSE_WITHOUT_FILES_S)

    def on_failure(self, exc: Exception, task_id: str, *_: Any, **__: Any) -> None:
        replies.post(task_id, replies.FAILED)


@shared_task(name="sqlarena.grade", base=_Replying, ignore_result=True, serializer=SERIALIZER)
def grade(message: bytes, quickly: bool, awaited_until: float) -> bytes:
    """`grade_here`, with its queries and its results as MessagePack."""
    if replies.now() > awaited_until:
        raise Ignore
    return msgspec.msgpack.encode(grade_here(_queries.decode(message), quickly))


def grade_here(queries: Sequence[Query], quickly: bool) -> list[WorkerOutcome]:
    """One result for each query."""
    usable = set(filter(_has_files, {query.key for query in queries}))
    results = iter(_grade([query for query in queries if query.key in usable], quickly))
    return [next(results) if query.key in usable else Ungraded.FAULT for query in queries]


def _has_files(key: str) -> bool:
    try:
        files.fetch_key(key)
    except PlatformError as error:
        log.error("Could not grade against the key %s: %s", key, error)
        if not files.local().path(key).exists():
            _missed_files.set()
        return False
    if not _found_files.is_set():
        _found_files.set()
    return True


def _grade(queries: Sequence[Query], quickly: bool) -> list[WorkerOutcome]:
    """A fault on one query must not fail the others, so a batch that fails is halved."""
    try:
        return [
            WorkerGrade(outcome, GRADER_VERSION) if isinstance(outcome, Graded) else outcome
            for outcome in _run(queries, quickly)
        ]
    except PlatformError as error:
        if half := len(queries) // 2:
            return _grade(queries[:half], quickly) + [Ungraded.NOT_REACHED] * len(queries[half:])
        log.error("Could not grade against the key %s: %s", queries[0].key, error)
        return [Ungraded.FAULT]


def _run(queries: Sequence[Query], quickly: bool) -> Sequence[GradingOutcome]:
    with files.pool("quick" if quickly else "full", _MOST_SANDBOXES).borrow() as sandbox:
        if not quickly:
            return sandbox.grade(queries)
        return sandbox.grade_within(queries, budget_s=QUICK_BUDGET_S, max_overruns=QUICK_OVERRUNS)
