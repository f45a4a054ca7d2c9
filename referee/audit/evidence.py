"""A task's doubts, from its gold and from systems' answers on its visible database."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from referee.audit.digests import digest_rows
from referee.audit.doubts import Agreement, Doubts, ModelAnswer, alike
from referee.compare.display.shown import show
from referee.engines import Database, QueryFailed, Result, Row, Value, cpu_time, open_database
from referee.errors import OutOfTime, UnexpectedError
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.sandbox.meter import die_after
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.result import GoldWarning
from referee.types import Shown

_STARTING_CPU_S = 30
_PLACES = range(1, 9)


class AnswerResult(Struct, frozen=True):
    """An answer's result. `is_golds` also holds if it differs from a gold's only by rounding."""

    digest: str
    shown: Shown
    is_golds: bool


@dataclass(frozen=True, kw_only=True)
class TaskDoubts(Doubts[ModelAnswer]):
    task: TaskSpec
    warnings: tuple[GoldWarning, ...]

    @property
    def suspect(self) -> bool:
        return self.unsolved or self.disputed or self.doubtful


def evidence_of(sandbox: Sandbox, task: TaskSpec, answers: Mapping[str, str]) -> TaskDoubts:
    """`answers` has each system's. Raises `InputError` if the gold fails."""
    found: list[GoldWarning] = []
    if task.golds:
        limits = sandbox.limits
        runs = 5 * len(task.golds) * (1 + len(task.hidden_databases))
        cpu_s = runs * (task.timeout_s or limits.ceilings.cpu_s) + _STARTING_CPU_S
        # Without its warnings, a gold is still judged by the answers.
        with suppress(OutOfTime, UnexpectedError):
            found = sandbox.call(_warnings, task, sandbox.store.folder, limits, cpu_s=cpu_s)
    results = outcomes(sandbox, task, list(answers.values())) if task.golds else {}
    ran = [ModelAnswer(m, sql, results[sql].shown) for m, sql in answers.items() if sql in results]
    others = [answer for answer in ran if not results[answer.sql].is_golds]
    agreed = map(Agreement, alike(others, lambda answer: results[answer.sql].digest))
    return TaskDoubts(
        task=task,
        warnings=tuple(dict.fromkeys(found)),
        doubtful=bool(found),
        # One system's failure says nothing of the gold.
        episodes=len(ran) if len(ran) > 1 else 0,
        solved=len(ran) - len(others),
        solved_by=len(ran) - len(others),
        agreements=tuple(sorted(agreed, key=lambda one: one.empty)),
    )


def outcomes(sandbox: Sandbox, task: TaskSpec, answers: Sequence[str]) -> dict[str, AnswerResult]:
    """Of the answers that run."""
    answers = list(filter(None, dict.fromkeys(answers)))
    path = sandbox.store.path(task.database.sha256)
    with suppress(OutOfTime):
        arguments = path, task, answers, sandbox.limits
        return sandbox.call(_outcomes, *arguments, cpu_s=_STARTING_CPU_S) if answers else {}
    singly = (outcomes(sandbox, task, [sql]) for sql in answers if len(answers) > 1)
    return {sql: outcome for found in singly for sql, outcome in found.items()}


def _outcomes(
    path: Path, task: TaskSpec, answers: list[str], limits: Limits
) -> dict[str, AnswerResult]:
    def rows_of(result: Result) -> list[Row]:
        return list(set(result.rows)) if task.duplicates == "ignore" else result.rows

    found = {}
    with open_database(path, limits.ceilings) as database:
        ran = (_run(database, task, gold, limits.ceilings) for gold in task.golds)
        golds = [rows_of(result) for result in ran if result]
        digests = set(map(digest_rows, golds))
        for sql in answers:
            if result := _run(database, task, sql, limits):
                digest = digest_rows(rows := rows_of(result))
                is_golds = digest in digests or any(_is_rounded(rows, gold) for gold in golds)
                found[sql] = AnswerResult(digest, show(result, limits), is_golds)
    return found


def _warnings(task: TaskSpec, folder: Path, limits: Limits) -> list[GoldWarning]:
    # Only the child needs sqlglot, which is slow to import.
    from referee.audit.probes import probe
    from referee.tasks.hidden_databases import warnings_alone

    def rows(sql: str) -> list[Row]:
        return result.rows if (result := _run(database, task, sql, limits)) else []

    # To read the clock is no fault.
    found = [each for each in warnings_alone(task, folder, limits) if each.code != "uses-clock"]
    with open_database(Store(folder).path(task.database.sha256), limits) as database:
        for gold in task.golds if task.kind == "read" else ():
            found += probe(gold, database.engine, rows)
    return found


def _run(database: Database, task: TaskSpec, sql: str, limits: Limits) -> Result | None:
    write = None
    if task.kind == "write":
        from referee.hidden.writes.statements import rule_of

        write = rule_of(task)
    cpu_s = task.timeout_s or limits.cpu_s
    die_after(cpu_s + _STARTING_CPU_S)
    try:
        return database.run(sql, clock=task.clock, deadline=cpu_time() + cpu_s, write=write)
    except QueryFailed:
        return None


def _is_rounded(rows: list[Row], gold: list[Row]) -> bool:
    """Whether both are one row of figures, and either side's are the other's rounded."""
    if not (len(rows) == len(gold) == 1 and len(rows[0]) == len(gold[0])):
        return False
    return all(map(_rounds_alike, rows[0], gold[0]))


def _rounds_alike(one: Value, other: Value) -> bool:
    if isinstance(one, float) and isinstance(other, float) and one != other:
        return any(round(one, n) == other or round(other, n) == one for n in _PLACES)
    return one == other
