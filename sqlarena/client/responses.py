"""What the server answers. A held-out suite tells no result, so its results are None."""

from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from referee.formats.traces import Message
from referee.types import Cell, Verdict
from sqlarena.client.errors import ArenaError

T = TypeVar("T")


def read(data: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ArenaError(f"The reply is not in SQLArena's native fields: {error}.") from None


class Observation(Struct, frozen=True, kw_only=True):
    suite: str
    task_id: str
    task_version: int
    difficulty: str
    question: str
    hint: str | None
    schema: str | None
    broken_query: str | None
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    rows_truncated: bool
    error: str | None
    verdict: Verdict | None
    solved: bool | None
    official: bool | None
    feedback: str
    reward_breakdown: dict[str, float]
    attempts_remaining: int
    explorations_remaining: int
    kind: str = "read"
    dialect: str = "sqlite"
    clock: str | None = None
    """What 'now' is, if the answer depends on it."""
    attempt_reward: float | None = None
    """This attempt's own reward, whatever the reply pays."""


class Metadata(Struct, frozen=True, kw_only=True):
    suite_version: int
    sample: int
    best_reward: float | None
    """The episode's return so far."""


class Reply(Struct, frozen=True, kw_only=True):
    episode_id: str
    observation: Observation
    reward: float | None
    done: bool
    metadata: Metadata


class State(Struct, frozen=True, kw_only=True):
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


class Grade(Struct, frozen=True, kw_only=True):
    episode_id: str | None
    """None if the answer was not stored."""
    reward: float
    verdict: Verdict
    solved: bool
    official: bool | None
    feedback: str


class Suite(Struct, frozen=True, kw_only=True):
    slug: str
    name: str
    description: str
    version: int
    fingerprint: str
    rubric: str
    max_attempts: int
    task_count: int
    official: str | None
    source_length: int | None
    held_out: bool
    dialect: str = "sqlite"
    """Or `postgres`, or `mixed`."""

    @property
    def pinned(self) -> str:
        """Names this version, whatever is published later."""
        return f"{self.slug}@{self.version}"


class Task(Struct, frozen=True, kw_only=True):
    id: str
    question: str
    difficulty: str
    split: str
    tags: tuple[str, ...]
    database: str
    strength: float = 0.0
    doubtful: bool = False
    max_attempts: int
    blind: bool
    hint: str | None
    schema: str | None
    broken_query: str | None
    kind: str = "read"
    dialect: str = "sqlite"
    clock: str | None = None


class DifficultyScore(Struct, frozen=True, kw_only=True):
    difficulty: str
    tasks: int
    solved: int | float


class PassAtK(Struct, frozen=True):
    """The chance that one of `k` samples solves a task, and that all of them do."""

    k: int
    pass_at_k: float
    pass_hat_k: float


class Score(Struct, frozen=True, kw_only=True):
    tasks: int
    solved: int | float
    """A mean, when there are several samples."""
    solve_rate: float
    ci_low: float
    ci_high: float
    first_attempt_rate: float
    mean_reward: float
    official_solved: int | float | None
    official_note: str | None
    spider_ex_solved: int | float | None = None
    """By Spider's script with its default flags, which remove DISTINCT."""
    prompt_tokens: int | None
    completion_tokens: int | None
    by_difficulty: tuple[DifficultyScore, ...]
    passes: tuple[PassAtK, ...] = ()
    majority_rate: float | None = None
    """The solve rate of each task's commonest result, when there are several samples."""
    tasks_without_gold: int = 0
    standard: str = "exact"
    standard_note: str = ""
    cost: float | None = None
    """In dollars, as the agent reported it."""


class RunProgress(Struct, frozen=True):
    done: int
    total: int


class JoinedEntry(Struct, frozen=True, kw_only=True):
    model: str
    runs: int
    """The entry's other runs: 0 if it is a new one."""
    note: str


class Run(Struct, frozen=True, kw_only=True):
    id: str
    status: str
    suite: str
    suite_version: int
    model: str
    ranked: bool
    samples: int
    max_attempts: int
    predictions: bool
    progress: RunProgress
    score: Score | None
    page_url: str
    leaderboard_url: str
    env_url: str | None = None
    """Shown to the run's owner only."""
    error: str | None = None
    """Why its predictions could not be graded, when its status is `failed`."""
    share_url: str | None = None
    former_names: tuple[str, ...] = ()
    entry: JoinedEntry | None = None
    """The entry that a ranked run will join once it has finished."""
    withdrawn: bool = False
    settings: dict[str, Any] | None = None
    """The agent's, for whoever may read its traces."""
    traces_published: bool = False
    split: str = ""
    limit: int | None = None


class PastStep(Struct, frozen=True, kw_only=True):
    sql_query: str
    verdict: Verdict | None = None
    reward: float | None = None
    feedback: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    rows_truncated: bool = False
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    latency_ms: int | None = None
    cost: float | None = None
    failure: str | None = None
    messages: list[Message] | None = None
    """The part of the trace that was sent with it."""


class Begun(Struct, frozen=True, kw_only=True):
    id: str
    task_id: str
    sample: int
    done: bool


class Episode(Begun, frozen=True, kw_only=True):
    solved: bool
    best_reward: float
    steps: tuple[PastStep, ...]


class Example(Struct, frozen=True):
    task_id: str
    question: str
    sql: str


class Coverage(Struct, frozen=True):
    """How many of a suite's tasks a predictions file answers."""

    answered: int
    tasks: int
    samples: int = 1
    notes: tuple[str, ...] = ()
    """How the file was read."""
    warnings: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    """A few of its answers, each with its question."""


class Page(Struct, Generic[T], frozen=True):
    next: str | None
    results: list[T]
