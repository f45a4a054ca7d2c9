"""The answer key: all that grading needs for one task, as one file in the store.

A published version names its key by digest, so an old key cannot be migrated. A field that is added
needs a default that means what keys without it meant.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log2
from typing import Self, TypeVar

from msgspec import DecodeError, Struct, msgpack
from msgspec.structs import replace

from referee.compare import Comparison, Expected, csv_results
from referee.compare.distinct_order import sorted_first
from referee.compare.gold import Gold
from referee.compare.inner_ties import other_results
from referee.engines import Column, Database, QueryFailed, Result, cpu_time, open_database
from referee.engines.result import printable, weight
from referee.engines.write_rule import WriteRule
from referee.errors import InputError, PlatformError
from referee.limits import GoldNeeds, Limits
from referee.spec import Dialect, TaskSpec
from referee.store import Store
from referee.types import Verdict
from referee.wording.cues import Cues, sets_precision

Read = tuple[str, str]
"""A table and one of its columns."""

_COMPARING_S_A_ROW = 1e-5
_Shape = TypeVar("_Shape")


class GoldKey(Struct, frozen=True):
    """One gold. `expected` has an entry for each of the key's databases.

    In a task with no gold, each expected result has one of these, with no `sql`.
    """

    sql: str
    columns: list[Column]
    tables: tuple[str, ...]
    reads_catalogue: bool
    expected: list[Expected]
    published: tuple[Expected, ...] = ()
    """The task's expected results, where it has a gold too."""
    driver_digest: str = ""
    """Of its result on the visible database, for BIRD's rule."""


class Examination(Struct, frozen=True):
    """What the search for an answer's faults needs to know. Names are in lower case."""

    task: TaskSpec
    """Without its wording, for which `cues` stands."""
    cues: Cues
    seed: str
    relaxations: tuple[int, ...]
    """The levels at which the task's generated databases were found."""
    reads: tuple[tuple[Read, ...], ...]
    """For each gold."""
    joins: tuple[tuple[str, str], ...]
    """The two columns of each foreign key to or from a table that a gold reads."""
    keys: tuple[str, ...]
    """The columns of those tables' primary keys."""
    generator: int = 2
    """Answers are searched only with a key that today's generator built."""


class Wording(Struct, frozen=True):
    """What an answer is held to, where its gold cannot be trusted on other data or is absent."""

    question: str
    hint: str
    invariants: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: TaskSpec) -> Self | None:
        """None for a task that is held to its gold."""
        is_exact = task.exact_gold or task.kind == "write"
        return None if is_exact else cls(task.question, task.hint, task.database.invariants)


class _Header(Struct, frozen=True):
    databases: tuple[str, ...]
    """The visible database, then the hidden ones."""


class AnswerKey(_Header, frozen=True):
    """Built, saved and loaded in the sandbox's child: its rows may hold text that is not UTF-8."""

    golds: tuple[GoldKey, ...]
    comparison: Comparison
    clock: str
    timeout_s: float | None
    official: str
    needs: GoldNeeds | None = None
    examination: Examination | None = None
    """None in a key of generator 1, whose answers are never searched."""
    write: WriteRule | None = None
    """Set for a write task, whose results are the changes that its golds make."""
    wording: Wording | None = None
    """None with `exact_gold`, and in a key of an earlier generator."""
    dialect: Dialect = "sqlite"

    def limits_within(self, limits: Limits) -> Limits:
        """The limits on an answer to this task, given the operator's."""
        limits = limits.raised_to(self.needs) if self.needs else limits
        return replace(limits, cpu_s=self.timeout_s) if self.timeout_s else limits

    @classmethod
    def build(
        cls,
        task: TaskSpec,
        hidden: Sequence[str],
        store: Store,
        limits: Limits,
        write: WriteRule | None = None,
    ) -> Self:
        """Run every gold on every database. Raises `InputError` if one fails."""
        databases = (task.database.sha256, *hidden)
        solved = [_solve(sql, task, databases, store, limits, write) for sql in task.golds]
        golds = tuple(gold for gold, _ in solved)
        needs = _needs([cost for _, cost in solved], task, limits)
        comparison = Comparison(
            task.column_order or bool(write),
            task.decimals,
            numbers_as_text=not write,
            midnight_is_date=task.database.dialect == "postgres",
            may_round=not write and task.decimals is None and not sets_precision(task),
        )
        return cls(
            databases,
            golds,
            comparison,
            task.clock,
            task.timeout_s,
            task.official,
            needs,
            write=write,
            dialect=task.database.dialect,
            wording=Wording.of(task),
        )

    @classmethod
    def load(cls, store: Store, digest: str) -> Self:
        return _read(store, digest, cls)

    def save(self, store: Store) -> str:
        return store.put(msgpack.encode(self))


