"""Replaying runs' stored SQL on a later version of their suite, as new runs.

The source is always the run that was really played, never an earlier regrade of it: that one
may have lost steps, or whole tasks, that count again in this version.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from episodes.models import Run
from episodes.models.run import RunQuerySet
from leaderboard.models import Embargo
from leaderboard.regrades.unchanged_tasks import unchanged_tasks
from leaderboard.runs import transcripts
from leaderboard.runs.declaring import most_attempts
from leaderboard.runs.finishing import settle, wait_for_embargo
from leaderboard.runs.moderating import copy_marks
from leaderboard.runs.replaying import ReplayEpisode, ReplayStep, replay
from referee.formats.traces import Usage, encode
from referee.types import Intent
from tasks_app import files
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind, JobOutcome
from tasks_app.models import Job, SuiteVersion
from tasks_app.progress import Report, unreported
from tasks_app.snapshots import snapshot_of

_COPIED = (
    *("owner_id", "model", "organisation", "url", "notes", "held_out", "baseline"),
    *("samples", "predictions", "explore", "hints", "split", "limit"),
)


@dataclass(frozen=True, slots=True)
class RegradePlan:
    version: SuiteVersion
    runs: tuple[Run, ...]
    complete: frozenset[int]
    """The earlier versions that ask every task of this one."""

    @property
    def incomplete(self) -> int:
        """How many of the runs were never asked some task of this version, and lose their rank."""
        return sum(run.suite_version_id not in self.complete for run in self.runs)


def plan(version: SuiteVersion, only: Run | None = None, *, ranked: bool = False) -> RegradePlan:
    """What regrading onto `version` would touch: finished runs on its suite's earlier versions."""
    runs = _waiting(version)
    if only:
        runs = runs.filter(pk=only.played_id)
    if ranked:
        runs = runs.filter(ranked=True)
    earlier = {run.suite_version_id for run in runs}
    complete = frozenset(pk for pk in earlier if _is_complete(pk, version))
    return RegradePlan(version, tuple(runs), complete)


def start(version: SuiteVersion, by: User | None = None) -> Job:
    """Regrade in the background. The job's result is {"runs": n, "incomplete": n}."""
    return runner.start(JOB.name, f"Regrade onto {version}", {"version": version.pk}, by)


def job_under_way(version: SuiteVersion) -> Job | None:
    busy = Job.objects.filter(kind=JOB.name, status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    return busy.filter(arguments__version=version.pk).first()


def regrade(planned: RegradePlan, report: Report = unreported) -> list[Run]:
    """Returns the new runs. The originals, and their board, are left as they are."""
    attempts = most_attempts(planned.version)
    # All are made first: on a held-out suite, the start of one would tell when another ended.
    runs = [_successor(original.pk, planned, attempts) for original in planned.runs]
    with files.sandbox() as sandbox:
        for done, (original, run) in enumerate(zip(planned.runs, runs, strict=True)):
            episodes = _episodes(original, planned.version)
            replay(run, episodes, sandbox, partial(_report_runs, report, done, len(runs)))
    for run in runs:
        wait_for_embargo(run)
    return runs


def _report_runs(report: Report, done: int, total: int, *_: int) -> None:
    report(done, total)


def _regrade_job(job: Job, report: Report) -> dict[str, int]:
    version = SuiteVersion.objects.get(pk=job.arguments["version"])
    regrade(plan(version, ranked=job.arguments.get("ranked", False)), report)
    # Counted from the records, since the job may have taken several turns.
    made = version.runs.filter(regraded_from__isnull=False, finished_at__gte=job.created_at)
    return {"runs": made.count(), "incomplete": made.filter(score__changed_tasks__gt=0).count()}


def _outcome(job: Job) -> JobOutcome:
    message = "Runs regraded: {runs}. Incomplete, and so unranked: {incomplete}."
    url = reverse("admin:leaderboard_board_change", args=[job.arguments["version"]])
    return JobOutcome(message.format_map(job.result or {}), url)


def _waiting(version: SuiteVersion) -> RunQuerySet:
    earlier = Run.objects.filter(
        suite_version__suite=version.suite_id,
        suite_version__number__lt=version.number,
        regraded_from=None,
    )
    settle(earlier)
    there = Run.objects.filter(suite_version=version, status=Run.Status.FINISHED)
    regraded = there.filter(regraded_from__isnull=False).values("regraded_from")
    runs = earlier.filter(status=Run.Status.FINISHED).exclude(pk__in=regraded)
    # A version needs one baseline, and each earlier version may have had its own.
    baselines = earlier.filter(baseline=True).order_by("-suite_version__number")
    kept = 0 if there.filter(baseline=True, ranked=True).exists() else 1
    spare = list(baselines.values_list("pk", flat=True))[kept:]
    return runs.exclude(pk__in=spare).order_by("created_at", "pk")


def _is_complete(earlier_id: int, version: SuiteVersion) -> bool:
    return (
        len(unchanged_tasks(snapshot_of(earlier_id), snapshot_of(version.pk))) == version.task_count
    )


@transaction.atomic
def _successor(original_id: UUID, planned: RegradePlan, attempts: int) -> Run:
    original = Run.objects.locked().get(pk=original_id)
    run, is_new = Run.objects.get_or_create(
        regraded_from=original,
        suite_version=planned.version,
        defaults={
            **{name: getattr(original, name) for name in _COPIED},
            "max_attempts": min(original.max_attempts, attempts),
            "ranked": original.ranked and original.suite_version_id in planned.complete,
            "status": Run.Status.GRADING,
        },
    )
    if is_new:
        copy_marks(original, run)
        if run.held_out:
            Embargo.objects.create(run=run)
    return run


def _episodes(original: Run, version: SuiteVersion) -> Iterator[ReplayEpisode]:
    old, new = snapshot_of(original.suite_version_id), snapshot_of(version.pk)
    successors = unchanged_tasks(old, new)
    for played in transcripts.read_transcripts(transcripts.episode_ids(original), traced=True):
        if pk := successors.get(old.by_slug[played.task_id].pk):
            yield ReplayEpisode(new.by_pk[pk], _steps(played.steps), played.sample, played.blind)


def _steps(steps: Sequence[transcripts.StepRecord]) -> list[ReplayStep]:
    return [
        ReplayStep(
            step.sql_query,
            Intent.ANSWER if step.verdict else Intent.EXPLORE,
            Usage.total([step]),
            encode(step.messages) if step.messages else "",
        )
        for step in steps
    ]


JOB = JobKind("regrade", _regrade_job, _outcome)
