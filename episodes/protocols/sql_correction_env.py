"""The fields of the public `sql-correction-env`."""

import re
from typing import Annotated

import msgspec
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from episodes.play import EpisodeView, Reset
from episodes.protocols import native
from episodes.protocols.base import Protocol
from episodes.protocols.bodies import ActionBody, AnyCaseDifficulty, ResetBody, StepBody
from referee.compare.display.shown import well_formed
from referee.rules.observation import Observation, State
from referee.spec import Difficulty
from tasks_app.snapshots import SuiteSnapshot

_COMMENT_BEFORE_A_QUERY = re.compile(r"^(\s*--.*?\.) (?=\s*(?:select|with)\b)", re.IGNORECASE)
FAULTS = {
    "easy": "One misspelt keyword, with a hint.",
    "medium": "Several faults, with no hint.",
    "hard": "Joins, column names and logic, with the schema.",
}


class CorrectionReset(ResetBody):
    task_name: AnyCaseDifficulty | None = Field(None, description="A difficulty.")

    def reset(self, base: str | None = None) -> Reset:
        reset = super().reset(base)
        if self.task and self.task.lower() in set(Difficulty):
            return msgspec.structs.replace(reset, task=None, difficulty=self.task.lower())
        return msgspec.structs.replace(reset, difficulty=self.task_name or self.difficulty)


def _with_its_comment_ended(sql: str) -> str:
    """Scripts join an answer's lines, and the task's opening comment would then hide all of it."""
    if "\n" in sql.strip():
        return sql
    return _COMMENT_BEFORE_A_QUERY.sub("\\1\n", sql)


class CorrectionAction(ActionBody):
    sql_query: Annotated[str, AfterValidator(_with_its_comment_ended)] = Field(
        validation_alias="corrected_query"
    )


class CorrectionStep(StepBody):
    action: CorrectionAction


class CorrectionObservation(TypedDict):
    task_id: str
    broken_query: str
    schema_context: str | None
    error_hint: str | None
    step_number: int
    steps_remaining: int
    previous_attempt: str | None
    feedback: str | None


class CorrectionState(State):
    difficulty: str
    max_steps: int
    last_reward: float
    rewards_history: list[float]


class DifficultyGroup(TypedDict):
    id: str
    difficulty: str
    description: str
    max_steps: int
    count: int


class SqlCorrectionEnv(Protocol):
    suite = "sql-correction-env"
    description = "Repair a broken SQLite query. The repair is graded by running it."
    reset_body = CorrectionReset
    action_body = CorrectionAction
    step_body = CorrectionStep
    observation_type = CorrectionObservation
    state_type = CorrectionState

    def observation(self, seen: Observation, view: EpisodeView) -> CorrectionObservation:
        return {
            "task_id": seen["task_id"],
            "broken_query": seen["broken_query"] or "",
            "schema_context": seen["schema"] if seen["difficulty"] == "hard" else None,
            "error_hint": seen["hint"],
            "step_number": len(view.history),
            "steps_remaining": seen["attempts_remaining"],
            "previous_attempt": well_formed(view.step.sql) if view.step else None,
            "feedback": seen["feedback"] if view.report else None,
        }

    def state(self, view: EpisodeView) -> CorrectionState:
        rewards = native.rewards(view)
        return {
            **native.state(view),
            "difficulty": view.episode.task.difficulty,
            "max_steps": view.episode.max_attempts,
            "last_reward": rewards[-1] if rewards else 0.0,
            "rewards_history": rewards,
        }


def difficulty_groups(snapshot: SuiteSnapshot) -> list[DifficultyGroup]:
    return [
        {
            "id": level,
            "difficulty": level,
            "description": FAULTS.get(level, ""),
            "max_steps": max(map(snapshot.attempts, tasks)),
            "count": len(tasks),
        }
        for level in Difficulty
        if (tasks := snapshot.tasks_at(snapshot.index.matching(level)))
    ]
