"""Grading every file's answers to one task, by our verdict and by the benchmarks' scripts."""

import dataclasses
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from referee.audit.evidence import outcomes
from referee.errors import InputError
from referee.grading.benchmark_scripts import ScriptScores, script_scores
from referee.rules.failures import Failure, failure_of, ground_of
from referee.sandbox import Sandbox
from referee.spec import Skipped, TaskSpec
from referee.tasks.grader import Grader, Grades
from referee.types import Counterexample, Difference, Graded, Ground, Intent, Verdict
from sqlarena.evaluation.inputs import Benchmark, System

_MOST_AT_ONCE = 32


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
    failure: Failure | None = Failure.NO_QUERY
    ground: Ground | None = None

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
    """What is doubtful about the gold. Only a report has them, and only for a failed task."""


@dataclass(frozen=True)
class TaskGrader:
    benchmark: Benchmark
    systems: Sequence[System]
    grader: Grader
    with_counterexamples: bool

    def grade(self, tasks: Sequence[TaskSpec]) -> Generator[GradedTask | Skipped, None, None]:
        """In order, on all the cores. A task that an import would skip is skipped here too."""
        size = max(1, min(_MOST_AT_ONCE, len(tasks) // (8 * self.grader.pool.processes)))
        chunks = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        with closing(self.grader.pool.map(self._grade_some, chunks)) as done:
            yield from chain.from_iterable(done)

    def _grade_some(
        self, sandbox: Sandbox, tasks: Sequence[TaskSpec]
    ) -> list[GradedTask | Skipped]:
        # With no answer to grade, the empty one shows whether the task is sound.
        asked = [(_as_imported(task), self._distinct(task) or [""]) for task in tasks]
        grades = self.grader.grade_in(sandbox, asked, Intent.ANSWER, "binary")
        return [
            self._task(sandbox, task, spec, graded)
            for task, (spec, _), graded in zip(tasks, asked, grades, strict=True)
        ]

    def _distinct(self, task: TaskSpec) -> list[str]:
        answers = (sql for system in self.systems for sql in system.samples_for(task.id))
        return list(filter(None, dict.fromkeys(answers)))

    def _task(
        self, sandbox: Sandbox, task: TaskSpec, spec: TaskSpec, grades: Grades
    ) -> GradedTask | Skipped:
        verdicts = {}
        for sql, graded in grades.items():
            if isinstance(graded, InputError):
                return Skipped(task.id, str(graded))
            if sql:
                verdicts[sql] = graded
        scores = self._scores(sandbox, task, verdicts) if verdicts else []
        answers = {
            sql: GradedAnswer(
                sql,
                graded.verdict,
                graded.shown.error,
                score,
                official=bool(graded.official),
                failure=failure_of(graded),
                ground=ground_of(graded),
            )
            for (sql, graded), score in zip(verdicts.items(), scores, strict=True)
        }
        samples = [system.samples_for(task.id) for system in self.systems]
        warnings: tuple[str, ...] = ()
        has_failure = not all(sql and answers[sql].correct for some in samples for sql in some)
        if self.with_counterexamples and has_failure:
            with suppress(InputError):
                answers = {sql: self._shown(sandbox, spec, each) for sql, each in answers.items()}
                warnings = tuple(each.message for each in self.grader.build(spec, sandbox).warnings)
        by_file = [[answers.get(sql, GradedAnswer()) for sql in some] for some in samples]
        return GradedTask(task, by_file, warnings)

    def _scores(
        self, sandbox: Sandbox, task: TaskSpec, verdicts: dict[str, Graded]
    ) -> list[ScriptScores]:
        if task.kind == "write":
            changes = {sql: one.digest for sql, one in outcomes(sandbox, task, [*verdicts]).items()}
            return [ScriptScores(rows_digest=changes.get(sql, "")) for sql in verdicts]
        test_suite = self.benchmark.test_suites.get(task.database.name, [])
        return script_scores(
            sandbox, task, list(verdicts), benchmarks=self.benchmark.scripts, test_suite=test_suite
        )

    def _shown(self, sandbox: Sandbox, task: TaskSpec, answer: GradedAnswer) -> GradedAnswer:
        """A wrong answer with its evidence."""
        if answer.verdict == Verdict.WRONG:
            key = self.grader.key(task, sandbox)
            with suppress(InputError):
                if counterexample := sandbox.counterexample(key, answer.sql):
                    return dataclasses.replace(answer, counterexample=counterexample)
            with suppress(InputError):
                return dataclasses.replace(answer, difference=sandbox.difference(key, answer.sql))
        return answer


def _as_imported(task: TaskSpec) -> TaskSpec:
    """An import puts hidden databases in this order, and the verdicts must be the server's."""
    hidden = sorted(task.hidden_databases, key=lambda database: database.sha256)
    return replace(task, hidden_databases=tuple(hidden))
