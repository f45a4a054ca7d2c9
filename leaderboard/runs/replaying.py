"""Playing SQL that is known in advance: a predictions file, a regrade or the baseline.

It calls the referee directly, and stores the same episodes and steps as an agent would leave.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction

from episodes.models import Episode, Run, Step
from episodes.models.step import within_limit
from leaderboard.runs import finishing
from leaderboard.scores import spider_ex
from referee.formats.traces import Usage
from referee.rules.episode import PastStep, Refused, advance
from referee.sandbox import Sandbox
from referee.types import Graded, Intent, Query
from tasks_app import files
from tasks_app.models import TaskVersion
from tasks_app.progress import Report, unreported
from tasks_app.snapshots import snapshot_of

_CHUNK_EPISODES = 100
_CHUNK_S = 0.5
"""Episodes are stored and reported after either limit, since a job's turn ends only at a report."""

_Played = tuple[Episode, list[Step]]


@dataclass(frozen=True, slots=True)
class ReplayStep:
    sql: str
    intent: Intent = Intent.ANSWER
    usage: Usage | None = None
    trace_json: str = ""


@dataclass(frozen=True, slots=True)
class ReplayEpisode:
    """What to send in one episode. Steps that come after its end are dropped."""

    task: TaskVersion
    steps: Sequence[ReplayStep]
    sample: int = 0
    blind: bool | None = None


def replay(
    run: Run, episodes: Iterable[ReplayEpisode], sandbox: Sandbox, report: Report = unreported
) -> None:
    """Play a run that is being graded, and finish it. Called again, it goes on where it was."""
    stored = _stored(run)
    pks = snapshot_of(run.suite_version_id).pks
    own = {pks[position] for position in run.positions}
    waiting = (e for e in episodes if e.task.pk in own and (e.task.pk, e.sample) not in stored)
    done, total = len(stored), len(own) * run.samples
    report(done, total)
    for chunk in _in_chunks(_play(run, episode, sandbox) for episode in waiting):
        _store(run, chunk)
        done += len(chunk)
        report(done, total)
    finishing.finish_graded(run, None if run.held_out else spider_ex.count_quickly(run, sandbox))


def _in_chunks(played: Iterable[_Played]) -> Iterator[list[_Played]]:
    chunk, began = [], time.monotonic()
    for episode in played:
        chunk.append(episode)
        if len(chunk) == _CHUNK_EPISODES or time.monotonic() - began > _CHUNK_S:
            yield chunk
            chunk, began = [], time.monotonic()
    if chunk:
        yield chunk


def _play(run: Run, replayed: ReplayEpisode, sandbox: Sandbox) -> _Played:
    key, rubric = replayed.task.build.key, run.suite_version.rubric
    files.fetch_key(key)
    queries = [Query.of(key, within_limit(s.sql), s.intent, rubric) for s in replayed.steps]
    episode = Episode.for_run(run, replayed.task, replayed.sample)
    if replayed.blind is not None:
        episode.blind = replayed.blind
    return episode, list(_steps(episode, zip(replayed.steps, sandbox.grade(queries), strict=True)))


def _steps(episode: Episode, graded: Iterable[tuple[ReplayStep, Graded]]) -> Iterator[Step]:
    history: list[PastStep] = []
    for sent, grade in graded:
        try:
            turn = advance(episode.rules, history, grade)
        except Refused:
            continue
        step = Step.of(episode, len(history) + 1, sent.sql, grade, turn)
        step.add_trace(sent.usage, sent.trace_json)
        history.append(step.past)
        yield step


@transaction.atomic
def _store(run: Run, played: Sequence[_Played]) -> None:
    if not Run.objects.filter(pk=run.pk, status=Run.Status.GRADING).locked():
        return
    # A job that was taken for dead may be playing the same run beside its successor.
    stored = _stored(run, task_version__in={episode.task_version_id for episode, _ in played})
    fresh = [(e, steps) for e, steps in played if (e.task_version_id, e.sample) not in stored]
    Episode.objects.bulk_create(episode for episode, _ in fresh)
    Step.objects.bulk_create(step for _, steps in fresh for step in steps)


def _stored(run: Run, **filters: object) -> set[tuple[int, int]]:
    return set(run.episodes.filter(**filters).values_list("task_version", "sample"))
