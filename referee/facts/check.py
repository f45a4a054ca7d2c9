"""The one check that admits a database, whether it was selected, searched for or shrunk."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from referee.compare.gold import Runner
from referee.engines import QueryFailed
from referee.facts.fact import Fact
from referee.types import Verdict

CHECK_STEPS = 20_000_000
FACTS_A_QUERY = 200


def broken(facts: Sequence[Fact], database: Runner, clock: str) -> list[Fact] | None:
    """The facts that a database breaks. It is admitted only if this is empty.

    None if the check fails or runs out of steps. That is unknown, so such a database is no
    evidence against an answer, and no reason to doubt a fact.
    """
    # One query for the facts on the same tables, so that it stays compiled between candidates.
    groups: dict[frozenset[str], list[Fact]] = defaultdict(list)
    for fact in facts:
        groups[fact.tables].append(fact)
    found: set[Fact] = set()
    try:
        for group in groups.values():
            for start in range(0, len(group), FACTS_A_QUERY):
                found.update(_among(group[start : start + FACTS_A_QUERY], database, clock))
    except QueryFailed:
        return None
    return [fact for fact in facts if fact in found]


def _among(facts: Sequence[Fact], database: Runner, clock: str) -> list[Fact]:
    """PostgreSQL holds a copy of the rows for each, so a large table is checked in parts."""
    sql = f"SELECT EXISTS ({'), EXISTS ('.join(fact.violations for fact in facts)})"
    try:
        return list(compress(facts, database.run(sql, clock=clock, steps=CHECK_STEPS).rows[0]))
    except QueryFailed as failure:
        if failure.verdict != Verdict.TOO_LARGE or not (half := len(facts) // 2):
            raise
    return _among(facts[:half], database, clock) + _among(facts[half:], database, clock)


def count_violations(
    fact: Fact, database: Runner, clock: str, *, most: int, steps: int = CHECK_STEPS
) -> int | None:
    """Counted up to `most`. None if that is unknown."""
    listed = f"SELECT 1 FROM ({fact.violations}) AS violations LIMIT {most}"
    try:
        rows = database.run(
            f"SELECT count(*) FROM ({listed}) AS few", clock=clock, steps=steps
        ).rows
    except QueryFailed:
        return None
    return int(str(rows[0][0]))
