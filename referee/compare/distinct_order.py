"""The order that a gold means when it sorts distinct rows by something that it does not output.

In `SELECT DISTINCT town FROM boat ORDER BY crew`, a town has many crews, and SQLite sorts it by
whichever it meets first. An answer may also put each town where the sorted boats first name it.
"""

from contextlib import suppress
from itertools import pairwise

from referee.compare import Expected
from referee.compare.gold import Gold
from referee.engines import Database, QueryFailed
from referee.engines.tokens import outermost


def sorted_first(
    gold: Gold, own: Expected, database: Database, *, clock: str, deadline: float
) -> tuple[Expected, ...]:
    """The gold's rows in that order, if it is not the order of `own`, its result on `database`."""
    if not (gold.ordered and gold.sorts) or gold.limited or len(own.rows) < 2:
        return ()
    marks = [b for a, b in pairwise(outermost(gold.sql)) if a.text == "select"]
    if [mark.text for mark in marks] == ["distinct"]:
        repeating = Gold(gold.sql[: marks[0].start] + gold.sql[marks[0].end :])
        with suppress(QueryFailed):
            other = repeating.expected(database, clock=clock, deadline=deadline).distinct()
            if other.rows != own.rows and set(other.rows) == set(own.rows):
                return (other,)
    return ()
