"""After an upgrade: each suite is built by today's generator, and its ranked runs follow it.

Both are jobs, so a failure stops no server and a curator can read its cause. Small ones are done
before the server starts to answer, and the others behind it.
"""

from typing import Any

import msgspec
from django.db.models import F, QuerySet
from django.urls import reverse

from leaderboard.regrades import regrading
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind, JobOutcome
from tasks_app.models import Job, SuiteVersion
from tasks_app.progress import Report
from tasks_app.publishing import builtin_suites
from tasks_app.publishing.rebuilding import rebuild

TASKS_AT_START = 100
"""Of all suites together."""
EPISODES_AT_START = 1000
"""Of each suite."""


def upgrade_suites(**_: Any) -> None:
    tasks = 0
    for version in _newest().order_by("task_count"):
        if not version.is_outdated:
            _regrade_onto(version, most_here=EPISODES_AT_START)
        elif not _jobs(JOB, version, Job.Status.QUEUED, Job.Status.RUNNING):
            tasks += version.task_count
            start = runner.run_here if tasks <= TASKS_AT_START else runner.start
            start(JOB.name, f"Rebuild {version}", {"version": version.pk})


def regrade_late_runs(version_id: int, **_: Any) -> None:
    """A ranked run that was open during the upgrade follows when it finishes."""
    version = SuiteVersion.objects.get(pk=version_id)
    if version.is_outdated:
        _regrade_onto(_newest().get(suite=version.suite_id), most_here=0)


def _newest() -> QuerySet[SuiteVersion]:
    return SuiteVersion.objects.filter(pk=F("suite__current")).select_related("suite")


def _jobs(kind: JobKind, version: SuiteVersion, *statuses: str) -> bool:
    jobs = Job.objects.filter(kind=kind.name, status__in=statuses)
    return jobs.filter(arguments__version=version.pk).exists()


def _is_an_upgrades(version: SuiteVersion) -> bool:
    """Runs are regraded onto any other version only when a curator asks."""
    previous = version.suite.versions.filter(number=version.number - 1).first()
    if previous is None or version.published_by_id or version.is_outdated:
        return False
    return previous.is_outdated or version.suite.slug in builtin_suites.SLUGS


def _regrade_onto(version: SuiteVersion, *, most_here: int) -> None:
    # One that is running has made its plan, which may lack a run.
    if not _is_an_upgrades(version) or _jobs(regrading.JOB, version, Job.Status.QUEUED):
        return
    if runs := regrading.plan(version, ranked=True).runs:
        episodes = version.task_count * sum(run.samples for run in runs)
        start = runner.run_here if episodes <= most_here else runner.start
        arguments = {"version": version.pk, "ranked": True}
        start(regrading.JOB.name, f"Regrade onto {version}", arguments)


def _rebuild_job(job: Job, report: Report) -> dict[str, object]:
    old = SuiteVersion.objects.get(pk=job.arguments["version"])
    refused = rebuild(old, report)
    new = _newest().get(suite=old.suite_id)
    _regrade_onto(new, most_here=EPISODES_AT_START)
    return {"version": new.pk, "refused": msgspec.to_builtins(refused)}


def _outcome(job: Job) -> JobOutcome:
    result = job.result or {}
    version = SuiteVersion.objects.get(pk=result["version"])
    url = reverse("admin:tasks_app_suiteversion_change", args=[version.pk])
    if not result["refused"]:
        return JobOutcome(f"Published {version}.", url)
    message = (
        f"Published {version}. The tasks below could not be rebuilt, and stay in it as they were. "
        "Correct them, and publish the suite."
    )
    return JobOutcome(
        message, url, "admin/workbench/parts/skipped.html", {"skipped": result["refused"]}
    )


JOB = JobKind("rebuild_suite", _rebuild_job, _outcome)
