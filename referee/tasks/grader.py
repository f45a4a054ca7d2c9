"""The one core under `Referee`, `Reward`, `LocalEnvironment` and `eval`: grading with no server."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from referee.errors import InputError, UnexpectedError
from referee.limits import Limits
from referee.sandbox import Sandbox, SandboxPool
from referee.spec import TaskSpec
from referee.store import Store, temporary_folder
from referee.tasks.building import build_task, files_made
from referee.tasks.cache import Cache, name_of, pack, unpack
from referee.tasks.result import BuildResult
from referee.tasks.user_databases import UserDatabases
from referee.types import Graded, Intent, Query

Answers = tuple[TaskSpec, Sequence[str]]
"""A task, and answers to it."""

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
        self._cache, self._limits = cache, limits
        self._built: dict[bytes, BuildResult | InputError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many tasks and databases it holds."""
        return len(self._built) + len(self.databases)

    def grade(
        self, tasks: Sequence[Answers], intent: Intent = Intent.ANSWER, rubric: str = "arena"
    ) -> list[dict[str, Graded | InputError]]:
        """For each task, its answers' grades, or why it cannot be graded. On all the cores."""
        grades: list[dict[str, Graded | InputError]] = [{} for _ in tasks]
        chunks = list(_chunks(tasks, self.pool.processes))
        work = partial(self.grade_in, intent=intent, rubric=rubric)
        with closing(self.pool.map(work, [list(chunk.values()) for chunk in chunks])) as done:
            for chunk, graded in zip(chunks, done, strict=True):
                for place, some in zip(chunk, graded, strict=True):
                    grades[place] |= some
        return grades

    def grade_in(
        self, sandbox: Sandbox, tasks: Sequence[Answers], intent: Intent, rubric: str
    ) -> list[dict[str, Graded | InputError]]:
        """The same in one of the pool's sandboxes."""
        specs = [task for task, _ in tasks]
        builds = self.builds_in(sandbox, specs)
        queries = [
            Query.of(built.key, sql, intent, rubric)
            for built, (_, answers) in zip(builds, tasks, strict=True)
            if isinstance(built, BuildResult)
            for sql in answers
        ]
        graded = iter(sandbox.grade(queries))
        self.databases.check(task.database for task in specs)
        return [
            {sql: built if isinstance(built, InputError) else next(graded) for sql in answers}
            for built, (_, answers) in zip(builds, tasks, strict=True)
        ]

    def build(self, task: TaskSpec) -> BuildResult:
        """The whole build, with its strength and warnings. Raises `InputError`."""
        with self.pool.borrow() as sandbox:
            [built] = self.builds_in(sandbox, [task])
        if isinstance(built, InputError):
            raise InputError(str(built))
        return built

    def builds_in(
        self, sandbox: Sandbox, tasks: Sequence[TaskSpec]
    ) -> list[BuildResult | InputError]:
        names = [name_of(_without_labels(task), self._limits) for task in tasks]
        found = {name: self._built.get(name) for name in names}
        missing = {name: task for name, task in zip(names, tasks, strict=True) if not found[name]}
        for name, entry in self._cache.get(missing).items() if self._cache else ():
            found[name] = unpack(name, entry, BuildResult, self.store)
        entries = {}
        for name, task in missing.items():
            if not found[name]:
                found[name] = built = _built(task, sandbox)
                if self._cache and not isinstance(built, _Unbuildable):
                    entries[name] = pack(name, built, files_made(built, self.store))
        self.databases.check(task.database for task in missing.values())
        if self._cache:
            self._cache.put(entries)
        self._built |= {name: built for name, built in found.items() if built}
        return [self._built[name] for name in names]


def _built(task: TaskSpec, sandbox: Sandbox) -> BuildResult | InputError:
    try:
        return build_task(task, sandbox)
    except InputError as error:
        return InputError(str(error))
    except UnexpectedError as error:
        # One gold that the generator cannot handle must not end a training run.
        return _Unbuildable(f"the task could not be built: {str(error).splitlines()[-1]}")


class _Unbuildable(InputError):
    """It is not cached, since a later release may build it."""


def _without_labels(task: TaskSpec) -> TaskSpec:
    """The DDL is most of a task's size, and follows from its database's digest."""
    return replace(task, id="", database=replace(task.database, name="", ddl="", notes={}))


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
