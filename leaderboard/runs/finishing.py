"""Finishing a run. Its score is stored in the same transaction, and no step can follow.

A held-out run is graded only once it has stopped taking answers, and then waits out its Embargo.
"""

import time
from datetime import timedelta
from math import inf
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from episodes.errors import Conflict, Forbidden
from episodes.models import Run
from episodes.models.run import RunQuerySet
from episodes.play import held_out
from leaderboard.models import Embargo
from leaderboard.runs import moderating
from leaderboard.scores import majority, scoring, spider_ex
from leaderboard.signals import announce_entries_changed
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind
from tasks_app.models import Job, Suite
from tasks_app.progress import Report, unreported

REQUEST_WAIT_S = 64
JOB_WAIT_S = 4
"""The longest that each waits for an embargo to end. After that, `settle` finishes the run."""
ABANDONED_AFTER = timedelta(minutes=5)
"""When a job takes over the grading that a request began."""


def finish(run: Run) -> Run:
    """Finish an open run, and return it as it now stands. Finishing again changes nothing."""
    with transaction.atomic():
        run = Run.objects.locked().get(pk=run.pk)
        if run.status == Run.Status.GRADING and run.is_replayed:
            raise Conflict("This run is being graded, and finishes by itself once that is done.")
        if run.status == Run.Status.OPEN:
            if not _may_enter(run):
                raise Forbidden(f"You are no longer an entrant of {run.suite_version.suite.slug}.")
            _stop(run)
    if run.status == Run.Status.GRADING:
        _grade(run, REQUEST_WAIT_S)
    return run


@transaction.atomic
def finish_graded(run: Run, spider_ex_count: int | None = None) -> None:
    """Finish a run whose every answer is graded, or set the end of its embargo."""
    for locked in Run.objects.filter(pk=run.pk, status=Run.Status.GRADING).locked():
        if not (embargo := Embargo.objects.filter(run=locked).first()):
            _close(locked, spider_ex_count)
        elif embargo.ends_at is None:
            embargo.ends_at = embargo.end_after(timezone.now())
            embargo.save()


def wait_for_embargo(run: Run, at_most_s: float = inf) -> None:
    """Finish the run when its embargo ends, if that is soon enough. `run` is then read again."""
    if ends_at := Embargo.objects.filter(run=run).values_list("ends_at", flat=True).first():
        while 0 < (left := (ends_at - timezone.now()).total_seconds()) <= at_most_s:
            time.sleep(left)
        settle(Run.objects.filter(pk=run.pk))
    run.refresh_from_db()


def settle(runs: RunQuerySet) -> None:
    """Finish those of `runs` whose deadline or embargo has passed, and rebuild any lost score.

    Whatever reads a score calls this first, so nothing depends on housekeeping being punctual.
    """
    due = _overdue() | _released() | Q(status=Run.Status.FINISHED, score__isnull=True)
    for pk in runs.filter(due).values_list("pk", flat=True):
        with transaction.atomic():
            run = Run.objects.locked().get(pk=pk)
            if run.status == Run.Status.OPEN:
                _stop(run)
                if run.status == Run.Status.GRADING:
                    _grade_in_a_job(run)
            elif run.status == Run.Status.FINISHED:
                _score(run)
            elif Run.objects.filter(_released(), pk=pk).exists():
                _close(run)


def settle_overdue(**_: Any) -> None:
    settle(Run.objects.filter(_overdue()))
    settle(Run.objects.filter(pk__in=Embargo.objects.values("run")))
    stale = Embargo.objects.filter(ends_at=None, began_at__lt=timezone.now() - ABANDONED_AFTER)
    for embargo in stale.select_related("run"):
        if not embargo.run.is_replayed:
            _grade_in_a_job(embargo.run)


def _overdue() -> Q:
    return Q(status=Run.Status.OPEN, deadline__lte=timezone.now())


def _released() -> Q:
    return Q(embargo__ends_at__lte=timezone.now())


def _may_enter(run: Run) -> bool:
    return Suite.objects.enterable_by(run.owner).filter(versions=run.suite_version_id).exists()


def _stop(run: Run) -> None:
    """An open run takes no more answers. The caller holds its lock."""
    if held_out.has_ungraded(run):
        run.status = Run.Status.GRADING
        run.save(update_fields=["status"])
        Embargo.objects.create(run=run)
    else:
        _close(run)


def _grade(run: Run, wait_s: float, report: Report = unreported) -> None:
    held_out.grade_answers(run, report)
    finish_graded(run)
    wait_for_embargo(run, wait_s)


def _grade_in_a_job(run: Run) -> None:
    arguments = {"run": str(run.pk)}
    if not Job.objects.filter(kind=JOB.name, arguments__run=arguments["run"]).exists():
        runner.start(JOB.name, f"Grade the held-out answers of {run}", arguments, run.owner)


def _grading_job(job: Job, report: Report) -> None:
    _grade(Run.objects.get(pk=job.arguments["run"]), JOB_WAIT_S, report)


def _close(run: Run, spider_ex_count: int | None = None) -> None:
    """The caller holds the run's lock."""
    now = timezone.now()
    run.finished_at = now if run.status == Run.Status.GRADING else min(now, run.deadline)
    run.status = Run.Status.FINISHED
    run.save(update_fields=["status", "finished_at"])
    Embargo.objects.filter(run=run).delete()
    if run.ranked and not (run.baseline or run.regraded_from_id or _may_enter(run)):
        moderating.hide(run, reason="Its owner was no longer an entrant when it finished.")
    _score(run, spider_ex_count)


def _score(run: Run, spider_ex_count: int | None = None) -> None:
    score = scoring.tally(run)
    score.spider_ex = spider_ex_count
    score.majority = majority.count_soon(run, score.results) if run.samples > 1 else None
    score.save()
    if spider_ex_count is None:
        spider_ex.count_soon(run)
    if run.ranked:
        announce_entries_changed(run.suite_version_id)


JOB = JobKind("finish", _grading_job)
