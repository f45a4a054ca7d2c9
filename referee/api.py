"""The referee alone: a database file, a gold and an answer in, a verdict out."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Self, Unpack

from msgspec import Struct

from referee.engines.urls import Url
from referee.errors import InputError
from referee.limits import Limits
from referee.options import TaskOptions, checked, task_of
from referee.rules.episode import Rules, advance
from referee.rules.rubrics import RUBRICS
from referee.spec import TaskSpec
from referee.tasks.grader import Grader
from referee.tasks.intake.databases import add_file
from referee.tasks.intake.file_versions import FileVersion
from referee.tasks.result import BuildResult
from referee.types import Counterexample, Difference, Graded, Shown, Verdict

File = str | PathLike[str]
_DEFAULT_LIMITS = Limits()


class Outcome(Struct, frozen=True):
    """An answer's verdict, and its reward as a first attempt."""

    verdict: Verdict
    reward: float
    breakdown: dict[str, float]
    feedback: str
    shown: Shown
    official: bool | None

    @property
    def correct(self) -> bool:
        return self.verdict == Verdict.CORRECT


class Task:
    """A gold on its database. It lasts as long as its `Referee` is open."""

    def __init__(self, grader: Grader, spec: TaskSpec) -> None:
        self._grader, self._spec = grader, spec
        with grader.pool.borrow() as sandbox:
            self._key = grader.key(spec, sandbox)

    @property
    def prepared(self) -> BuildResult:
        return self._grader.build(self._spec)

    def grade(self, answer: str, *, rubric: str = "arena") -> Outcome:
        return self.grade_many([answer], rubric=rubric)[0]

    def grade_many(self, answers: Iterable[str], *, rubric: str = "arena") -> list[Outcome]:
        if rubric not in RUBRICS:
            raise InputError(f"there is no rubric {rubric!r}. Choose from {', '.join(RUBRICS)}.")
        if isinstance(answers, str):
            raise TypeError("grade_many takes a list of answers. For one, call grade.")
        answers = list(answers)
        [graded] = self._grader.grade([(self._spec, answers)], rubric=rubric)
        rules = Rules(rubric, max_attempts=1, dialect=self._spec.database.dialect)
        return [_outcome(graded[answer], rules) for answer in answers]

    def difference(self, answer: str) -> Difference | None:
        """The first database on which an answer and the gold differ. It shows hidden rows."""
        with self._grader.pool.borrow() as sandbox:
            return sandbox.difference(self._key, answer)

    def counterexample(self, answer: str) -> Counterexample | None:
        """A few rows on which an answer and the gold differ. Keep it from the model.

        None for an answer that is correct or does not run.
        """
        with self._grader.pool.borrow() as sandbox:
            return sandbox.counterexample(self._key, answer)


class Referee:
    """A sandbox and a temporary folder, for any number of tasks."""

    def __init__(self, limits: Limits = _DEFAULT_LIMITS) -> None:
        self._grader = Grader(limits, processes=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._grader.close()

    def task(
        self,
        database: File,
        gold: str | Sequence[str],
        *,
        hidden_databases: Iterable[File] = (),
        **options: Unpack[TaskOptions],
    ) -> Task:
        """A database is a SQLite file, a SQL script or a `postgresql://` URL.

        A file is read again only if it has changed, and a URL is copied once.
        Raises `InputError` if a file cannot be used or a gold fails.
        """
        given = checked(options, TaskOptions, "Referee.task")
        if not (source := Url.of(database) or FileVersion.of(database)):
            raise InputError(f"{Path(database).name}: No such file. Check the path.")
        visible = self._grader.databases.add(source, given.get("dialect", "sqlite"))
        with self._grader.pool.borrow() as sandbox:
            hidden = tuple(
                add_file(sandbox, path, name=path.name, schema_of=visible)
                for path in map(Path, hidden_databases)
            )
        golds = [gold] if isinstance(gold, str) else gold
        return Task(self._grader, task_of(visible, golds, given, hidden))


def grade(
    database: File,
    gold: str | Sequence[str],
    answer: str,
    *,
    rubric: str = "arena",
    hidden_databases: Iterable[File] = (),
    **options: Unpack[TaskOptions],
) -> Outcome:
    """Grade one answer. Each call builds the hidden databases anew: for many, use `Referee`."""
    with Referee() as referee:
        task = referee.task(database, gold, hidden_databases=hidden_databases, **options)
        return task.grade(answer, rubric=rubric)


def _outcome(graded: Graded | InputError, rules: Rules) -> Outcome:
    if isinstance(graded, InputError):
        raise InputError(str(graded))
    turn = advance(rules, [], graded)
    assert turn.verdict is not None, "an answer is always graded"
    return Outcome(
        turn.verdict, turn.reward, turn.breakdown, turn.feedback, graded.shown, graded.official
    )
