"""Request bodies, and how a bad one is reported. Unknown fields are ignored, as in OpenEnv."""

from typing import Annotated, Any, TypeVar

import msgspec
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from episodes.errors import Invalid, Problem
from episodes.play import Action, GradeRequest, Reference, Reset
from referee.formats.traces import MAX_TRACE_BYTES, Message, Usage, encode
from referee.rules.episode import Rewards
from referee.spec import Difficulty

MAX_BATCH = 1024
MAX_TOKENS = 2**31 - 1
GAIN = (
    "An episode's return is its best attempt's reward. Under `gain` a step earns what it adds to "
    "the best so far, for a trainer that sums rewards; under `step` it earns its own. The default "
    "is `gain`, but `step` under the rubrics of the three public environments."
)

Name = Annotated[
    str,
    StringConstraints(min_length=1, max_length=255, pattern=r"^[^\x00]*$"),
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
]
Count = Annotated[int, Field(ge=0, le=MAX_TOKENS)]
AnyCaseDifficulty = Annotated[
    Difficulty, BeforeValidator(lambda v: v.lower() if isinstance(v, str) else v)
]


class Body(BaseModel):
    model_config = ConfigDict(frozen=True)


B = TypeVar("B", bound=Body)


def parse(body: type[B], data: object, *place: str) -> B:
    try:
        return body.model_validate({} if data is None else data)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False, include_context=False)
        raise Invalid(
            [
                Problem(type=p["type"], loc=["body", *place, *p["loc"]], msg=p["msg"])
                for p in problems
            ]
        ) from None


class ResetBody(Body):
    suite: Name | None = Field(None, description="A slug, or slug@3 for its third version.")
    task: Name | None = Field(None, validation_alias=AliasChoices("task", "task_id"))
    difficulty: AnyCaseDifficulty | None = None
    split: Name | None = None
    index: Count | None = Field(None, description="From 0, among the tasks that match.")
    seed: int | None = None
    blind: bool | None = None
    rewards: Rewards | None = Field(None, description=GAIN)
    sample: Count | None = Field(None, description="From 0, inside a run.")
    episode_id: Name | None = Field(None, description="Your own name for the episode.")
    request_id: Name | None = None

    def reset(self, base: str | None = None) -> Reset:
        return Reset(
            suite=self.suite,
            task=self.task,
            difficulty=self.difficulty,
            split=self.split,
            index=self.index,
            seed=self.seed,
            blind=self.blind,
            rewards=self.rewards,
            sample=self.sample,
            name=self.episode_id,
            request_id=self.request_id,
            base=base,
        )


class ActionBody(Body):
    sql_query: str
    explore: bool = Field(False, description="Run it on the visible database, ungraded.")
    metadata: dict[str, Any] | None = Field(
        None,
        description=f"These are stored with the step: {', '.join(Usage.__struct_fields__)}, and "
        "trace, a list of the chat messages since the last step.",
    )

    def action(self, episode: Reference, request_id: str | None) -> Action:
        return Action(
            episode=episode,
            sql=self.sql_query,
            explore=self.explore,
            request_id=request_id,
            usage=_usage(self.metadata) if self.metadata else None,
            trace_json=_trace_json(self.metadata.get("trace")) if self.metadata else "",
        )


def _usage(metadata: dict[str, Any]) -> Usage:
    """Metadata is free in form, so a value that is no such figure is someone else's."""
    figures: dict[str, Any] = {}
    for name in Usage.__struct_fields__:
        figure = metadata.get(name, -1)
        if type(figure) in (int, float) and 0 <= figure <= MAX_TOKENS:
            figures[name] = float(figure) if name == "cost" else round(figure)
    return Usage(**figures)


def _trace_json(messages: object) -> str:
    if not isinstance(messages, list) or not messages:
        return ""
    try:
        encoded = encode(msgspec.convert(messages, list[Message]))
    except (ValueError, RecursionError) as error:
        raise Invalid.at("metadata.trace", f"These are not chat messages: {error}.") from None
    if len(encoded) > MAX_TRACE_BYTES:
        raise Invalid.at("metadata.trace", f"A step takes at most {MAX_TRACE_BYTES:,} bytes of it.")
    return encoded


class StateBody(Body):
    episode_id: Name | None = None


class Addressed(StateBody):
    """What a step may carry beside its action."""

    request_id: Name | None = None


class StepBody(Addressed):
    action: ActionBody


class GradeBody(Body):
    suite: Name
    task: Name
    sql_query: str
    request_id: Name | None = None

    def answer(self, store: bool) -> GradeRequest:
        return GradeRequest(
            suite=self.suite,
            task=self.task,
            sql=self.sql_query,
            request_id=self.request_id,
            store=store,
        )


class BatchBody(Body):
    items: list[Any]


class GradeBatchBody(BatchBody):
    store: bool = Field(True, description="If false, nothing is kept and episode_id is null.")