def databases_of(store: Store, key: str) -> tuple[str, ...]:
    """The files that grading with `key` opens: the visible database, then the hidden ones."""
    return _read(store, key, _Header).databases


def _read(store: Store, digest: str, shape: type[_Shape]) -> _Shape:
    try:
        return msgpack.decode(store.read(digest), type=shape)
    except (OSError, DecodeError) as error:
        raise PlatformError(f"answer key {digest} cannot be read: {error}") from error


@dataclass
class _Cost:
    """What one gold used: its time over all the databases, and the most of the rest on any."""

    cpu_s: float = 0.0
    heap_bytes: int = 0
    result_rows: int = 0
    result_bytes: int = 0


def _solve(
    sql: str,
    task: TaskSpec,
    databases: Sequence[str],
    store: Store,
    limits: Limits,
    write: WriteRule | None,
) -> tuple[GoldKey, _Cost]:
    """Run a gold as an answer is run, with one allowance of time for all the databases."""
    if len(sql.encode("utf-8", "surrogatepass")) > limits.sql_bytes:
        raise InputError(f"gold_sql is over {limits.sql_bytes:,} bytes long")
    gold = Gold.of(sql, task, write)
    cpu_s = task.timeout_s or limits.ceilings.cpu_s
    expected, cost = [], _Cost()
    for index, digest in enumerate(databases):
        with open_database(store.path(digest), limits.ceilings) as database:
            try:
                result = _measured(database, sql, task.clock, cpu_s - cost.cpu_s, cost, write)
            except QueryFailed as failure:
                place = f" on hidden database {index}" if index else ""
                cause = printable(failure.message)
                if failure.verdict == Verdict.FORBIDDEN and not write:
                    cause += ". For a gold that changes the database, set kind to write"
                raise InputError(f"gold_sql fails{place}: {cause}") from None
            if index == 0:
                columns, reads_catalogue = result.columns, database.saw_catalogue
                as_driver = result.driver_digest() if task.official == "bird" else ""
                tables = tuple(sorted(database.tables_read(sql)))
            deadline = cpu_time() + 4 * max(task.timeout_s or limits.cpu_s, cost.cpu_s)
            allowed = gold.allowing(result, database, clock=task.clock, deadline=deadline)
            others = tuple(
                other
                for find in (() if write else (other_results, sorted_first))
                for other in find(gold, allowed, database, clock=task.clock, deadline=deadline)
            )
            expected.append(replace(allowed, alternatives=others))
    published = tuple(csv_results.read(each, gold.ordered)[1] for each in task.expected_results)
    return GoldKey(sql, columns, tables, reads_catalogue, expected, published, as_driver), cost


def _measured(
    database: Database, sql: str, clock: str, cpu_s: float, cost: _Cost, write: WriteRule | None
) -> Result:
    started = cpu_time()
    result = database.run(sql, clock=clock, deadline=started + cpu_s, write=write)
    cost.cpu_s += cpu_time() - started
    cost.heap_bytes = max(cost.heap_bytes, database.heap_used)
    cost.result_rows = max(cost.result_rows, len(result.rows))
    cost.result_bytes = max(cost.result_bytes, sum(map(weight, result.rows)))
    return result


def _needs(costs: Sequence[_Cost], task: TaskSpec, limits: Limits) -> GoldNeeds | None:
    """Twice what the costliest gold used, so that another way to write it fits too."""

    def needed(used: float, limit: float) -> int:
        # A power of two, so that a measurement's noise seldom changes the key.
        return 2 ** ceil(log2(max(2 * used, 1))) if 2 * used > limit else 0

    seconds = max(cost.cpu_s + cost.result_rows * _COMPARING_S_A_ROW for cost in costs)
    needs = GoldNeeds(
        0 if task.timeout_s else needed(seconds, limits.cpu_s),
        needed(max(cost.heap_bytes for cost in costs), limits.heap_bytes),
        needed(max(cost.result_rows for cost in costs), limits.result_rows),
        needed(max(cost.result_bytes for cost in costs), limits.result_bytes),
    )
    return None if needs == GoldNeeds() else needs
