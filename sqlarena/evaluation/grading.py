"""Grading every file's answers to one task, by our verdict and by the benchmarks' scripts."""

import dataclasses
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from referee.audit.evidence import outcomes
from referee.benchmark_scripts import Asked, ScriptScores, keep_results, scores_of_tasks
from referee.errors import InputError
from referee.rules.failures import Failure, failure_of, ground_of
from referee.sandbox import Sandbox
from referee.spec import Skipped, TaskSpec
from referee.tasks.grader import Grader, Grades
from referee.types import Counterexample, Difference, Graded, Ground, Verdict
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
        keep_results(sandbox)
        grades = self.grader.grade_in(sandbox, asked, "binary")
        scores = self._scores(sandbox, tasks, grades)
        return [
            self._task(sandbox, task, spec, graded, scored)
            for task, (spec, _), graded, scored in zip(tasks, asked, grades, scores, strict=True)
        ]

    def _distinct(self, task: TaskSpec) -> list[str]:
        answers = (sql for system in self.systems for sql in system.samples_for(task.id))
        return list(filter(None, dict.fromkeys(answers)))

    def _task(
        self,
        sandbox: Sandbox,
        task: TaskSpec,
        spec: TaskSpec,
        grades: Grades,
        scores: list[ScriptScores],
    ) -> GradedTask | Skipped:
        verdicts = {}
        for sql, graded in grades.items():
            if isinstance(graded, InputError):
                return Skipped(task.id, str(graded))
            if sql:
                verdicts[sql] = graded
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
        self, sandbox: Sandbox, tasks: Sequence[TaskSpec], grades: list[Grades]
    ) -> list[list[ScriptScores]]:
        """For each task, those of its answers that were graded."""
        asked = []
        for task, graded in zip(tasks, grades, strict=True):
            verdicts = {sql: one.verdict for sql, one in graded.items() if isinstance(one, Graded)}
            timed_out = [sql for sql, verdict in verdicts.items() if verdict == Verdict.TIMEOUT]
            test_suite = self.benchmark.test_suites.get(task.database.name, [])
            asked.append(Asked(task, list(filter(None, verdicts)), test_suite, timed_out))
        reads = [one for one in asked if one.task.kind == "read"]
        scores = iter(scores_of_tasks(sandbox, reads, benchmarks=self.benchmark.scripts))
        return [next(scores) if one.task.kind == "read" else _votes(sandbox, one) for one in asked]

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


def _votes(sandbox: Sandbox, asked: Asked) -> list[ScriptScores]:
    """No script scores a write, but its changes count in a majority vote."""
    changes = outcomes(sandbox, asked.task, [*asked.answers]) if asked.answers else {}
    return [
        ScriptScores(rows_digest=changes[sql].digest if sql in changes else "")
        for sql in asked.answers
    ]


def _as_imported(task: TaskSpec) -> TaskSpec:
    """An import puts hidden databases in this order, and the verdicts must be the server's."""
    hidden = sorted(task.hidden_databases, key=lambda database: database.sha256)
    return replace(task, hidden_databases=tuple(hidden))
