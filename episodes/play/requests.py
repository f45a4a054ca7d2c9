"""What a player asks for and gets back, whatever a protocol calls the fields."""

from collections.abc import Sequence
from uuid import UUID

from msgspec import Struct

from episodes.errors import PlayError
from episodes.models import Episode, Step
from episodes.tasks import WorkerGrade
from referee.formats.traces import Usage
from referee.rules.episode import PastStep, Rewards
from referee.rules.observation import StepReport
from referee.rules.reset import Choice
from referee.types import Query


class Reset(Choice, frozen=True, kw_only=True):
    suite: str | None = None
    blind: bool | None = None
    rewards: Rewards | None = None
    sample: int | None = None
    name: str | None = None
    request_id: str | None = None
    default_task: str | None = None
    """Played when nothing else chooses, outside a run."""
    base: str | None = None
    """The base URL under which a later step with no id should find this episode."""

    @property
    def practice_choice(self) -> Choice:
        chooses = self.task or self.difficulty or self.split or self.index is not None
        return self if chooses or not self.default_task else Choice(task=self.default_task)


class Reference(Struct, frozen=True):
    """Which episode is meant: the first of these that the player gave."""

    given: str | None = None
    """A server-made id, or the player's own name for it."""
    remembered: UUID | None = None
    """By a cookie or a socket."""
    base: str | None = None
    """The player's latest under this base URL."""


class Action(Struct, frozen=True, kw_only=True):
    episode: Reference
    sql: str
    explore: bool = False
    request_id: str | None = None
    usage: Usage | None = None
    trace_json: str = ""


class GradeRequest(Struct, frozen=True, kw_only=True):
    suite: str
    task: str
    sql: str
    request_id: str | None = None
    store: bool = True


class UngradedAnswer(Struct, frozen=True):
    """A held-out episode's stored answer, to be graded now. Grading it stores nothing."""

    episode: Episode
    sql: str


StepItem = Action | GradeRequest | UngradedAnswer
SharedGrades = dict[Query, WorkerGrade]
"""The grades so far of one API request's queries, kept only if some of them repeat."""


class StepRequest(Struct, frozen=True):
    item: StepItem
    grades: SharedGrades | None = None


class EpisodeView(Struct, frozen=True):
    """An episode as it stands after `history`. `step` is the last of it, if one was just taken."""

    episode: Episode
    history: Sequence[PastStep] = ()
    step: Step | None = None
    notice: str | None = None
    """Why no step was taken, where the episode's rules make that feedback and not an error."""

    def __post_init__(self) -> None:
        # A socket renders this on the event loop, which may not query for the task.
        _ = self.episode.snapshot, self.episode.task

    @property
    def report(self) -> StepReport | None:
        if self.step:
            return self.step.report
        return StepReport.saying(self.notice) if self.notice else None


Outcome = EpisodeView | PlayError
