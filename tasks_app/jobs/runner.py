"""Running jobs: as Celery tasks on the slow queue or, when embedded, on one background thread.

The Job row is the record, and the message only names it. Redis may lose a message and a worker may
die, which Celery's retries do not cover, so `resume_interrupted` sends a job again once its
`heartbeat` is silent. A long job runs in `tasks_app.turns`.
"""

import logging
import threading
from datetime import timedelta
from functools import cache
from queue import SimpleQueue
from typing import Any

from celery import signature
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from referee.errors import EngineMissing, InputError, PlatformError
from tasks_app import queues
from tasks_app.jobs import registry
from tasks_app.jobs.heartbeat import heartbeat
from tasks_app.models import Job
from tasks_app.turns import TurnOver, one_turn

log = logging.getLogger(__name__)

CELERY_TASK = "sqlarena.run_job"
SILENCE = timedelta(seconds=30)
"""By the database's clock, which all machines share."""
MAX_TRIES = 3

_starting = threading.Lock()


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
        with heartbeat(job):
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
            queues.send_slow(signature(CELERY_TASK, (pk,)), dialect="postgres")
    except Exception as error:
        # Left running and silent, it will be tried again.
        log.exception("Job %s (%s) was interrupted", pk, job.kind)
        if isinstance(error, PlatformError):
            ours.update(error=f" {error}")
    else:
        row.update(status=Job.Status.DONE, result=result, done=job.total, total=job.total)


def _send(pk: int) -> None:
    if settings.EMBEDDED:
        with _starting:
            _embedded_queue().put(pk)
    else:
        queues.send_slow(signature(CELERY_TASK, (pk,)))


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
