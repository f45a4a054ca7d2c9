"""Sending queries to the graders and waiting for the reply.

Call it from long-lived threads only: Celery keeps a Redis connection for each thread.
"""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import msgspec
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

from episodes.dispatch import replies
from episodes.errors import Unavailable
from episodes.tasks import WorkerOutcome, grade, grade_here
from referee.types import Query, Ungraded
from tasks_app.queues import for_dialect

QUICK_QUEUE = "quick"
HEAVY_QUEUE = "heavy"
TRIES = 6
GRADER_FAILED = "The grader failed."

# Celery would quote the queries for its logs, and declare the queue, which on Redis does nothing.
_OPTIONS: dict[str, Any] = {"argsrepr": "…", "kwargsrepr": "…", "declare": []}
_results = msgspec.msgpack.Decoder(list[WorkerOutcome])


def grade_quickly(queries: Sequence[Query]) -> list[WorkerOutcome]:
    """One result for each query, under a small budget of CPU time."""
    return _grade(queries, QUICK_QUEUE, True, timeouts_s=(2, 3))


def grade_quickly_apart(queries: Sequence[Query]) -> list[WorkerOutcome]:
    """The same on the heavy queue's workers, for queries that would hold up the quick ones."""
    return _grade(queries, HEAVY_QUEUE, True, _heavy_timeouts_s(settings.LIMITS.cpu_s))


def grade_fully(query: Query, cpu_s: float) -> WorkerOutcome:
    return _grade([query], HEAVY_QUEUE, False, _heavy_timeouts_s(cpu_s))[0]


def check(queries: Sequence[Query]) -> None:
    """Raises `Unavailable` unless a worker answers, with no fault on any of `queries`."""
    if Ungraded.FAULT in grade_quickly(queries):
        raise Unavailable(GRADER_FAILED)


def _heavy_timeouts_s(cpu_s: float) -> Sequence[float]:
    # On a busy machine a second of CPU time takes several to get.
    return (2 * cpu_s + 3, 6 * cpu_s + 13)


def _grade(
    queries: Sequence[Query], queue: str, quickly: bool, timeouts_s: Sequence[float]
) -> list[WorkerOutcome]:
    """Equal queries are sent once. One that a worker fails on is offered to the others."""
    results: dict[Query, WorkerOutcome] = {}
    waiting = distinct = list(dict.fromkeys(queries))
    unserved: set[str] = set()
    for _ in range(1 if settings.EMBEDDED else TRIES):
        # An empty batch is sent too: it asks whether a worker answers.
        for dialect in {query.dialect for query in waiting} or {"sqlite"}:
            some = [query for query in waiting if query.dialect == dialect]
            try:
                sent = _send(some, for_dialect(queue, dialect), quickly, timeouts_s)
            except Unavailable:
                if len(some) == len(distinct):
                    raise
                # No worker may have this engine, which must not fail the other's queries.
                sent = [Ungraded.FAULT] * len(some)
                unserved.add(dialect)
            results.update(zip(some, sent, strict=True))
        waiting = [query for query in waiting if results[query] is Ungraded.FAULT]
        waiting = [query for query in waiting if query.dialect not in unserved]
        if not waiting:
            break
    return [results[query] for query in queries]


def _send(
    queries: Sequence[Query], queue: str, quickly: bool, timeouts_s: Sequence[float]
) -> list[WorkerOutcome]:
    """Grading is pure, so a message that a dead worker took with it is simply sent again.

    It keeps its id, so the reply of a worker that was only slow still counts.
    """
    if settings.EMBEDDED:
        return grade_here(queries, quickly)
    message, task_id = msgspec.msgpack.encode(queries), str(uuid4())
    for timeout in timeouts_s:
        try:
            # Celery's `expires` would compare this machine's clock with the worker's.
            arguments = (message, quickly, replies.now() + timeout)
            grade.apply_async(arguments, queue=queue, task_id=task_id, **_OPTIONS)
            reply = replies.wait(task_id, timeout)
        except (OperationalError, RedisError) as error:
            raise Unavailable("The graders cannot be reached.") from error
        if reply == replies.FAILED:
            raise RuntimeError("A worker failed on this batch. Its log has the cause.")
        if reply is not None:
            return _results.decode(reply)
    raise Unavailable("No grader answered.")
