"""The one check that admits a database, whether it was selected, searched for or shrunk."""

from collections.abc import Sequence
from itertools import compress

from referee.compare.gold import Runner
from referee.engines import QueryFailed
from referee.facts.fact import Fact

CHECK_STEPS = 20_000_000
FACTS_A_QUERY = 200


def broken(facts: Sequence[Fact], database: Runner, clock: str) -> list[Fact] | None:
    """The facts that a database breaks. It is admitted only if this is empty.

    None if the check fails or runs out of steps. That is unknown, so such a database is no
    evidence against an answer, and no reason to doubt a fact.
    """
    found: list[Fact] = []
    for start in range(0, len(facts), FACTS_A_QUERY):
        some = facts[start : start + FACTS_A_QUERY]
        sql = "SELECT " + ", ".join(f"EXISTS ({fact.violations})" for fact in some)
        try:
            found += compress(some, database.run(sql, clock=clock, steps=CHECK_STEPS).rows[0])
        except QueryFailed:
            return None
    return found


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
