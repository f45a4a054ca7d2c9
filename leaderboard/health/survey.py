"""Solve rate and attempts for each task of a suite version, with the suspects first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import filterfalse
from typing import overload
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from episodes.models import Episode, Run, Step
from leaderboard.health.agreement import RecordedAnswer, agreements
from leaderboard.health.reports import open_reports
from leaderboard.models import Mark, Moderation, Report, Score
from leaderboard.models.score import Ending
from leaderboard.runs.finishing import settle
from referee.audit.doubts import Doubts
from referee.types import Verdict
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.queries import in_batches
from tasks_app.snapshots import SuiteSnapshot, snapshot_of

MODELS_COMPARED = 30
TASKS_COMPARED = 2000
RECENT_EPISODES = 50_000
_SCORES_AT_ONCE = 50


@dataclass(frozen=True, kw_only=True)
class TaskHealth(Doubts[RecordedAnswer]):
    snapshot: SuiteSnapshot
    task_pk: int
    attempts: int = 0
    reports: Sequence[Report] = ()

    @property
    def task(self) -> TaskVersion:
        """Read when it is shown, since a large suite's would not all fit in memory."""
        return self.snapshot.by_pk[self.task_pk]

    @property
    def mean_attempts(self) -> float | None:
        return self.attempts / self.episodes if self.episodes else None

    @property
    def suspect(self) -> bool:
        return self.unsolved or self.disputed or bool(self.reports)


@dataclass(frozen=True, slots=True)
class Survey(Sequence[TaskHealth]):
    """Every task: the `noted` by urgency, then the rest, whose rows are made when they are read."""

    snapshot: SuiteSnapshot
    noted: Sequence[TaskHealth]
    """Those that were tried, reported or warned of."""
    other_pks: Sequence[int]

    def __len__(self) -> int:
        return len(self.noted) + len(self.other_pks)

    @overload
    def __getitem__(self, at: int) -> TaskHealth: ...
    @overload
    def __getitem__(self, at: slice) -> list[TaskHealth]: ...
    def __getitem__(self, at: int | slice) -> TaskHealth | list[TaskHealth]:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        if (place := range(len(self))[at]) < len(self.noted):
            return self.noted[place]
        return TaskHealth(snapshot=self.snapshot, task_pk=self.other_pks[place - len(self.noted)])

    def place_of(self, task_pk: int) -> int | None:
        pks = [*(health.task_pk for health in self.noted), *self.other_pks]
        return pks.index(task_pk) if task_pk in pks else None


@dataclass(slots=True)
class _Tallies:
    """Each is keyed by task version."""

    episodes: Counter[int] = field(default_factory=Counter)
    solved: Counter[int] = field(default_factory=Counter)
    attempts: Counter[int] = field(default_factory=Counter)
    solved_by: Counter[int] = field(default_factory=Counter)
    wrong: defaultdict[int, dict[UUID, str]] = field(default_factory=lambda: defaultdict(dict))


def survey(version: SuiteVersion) -> Survey:
    """For curators. It reads finished runs' scores, and only the newest of the other episodes."""
    snapshot = snapshot_of(version.pk)
    tallies = _Tallies()
    _count_runs(version, snapshot.pks, tallies)
    _count_recent(version, tallies)
    # On a large suite, agreement is looked for where the most models went wrong.
    contested = [pk for pk, episodes in tallies.wrong.items() if len(episodes) > 1]
    contested = nlargest(TASKS_COMPARED, contested, key=lambda pk: len(tallies.wrong[pk]))
    agreed = agreements({task: tallies.wrong[task.pk] for task in snapshot.load(contested)})
    reports = open_reports(version)
    warned = version.entries.filter(task_version__doubtful=True)
    doubtful = set(warned.values_list("task_version", flat=True))
    noted = {*doubtful, *reports, *+tallies.episodes}
    tasks = [
        TaskHealth(
            snapshot=snapshot,
            task_pk=pk,
            doubtful=pk in doubtful,
            episodes=tallies.episodes[pk],
            solved=tallies.solved[pk],
            attempts=tallies.attempts[pk],
            solved_by=tallies.solved_by[pk],
            agreements=tuple(agreed.get(pk, ())),
            reports=reports.get(pk, ()),
        )
        for pk in filter(noted.__contains__, snapshot.pks)
    ]
    others = list(filterfalse(noted.__contains__, snapshot.pks))
    return Survey(snapshot, sorted(tasks, key=_urgency), others)


def _urgency(health: TaskHealth) -> tuple[float, ...]:
    return not health.suspect, -len(health.reports), *health.urgency


def _count_runs(version: SuiteVersion, pks: Sequence[int], tallies: _Tallies) -> None:
    runs = Run.objects.filter(suite_version=version, baseline=False)
    settle(runs)
    marks = (Mark.DISQUALIFIED, Mark.WITHDRAWN)
    excluded = Moderation.objects.in_force().filter(mark__in=marks).values("run")
    scores = Score.objects.filter(run__in=runs, played__gt=0).exclude(run__in=excluded)
    compared: set[str] = set()
    endings: Counter[tuple[int, tuple[Ending, ...]]] = Counter()
    for score in _a_few_at_a_time(scores.order_by("-played", "-run__finished_at")):
        endings.update(enumerate(score.endings))
        model = score.run.model.casefold()
        if model not in compared and len(compared) < MODELS_COMPARED:
            compared.add(model)
            _note_answers(score, pks, tallies)
    for (position, samples), times in endings.items():
        pk = pks[position]
        tallies.episodes[pk] += times * sum(sample.attempts > 0 for sample in samples)
        tallies.solved[pk] += times * sum(sample.solved for sample in samples)
        tallies.attempts[pk] += times * sum(sample.attempts for sample in samples)


def _a_few_at_a_time(scores: QuerySet[Score]) -> Iterator[Score]:
    """Each holds every result of its run."""
    for ids in in_batches(scores.values_list("pk", flat=True), _SCORES_AT_ONCE):
        yield from scores.filter(pk__in=ids).select_related("run")


def _note_answers(score: Score, pks: Sequence[int], tallies: _Tallies) -> None:
    """Only the first sample of each task counts for a model."""
    for pk, (sample, *_) in zip(pks, score.results, strict=True):
        tallies.solved_by[pk] += sample.solved
        if sample.verdict == Verdict.WRONG and sample.episode_id:
            tallies.wrong[pk][sample.episode_id] = score.run.model


def _count_recent(version: SuiteVersion, tallies: _Tallies) -> None:
    """Ids are ordered by time, so the newest episodes are one short range of an index."""
    newest = Episode.objects.order_by("-pk").values("pk")[:RECENT_EPISODES]
    steps = Step.objects.filter(
        Q(episode__run__isnull=True) | Q(episode__run__status=Run.Status.OPEN),
        episode__in=newest,
        episode__suite_version=version,
    ).exclude(verdict__in=["", Step.UNGRADED])
    for pk, episodes, solved, attempts in steps.values_list("episode__task_version").annotate(
        episodes=Count("episode", distinct=True),
        solved=Count("pk", filter=Q(verdict=Verdict.CORRECT)),
        attempts=Count("pk"),
    ):
        tallies.episodes[pk] += episodes
        tallies.solved[pk] += solved
        tallies.attempts[pk] += attempts
