"""A corpus once its hidden databases are built."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.hidden_databases.corpora import CORPORA, Corpus
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_tasks
from referee.tasks.result import BuildResult
from referee.types import Graded, Query


@dataclass(frozen=True)
class Published:
    corpus: Corpus
    tasks: list[TaskSpec]
    built: dict[str, BuildResult]
    store: Store
    seconds: float
    cpu_s: float

    def grade(self, answers: Sequence[tuple[str, str]]) -> list[Graded]:
        """Grade pairs of a task's id and an answer, as a client's would be."""
        with Sandbox(self.store) as sandbox:
            return sandbox.grade([Query.of(self.built[task].key, sql) for task, sql in answers])


def publish(name: str, data: Path, folder: Path, every: int = 1) -> Published:
    store, started, cpu_before = Store(folder), time.perf_counter(), _cpu_s()
    with Sandbox(store) as sandbox:
        corpus = CORPORA[name](data, sandbox)
    tasks = corpus.tasks[::every]
    built = {}
    for task, outcome in zip(tasks, build_tasks(tasks, store), strict=True):
        if not isinstance(outcome, BuildResult):
            raise SystemExit(f"{name}, task {task.id}: {outcome.reason}")
        built[task.id] = outcome
    seconds = time.perf_counter() - started
    return Published(corpus, tasks, built, store, seconds, _cpu_s() - cpu_before)


def _cpu_s() -> float:
    """This process and the children that have ended."""
    return sum(os.times()[:4])
