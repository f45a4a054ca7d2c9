"""The one core under `Referee`, `Reward`, `LocalEnvironment` and `eval`: grading with no server."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from referee.errors import InputError
from referee.grading.query_features import restates
from referee.limits import Limits
from referee.sandbox import Sandbox, SandboxPool
from referee.spec import TaskSpec
from referee.store import Store, temporary_folder
from referee.tasks.builds import Builds, Key
from referee.tasks.cache import Cache
from referee.tasks.intake.user_databases import UserDatabases
from referee.tasks.result import BuildResult
from referee.tasks.searches import kept_searches
from referee.tasks.visible_keys import VisibleKey, needs_hidden_databases
from referee.types import Graded, Query, Verdict

Answers = tuple[TaskSpec, Sequence[str]]
"""A task, and answers to it."""
Grades = dict[str, Graded | InputError]
Value = TypeVar("Value")

_ABANDONED_AFTER_S = 86_400
"""On a network file system, one machine may not see another's lock on a folder."""
_LARGEST_CHUNK = 256
_DEFAULT_LIMITS = Limits()


class Grader:
    """Builds each task when it is first needed. Threads may share one; a fork needs its own.

    Its store is a temporary folder. Only what is in the `cache` outlives it.
    """

    def __init__(
        self,
        limits: Limits = _DEFAULT_LIMITS,
        *,
        cache: Cache | None = None,
        processes: int | None = None,
    ) -> None:
        resources = ExitStack()
        self.close = weakref.finalize(self, resources.close)
        self.store = Store(Path(resources.enter_context(_folder(cache))).resolve())
        self.pool = resources.enter_context(SandboxPool(self.store, limits, processes))
        self.databases = UserDatabases(self.pool, cache)
        self._builds, self._cache = Builds(self.databases, cache), cache

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many tasks and databases it holds."""
        return len(self._builds) + len(self.databases)

    def grade(self, tasks: Sequence[Answers], rubric: str = "arena") -> list[Grades]:
        """For each task, its answers' grades, or why it cannot be graded. On all the cores."""
        grades: list[Grades] = [{} for _ in tasks]
        chunks = list(_chunks(tasks, self.pool.processes))
        work = partial(self.grade_in, rubric=rubric)
        with closing(self.pool.map(work, [list(chunk.values()) for chunk in chunks])) as done:
            for chunk, graded in zip(chunks, done, strict=True):
                for place, some in zip(chunk, graded, strict=True):
                    grades[place] |= some
        return grades

    def grade_in(self, sandbox: Sandbox, tasks: Sequence[Answers], rubric: str) -> list[Grades]:
        """The same in one of the pool's sandboxes."""
        specs = [task for task, _ in tasks]
        keys = self._builds.quickest_keys(sandbox, specs)
        grades = self._graded(sandbox, keys, [answers for _, answers in tasks], rubric)
        unsettled = {
            place: answers
            for place, (task, key) in enumerate(zip(specs, keys, strict=True))
            if isinstance(key, VisibleKey) and (answers := _unsettled(task, grades[place]))
        }
        builds = self._builds.whole(sandbox, [specs[place] for place in unsettled])
        again = self._graded(sandbox, builds, list(unsettled.values()), rubric)
        for place, some in zip(unsettled, again, strict=True):
            grades[place] |= some
        self.databases.check_tasks(specs)
        return grades

    def build(self, task: TaskSpec, sandbox: Sandbox | None = None) -> BuildResult:
        """The whole build, with its strength and warnings. Raises `InputError`."""
        with nullcontext(sandbox) if sandbox else self.pool.borrow() as lent:
            return _sound(self._builds.whole(lent, [task])[0])

    def key(self, task: TaskSpec, sandbox: Sandbox) -> str:
        """A key in the store that gives every verdict, for evidence. Raises `InputError`."""
        if needs_hidden_databases(task):
            return self.build(task, sandbox).key
        key = _sound(self._builds.quickest_keys(sandbox, [task])[0])
        return self.store.put(key.content) if isinstance(key, VisibleKey) else key.key

    def _graded(
        self,
        sandbox: Sandbox,
        keys: Sequence[Key | InputError],
        answers: Sequence[Sequence[str]],
        rubric: str,
    ) -> list[Grades]:
        queries = [
            Query.of(key.digest if isinstance(key, VisibleKey) else key.key, sql, rubric=rubric)
            for key, some in zip(keys, answers, strict=True)
            if not isinstance(key, InputError)
            for sql in some
        ]
        unstored = {key.digest: key.content for key in keys if isinstance(key, VisibleKey)}
        with kept_searches(self._cache, {query.key for query in queries}, sandbox) as searched:
            graded = iter(sandbox.grade(queries, unstored, searched))
        return [
            {sql: key if isinstance(key, InputError) else next(graded) for sql in some}
            for key, some in zip(keys, answers, strict=True)
        ]


def _unsettled(task: TaskSpec, grades: Grades) -> list[str]:
    """The answers that only the task's hidden databases can tell from its gold."""
    return [
        sql
        for sql, graded in (grades.items() if needs_hidden_databases(task) else ())
        if isinstance(graded, Graded) and graded.verdict == Verdict.CORRECT
        if not any(restates(sql, gold) for gold in task.golds)
    ]


def _sound(value: Value | InputError) -> Value:
    if isinstance(value, InputError):
        raise InputError(str(value))
    return value


def _chunks(tasks: Sequence[Answers], processes: int) -> Iterator[dict[int, Answers]]:
    """Each distinct answer, under its task's place. Those on one database follow each other.

    Large chunks come first, to save messages, then ever smaller, so that all cores end together.
    """
    distinct = [list(dict.fromkeys(answers)) for _, answers in tasks]
    left = total = sum(map(len, distinct))
    share = min(_LARGEST_CHUNK, -(-total // processes))
    chunk: dict[int, Answers] = {}
    size = 0
    for place in sorted(range(len(tasks)), key=lambda place: tasks[place][0].database.sha256):
        # Each sandbox that is sent a task may have to build it, so few tasks are divided.
        for answers in _parts(distinct[place], share):
            chunk[place] = tasks[place][0], answers
            size += len(answers)
            if size >= min(share, left // (2 * processes - 1)):
                yield chunk
                chunk, left, size = {}, left - size, 0


def _parts(answers: list[str], size: int) -> Iterable[list[str]]:
    return (answers[start : start + size] for start in range(0, len(answers), size or 1))


@contextmanager
def _folder(cache: Cache | None) -> Iterator[str]:
    """Beside the cache, where the next process finds it if this one is killed."""
    if cache is None:
        with temporary_folder("sqlarena-") as folder:
            yield folder
    else:
        (parent := Store(cache.folder)).delete_abandoned(_ABANDONED_AFTER_S)
        with parent.scratch() as folder:
            yield folder
