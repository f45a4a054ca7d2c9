"""An episode as it was played: the one shape that the API, downloads, pages and admin show.

It holds no gold and no hidden row, and the agent's trace only where that is asked for.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from episodes.models import Episode, Run, Step
from referee.formats.traces import Message, Usage
from referee.rules.episode import Progress
from referee.rules.failures import Failure
from referee.rules.observation import visible_schema
from referee.types import Shown
from tasks_app.queries import in_batches
from tasks_app.snapshots import snapshot_of

_CHUNK = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class StepRecord:
    number: int
    sql_query: str
    verdict: str | None
    """None if the step explored."""
    failure: Failure | None
    ground: str
    """For pages, and only where golds are public."""
    reward: float
    official: bool | None
    reward_breakdown: Mapping[str, float]
    feedback: str
    shown: Shown
    cpu_ms: float
    prompt_tokens: int | None
    completion_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    latency_ms: int | None
    cost: float | None
    messages: list[Message] | None
    grader: str
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    id: UUID
    run_id: UUID | None
    suite: str
    suite_version: int
    task_id: str
    task_version: int
    sample: int
    difficulty: str
    kind: str
    question: str
    schema: str | None
    clock: str | None
    dialect: str
    hint: str | None
    broken_query: str | None
    blind: bool
    solved: bool
    done: bool
    best_reward: float
    steps: tuple[StepRecord, ...]

    @property
    def attempts(self) -> list[StepRecord]:
        return [step for step in self.steps if step.verdict]

    @property
    def sql(self) -> str:
        """The final answer."""
        return "".join(step.sql_query for step in self.attempts[-1:])

    @property
    def messages(self) -> list[Message] | None:
        return [message for step in self.steps for message in step.messages or ()] or None

    @property
    def usage(self) -> Usage:
        return Usage.total(self.steps)


def transcript_of(episode: Episode, *, traced: bool = False) -> Transcript:
    """The caller has checked that it may be read, and with `traced` that its trace may."""
    return _transcripts([episode], traced)[0]


def episode_ids(run: Run) -> list[UUID]:
    """The run's begun episodes, in the order of the suite's tasks and then by sample."""
    places = {pk: place for place, pk in enumerate(snapshot_of(run.suite_version_id).pks)}
    begun = run.episodes.values_list("task_version", "sample", "pk")
    return [pk for *_, pk in sorted((places[task], sample, pk) for task, sample, pk in begun)]


def read_transcripts(ids: Sequence[UUID], *, traced: bool = False) -> Iterator[Transcript]:
    """In the order given, a few at a time, so that a run of any size can be streamed."""
    for chunk in in_batches(ids, _CHUNK):
        episodes = Episode.objects.in_bulk(chunk)
        yield from _transcripts([episodes[pk] for pk in chunk], traced)


def _transcripts(episodes: Sequence[Episode], traced: bool) -> list[Transcript]:
    steps = defaultdict(list)
    played = Step.objects.filter(episode__in=episodes).order_by("number")
    for step in played if traced else played.defer("trace_json"):
        steps[step.episode_id].append(step)
    return [_transcript(episode, steps[episode.pk], traced) for episode in episodes]


def _transcript(episode: Episode, steps: Sequence[Step], traced: bool) -> Transcript:
    task = episode.task
    progress = Progress.of(episode.rules, [step.past for step in steps])
    return Transcript(
        id=episode.pk,
        run_id=episode.run_id,
        suite=episode.snapshot.slug,
        suite_version=episode.snapshot.version.number,
        task_id=task.slug,
        task_version=task.number,
        sample=episode.sample,
        difficulty=task.difficulty,
        kind=task.spec.kind,
        question=task.question,
        schema=visible_schema(task, blind=episode.blind),
        clock=task.visible_clock,
        dialect=task.spec.database.dialect,
        hint=episode.hint,
        broken_query=task.spec.broken_query or None,
        blind=episode.blind,
        solved=progress.solved,
        done=progress.done,
        best_reward=progress.best_reward,
        steps=tuple(record_of(step, traced=traced) for step in steps),
    )


def record_of(step: Step, *, traced: bool = False) -> StepRecord:
    details = step.details
    return StepRecord(
        number=step.number,
        sql_query=step.sql,
        verdict=step.verdict or None,
        failure=Failure(step.failure) if step.failure else None,
        ground=step.ground,
        reward=step.reward,
        official=step.official,
        reward_breakdown=details.breakdown,
        feedback=details.feedback,
        shown=details.shown,
        cpu_ms=step.cpu_ms,
        prompt_tokens=step.prompt_tokens,
        completion_tokens=step.completion_tokens,
        cached_tokens=step.cached_tokens,
        reasoning_tokens=step.reasoning_tokens,
        latency_ms=step.latency_ms,
        cost=step.cost,
        messages=step.messages if traced else None,
        grader=step.grader,
        created_at=step.created_at,
    )
