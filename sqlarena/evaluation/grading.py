"""Grading every file's answers to one task, by our verdict and by the benchmarks' scripts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from referee.errors import InputError
from referee.grading.benchmark_scripts import ScriptScores, script_scores
from referee.sandbox import Sandbox
from referee.spec import Skipped, TaskSpec
from referee.tasks.grader import Grader
from referee.types import Counterexample, Difference, Query, Shown, Verdict
from sqlarena.evaluation.inputs import Benchmark, System


@dataclass(frozen=True)
class GradedAnswer:
    """`verdict` is None where there was no answer."""

    sql: str = ""
    verdict: Verdict | None = None
    error: str | None = None
    scripts: ScriptScores = ScriptScores()  # noqa: RUF009
    counterexample: Counterexample | None = None
    difference: Difference | None = None
    """Where there is no counterexample, as for a task with no gold."""
    official: bool = False
    """By the task's own benchmark rule, as a server records it."""

    def score(self, metric: str) -> float:
        return self.official if metric == "spider2_ex" else getattr(self.scripts, metric)

    @property
    def correct(self) -> bool:
        return self.verdict == Verdict.CORRECT


@dataclass(frozen=True)
class GradedTask:
    task: TaskSpec
    answers: list[list[GradedAnswer]]
    """For each file, its samples."""
    warnings: tuple[str, ...]
    """What is doubtful about the gold."""


@dataclass(frozen=True)
class TaskGrader:
    benchmark: Benchmark
    systems: Sequence[System]
    grader: Grader
    with_counterexamples: bool

    def __call__(self, sandbox: Sandbox, task: TaskSpec) -> GradedTask | Skipped:
        """A task that an import would skip is skipped here too."""
        # An import puts them in this order, and the verdicts must be the server's.
        hidden = sorted(task.hidden_databases, key=lambda database: database.sha256)
        [built] = self.grader.builds_in(sandbox, [replace(task, hidden_databases=tuple(hidden))])
        if isinstance(built, InputError):
            return Skipped(task.id, str(built))
        samples = [system.samples_for(task.id) for system in self.systems]
        distinct = list(dict.fromkeys(sql for answers in samples for sql in answers if sql))
        graded = self._grade(sandbox, task, built.key, distinct) if distinct else {}
        return GradedTask(
            task,
            [[graded.get(sql, GradedAnswer()) for sql in answers] for answers in samples],
            tuple(warning.message for warning in built.warnings),
        )

    def _grade(
        self, sandbox: Sandbox, task: TaskSpec, key: str, answers: list[str]
    ) -> dict[str, GradedAnswer]:
        benchmark = self.benchmark
        verdicts = sandbox.grade([Query.of(key, sql, rubric="binary") for sql in answers])
        test_suite = benchmark.test_suites.get(task.database.name, [])
        if task.kind == "write":
            scores = [_changes_as_a_vote(outcome.shown) for outcome in verdicts]
        else:
            scores = script_scores(
                sandbox, task, answers, benchmarks=benchmark.scripts, test_suite=test_suite
            )
        graded = {}
        for sql, outcome, score in zip(answers, verdicts, scores, strict=True):
            counterexample = difference = None
            if self.with_counterexamples and outcome.verdict == Verdict.WRONG:
                with suppress(InputError):
                    counterexample = sandbox.counterexample(key, sql)
                if not counterexample:
                    with suppress(InputError):
                        difference = sandbox.difference(key, sql)
            graded[sql] = GradedAnswer(
                sql,
                outcome.verdict,
                outcome.shown.error,
                score,
                counterexample,
                difference,
                bool(outcome.official),
            )
        return graded


def _changes_as_a_vote(shown: Shown) -> ScriptScores:
    return ScriptScores(rows_digest="" if shown.error else repr(shown.rows))
