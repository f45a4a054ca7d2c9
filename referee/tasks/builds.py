"""What a `Grader` has built for each task: in its memory, else in the cache, else made now."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from referee.errors import InputError, UnexpectedError
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.tasks.building import build_task, files_made
from referee.tasks.cache import Cache, name_of, pack, unpack
from referee.tasks.intake.user_databases import UserDatabases
from referee.tasks.result import BuildResult
from referee.tasks.visible_keys import (
    VisibleKey,
    has_visible_key,
    needs_hidden_databases,
    visible_keys,
)

Key = VisibleKey | BuildResult
Built = TypeVar("Built", VisibleKey, BuildResult)
_Make = Callable[[Sequence[TaskSpec], Sandbox], list[Built | InputError]]

_MOST_BYTES_REMEMBERED = 200_000_000


class _Unbuildable(InputError):
    """Our code failed on the task. That is not cached, since a later release may build it."""


class Builds:
    def __init__(self, databases: UserDatabases, cache: Cache | None) -> None:
        self._databases, self._cache = databases, cache
        self._remembered: dict[bytes, Any] = {}
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._remembered)

    def whole(self, sandbox: Sandbox, tasks: Sequence[TaskSpec]) -> list[BuildResult | InputError]:
        """Their files are then in the sandbox's store."""
        names = _names(tasks, BuildResult, sandbox)
        found = self._find(names, BuildResult, sandbox)
        found |= self._make(found, names, tasks, _whole_builds, sandbox)
        return [found[name] for name in names]

    def quickest_keys(self, sandbox: Sandbox, tasks: Sequence[TaskSpec]) -> list[Key | InputError]:
        """For each task its visible key, unless it needs a whole build or already has one."""
        exact = {place: task for place, task in enumerate(tasks) if needs_hidden_databases(task)}
        names = _names(list(exact.values()), BuildResult, sandbox)
        built = self._find(names, BuildResult, sandbox)
        keys: dict[int, Key | InputError] = {
            place: found
            for place, name in zip(exact, names, strict=True)
            if isinstance(found := built.get(name), BuildResult)
        }
        for is_visible, get in ((True, self._visible), (False, self.whole)):
            left = [n for n, task in enumerate(tasks) if has_visible_key(task) == is_visible]
            left = [place for place in left if place not in keys]
            keys.update(zip(left, get(sandbox, [tasks[place] for place in left]), strict=True))
        return [keys[place] for place in range(len(tasks))]

    def _visible(
        self, sandbox: Sandbox, tasks: Sequence[TaskSpec]
    ) -> list[VisibleKey | InputError]:
        names = _names(tasks, VisibleKey, sandbox)
        found = self._find(names, VisibleKey, sandbox)
        found |= self._make(found, names, tasks, visible_keys, sandbox)
        return [found[name] for name in names]

    def _find(
        self, names: list[bytes], kind: type[Built], sandbox: Sandbox
    ) -> dict[bytes, Built | InputError]:
        found: dict[bytes, Built | InputError] = {
            name: known for name in names if (known := self._remembered.get(name))
        }
        for name, entry in self._cache.get({*names} - {*found}).items() if self._cache else ():
            if value := unpack(name, entry, kind, sandbox.store):
                found[name] = self._remember(name, value)
        return found

    def _make(
        self,
        found: dict[bytes, Built | InputError],
        names: list[bytes],
        tasks: Sequence[TaskSpec],
        make: _Make[Built],
        sandbox: Sandbox,
    ) -> dict[bytes, Built | InputError]:
        missing = {name: task for name, task in zip(names, tasks, strict=True) if name not in found}
        if not missing:
            return {}
        bare = list(map(_without_labels, missing.values()))
        made = dict(zip(missing, _guarded(make, bare, sandbox), strict=True))
        self._databases.check_tasks(bare)
        if self._cache:
            self._cache.put(
                {
                    name: pack(name, value, files_made(value, sandbox.store))
                    for name, value in made.items()
                    if not isinstance(value, _Unbuildable)
                }
            )
        return {name: self._remember(name, value) for name, value in made.items()}

    def _remember(self, name: bytes, value: Built | InputError) -> Built | InputError:
        self._bytes += len(value.content) if isinstance(value, VisibleKey) else 0
        if self._bytes > _MOST_BYTES_REMEMBERED:
            self._bytes = 0
            self._remembered.update(dict.fromkeys(list(self._remembered)))
        self._remembered[name] = value
        return value


def _names(tasks: Sequence[TaskSpec], kind: type[Key], sandbox: Sandbox) -> list[bytes]:
    return [name_of((kind.__name__, _without_labels(task)), sandbox.limits) for task in tasks]


def _without_labels(task: TaskSpec) -> TaskSpec:
    """The DDL is most of a task's size, and follows from its database's digest."""
    return replace(task, id="", database=replace(task.database, name="", ddl="", notes={}))


def _whole_builds(tasks: Sequence[TaskSpec], sandbox: Sandbox) -> list[BuildResult | InputError]:
    builds: list[BuildResult | InputError] = []
    for task in tasks:
        try:
            builds.append(build_task(task, sandbox))
        except InputError as error:
            builds.append(InputError(str(error)))
    return builds


def _guarded(
    make: _Make[Built], tasks: list[TaskSpec], sandbox: Sandbox
) -> list[Built | InputError]:
    """One gold that our code cannot handle must not end a training run."""
    try:
        return make(tasks, sandbox)
    except UnexpectedError as error:
        if len(tasks) == 1:
            return [_Unbuildable(f"the task could not be built: {str(error).splitlines()[-1]}")]
    return [value for task in tasks for value in _guarded(make, [task], sandbox)]
