"""What curators may see and agents may not. These run in the child."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict

from referee.answer_key import AnswerKey, Read
from referee.compare import Expected, matches
from referee.compare.contrast import contrast
from referee.compare.shown import show, show_failure
from referee.engines import QueryFailed, Result, cpu_time, open_database
from referee.engines.pool import Pool
from referee.engines.sqlite import Database
from referee.engines.sqlite.changes import WriteRule
from referee.errors import InputError
from referee.hidden.examine.examiner import Examiner
from referee.hidden.examine.timer import SEARCH_ANSWER_S, SearchTimer
from referee.limits import Limits
from referee.sandbox.meter import die_after
from referee.store import Store
from referee.types import Counterexample, Difference, Shown, Verdict

EVIDENCE_CPU_S = 120
"""For finding a difference or shrinking one, beside the time that the answer itself may take."""


def preview(path: Path, sql: str, clock: str, limits: Limits, writes: bool = False) -> Shown:
    write = WriteRule() if writes else None
    with open_database(path, limits) as database:
        outcome = _run(database, sql, clock, limits, cpu_time() + limits.cpu_s, write)
    return show_failure(outcome) if isinstance(outcome, QueryFailed) else show(outcome, limits)


def difference(folder: Path, digest: str, sql: str, limits: Limits) -> Difference | None:
    trial = _Trial(Store(folder), digest, sql, limits)
    if (miss := trial.first_miss()) is None:
        return None
    key, golds = trial.key, trial.key.golds
    both = contrast(golds[miss.gold].columns, miss.expected, miss.outcome, key.comparison, limits)
    database = key.databases[miss.index] if miss.index < len(key.databases) else ""
    return Difference(**asdict(both), index=miss.index, database=database)


def counterexample(folder: Path, digest: str, sql: str, limits: Limits) -> Counterexample | None:
    trial = _Trial(Store(folder), digest, sql, limits)
    miss = trial.first_miss()
    if miss is None or (miss.index == 0 and isinstance(miss.outcome, QueryFailed)):
        return None
    if miss.expected.from_csv:
        raise InputError("a task with no gold query has no counterexample")
    # Imported late: it brings in sqlglot.
    from referee.hidden.examine.counterexample import smallest

    visible = trial.store.path(trial.key.databases[0])
    return smallest(trial.key, visible, sql, miss.golds, trial.sources(miss), trial.limits)


@dataclass(frozen=True)
class _Miss:
    """A database on which an answer misses every gold that it had matched so far."""

    index: int
    source: Path | bytes
    golds: list[int]
    expected: Expected
    outcome: Result | QueryFailed

    @property
    def gold(self) -> int:
        return self.golds[0]


class _Trial:
    """An answer taken through the same databases as in grading."""

    def __init__(self, store: Store, digest: str, sql: str, limits: Limits) -> None:
        self.store, self._sql = store, sql
        self.key = AnswerKey.load(store, digest)
        self.limits = self.key.limits_within(limits)
        self._pool = Pool(store, limits)

    def first_miss(self) -> _Miss | None:
        try:
            return self._first_miss()
        finally:
            die_after(EVIDENCE_CPU_S)

    def sources(self, miss: _Miss) -> Iterator[Path | bytes]:
        """The databases to shrink. The visible one is last: it may be large, or break a rule."""
        if miss.index == 0:
            yield from map(self.store.path, self.key.databases[1:])
        yield miss.source

    def _first_miss(self) -> _Miss | None:
        key, limits = self.key, self.limits
        die_after(limits.cpu_s + 1)
        deadline = cpu_time() + limits.cpu_s
        golds, reads = list(range(len(key.golds))), list[Read]()
        for index, digest in enumerate(key.databases):
            path = self.store.path(digest)
            with open_database(path, limits) as database:
                outcome = _run(database, self._sql, key.clock, limits, deadline, key.write)
                reads = reads if index else database.reads
            allowed = {gold: key.golds[gold].expected[index] for gold in golds}
            matched = [
                gold
                for gold in golds
                if isinstance(outcome, Result) and matches(allowed[gold], outcome, key.comparison)
            ]
            if not matched:
                return _Miss(index, path, golds, allowed[golds[0]], outcome)
            golds = matched
        die_after(0)
        return self._searched(reads, golds) if key.examination else None

    def _searched(self, reads: list[Read], golds: list[int]) -> _Miss | None:
        key, limits = self.key, self.limits
        with closing(self._pool) as pool:
            finding = Examiner(pool).search(
                key, self._sql, reads, golds, SearchTimer(die_after, SEARCH_ANSWER_S)
            )
        if (witness := finding.witness) is None:
            return None
        die_after(limits.cpu_s + 1)
        with Database.load(witness.content, limits) as database:
            deadline = cpu_time() + limits.cpu_s
            outcome = _run(database, self._sql, key.clock, limits, deadline, key.write)
        return _Miss(len(key.databases), witness.content, [witness.gold], witness.expected, outcome)


def _run(
    database: Database,
    sql: str,
    clock: str,
    limits: Limits,
    deadline: float,
    write: WriteRule | None = None,
) -> Result | QueryFailed:
    if len(sql.encode("utf-8", "surrogatepass")) > limits.sql_bytes:
        return QueryFailed(Verdict.TOO_LARGE, f"the query is over {limits.sql_bytes:,} bytes long")
    try:
        return database.run(sql, clock=clock, deadline=deadline, write=write)
    except QueryFailed as failure:
        return failure
