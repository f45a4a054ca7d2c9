"""A corpus once its hidden databases are built."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from benchmarks.hidden_databases.corpora import CORPORA, Corpus
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.result import BuildResult
from referee.types import Graded, Query


@dataclass(frozen=True)
class Published:
    corpus: Corpus
    tasks: list[TaskSpec]
    built: dict[str, BuildResult]
    store: Store
    cpu_s: float

    def grade(self, answers: Sequence[tuple[str, str]]) -> list[Graded]:
        """Grade pairs of a task's id and an answer, as a client's would be."""
        with Sandbox(self.store) as sandbox:
            return sandbox.grade([Query.of(self.built[task].key, sql) for task, sql in answers])


def publish(name: str, data: Path, folder: Path, every: int = 1) -> Published:
    """Every task is held to the exact standard. One sandbox builds them, so its CPU is the cost."""
    with Sandbox(store := Store(folder)) as sandbox:
        corpus = CORPORA[name](data, sandbox)
        tasks = [replace(task, exact_gold=True) for task in corpus.tasks[::every]]
        before = sandbox.call(time.process_time, cpu_s=5)
        built = {task.id: build_task(task, sandbox) for task in tasks}
        cpu_s = sandbox.call(time.process_time, cpu_s=5) - before
    return Published(corpus, tasks, built, store, cpu_s)
