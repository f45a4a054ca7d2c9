"""Answer keys with no hidden database. One costs little more than running its gold.

They are built many to a call, and travel with the queries that need them, so none is a file.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, msgpack

from referee.answer_key import AnswerKey
from referee.errors import InputError, OutOfTime
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.sandbox.meter import die_after
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import gold_cpu_s


class VisibleKey(Struct, frozen=True, array_like=True):
    digest: str
    content: bytes


def has_visible_key(task: TaskSpec) -> bool:
    """Any other task has checks or databases that only a whole build takes in."""
    is_curated = task.hidden_databases or task.database.invariants or task.broken_query
    return task.kind == "read" and bool(task.golds) and not is_curated


def needs_hidden_databases(task: TaskSpec) -> bool:
    """Whether an answer that passes the task's visible key may yet be wrong."""
    return task.exact_gold or task.kind == "write"


def visible_keys(tasks: Sequence[TaskSpec], sandbox: Sandbox) -> list[VisibleKey | InputError]:
    if not tasks:
        return []
    store, limits = sandbox.store, sandbox.limits
    try:
        return sandbox.call(_build_all, tasks, store.folder, limits, cpu_s=limits.cpu_s)
    except OutOfTime as error:
        if len(tasks) == 1:
            return [InputError(f"gold_sql fails: {error}")]
    return [key for task in tasks for key in visible_keys([task], sandbox)]


def _build_all(
    tasks: Sequence[TaskSpec], folder: Path, limits: Limits
) -> list[VisibleKey | InputError]:
    store = Store(folder)
    return [_build(task, store, limits) for task in tasks]


def _build(task: TaskSpec, store: Store, limits: Limits) -> VisibleKey | InputError:
    die_after(gold_cpu_s(task, limits) + limits.cpu_s)
    try:
        content = msgpack.encode(AnswerKey.build(task, (), store, limits))
    except InputError as error:
        return error
    return VisibleKey(hashlib.sha256(content).hexdigest(), content)
