"""A suite version's leaderboard, read from scores alone in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count

from episodes.models import Run
from episodes.models.run import RunQuerySet
from leaderboard.entries import names
from leaderboard.entries.modes import Mode
from leaderboard.models import Mark
from leaderboard.models.score import TOTALS, Totals
from leaderboard.runs.declaring import ranked_runs
from leaderboard.runs.finishing import settle
from leaderboard.runs.moderating import Marks, marks_of
from leaderboard.scores.clusters import clusters_of
from leaderboard.scores.metrics import Metrics, official_note
from leaderboard.scores.ranking import Solves, leads_among
from tasks_app.models import Suite, SuiteVersion
from tasks_app.roles import Visitor
from tasks_app.snapshots import find_version


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One owner's ranked runs of one model in one mode. Each text is the newest that was given."""

    rank: int
    model: str
    former_names: tuple[str, ...]
    owner: str
    organisation: str
    url: str
    mode: Mode
    run_ids: tuple[UUID, ...]
    """Newest first."""
    owner_runs: int
    """The owner's ranked runs on the suite, under any name and on any version."""
    score: Metrics
    solves: Solves
    held_out: bool
    """One of its runs was made while the suite was held out."""
    baseline: bool
    regraded: bool
    verified: bool
    """Every one of its runs is. Otherwise the model's name is self-reported."""
    finished_at: datetime

    @property
    def runs(self) -> int:
        return len(self.run_ids)


@dataclass(frozen=True, slots=True)
class Excluded:
    """A run that is listed apart from the entries."""

    run_id: UUID
    model: str
    owner: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Board:
    version: SuiteVersion
    entries: tuple[Entry, ...]
    """By solve rate, and ranked among themselves."""
    modes: tuple[Mode, ...]
    """Every mode on the board, whatever the filter."""
    disqualified: tuple[Excluded, ...]
    withdrawn: tuple[Excluded, ...]
    official_note: str | None


@dataclass(frozen=True, slots=True)
class _ScoredRun:
    """Model instances would double the time that a large board takes."""

    id: UUID
    model: str
    owner_id: int
    owner: str
    organisation: str
    url: str
    held_out: bool
    baseline: bool
    regraded_from: UUID | None
    finished_at: datetime
    _: KW_ONLY
    mode: Mode
    totals: Totals


@dataclass(frozen=True, slots=True)
class _Pool:
    """The runs of one entry, newest first."""

    runs: Sequence[_ScoredRun]
    solves: Solves


def find_board(user: Visitor, reference: str, mode: str = "") -> Board:
    """The board of `slug` or `slug@3`, if the user can see the suite."""
    return board_of(find_version(Suite.objects.visible_to(user), reference), mode)


def board_of(version: SuiteVersion, mode: str = "") -> Board:
    """`mode` is a mode's key or kind, or empty for all."""
    runs = _ranked_on(version.pk)
    settle(runs)
    marks = marks_of(runs)
    pools, excluded = _pooled(version, runs, marks)
    modes = sorted({pool.runs[0].mode for pool in pools})
    wanted = {one for one in modes if mode in ("", one.key, one.kind)}
    shown = [pool for pool in pools if pool.runs[0].mode in wanted]
    leads = leads_among(version.pk, [pool.solves for pool in pools])
    return Board(
        version=version,
        entries=_entries(version, shown, leads.ranks([pool.solves for pool in shown]), marks),
        modes=tuple(modes),
        disqualified=tuple(excluded[Mark.DISQUALIFIED]),
        withdrawn=tuple(excluded[Mark.WITHDRAWN]),
        official_note=official_note(version, version.task_count),
    )


def entry_of(run: Run) -> Entry | None:
    """The entry that pools the run, if any does. Its rank is among the entries of its mode."""
    if not (run.ranked and run.status == Run.Status.FINISHED):
        return None
    entries = board_of(run.suite_version, Mode.of(run).key).entries
    return next((entry for entry in entries if run.pk in entry.run_ids), None)


def update_ranking(version_id: int, **_: Any) -> None:
    """Make the paired tests when a run changes, so that no reader of the board waits for them."""
    runs = _ranked_on(version_id)
    pools, _excluded = _pooled(SuiteVersion.objects.get(pk=version_id), runs, marks_of(runs))
    leads_among(version_id, [pool.solves for pool in pools])


def update_every_ranking(**_: Any) -> None:
    ranked = Run.objects.filter(ranked=True).values("suite_version")
    for version_id in SuiteVersion.objects.filter(pk__in=ranked).values_list("pk", flat=True):
        update_ranking(version_id)


def _ranked_on(version_id: int) -> RunQuerySet:
    return Run.objects.filter(suite_version=version_id, ranked=True)


def _pooled(
    version: SuiteVersion, runs: RunQuerySet, marks: Mapping[UUID, Marks]
) -> tuple[list[_Pool], dict[Mark, list[Excluded]]]:
    groups = defaultdict(list)
    excluded: dict[Mark, list[Excluded]] = {Mark.DISQUALIFIED: [], Mark.WITHDRAWN: []}
    for run in _scored(runs):
        if Mark.HIDDEN in marks[run.id]:
            continue
        if mark := next((mark for mark in excluded if mark in marks[run.id]), None):
            excluded[mark].append(Excluded(run.id, run.model, run.owner, marks[run.id][mark]))
        else:
            groups[run.mode, run.owner_id, names.key(run.model)].append(run)
    pools = [
        _Pool(group, Solves([run.totals for run in group], clusters_of(version)))
        for group in groups.values()
    ]
    return pools, excluded


def _scored(runs: RunQuerySet) -> Iterator[_ScoredRun]:
    """Newest first."""
    own = (
        *("id", "model", "owner_id", "owner__username", "organisation", "url", "held_out"),
        *("baseline", "regraded_from", "finished_at"),
    )
    mode = [field.name for field in fields(Mode)]
    totals = [f"score__{name}" for name in TOTALS]
    scored = runs.filter(score__isnull=False).order_by("-finished_at", "pk")
    for row in scored.values_list(*own, *mode, *totals):
        yield _ScoredRun(
            *row[: len(own)],
            mode=Mode.stored(*row[len(own) : -len(totals)]),
            totals=Totals(*row[-len(totals) :]),
        )


def _entries(
    version: SuiteVersion, pools: Sequence[_Pool], ranks: Sequence[int], marks: Mapping[UUID, Marks]
) -> tuple[Entry, ...]:
    played = ranked_runs(version.suite)
    declared = dict(played.values_list("owner").annotate(Count("pk")))
    renamed = names.old_names(played)

    def entry(pool: _Pool, rank: int) -> Entry:
        runs, newest = pool.runs, pool.runs[0]
        old_names = (name for run in runs for name in renamed[run.regraded_from or run.id])
        return Entry(
            rank=rank,
            model=newest.model,
            former_names=names.other_than(newest.model, old_names),
            owner=newest.owner,
            organisation=next((run.organisation for run in runs if run.organisation), ""),
            url=next((run.url for run in runs if run.url), ""),
            mode=newest.mode,
            run_ids=tuple(run.id for run in runs),
            owner_runs=declared.get(newest.owner_id, 0),
            score=Metrics.of(version, pool.solves.runs),
            solves=pool.solves,
            held_out=any(run.held_out for run in runs),
            baseline=newest.baseline,
            regraded=any(run.regraded_from for run in runs),
            verified=all(Mark.VERIFIED in marks[run.id] for run in runs),
            finished_at=newest.finished_at,
        )

    entries = map(entry, pools, ranks)
    return tuple(sorted(entries, key=lambda entry: (-entry.score.solve_rate, entry.finished_at)))
