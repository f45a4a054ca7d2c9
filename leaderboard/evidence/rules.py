"""Why our verdict and the benchmark's own differ, from no more than the player was told."""

from collections.abc import Sequence
from uuid import UUID

from leaderboard.runs import transcripts
from leaderboard.runs.transcripts import StepRecord
from referee.types import Verdict
from tasks_app.models import TaskVersion
from tasks_app.models.task import BENCHMARKS

_LENIENT = {
    "spider": "Spider's, here with DISTINCT kept, looks at the visible database only.",
    "bird": "BIRD's looks at the visible database only, and ignores row order and repeats.",
    "spider2": "Spider 2.0's looks at the visible database only, and at each column by itself.",
}
_STRICT = {
    "spider": "numbers to the last digit, and the gold's own order and choice among tied rows",
    "bird": "numbers to the last digit, the gold's column order, and its choice among tied rows",
    "spider2": "its published result, with each column sorted as text",
}


def why_they_differ(task: TaskVersion, step: StepRecord) -> str:
    """Empty if they agree."""
    rule = task.spec.official
    if not rule or step.official is None or step.official == (step.verdict == Verdict.CORRECT):
        return ""
    name = dict(BENCHMARKS)[rule]
    if step.official:
        return f"Passes {name}'s rule and fails ours: {_LENIENT[rule]}"
    reason = f"Passes our rule and fails {name}'s, which demands {_STRICT[rule]}."
    return reason + " It also knows only one of this task's golds." * (len(task.spec.golds) > 1)


def reasons(episodes: Sequence[tuple[TaskVersion, UUID]]) -> list[str]:
    """For the last attempt of each episode, with what its player was told of a failure."""
    played = transcripts.read_transcripts([episode_id for _, episode_id in episodes])
    last = [transcript.attempts[-1] for transcript in played]
    return [
        why_they_differ(task, step) + f" {step.feedback}" * bool(step.official)
        for (task, _), step in zip(episodes, last, strict=True)
    ]
