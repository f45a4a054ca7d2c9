"""Request bodies, and how a bad one is reported. Unknown fields are ignored, as in OpenEnv."""

from typing import Annotated, Any, TypeVar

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
from episodes.play import Action, Answer, Reference, Reset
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
        None, description="prompt_tokens and completion_tokens are stored with the step."
    )

    def action(self, episode: Reference, request_id: str | None) -> Action:
        return Action(
            episode=episode,
            sql=self.sql_query,
            explore=self.explore,
            request_id=request_id,
            prompt_tokens=self._tokens("prompt_tokens"),
            completion_tokens=self._tokens("completion_tokens"),
        )

    def _tokens(self, name: str) -> int | None:
        count = self.metadata and self.metadata.get(name)
        return count if type(count) is int and 0 <= count <= MAX_TOKENS else None


class StateBody(Body):
    episode_id: Name | None = None


class Addressed(StateBody):
    """What a step may carry beside its action."""

    request_id: Name | None = None


class StepBody(Addressed):
    action: ActionBody


class GradeBody(Body):
    suite: Name
    task: Name = Field(validation_alias=AliasChoices("task", "task_id"))
    sql_query: str
    request_id: Name | None = None

    def answer(self, store: bool) -> Answer:
        return Answer(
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
