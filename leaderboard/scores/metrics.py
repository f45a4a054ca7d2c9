"""The figures that are shown for one run, or for several pooled as samples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

from leaderboard.entries.modes import MAX_SAMPLES
from leaderboard.models.score import Totals
from leaderboard.scores.clusters import clusters_of
from referee.rules import statistics
from referee.rules.standards import standard_note, standard_of
from referee.spec import Difficulty
from tasks_app.models import SuiteVersion
from tasks_app.models.task import BENCHMARKS
from tasks_app.snapshots import snapshot_of

FEWEST_HELD_OUT = 10
"""A held-out suite is broken down only if each difficulty has this many tasks."""

_DIFFICULTIES = [difficulty.value for difficulty in Difficulty]
_ADDITIVE = [name for name, kind in Totals.__annotations__.items() if kind in (int, float)]


@dataclass(frozen=True, slots=True)
class PassAtK:
    """`pass_at_k`: one of k samples solves a task. `pass_hat_k`: all of them do."""

    k: int
    pass_at_k: float
    pass_hat_k: float


@dataclass(frozen=True, slots=True)
class DifficultyMetrics:
    """The tasks of one difficulty."""

    difficulty: str
    tasks: int
    solved: float
    solve_rate: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Metrics:
    """A task's samples are averaged first, so `solved` and `official_solved` count tasks."""

    tasks: int
    tasks_without_gold: int
    """They have no hidden database. Say so wherever the score is shown."""
    standard: str
    standard_note: str
    exact_golds: int
    samples: int
    solved: float
    solve_rate: float
    ci_low: float
    ci_high: float
    first_attempt_rate: float
    mean_reward: float
    mean_attempts: float | None
    """Over the episodes that had one."""
    prompt_tokens: int | None
    completion_tokens: int | None
    tokens_per_episode: float | None
    """Over the episodes that reported any."""
    cost: float | None
    cost_per_episode: float | None
    """In dollars, over the episodes that reported one."""
    official_solved: float | None
    official_rate: float | None
    official_note: str | None
    """Show it wherever the official figure is shown."""
    spider_ex_solved: float | None
    spider_ex_rate: float | None
    """By Spider's rule with DISTINCT removed, where the official figure keeps it."""
    majority_rate: float | None
    """Of one finished run with several samples: the votes of pooled runs are not counted."""
    passes: tuple[PassAtK, ...]
    by_difficulty: tuple[DifficultyMetrics, ...]
    failures: Mapping[str, int]
    """Unsolved episodes by their last verdict or `unplayed`, commonest first."""

    @classmethod
    def of(
        cls, version: SuiteVersion, runs: Sequence[Totals], part: Sequence[int] | None = None
    ) -> Self:
        """`part` has the positions of the tasks that the runs played, if not all."""
        pool, clusters = reduce(_added, runs), clusters_of(version)
        tasks, without_gold, samples = version.task_count, version.tasks_without_gold, pool.samples
        inexact = version.tasks_without_exact_gold
        if part is not None:
            tasks, clusters = len(part), clusters.among(part)
            chosen = snapshot_of(version.pk).tasks_at(part) if without_gold or inexact else ()
            without_gold = sum(not task.spec.golds for task in chosen)
            inexact = sum(not task.spec.exact_gold for task in chosen)
        episodes, tokens = tasks * samples, pool.prompt_tokens + pool.completion_tokens
        interval = statistics.wilson(pool.solved / episodes, clusters.effective_size)
        spider_ex = pool.spider_ex
        return cls(
            tasks=tasks,
            tasks_without_gold=without_gold,
            standard=standard_of(tasks - inexact, tasks),
            standard_note=standard_note(tasks - inexact, tasks),
            exact_golds=tasks - inexact,
            samples=samples,
            solved=_per_sample(pool.solved, samples),
            solve_rate=pool.solved / episodes,
            ci_low=interval.low,
            ci_high=interval.high,
            first_attempt_rate=pool.solved_at_once / episodes,
            mean_reward=round(pool.reward / episodes, 6),
            mean_attempts=pool.attempts / pool.played if pool.played else None,
            prompt_tokens=pool.prompt_tokens if pool.metered else None,
            completion_tokens=pool.completion_tokens if pool.metered else None,
            tokens_per_episode=tokens / pool.metered if pool.metered else None,
            cost=round(pool.cost, 9) if pool.priced else None,
            cost_per_episode=round(pool.cost / pool.priced, 9) if pool.priced else None,
            official_solved=_per_sample(pool.official, samples) if version.official else None,
            official_rate=pool.official / episodes if version.official else None,
            official_note=official_note(version, tasks),
            spider_ex_solved=None if spider_ex is None else _per_sample(spider_ex, samples),
            spider_ex_rate=None if spider_ex is None else spider_ex / episodes,
            majority_rate=None if pool.majority is None else pool.majority / tasks,
            passes=_passes(runs, samples, tasks),
            by_difficulty=_by_difficulty(pool, version.suite.held_out),
            failures=dict(sorted(pool.failures.items(), key=lambda item: (-item[1], item[0]))),
        )


def official_note(version: SuiteVersion, tasks: int) -> str | None:
    """Whose rule the official figure follows, and on how much of that benchmark."""
    if not version.official:
        return None
    rule = f"{dict(BENCHMARKS)[version.official]}'s own rule"
    if version.source_length and version.source_length > tasks:
        rule += f", on {tasks:,} of {version.source_length:,} questions"
    return f"{rule}, with DISTINCT kept" if version.official == "spider" else rule


def _added(pool: Totals, run: Totals) -> Totals:
    """All but `solves`, whose bytes could not hold the sum."""
    spider_ex = pool.spider_ex, run.spider_ex
    return replace(
        pool,
        majority=None,
        spider_ex=None if None in spider_ex else sum(filter(None, spider_ex)),
        **{name: getattr(pool, name) + getattr(run, name) for name in _ADDITIVE},
        failures=Counter(pool.failures) + Counter(run.failures),
        difficulties={
            name: [tasks, solved + run.difficulties[name][1]]
            for name, (tasks, solved) in pool.difficulties.items()
        },
    )


def _per_sample(count: int, samples: int) -> float:
    """A whole number stays one, so that it is shown as 782 and not 782.0."""
    return count / samples if count % samples else count // samples


def _passes(runs: Sequence[Totals], samples: int, tasks: int) -> tuple[PassAtK, ...]:
    if samples == 1:
        return ()
    by_solves = Counter(map(sum, zip(*(run.solves for run in runs), strict=True)))
    by_solves[0] -= by_solves.total() - tasks  # Those outside the run's part.
    most = min(samples, MAX_SAMPLES)
    return tuple(
        PassAtK(
            k,
            statistics.pass_at_k(by_solves, samples, k),
            statistics.pass_hat_k(by_solves, samples, k),
        )
        for k in sorted({most, *(1 << power for power in range(most.bit_length()))})
    )


def _by_difficulty(pool: Totals, held_out: bool) -> tuple[DifficultyMetrics, ...]:
    counts = {name: pool.difficulties[name] for name in _DIFFICULTIES if name in pool.difficulties}
    if held_out and any(tasks < FEWEST_HELD_OUT for tasks, _ in counts.values()):
        # A small group's rate tells its tasks' verdicts, and the total less the rest would too.
        return ()
    return tuple(
        DifficultyMetrics(
            name, tasks, _per_sample(solved, pool.samples), solved / (tasks * pool.samples)
        )
        for name, (tasks, solved) in counts.items()
    )
