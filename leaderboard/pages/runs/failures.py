"""How runs' failed episodes divide into kinds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from episodes.models import Run
from leaderboard.models.score import UNPLAYED
from leaderboard.runs.summaries import TaskResult
from referee.rules.failures import Failure

MEANINGS = {
    **{kind.value: kind.meaning for kind in Failure},
    # A step from before there were kinds has only its verdict.
    "wrong": "It ran, and gave another result.",
    "error": "It did not run.",
    "timeout": "It passed the time limit.",
    "too_large": "It passed a size limit.",
    "forbidden": "It is not allowed.",
    UNPLAYED: "No answer was sent.",
}


@dataclass(frozen=True, slots=True)
class Bar:
    episodes: int
    length: float
    """Its share of its run's episodes, where the largest share in the chart is 1."""


@dataclass(frozen=True, slots=True)
class FailureKind:
    key: str
    meaning: str
    bars: list[Bar]


def kinds(run: Run, *sides: Sequence[TaskResult]) -> list[FailureKind]:
    """Those that occur, with a bar for each side. A held-out suite shows none."""
    if run.held_out or run.suite_version.suite.held_out:
        return []
    counts = [Counter(sample.ending for task in side for sample in task.samples) for side in sides]
    shares = {key: [c[key] / (c.total() or 1) for c in counts] for key in MEANINGS}
    largest = max(map(max, shares.values()))
    return [
        FailureKind(
            key, MEANINGS[key], [Bar(c[key], s / largest) for c, s in zip(counts, of, strict=True)]
        )
        for key, of in shares.items()
        if any(of)
    ]


def has_kind(result: TaskResult, key: str) -> bool:
    return any(sample.ending == key for sample in result.samples)
