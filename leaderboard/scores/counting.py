"""Counting a figure of a finished run in a job, where that takes running its queries again."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from leaderboard.models import Score
from referee.sandbox import Sandbox
from tasks_app import files
from tasks_app.models import Job
from tasks_app.progress import Report

T = TypeVar("T")


def count_in_job(
    job: Job, report: Report, field: str, items: Sequence[T], passes: Callable[[T, Sandbox], bool]
) -> None:
    """Stores how many items pass. The count so far is the job's result, so any turn can end."""
    done, passed = job.result or (0, 0)
    try:
        report(done, len(items))
        with files.sandbox() as sandbox:
            for item in items[done:]:
                done, passed = done + 1, passed + passes(item, sandbox)
                report(done, len(items))
    finally:
        Job.objects.filter(pk=job.pk).update(result=(done, passed))
    Score.objects.filter(run=job.arguments["run"]).update(**{field: passed})
