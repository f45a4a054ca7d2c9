"""Spider's second figure: its script's default, which removes DISTINCT from both queries.

A step stores only the rule that keeps DISTINCT. This one is counted once for a finished run, from
its stored SQL, so it adds nothing to the time of a step.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from episodes.models import Run, Step
from leaderboard.models import Score
from leaderboard.scores.counting import count_in_job
from referee.benchmark_scripts import needs_running, spider_ex
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from tasks_app import files
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind
from tasks_app.models import Job
from tasks_app.progress import Report
from tasks_app.snapshots import snapshot_of

SPIDER = "spider"
QUICKLY_S = 10


@dataclass(frozen=True, slots=True)
class _Attempt:
    task: TaskSpec
    sql: str
    official: bool

    @property
    def needs_running(self) -> bool:
        return self.task.official == SPIDER and needs_running(self.task, self.sql)


def count_soon(run: Run) -> None:
    """Fill in a new score: at once if no query has to run again, and otherwise by a job."""
    if run.suite_version.official != SPIDER:
        return
    attempts = _last_attempts(run)
    if any(attempt.needs_running for attempt in attempts):
        _start(run)
    else:
        Score.objects.filter(run=run).update(spider_ex=sum(a.official for a in attempts))


def count_quickly(run: Run, sandbox: Sandbox) -> int | None:
    """How many episodes pass. None if that is too slow to count, or the suite is not Spider's."""
    if run.suite_version.official != SPIDER:
        return None
    deadline, passed = time.monotonic() + QUICKLY_S, 0
    for attempt in _last_attempts(run):
        if time.monotonic() > deadline:
            return None
        passed += _passes(attempt, sandbox)
    return passed


def _start(run: Run) -> None:
    title = f"Count Spider's figure without DISTINCT for {run.model}"
    runner.start(JOB.name, title, {"run": str(run.pk)}, run.owner)


def _count_job(job: Job, report: Report) -> None:
    attempts = _last_attempts(Run.objects.get(pk=job.arguments["run"]))
    count_in_job(job, report, "spider_ex", attempts, _passes)


def _last_attempts(run: Run) -> Sequence[_Attempt]:
    specs = {task.pk: task.spec for task in snapshot_of(run.suite_version_id).tasks}
    steps = Step.objects.filter(episode__run=run).exclude(verdict="").order_by("episode", "number")
    rows = steps.values_list("episode", "episode__task_version", "sql", "official")
    last = {
        episode: _Attempt(specs[task], sql, bool(official)) for episode, task, sql, official in rows
    }
    return list(last.values())


def _passes(attempt: _Attempt, sandbox: Sandbox) -> bool:
    if not attempt.needs_running:
        return attempt.official
    files.fetch(attempt.task.database.sha256)
    return spider_ex(sandbox, attempt.task, attempt.sql, official=attempt.official)


JOB = JobKind("spider-ex", _count_job)
