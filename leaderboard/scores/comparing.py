"""Two runs, or two whole entries, compared task by task."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from episodes.errors import Conflict
from episodes.models import Run
from leaderboard import access
from leaderboard.models import Score
from leaderboard.runs.summaries import Summary, TaskResult, summarise_all
from leaderboard.scores import boards
from leaderboard.scores.boards import Entry
from leaderboard.scores.clusters import clusters_of
from leaderboard.scores.metrics import Metrics
from referee.rules import statistics
from tasks_app.roles import Visitor


@dataclass(frozen=True, slots=True)
class Side:
    """The run that was named, and all that is compared in its name: itself, or its entry's runs."""

    summary: Summary
    runs: Sequence[Run]
    score: Metrics
    results: Sequence[TaskResult]


@dataclass(frozen=True, slots=True)
class Disagreement:
    first: TaskResult
    second: TaskResult


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """The test is of the first's solve rate less the second's; `wins` are the first's."""

    first: Side
    second: Side
    test: statistics.PairedTest
    wins: int
    losses: int
    ties: int
    disagreements: tuple[Disagreement, ...] | None
    """None where per-task results are for curators alone."""


def compare(user: Visitor, first: Run, second: Run, *, entries: bool = False) -> Comparison:
    """Both come from `access.find_run`. Raises Conflict unless they can be paired."""
    return compare_sides(user, *sides(user, first, second, entries=entries))


def sides(user: Visitor, first: Run, second: Run, *, entries: bool) -> list[Side]:
    """With `entries`, a run that is on the board stands for its whole entry."""
    _check_comparable(first, second)
    on_board = boards.board_of(first.suite_version).entries if entries else ()
    return [_side(summary, on_board) for summary in summarise_all(user, [first, second])]


def compare_sides(user: Visitor, first: Side, second: Side) -> Comparison:
    pairs = list(map(Disagreement, first.results, second.results))
    differences = [pair.first.solve_rate - pair.second.solve_rate for pair in pairs]
    wins, losses = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
    differing = tuple(pair for pair, gap in zip(pairs, differences, strict=True) if gap)
    detailed = all(access.may_see_tasks(user, run) for run in (*first.runs, *second.runs))
    clusters = clusters_of(first.summary.run.suite_version)
    return Comparison(
        first=first,
        second=second,
        test=statistics.paired_test(differences, clusters.among(r.position for r in first.results)),
        wins=wins,
        losses=losses,
        ties=len(pairs) - wins - losses,
        disagreements=differing if detailed else None,
    )


def _side(summary: Summary, entries: Sequence[Entry]) -> Side:
    named, version = summary.run, summary.run.suite_version
    run_ids = next((entry.run_ids for entry in entries if named.pk in entry.run_ids), [named.pk])
    stored = Score.objects.filter(run__in=run_ids).select_related("run__suite_version__suite")
    scores = list(stored.order_by("-run__finished_at", "pk"))
    by_task = zip(*(score.results for score in scores), strict=True)
    samples = (tuple(chain.from_iterable(of_runs)) for of_runs in by_task)
    return Side(
        summary,
        [score.run for score in scores],
        Metrics.of(version, [score.totals for score in scores], named.part),
        TaskResult.for_each(named, list(samples)),
    )


def _check_comparable(first: Run, second: Run) -> None:
    if first.suite_version_id != second.suite_version_id:
        raise Conflict(
            f"These runs played {first.suite_version} and {second.suite_version}. "
            "Compare two runs on the same version of one suite."
        )
    if list(first.positions) != list(second.positions):
        raise Conflict("These runs played different tasks. Compare two with one split and limit.")
    for run in (first, second):
        if run.status != Run.Status.FINISHED:
            raise Conflict(f"Run {run.pk} is not finished. Compare it once it is.")
