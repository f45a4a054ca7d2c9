"""Whole suites of generated tasks."""

import secrets
from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from referee.engines import engine_for
from referee.errors import InputError
from referee.hidden.writes.checks import check_size
from referee.sandbox import Sandbox
from referee.spec import ENGINE_NAMES, DatabaseSpec, Skipped, SuiteSpec, TaskSpec
from referee.synthesis.repairs import repair_task
from referee.synthesis.selection import Report, sound_tasks
from referee.tasks.building import build_tasks

Kind = Literal["read", "repair", "write"]
MOST_TASKS = 100_000


def new_seed() -> str:
    """128 bits: whoever knows a suite's seed and its database can make all its golds."""
    return secrets.token_hex(16)


def generate_suite(
    sandbox: Sandbox, database: DatabaseSpec, tasks: int, seed: str, kind: Kind, report: Report
) -> SuiteSpec:
    """It has fewer than `tasks` if the database yields no more, and holds nothing of the seed."""
    if kind == "write":
        if not engine_for(database.dialect).runs_writes:
            name = ENGINE_NAMES[database.dialect]
            raise InputError(f"Write tasks run on SQLite only, not on {name}.")
        check_size(database, sandbox.store)
    kept = sound_tasks(
        sandbox, database, tasks, seed, report, "write" if kind == "write" else "read"
    )
    specs = [
        repair_task(one.task, one.built.key, sandbox, seed) if kind == "repair" else one.task
        for one in kept
    ]
    numbered = [replace(task, id=f"{kind}_{n:04}") for n, task in enumerate(filter(None, specs), 1)]
    if not numbered:
        raise InputError(
            f"{database.name} yields no task. It needs a table with a few rows, and columns of "
            "names, categories, numbers or ISO dates."
        )
    return SuiteSpec(
        name=f"{database.name}: generated {kind} tasks",
        description=f"Composed by SQLArena from the schema and the rows of {database.name}.",
        tasks=tuple(numbered),
    )


def repair_suite(
    sandbox: Sandbox, suite: SuiteSpec, tasks: int, seed: str, report: Report
) -> SuiteSpec:
    """The first `tasks` tasks of a suite whose golds can be broken, as repair tasks."""
    repairs: list[TaskSpec] = []
    for task in _repairs(sandbox, suite, seed):
        repairs.append(task)
        report(len(repairs), tasks)
        if len(repairs) == tasks:
            break
    if not repairs:
        raise InputError(f"No gold of {suite.name} could be built and broken.")
    return replace(
        suite,
        name=f"{suite.name}: repair tasks",
        tasks=tuple(repairs),
        skipped=(),
        source_length=None,
    )


def _repairs(sandbox: Sandbox, suite: SuiteSpec, seed: str) -> Iterator[TaskSpec]:
    """A gold with a warning may itself be wrong, and so is no model of a repair."""
    built = build_tasks(suite.tasks, sandbox.store, sandbox.limits)
    for task, result in zip(suite.tasks, built, strict=True):
        if isinstance(result, Skipped) or result.warnings:
            continue
        if repair := repair_task(task, result.key, sandbox, seed):
            yield repair
