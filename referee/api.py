"""The referee alone: a database file, a gold and an answer in, a verdict out."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from math import inf
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self, TypedDict, Unpack, get_args

from msgspec import Struct

from referee.errors import InputError
from referee.grading.official import OFFICIAL_RULES
from referee.limits import Limits
from referee.rules.episode import Rules, advance
from referee.rules.rubrics import RUBRICS
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Duplicates, TaskKind, TaskSpec
from referee.store import Store
from referee.tasks.databases import add_file
from referee.tasks.result import BuildResult
from referee.types import Counterexample, Difference, Graded, Query, Shown, Verdict

File = str | PathLike[str]
_DEFAULT_LIMITS = Limits()


class TaskOptions(TypedDict, total=False):
    """As in a suite file."""

    question: str
    hint: str
    kind: TaskKind
    duplicates: Duplicates
    ordered: bool | None
    column_order: bool
    decimals: int | None
    clock: str
    timeout_s: float | None
    official: Literal["spider", "bird", "spider2"]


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
    """A gold with its hidden databases built. It lasts as long as its `Referee` is open."""

    def __init__(self, sandbox: Sandbox, prepared: BuildResult) -> None:
        self._sandbox = sandbox
        self.prepared = prepared

    def grade(self, answer: str, *, rubric: str = "arena") -> Outcome:
        return self.grade_many([answer], rubric=rubric)[0]

    def grade_many(self, answers: Iterable[str], *, rubric: str = "arena") -> list[Outcome]:
        if rubric not in RUBRICS:
            raise InputError(f"there is no rubric {rubric!r}. Choose from {', '.join(RUBRICS)}.")
        if isinstance(answers, str):
            raise TypeError("grade_many takes a list of answers. For one, call grade.")
        queries = [Query.of(self.prepared.key, answer, rubric=rubric) for answer in answers]
        distinct = list(dict.fromkeys(queries))
        graded = dict(zip(distinct, self._sandbox.grade(distinct), strict=True))
        return [_outcome(graded[query], rubric) for query in queries]

    def difference(self, answer: str) -> Difference | None:
        """The first database on which an answer and the gold differ. It shows hidden rows."""
        return self._sandbox.difference(self.prepared.key, answer)

    def counterexample(self, answer: str) -> Counterexample | None:
        """A few rows on which an answer and the gold differ. Keep it from the model.

        None for an answer that is correct or does not run.
        """
        return self._sandbox.counterexample(self.prepared.key, answer)


class Referee:
    """A sandbox and a temporary folder, for any number of tasks. One thread at a time."""

    def __init__(self, limits: Limits = _DEFAULT_LIMITS) -> None:
        self._resources = ExitStack()
        folder = self._resources.enter_context(TemporaryDirectory(prefix="referee-"))
        self._sandbox = self._resources.enter_context(Sandbox(Store(Path(folder)), limits))
        self._databases: dict[Path, DatabaseSpec] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def task(
        self,
        database: File,
        gold: str | Sequence[str],
        *,
        hidden_databases: Iterable[File] = (),
        **options: Unpack[TaskOptions],
    ) -> Task:
        """Build a task. A database is a SQLite file or a SQL script, read on its first use.

        Raises `InputError` if a file cannot be used or a gold fails.
        """
        # Every child imports this module as it starts, and few of them build a task.
        from referee.tasks.building import build_task

        golds = (gold,) if isinstance(gold, str) else tuple(gold)
        _check(golds, options)
        visible = self._visible(Path(database).absolute())
        hidden = tuple(
            add_file(self._sandbox, path, name=path.name, schema_of=visible)
            for path in map(Path, hidden_databases)
        )
        options.setdefault("question", "")
        spec = TaskSpec(
            id="task", database=visible, golds=golds, hidden_databases=hidden, **options
        )
        return Task(self._sandbox, build_task(spec, self._sandbox))

    def _visible(self, path: Path) -> DatabaseSpec:
        if path not in self._databases:
            self._databases[path] = add_file(self._sandbox, path, name=path.name)
        return self._databases[path]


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


def _check(golds: Sequence[str], options: TaskOptions) -> None:
    if not golds:
        raise InputError("a task needs at least one gold.")
    if (official := options.get("official")) and official not in OFFICIAL_RULES:
        raise InputError(f"official must be one of {', '.join(OFFICIAL_RULES)}.")
    if options.get("duplicates", "count") not in get_args(Duplicates):
        raise InputError(f"duplicates must be one of {', '.join(get_args(Duplicates))}.")
    if options.get("kind", "read") not in get_args(TaskKind):
        raise InputError(f"kind must be one of {', '.join(get_args(TaskKind))}.")
    for name in ("question", "hint"):
        if not isinstance(options.get(name, ""), str):
            raise InputError(f"{name} must be text. Leave it out if there is none.")
    if (timeout_s := options.get("timeout_s")) is not None and not 0 < timeout_s < inf:
        raise InputError("timeout_s must be a number of seconds above 0.")


def _outcome(graded: Graded, rubric: str) -> Outcome:
    turn = advance(Rules(rubric, max_attempts=1), [], graded)
    assert turn.verdict is not None, "an answer is always graded"
    return Outcome(
        turn.verdict, turn.reward, turn.breakdown, turn.feedback, graded.shown, graded.official
    )
