"""Running jobs: as Celery tasks on the slow queue or, when embedded, on one background thread.

The Job row is the record, and the message only names it. Redis may lose a message and a worker may
die, so `resume_interrupted` sends a silent job again. A long job that finds another waiting goes to
the back of the queue.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from queue import SimpleQueue
from typing import Any

from celery import signature
from celery.canvas import Signature
from django.conf import settings
from django.contrib.auth.models import User
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from referee.errors import EngineMissing, InputError, PlatformError
from tasks_app.jobs import registry
from tasks_app.models import Job
from tasks_app.progress import Report
from tasks_app.queues import for_dialect

log = logging.getLogger(__name__)

QUEUE = "slow"
CELERY_TASK = "sqlarena.run_job"
HEARTBEAT_S = 1.0
TURN_S = 2.0
SILENCE = timedelta(seconds=30)
"""By the database's clock, which all machines share."""
MAX_TRIES = 3

_starting = threading.Lock()


class TurnOver(Exception):
    """Raised by a Report, to put the work back into the queue."""


def start(kind: str, title: str, arguments: dict[str, Any], by: User | None = None) -> Job:
    job = Job.objects.create(kind=kind, title=title[:300], arguments=arguments, created_by=by)
    transaction.on_commit(lambda: _send(job.pk))
    return job


def run_here(kind: str, title: str, arguments: dict[str, Any]) -> None:
    """As `start`, but its first turn is in this thread. Its failure is the job's alone."""
    run(Job.objects.create(kind=kind, title=title[:300], arguments=arguments).pk)


def retry(job: Job) -> None:
    failed = Job.objects.filter(pk=job.pk, status=Job.Status.FAILED)
    if failed.update(status=Job.Status.QUEUED, error="", tries=0, seen_at=Now()):
        transaction.on_commit(lambda: _send(job.pk))


def resume_interrupted() -> None:
    """Send again the jobs whose process died or whose message was lost."""
    silent = Job.objects.filter(
        status__in=[Job.Status.QUEUED, Job.Status.RUNNING], seen_at__lt=Now() - SILENCE
    )
    silent.filter(tries__gte=MAX_TRIES).update(
        status=Job.Status.FAILED,
        error=Concat(
            Value(f"Interrupted {MAX_TRIES} times. See the server's log."),
            "error",
            output_field=TextField(),
        ),
    )
    for pk in list(silent.order_by("pk").values_list("pk", flat=True)):
        if silent.filter(pk=pk).update(status=Job.Status.QUEUED, seen_at=Now()):
            _send(pk)


def run(pk: int) -> None:
    """Give this job one turn, if it is waiting. So a message may come twice."""
    row, now = Job.objects.filter(pk=pk), timezone.now()
    claimed = row.filter(status=Job.Status.QUEUED).update(
        status=Job.Status.RUNNING, tries=F("tries") + 1, seen_at=Now(), turn_at=now, error=""
    )
    if not claimed:
        return
    job = row.get()
    kind, end_turn_if_due = registry.kind_of(job), one_turn()

    def report(done: int, total: int) -> None:
        job.done, job.total = done, total
        if kind.resumes:
            end_turn_if_due(done, total)

    # A job that was taken for dead and started again belongs to its later turn.
    ours = row.filter(turn_at=now)
    try:
        with _heartbeat(job):
            result = kind.run(job, report)
    except TurnOver:
        ours.update(status=Job.Status.QUEUED, tries=0, done=job.done, total=job.total)
        _send(pk)
    except InputError as error:
        ours.update(status=Job.Status.FAILED, error=str(error))
    except EngineMissing as error:
        if settings.EMBEDDED:
            ours.update(status=Job.Status.FAILED, error=str(error))
        else:
            # If no other worker has it either, the job runs out of tries, and fails with this.
            ours.update(status=Job.Status.QUEUED, error=f" {error}")
            send(signature(CELERY_TASK, (pk,)), for_dialect(QUEUE, "postgres"))
    except Exception as error:
        # Left running and silent, it will be tried again.
        log.exception("Job %s (%s) was interrupted", pk, job.kind)
        if isinstance(error, PlatformError):
            ours.update(error=f" {error}")
    else:
        row.update(status=Job.Status.DONE, result=result, done=job.total, total=job.total)


def one_turn() -> Report:
    """A Report that raises TurnOver once the turn is used up and a job is waiting.

    A turn lasts at least as long as the work took to get ready, which each turn repeats.
    """
    started, ends_at = time.monotonic(), None

    def report(done: int, total: int) -> None:
        nonlocal ends_at
        now = time.monotonic()
        if ends_at is None:
            ends_at = now + max(TURN_S, now - started)
        elif now >= ends_at and done < total:
            if Job.objects.filter(status=Job.Status.QUEUED).exists():
                raise TurnOver
            ends_at = now + TURN_S / 4

    return report


def send(work: "Signature[Any]", queue: str = QUEUE) -> None:
    """Only for work that is sent again, or done by another, if its message is lost."""
    try:
        work.apply_async(queue=queue, ignore_result=True)
    except BrokerError:
        log.warning("The broker does not answer, so slow work has to wait")


def _send(pk: int) -> None:
    if settings.EMBEDDED:
        with _starting:
            _embedded_queue().put(pk)
    else:
        send(signature(CELERY_TASK, (pk,)))


@cache
def _embedded_queue() -> SimpleQueue[int]:
    """An executor's thread would keep the server from stopping until its job had ended."""
    waiting = SimpleQueue[int]()

    def work() -> None:
        for pk in iter(waiting.get, None):
            try:
                run(pk)
            except Exception:
                log.exception("Job %s could not be run, and will be sent again", pk)
            finally:
                connection.close()

    threading.Thread(target=work, name="jobs", daemon=True).start()
    return waiting


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Progress is written from another thread, so it shows while the job is in a transaction."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_S):
            with suppress(DatabaseError):
                Job.objects.filter(pk=job.pk).update(done=job.done, total=job.total, seen_at=Now())
            connection.close()

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
