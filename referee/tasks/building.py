"""Turning an authored task into an answer key, with hidden databases chosen by mutation."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from referee.errors import InputError
from referee.hidden.examine.timer import LARGE_DATABASE_BYTES
from referee.limits import Limits
from referee.sandbox import Sandbox, SandboxPool
from referee.spec import Skipped, TaskSpec
from referee.store import Store
from referee.tasks.expected_results import build_without_gold
from referee.tasks.hashing import build_hash
from referee.tasks.result import BuildResult
from referee.types import Query, Verdict

_DEFAULT_LIMITS = Limits()
_GENERATOR_CPU_S = 60
_MOST_GRADED_IF_LARGE = 4


def build_each(
    tasks: Sequence[TaskSpec], pool: SandboxPool
) -> Generator[BuildResult | Skipped, None, None]:
    """Each task's result, in order. Closing it stops the builds that remain."""
    # Tasks that differ only in their wording share one build.
    jobs = list(map(build_hash, tasks))
    groups: dict[str, list[TaskSpec]] = {}
    for job, task in zip(jobs, tasks, strict=True):
        groups.setdefault(job, []).append(task)
    results: dict[str, Iterator[BuildResult | Skipped]] = {}
    with closing(pool.map(_build_or_skip, list(groups.values()))) as built:
        for job in jobs:
            if job not in results:
                results[job] = iter(next(built))
            yield next(results[job])


def build_tasks(
    tasks: Sequence[TaskSpec],
    store: Store,
    limits: Limits = _DEFAULT_LIMITS,
    *,
    processes: int | None = None,
) -> Iterator[BuildResult | Skipped]:
    """The same in a pool of its own. `processes` defaults to one a core."""
    with SandboxPool(store, limits, processes) as pool:
        yield from build_each(tasks, pool)


def build_task(task: TaskSpec, sandbox: Sandbox) -> BuildResult:
    """Raises `InputError` if the task cannot be played."""
    return _build_wordings([task], sandbox)[0]


def gold_cpu_s(task: TaskSpec, limits: Limits) -> float:
    """The most that a task's golds may take, with the runs that look for their ties."""
    runs = 5 * len(task.golds) * (1 + len(task.hidden_databases))
    return runs * (task.timeout_s or limits.ceilings.cpu_s)


def files_made(built: object, store: Store) -> Iterator[bytes]:
    """What `cache.pack` keeps with a build."""
    if isinstance(built, BuildResult):
        yield from map(store.read, (built.key, *built.hidden))


def _build_or_skip(sandbox: Sandbox, wordings: list[TaskSpec]) -> Sequence[BuildResult | Skipped]:
    try:
        return _build_wordings(wordings, sandbox)
    except InputError as error:
        return [Skipped(task.id, str(error)) for task in wordings]


def _build_wordings(wordings: list[TaskSpec], sandbox: Sandbox) -> list[BuildResult]:
    task = wordings[0]
    cpu_s = gold_cpu_s(task, sandbox.limits) + _GENERATOR_CPU_S + len(wordings)
    folder, limits = sandbox.store.folder, sandbox.limits
    built = sandbox.call(_build_in_child, wordings, folder, limits, cpu_s=cpu_s)
    if task.broken_query:
        [graded] = sandbox.grade([Query.of(built[0].key, task.broken_query)])
        if graded.verdict == Verdict.CORRECT:
            raise InputError("broken_query already solves the task")
    return [_with_survivors_graded(each, task, sandbox) for each in built]


def _with_survivors_graded(built: BuildResult, task: TaskSpec, sandbox: Sandbox) -> BuildResult:
    """Each runs on the visible database. On a large one, only the first few are counted."""
    if not built.edits_rows:
        return built
    is_large = sandbox.store.path(task.database.sha256).stat().st_size > LARGE_DATABASE_BYTES
    tried = built.survivors[: _MOST_GRADED_IF_LARGE if is_large else None]
    grades = sandbox.grade([Query.of(built.key, each.sql, rubric="binary") for each in tried])
    pairs = zip(tried, grades, strict=True)
    survivors = tuple(each for each, graded in pairs if graded.verdict == Verdict.CORRECT)
    killed = built.killed + len(tried) - len(survivors)
    return replace(built, mutants=killed + len(survivors), killed=killed, survivors=survivors)


def _build_in_child(wordings: list[TaskSpec], folder: Path, limits: Limits) -> list[BuildResult]:
    if not wordings[0].golds:
        return [build_without_gold(wordings[0], Store(folder))] * len(wordings)
    # Only the child needs sqlglot, which is slow to import.
    from referee.tasks.hidden_databases import build_hidden_databases

    return build_hidden_databases(wordings, folder, limits)
