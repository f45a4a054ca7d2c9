"""Turning an authored task into an answer key, with hidden databases chosen by mutation."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import LifoQueue
from typing import Self

from referee.cores import cores
from referee.errors import InputError
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.spec import Skipped, TaskSpec
from referee.store import Store
from referee.tasks.expected_results import build_without_gold
from referee.tasks.hashing import seed_of
from referee.tasks.result import BuildResult
from referee.types import Intent, Query, Verdict

_DEFAULT_LIMITS = Limits()
_GENERATOR_CPU_S = 60
_MOST_PROCESSES = 8
_BUILDS_A_PROCESS = 6
"""Starting a sandbox and importing the generator there costs about this many small builds."""


class Builder:
    """Builds in several sandboxes at once, and keeps them from one call to the next."""

    def __init__(
        self, store: Store, limits: Limits = _DEFAULT_LIMITS, *, processes: int | None = None
    ) -> None:
        """`processes` defaults to one a core."""
        self.store = store
        count = processes or min(cores(), _MOST_PROCESSES)
        self._sandboxes = [Sandbox(store, limits) for _ in range(count)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for sandbox in self._sandboxes:
            sandbox.close()

    def build(self, tasks: Sequence[TaskSpec]) -> Generator[BuildResult | Skipped, None, None]:
        """Each task's result, in order. Exhaust or close it before the next call."""
        idle: LifoQueue[Sandbox] = LifoQueue()
        for sandbox in self._sandboxes:
            idle.put(sandbox)

        def work(wordings: list[TaskSpec]) -> list[BuildResult]:
            sandbox = idle.get()
            try:
                return _build_wordings(wordings, sandbox)
            finally:
                idle.put(sandbox)

        # Tasks that differ only in their wording share one build.
        groups: dict[tuple[str, str], list[TaskSpec]] = {}
        places = []
        for task in tasks:
            job = seed_of(task), task.broken_query
            places.append((job, len(groups.setdefault(job, []))))
            groups[job].append(task)
        processes = min(len(self._sandboxes), 1 + len(groups) // _BUILDS_A_PROCESS)
        threads = ThreadPoolExecutor(processes, thread_name_prefix="build")
        try:
            futures = {job: threads.submit(work, wordings) for job, wordings in groups.items()}
            for (job, place), task in zip(places, tasks, strict=True):
                try:
                    yield futures[job].result()[place]
                except InputError as error:
                    yield Skipped(task.id, str(error))
        finally:
            threads.shutdown(cancel_futures=True)


def build_tasks(
    tasks: Sequence[TaskSpec],
    store: Store,
    limits: Limits = _DEFAULT_LIMITS,
    *,
    processes: int | None = None,
) -> Iterator[BuildResult | Skipped]:
    """Build each task and yield them in order. `processes` defaults to one a core."""
    with Builder(store, limits, processes=processes) as builder:
        yield from builder.build(tasks)


def build_task(task: TaskSpec, sandbox: Sandbox) -> BuildResult:
    """Raises `InputError` if the task cannot be played."""
    return _build_wordings([task], sandbox)[0]


def _build_wordings(wordings: list[TaskSpec], sandbox: Sandbox) -> list[BuildResult]:
    task = wordings[0]
    runs = 5 * len(task.golds) * (1 + len(task.hidden_databases))
    cpu_s = (
        runs * (task.timeout_s or sandbox.limits.ceilings.cpu_s) + _GENERATOR_CPU_S + len(wordings)
    )
    folder, limits = sandbox.store.folder, sandbox.limits
    built = sandbox.call(_build_in_child, wordings, folder, limits, cpu_s=cpu_s)
    _check_verdicts(task, built[0].key, sandbox)
    return built


def _check_verdicts(task: TaskSpec, key: str, sandbox: Sandbox) -> None:
    """Each gold must be graded correct, as a player's copy of it would be, and no broken query."""
    for graded in sandbox.grade([Query.of(key, gold, Intent.GOLD) for gold in task.golds]):
        if graded.verdict != Verdict.CORRECT:
            raise InputError(
                f"gold_sql is graded {graded.verdict} on its own task."
                " It must give the same result each time, within the task's limits"
            )
    if task.broken_query:
        [graded] = sandbox.grade([Query.of(key, task.broken_query)])
        if graded.verdict == Verdict.CORRECT:
            raise InputError("broken_query already solves the task")


def _build_in_child(wordings: list[TaskSpec], folder: Path, limits: Limits) -> list[BuildResult]:
    if not wordings[0].golds:
        return [build_without_gold(wordings[0], Store(folder))] * len(wordings)
    # Only the child needs sqlglot, which is slow to import.
    from referee.tasks.pipeline import build_hidden_databases

    return build_hidden_databases(wordings, folder, limits)
