"""The queries that every server under measurement is sent."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.store import Store

BUILTIN = Path(__file__).parents[2] / "tasks_app" / "builtin"


@dataclass(frozen=True)
class Task:
    suite: str
    id: str
    gold: str
    database: str


@dataclass(frozen=True)
class Submission:
    suite: str
    task: str
    sql: str
    right: bool
    """Whether it is known to be."""


def read_tasks(path: Path, slug: str, store: Store) -> list[Task]:
    """Those whose gold is a SELECT on SQLite, which is all that the baseline can grade."""
    with Sandbox(store) as sandbox:
        tasks = read_suite(path, sandbox).tasks
    return [
        Task(slug, task.id, task.golds[0].strip("; \n"), str(store.path(task.database.sha256)))
        for task in tasks
        if task.kind == "read" and task.golds and task.database.dialect == "sqlite"
    ]


def builtin_tasks(store: Store) -> list[Task]:
    return [
        task for path in sorted(BUILTIN.iterdir()) for task in read_tasks(path, path.name, store)
    ]


class Workload:
    """Tasks at random. No two queries have the same text.

    `systems` holds each system's answers, in the order of the suite's file. Without them, every
    other answer is the gold, and the rest do its work and drop a row.
    """

    def __init__(self, tasks: Sequence[Task], systems: Sequence[Sequence[str]] = ()) -> None:
        self.tasks = tasks
        self._systems = systems
        self._numbers = itertools.count()
        self._random = random.Random(0)

    def next(self) -> Submission:
        number, task = next(self._numbers), self._random.choice(self.tasks)
        right = number % 2 == 0 and not self._systems
        if self._systems:
            sql = self._random.choice(self._systems)[int(task.id)]
        else:
            sql = task.gold if right else f"SELECT * FROM ({task.gold}\n) LIMIT -1 OFFSET 1"
        return Submission(task.suite, task.id, f"/* {number} */ {sql}", right)
