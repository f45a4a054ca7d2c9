"""Results that the child keeps from grading, so that the benchmarks' scripts need not run again."""

from functools import partial

from referee.answer_key import AnswerKey
from referee.engines import Result
from referee.engines.result import weight

Kept = dict[tuple[str, str, str], Result]
"""By a database's digest, a clock and a query."""

_MOST_BYTES = 20_000_000

_kept: Kept = {}
_room = 0


def begin() -> None:
    """Keep results from now until `take`, as far as there is room."""
    global _room
    _kept.clear()
    _room = _MOST_BYTES


def take() -> Kept:
    global _kept, _room
    taken, _kept, _room = _kept, {}, 0
    return taken


def offer(key: AnswerKey, sql: str, result: Result | None) -> None:
    """An answer's result on the visible database. Its golds' are in the key."""
    if _room > 0 and not key.write:
        # A script must find for itself that a gold needs higher limits.
        for gold in () if key.needs else key.golds:
            # BIRD's script also needs a digest of PostgreSQL's values, which a key may lack.
            if key.dialect == "sqlite" or gold.driver_digest:
                digest = partial(str, gold.driver_digest)
                _keep(key, gold.sql, Result(gold.columns, gold.expected[0].rows, None, digest))
        if result is not None:
            _keep(key, sql, result)


def name_of(database: str, clock: str, sql: str) -> tuple[str, str, str]:
    return database, clock, sql.rstrip("; \t\n")


def _keep(key: AnswerKey, sql: str, result: Result) -> None:
    global _room
    if sql and (name := name_of(key.databases[0], key.clock, sql)) not in _kept:
        _room -= sum(map(weight, result.rows))
        _kept[name] = result
