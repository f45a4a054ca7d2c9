"""Turning an authored task into an answer key, with hidden databases chosen by mutation."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee.answer_key import Wording
from referee.errors import InputError, OutOfTime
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
_FEWEST_TO_SHARE = 3
_ALREADY_SOLVED = "broken_query already solves the task"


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
    [built] = _build_wordings([task], sandbox)
    if built is None:
        raise InputError(_ALREADY_SOLVED)
    return built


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
        builds = _build_wordings(wordings, sandbox)
    except InputError as error:
        return [Skipped(task.id, str(error)) for task in wordings]
    pairs = zip(wordings, builds, strict=True)
    return [built or Skipped(task.id, _ALREADY_SOLVED) for task, built in pairs]


def _build_wordings(wordings: list[TaskSpec], sandbox: Sandbox) -> list[BuildResult | None]:
    """None for a wording that the task's broken query already answers."""
    task = wordings[0]
    cpu_s = gold_cpu_s(task, sandbox.limits) + _GENERATOR_CPU_S + len(wordings)
    folder, limits = sandbox.store.folder, sandbox.limits
    builds = sandbox.call(_build_in_child, wordings, folder, limits, cpu_s=cpu_s)
    solved: Sequence[list[bool]] = [[False]] * len(builds)
    if task.broken_query:
        solved = _passes([task.broken_query], wordings, builds, sandbox)
    if builds[0].edits_rows:
        builds = _with_survivors_graded(wordings, builds, sandbox)
    return [None if is_solved else built for built, [is_solved] in zip(builds, solved, strict=True)]


def _with_survivors_graded(
    wordings: list[TaskSpec], builds: list[BuildResult], sandbox: Sandbox
) -> list[BuildResult]:
    """Each runs on the visible database. On a large one, only the first few are counted."""
    size = sandbox.store.path(wordings[0].database.sha256).stat().st_size
    tried = builds[0].survivors[: _MOST_GRADED_IF_LARGE if size > LARGE_DATABASE_BYTES else None]
    graded = []
    verdicts = _passes([each.sql for each in tried], wordings, builds, sandbox)
    for built, passes in zip(builds, verdicts, strict=True):
        survivors = tuple(compress(tried, passes))
        killed = built.killed + len(tried) - len(survivors)
        mutants = killed + len(survivors)
        graded.append(replace(built, mutants=mutants, killed=killed, survivors=survivors))
    return graded


def _passes(
    answers: list[str], wordings: list[TaskSpec], builds: list[BuildResult], sandbox: Sandbox
) -> list[list[bool]]:
    """For each wording, whether each answer is correct."""

    @cache
    def under(key: str) -> list[bool]:
        grades = sandbox.grade([Query.of(key, sql, rubric="binary") for sql in answers])
        return [graded.verdict == Verdict.CORRECT for graded in grades]

    if builds[0].edits_rows and len(wordings) >= _FEWEST_TO_SHARE:
        stated = list(map(Wording.of, wordings))
        work = stated, builds[0].key, answers, sandbox.store.folder, sandbox.limits
        # An answer that has its process killed is left to `grade`, which goes on after it.
        with suppress(OutOfTime):
            return sandbox.call(_passes_in_child, *work, cpu_s=_GENERATOR_CPU_S)
    return [under(built.key) for built in builds]


def _passes_in_child(*work: Any) -> list[list[bool]]:
    from referee.tasks.shared_verdicts import passes_under_each

    return passes_under_each(*work)


def _build_in_child(wordings: list[TaskSpec], folder: Path, limits: Limits) -> list[BuildResult]:
    if not wordings[0].golds:
        return [build_without_gold(wordings[0], Store(folder))] * len(wordings)
    # Only the child needs sqlglot, which is slow to import.
    from referee.tasks.hidden_databases import build_hidden_databases

    return build_hidden_databases(wordings, folder, limits)
