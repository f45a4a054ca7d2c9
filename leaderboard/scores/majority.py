"""The majority vote among a run's samples, by the rule of `sqlarena eval`."""

from collections.abc import Sequence
from contextlib import suppress

from episodes.models import Run, Step
from leaderboard.models import SampleResult, Score
from leaderboard.scores.counting import count_in_job
from referee.audit.digests import digest_query, digest_rows
from referee.benchmark_scripts import ScriptScores, majority
from referee.errors import OutOfTime
from referee.sandbox import Sandbox
from referee.types import Verdict
from tasks_app import files
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind
from tasks_app.models import Job
from tasks_app.progress import Report


class _NeedsRunning(Exception):
    """A step keeps only the start of a long result, and the vote compares several such."""


def count_soon(run: Run, results: Sequence[Sequence[SampleResult]]) -> int | None:
    """The tasks whose commonest result is a correct one. None if a job has to count them."""
    try:
        return sum(_is_solved(samples, None) for samples in results)
    except _NeedsRunning:
        title = f"Count the majority vote of {run.model}"
        runner.start(JOB.name, title, {"run": str(run.pk)}, run.owner)
        return None


def _count_job(job: Job, report: Report) -> None:
    results = Score.objects.get(run=job.arguments["run"]).results
    count_in_job(job, report, "majority", results, _is_solved)


def _is_solved(samples: Sequence[SampleResult], sandbox: Sandbox | None) -> bool:
    voters = [sample for sample in samples if sample.verdict in (Verdict.CORRECT, Verdict.WRONG)]
    if len({voter.verdict for voter in voters}) < 2:
        return any(voter.solved for voter in voters)
    attempts = Step.objects.filter(episode__in=[voter.episode_id for voter in voters])
    attempts = attempts.exclude(verdict="").only("episode", "sql", "details_json")
    last = {step.episode_id: step for step in attempts.order_by("number")}
    steps = [last[voter.episode_id] for voter in voters if voter.episode_id]
    cut = {step.sql: step for step in steps if step.details.shown.truncated}
    # One long result differs from every short one, whatever its rows.
    whole = {
        sql: _whole_digest(step, sandbox) if len(cut) > 1 else sql for sql, step in cut.items()
    }
    votes = [
        ScriptScores(rows_digest=whole.get(step.sql) or digest_rows(rows), order_digest=ascii(rows))
        for step in steps
        for rows in [step.details.shown.rows]
    ]
    winner = majority(votes)
    return winner is not None and voters[winner].solved


def _whole_digest(step: Step, sandbox: Sandbox | None) -> str:
    """An answer that no longer runs agrees only with itself."""
    if sandbox is None:
        raise _NeedsRunning
    task = step.episode.task
    files.fetch_key(task.build.key)
    cpu_s = task.spec.timeout_s or task.build.cpu_s or sandbox.limits.cpu_s
    query = (task.build.key, [task.spec.database.sha256], step.sql, sandbox.limits, cpu_s)
    with suppress(OutOfTime):
        return sandbox.call(digest_query, sandbox.store.folder, *query, cpu_s=2 * cpu_s) or step.sql
    return step.sql


JOB = JobKind("majority", _count_job)
