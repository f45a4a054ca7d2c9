"""Choosing which composed tasks make the suite."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

from referee.engines.tokens import words
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Skipped, TaskKind, TaskSpec
from referee.synthesis.grammar import Composed
from referee.synthesis.proposals import propose
from referee.tasks.building import build_tasks
from referee.tasks.result import BuildResult

LEAST_STRENGTH = 0.9
_PROPOSALS_A_CALL = 100
_PROPOSING_CPU_S = 1800
_BUILDS_A_ROUND = 400
_FEW = 5
"""When so few of a call's proposals are new, the grammar has run out of them."""
_SPLITS = ("train",) * 8 + ("dev", "test")

Report = Callable[[int, int], None]


@dataclass(frozen=True)
class Kept:
    task: TaskSpec
    built: BuildResult


def shape_of(sql: str) -> str:
    """A query without its constants: `x IN (1, 2)` and `x IN (3, 4)` have one shape."""
    return " ".join("?" if word[0] in "'0123456789" else word for word in words(sql))


def sound_tasks(
    sandbox: Sandbox,
    database: DatabaseSpec,
    wanted: int,
    seed: str,
    report: Report,
    kind: TaskKind = "read",
) -> list[Kept]:
    """`wanted` tasks that hidden databases protect, or fewer if the database yields no more."""
    proposals = _proposals(sandbox, database, seed, kind)
    kept: list[Kept] = []
    while len(kept) < wanted:
        # Always a prefix of one sequence, so more tasks from one seed begin with the fewer.
        size = min(max(wanted - len(kept), 2), _BUILDS_A_ROUND)
        tasks = [_task(composed, database, seed, kind) for composed in islice(proposals, size)]
        if not tasks:
            break
        for task, built in zip(
            tasks, build_tasks(tasks, sandbox.store, sandbox.limits), strict=True
        ):
            if not isinstance(built, Skipped) and _is_sound(built):
                kept.append(Kept(task, built))
                report(min(len(kept), wanted), wanted)
    return kept[:wanted]


def _is_sound(built: BuildResult) -> bool:
    return not built.warnings and built.strength >= LEAST_STRENGTH


def _proposals(
    sandbox: Sandbox, database: DatabaseSpec, seed: str, kind: TaskKind
) -> Iterator[Composed]:
    """Each shape once, and when the shapes run out, each gold once."""
    source = sandbox.store.path(database.sha256), database.notes, seed, kind
    calls = (
        sandbox.call(propose, *source, range(at, at + _PROPOSALS_A_CALL), cpu_s=_PROPOSING_CPU_S)
        for at in count(0, _PROPOSALS_A_CALL)
    )
    given: list[Composed] = []
    for identify in (shape_of, str):
        seen = {identify(composed.gold) for composed in given}
        for batch in calls:
            before = len(given)
            for composed in batch:
                if (identity := identify(composed.gold)) not in seen:
                    seen.add(identity)
                    given.append(composed)
                    yield composed
            if len(given) - before <= _FEW:
                break


def _task(composed: Composed, database: DatabaseSpec, seed: str, kind: TaskKind) -> TaskSpec:
    """The split follows the shape, so no two splits hold a query and its near copy."""
    digest = hashlib.sha256(f"{seed}:{shape_of(composed.gold)}".encode()).digest()
    return TaskSpec(
        id="",
        question=composed.question,
        database=database,
        kind=kind,
        golds=(composed.gold,),
        difficulty=composed.difficulty,
        split=_SPLITS[int.from_bytes(digest) % len(_SPLITS)],
        tags=composed.tags,
        decimals=2 if composed.rounds else None,
    )
