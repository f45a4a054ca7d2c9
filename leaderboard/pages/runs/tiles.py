"""A task's result as one square of a grid, or one line of a list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from leaderboard.models import SampleResult
from leaderboard.models.score import UNPLAYED
from leaderboard.runs.summaries import TaskResult
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.snapshots import snapshot_of

MOST_TILES = 2000
"""In one grid or list."""


@dataclass(frozen=True, slots=True)
class Tile:
    task: TaskVersion
    result: TaskResult
    outcome: str
    label: str
    episode_id: UUID | None
    failure: str
    """The kind of that episode's failure, in words."""


def tiles(
    version: SuiteVersion,
    results: Sequence[TaskResult],
    preferred: Callable[[SampleResult], bool] = lambda _: False,
) -> list[Tile]:
    """Each leads to its first `preferred` sample, or else to the first that went wrong."""
    shown = results[:MOST_TILES]
    tasks = snapshot_of(version.pk).tasks_at(result.position for result in shown)
    return [
        _tile(task, result, list(filter(preferred, result.samples)))
        for task, result in zip(tasks, shown, strict=True)
    ]


def _tile(task: TaskVersion, result: TaskResult, preferred: Sequence[SampleResult]) -> Tile:
    samples, solves = result.samples, result.solves
    played = [sample for sample in samples if sample.verdict != UNPLAYED]
    shown = (preferred or [s for s in played if not s.solved] or played or samples)[0]
    if solves:
        outcome = "solved" if solves == len(samples) else "mixed"
    else:
        outcome = "failed" if played else UNPLAYED
    label = f"solved {solves} of {len(samples)}" if len(samples) > 1 else shown.verdict
    label, failure = label.replace("_", " "), shown.failure.replace("_", " ")
    return Tile(task, result, outcome, label, shown.episode_id, failure)
