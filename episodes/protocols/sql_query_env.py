"""The fields of the public `sql-query-env`."""

from typing import Annotated

from pydantic import AfterValidator, AliasChoices, Field
from typing_extensions import TypedDict

from episodes.play import EpisodeView
from episodes.protocols import native
from episodes.protocols.base import Protocol
from episodes.protocols.bodies import ActionBody, ResetBody, StepBody
from referee.rules.catalogues import CATALOGUE
from referee.rules.observation import NO_EXPLORING, Observation, State

NO_SCHEMA = "The schema is hidden. Query {} to find it; that costs no attempt."


def _not_blank(sql: str) -> str:
    if not sql.strip():
        raise ValueError("sql_query is empty")
    return sql


class QueryEnvReset(ResetBody):
    blind: bool | None = Field(None, validation_alias=AliasChoices("blind_mode", "blind"))


class QueryEnvAction(ActionBody):
    sql_query: Annotated[str, AfterValidator(_not_blank)]


class QueryEnvStep(StepBody):
    action: QueryEnvAction


class QueryEnvObservation(TypedDict):
    schema_description: str
    question: str
    task_id: str
    task_difficulty: str
    execution_result: str | None
    execution_error: str | None
    feedback: str
    reward_breakdown: dict[str, float]


class QueryEnvState(State):
    current_task_id: str
    task_difficulty: str


class SqlQueryEnv(Protocol):
    suite = "sql-query-env"
    description = "Answer analytics questions about one company; the expert tasks hide the schema."
    reset_body = QueryEnvReset
    action_body = QueryEnvAction
    step_body = QueryEnvStep
    observation_type = QueryEnvObservation
    state_type = QueryEnvState
    reset_reward = 0.0

    def observation(self, seen: Observation, view: EpisodeView) -> QueryEnvObservation:
        how = NO_SCHEMA.format(CATALOGUE[seen["dialect"]])
        no_schema = how if seen["explorations_remaining"] else NO_EXPLORING
        return {
            "schema_description": seen["schema"] or no_schema,
            "question": seen["question"],
            "task_id": seen["task_id"],
            "task_difficulty": seen["difficulty"],
            "execution_result": _table(seen) if seen["columns"] else None,
            "execution_error": seen["error"],
            "feedback": seen["feedback"],
            "reward_breakdown": seen["reward_breakdown"],
        }

    def state(self, view: EpisodeView) -> QueryEnvState:
        task = view.episode.task
        return {
            **native.state(view),
            "current_task_id": task.slug,
            "task_difficulty": task.difficulty,
        }


def _table(seen: Observation) -> str:
    header = " | ".join(seen["columns"])
    rows = [" | ".join("NULL" if v is None else str(v) for v in row) for row in seen["rows"]]
    cut = ["(more rows are not shown)"] if seen["rows_truncated"] else []
    return "\n".join([header, "-" * min(len(header), 80), *(rows or ["(no rows)"]), *cut])
