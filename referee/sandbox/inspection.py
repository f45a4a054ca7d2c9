"""What curators may see and agents may not. These run in the child."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from referee.answer_key import AnswerKey
from referee.compare.display.shown import show, show_failure
from referee.engines import QueryFailed, cpu_time, open_database
from referee.engines.open_databases import OpenDatabases
from referee.engines.write_rule import WriteRule
from referee.errors import OutOfTime
from referee.grading.attempt import Attempt
from referee.grading.evidence import Evidence
from referee.grading.searching import Miss, Searcher
from referee.grading.verdict import judge
from referee.limits import Limits
from referee.sandbox.meter import Meter, die_after
from referee.store import Store
from referee.types import Counterexample, Difference, Ground, Query, Shown

EVIDENCE_CPU_S = 120
"""For finding a difference or shrinking one, beside the time that the answer itself may take."""


def preview(path: Path, sql: str, clock: str, limits: Limits, writes: bool = False) -> Shown:
    if len(sql.encode("utf-8", "surrogatepass")) > limits.sql_bytes:
        return Shown(error=f"the query is over {limits.sql_bytes:,} bytes long")
    write, deadline = WriteRule() if writes else None, cpu_time() + limits.cpu_s
    with open_database(path, limits) as database:
        try:
            return show(database.run(sql, clock=clock, deadline=deadline, write=write), limits)
        except QueryFailed as failure:
            return show_failure(failure)


def difference(folder: Path, digest: str, sql: str, limits: Limits) -> Difference | None:
    with _judged(folder, digest, sql, limits) as evidence:
        return evidence.difference() if evidence else None


def counterexample(folder: Path, digest: str, sql: str, limits: Limits) -> Counterexample | None:
    with _judged(folder, digest, sql, limits) as evidence:
        return evidence.counterexample() if evidence else None


@contextmanager
def _judged(folder: Path, digest: str, sql: str, limits: Limits) -> Iterator[Evidence | None]:
    """None for an answer that is correct."""
    store = Store(folder)
    attempt = Attempt(Query.of(digest, sql, rubric="binary"), AnswerKey.load(store, digest), limits)
    with closing(OpenDatabases(store, limits)) as pool:
        searcher = Searcher(pool)
        with closing(Meter(pool, attempt.limits.cpu_s, False, lambda _: None)) as meter:
            try:
                miss = judge(attempt, meter, searcher).miss
            except OutOfTime:
                index = attempt.key.databases.index(meter.latest)
                miss = Miss(index, attempt.golds, Ground.RESULT, "It runs past its time limit.")
        die_after(EVIDENCE_CPU_S)
        yield Evidence(attempt, miss, pool, searcher) if miss else None
