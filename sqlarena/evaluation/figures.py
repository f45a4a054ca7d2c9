"""Each file's figures. Every one is a mean over tasks, with a task's samples averaged first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from msgspec import Struct, structs

from referee.benchmark_scripts import majority
from referee.rules.failures import Failure, count_failures
from referee.rules.standards import standard_of
from referee.rules.statistics import Clusters, gold_key, paired_test, pass_at_k, wilson
from referee.spec import Difficulty, TaskSpec
from referee.types import Ground
from sqlarena.evaluation.grading import GradedAnswer, GradedTask
from sqlarena.evaluation.inputs import Benchmark, System

SCRIPT_METRICS = {
    "spider_ex": "Spider EX, DISTINCT removed",
    "spider_ex_keep_distinct": "Spider EX, DISTINCT kept",
    "spider_test_suite": "Spider test suite",
    "bird_ex": "BIRD EX",
    "bird_soft_f1": "BIRD soft F1",
    "spider2_ex": "Spider 2.0 EX",
}
"""The benchmarks' own figures, with their labels."""


class Figures(Struct, frozen=True):
    tasks: int
    solved: int | float
    solve_rate: float
    ci_low: float
    ci_high: float
    metrics: dict[str, float]


class Comparison(Struct, frozen=True):
    """A file's solve rate less that of the file `against`, by the paired test."""

    against: str
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    significant: bool


class FileFigures(Figures, frozen=True):
    """As `--json` prints it."""

    file: str
    name: str
    answered: int
    samples: int
    skipped: int
    without_gold: int
    """Tasks that have only an expected result, and so no hidden database."""
    standard: str
    exact_golds: int
    failures: dict[Failure, int]
    """Failed answers by kind. Each sample counts."""
    grounds: dict[Ground, int]
    """Those that fail on other data, by why."""
    by_difficulty: dict[str, Figures]
    by_database: dict[str, Figures]
    comparisons: list[Comparison]
    notes: tuple[str, ...]


def summarise(
    benchmark: Benchmark, systems: Sequence[System], graded: Sequence[GradedTask], *, skipped: int
) -> list[FileFigures]:
    metrics = [
        metric
        for metric in SCRIPT_METRICS
        if metric.partition("_")[0] in benchmark.scripts
        and (metric != "spider_test_suite" or benchmark.has_test_suite)
    ]
    levels = _grouped(graded, lambda task: task.difficulty.value, [d.value for d in Difficulty])
    databases = _grouped(graded, lambda task: task.database.name)
    exact_golds = sum(task.task.exact_gold for task in graded)

    def of_file(index: int, system: System) -> FileFigures:
        def figures(tasks: Sequence[GradedTask]) -> Figures:
            return _figures([task.answers[index] for task in tasks], _clusters(tasks), metrics)

        answers = [answer for task in graded for answer in task.answers[index]]
        return FileFigures(
            **structs.asdict(figures(graded)),
            file=system.file,
            name=system.name,
            answered=sum(task.task.id in system.predictions.answers for task in graded),
            samples=system.predictions.samples,
            skipped=skipped,
            without_gold=sum(not task.task.golds for task in graded),
            standard=standard_of(exact_golds, len(graded)),
            exact_golds=exact_golds,
            failures=count_failures(answer.failure for answer in answers),
            grounds=dict(Counter(answer.ground for answer in answers if answer.ground)),
            by_difficulty={level: figures(tasks) for level, tasks in levels.items()},
            by_database={name: figures(tasks) for name, tasks in databases.items()},
            comparisons=[
                _comparison(graded, index, other, against.file)
                for other, against in enumerate(systems)
                if other != index
            ],
            notes=system.predictions.notes,
        )

    return [of_file(index, system) for index, system in enumerate(systems)]


def _grouped(
    graded: Iterable[GradedTask], key: Callable[[TaskSpec], str], order: Sequence[str] = ()
) -> dict[str, list[GradedTask]]:
    groups = defaultdict(list)
    for task in graded:
        groups[key(task.task)].append(task)
    return {name: groups[name] for name in order or sorted(groups, key=str.lower) if groups[name]}


def _clusters(graded: Iterable[GradedTask]) -> Clusters:
    return Clusters.of(gold_key(one.task.database.sha256, one.task.golds) for one in graded)


def _figures(
    tasks: Sequence[Sequence[GradedAnswer]], clusters: Clusters, metrics: Sequence[str]
) -> Figures:
    samples = len(tasks[0])
    solves = [sum(answer.correct for answer in answers) for answers in tasks]
    solved = sum(solves) / samples
    means = {
        metric: fmean(answer.score(metric) for answers in tasks for answer in answers)
        for metric in metrics
    }
    if samples > 1:
        by_solves = Counter(solves)
        means |= {f"pass@{k}": pass_at_k(by_solves, samples, k) for k in range(1, samples + 1)}
        means["majority"] = fmean(map(_majority_is_correct, tasks))
    rate = solved / len(tasks)
    interval = wilson(rate, clusters.effective_size)
    whole = int(solved) if solved.is_integer() else solved
    return Figures(len(tasks), whole, rate, interval.low, interval.high, means)


def _majority_is_correct(answers: Sequence[GradedAnswer]) -> bool:
    winner = majority([answer.scripts for answer in answers])
    return winner is not None and answers[winner].correct


def _comparison(graded: Sequence[GradedTask], index: int, other: int, against: str) -> Comparison:
    def rate(answers: Sequence[GradedAnswer]) -> float:
        return fmean(answer.correct for answer in answers)

    differences = [rate(task.answers[index]) - rate(task.answers[other]) for task in graded]
    test = paired_test(differences, _clusters(graded))
    return Comparison(against, test.difference, test.low, test.high, test.p_value, test.significant)
