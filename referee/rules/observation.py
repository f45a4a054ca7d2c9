"""What a player is shown of an episode, on a server and in `LocalEnvironment` alike.

What a player may not see is left out here and nowhere else: the hint, the schema, and every
result of a held-out episode.
"""

from collections.abc import Sequence
from typing import Protocol, Self

from msgspec import Struct
from typing_extensions import TypedDict

from referee.rules.catalogues import CATALOGUE
from referee.rules.clock import visible_clock
from referee.rules.episode import PastStep, Progress, Rules, paid_rewards
from referee.spec import ENGINE_NAMES, NO_GOLD, TaskSpec
from referee.types import Cell, Shown

NO_EXPLORING = "The schema is hidden, and this episode has no explorations left. Send an answer."


class PublishedTask(Protocol):
    """One version of a task, with its database's schema as text."""

    @property
    def spec(self) -> TaskSpec: ...
    @property
    def number(self) -> int: ...
    @property
    def schema(self) -> str: ...


class StepDetails(Struct, frozen=True):
    """What a player is told of a step, beyond its verdict and reward. It is stored as JSON."""

    shown: Shown
    feedback: str
    breakdown: dict[str, float]


class StepReport(Struct, frozen=True):
    """The step that a reply answers. It has no verdict unless it was an attempt."""

    details: StepDetails
    verdict: str | None = None
    official: bool | None = None
    reward: float | None = None

    @classmethod
    def saying(cls, feedback: str) -> Self:
        return cls(StepDetails(Shown(), feedback, {}))


RECORDED = StepReport.saying("Your answer was recorded. A held-out suite tells no result.")


class Observation(TypedDict):
    suite: str
    task_id: str
    task_version: int
    difficulty: str
    kind: str
    dialect: str
    question: str
    hint: str | None
    schema: str | None
    broken_query: str | None
    clock: str | None
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    rows_truncated: bool
    error: str | None
    verdict: str | None
    solved: bool | None
    official: bool | None
    feedback: str
    attempt_reward: float | None
    reward_breakdown: dict[str, float]
    attempts_remaining: int
    explorations_remaining: int


class State(TypedDict):
    episode_id: str
    step_count: int
    suite: str
    task_id: str
    attempts: int
    max_attempts: int
    accumulated_reward: float | None
    best_reward: float | None
    is_solved: bool | None
    done: bool


def visible_hint(task: TaskSpec, *, blind: bool, hints: bool = True) -> str | None:
    """A hint may name tables, so a blind episode has none. `hints` is false in some runs."""
    return (task.hint or None) if hints and not blind else None


def visible_schema(task: PublishedTask, *, blind: bool) -> str | None:
    return None if blind else task.schema


def observe(
    suite: str, task: PublishedTask, rules: Rules, progress: Progress, step: StepReport | None
) -> Observation:
    """`step` is None in the reply to a reset."""
    if step is None:
        step = StepReport.saying(_first_feedback(task.spec, rules, progress))
    elif rules.held_out and step.verdict:
        step = RECORDED
    spec, details = task.spec, step.details
    return {
        "suite": suite,
        "task_id": spec.id,
        "task_version": task.number,
        "difficulty": str(spec.difficulty),
        "kind": spec.kind,
        "dialect": spec.database.dialect,
        "question": spec.question,
        "hint": visible_hint(spec, blind=rules.blind, hints=rules.hints),
        "schema": visible_schema(task, blind=rules.blind),
        "broken_query": spec.broken_query or None,
        "clock": visible_clock(spec),
        "columns": details.shown.columns,
        "rows": details.shown.rows,
        "rows_truncated": details.shown.truncated,
        "error": details.shown.error,
        "verdict": step.verdict,
        "solved": None if rules.held_out else progress.solved,
        "official": step.official,
        "feedback": details.feedback if spec.golds else f"{details.feedback} {NO_GOLD}",
        "attempt_reward": step.reward if step.verdict else None,
        "reward_breakdown": details.breakdown,
        "attempts_remaining": progress.attempts_remaining,
        "explorations_remaining": progress.explorations_remaining,
    }


def visible_reward(
    rules: Rules, history: Sequence[PastStep], step: StepReport | None
) -> float | None:
    """The `reward` of a reply. If `step` is an attempt, it is the last of `history`."""
    if step is None or rules.held_out:
        return None
    return paid_rewards(rules, history)[-1] if step.verdict else 0.0


def visible_state(
    episode_id: str, suite: str, task_id: str, rules: Rules, history: Sequence[PastStep]
) -> State:
    progress = Progress.of(rules, history)
    return {
        "episode_id": episode_id,
        "step_count": progress.step_count,
        "suite": suite,
        "task_id": task_id,
        "attempts": progress.attempts,
        "max_attempts": rules.max_attempts,
        "accumulated_reward": None if rules.held_out else progress.accumulated_reward,
        "best_reward": None if rules.held_out else progress.best_reward,
        "is_solved": None if rules.held_out else progress.solved,
        "done": progress.done,
    }


def _first_feedback(task: TaskSpec, rules: Rules, progress: Progress) -> str:
    if not rules.blind and task.kind == "write":
        return (
            "Send SQLite statements that make the change. Each attempt starts from the same data."
        )
    if not rules.blind:
        return f"Send a {ENGINE_NAMES[task.database.dialect]} query that answers the question."
    if progress.explorations_remaining:
        return f"The schema is not shown. Explore {CATALOGUE[task.database.dialect]} to find it."
    return NO_EXPLORING
