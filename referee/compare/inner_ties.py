"""The other results that a gold allows because a subquery's LIMIT cuts through a tie.

In `SELECT name FROM boat WHERE port = (SELECT port FROM boat ORDER BY crew LIMIT 1)`, two boats
may have the smallest crew. The subquery is run alone to find that tie. Then the gold is run again
for each other choice of rows, with those rows written in the subquery's place.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, islice, product

from referee.compare import Expected
from referee.compare.expected import Rows
from referee.compare.gold import Gold
from referee.engines import Database, QueryFailed
from referee.engines.tokens import Token, outermost, tokens

MOST_CHOICES = 200
MOST_ROWS_WRITTEN = 400
MOST_ROWS_STORED = 200_000


@dataclass(frozen=True)
class _Subquery:
    """Where its text starts, where its LIMIT does, and where it ends."""

    start: int
    limit: int
    end: int


def other_results(
    gold: Gold, own: Expected, database: Database, *, clock: str, deadline: float
) -> tuple[Expected, ...]:
    """`own` is the gold's result on `database`. Past the deadline, only those found so far."""
    lowered = gold.sql.lower()
    may_have_one = ("limit" in lowered or "fetch" in lowered) and lowered.count("select") > 1
    subqueries = list(_sorted_and_limited(gold.sql)) if may_have_one else []
    if not subqueries:
        return ()

    def solve(sql: str) -> Expected | None:
        with suppress(QueryFailed):
            return Gold(sql, gold.ordered).expected(database, clock=clock, deadline=deadline)
        return None

    choices = {}
    for subquery in subqueries:
        itself, *others = _rewritten(gold.sql, subquery, database, clock, deadline)
        # Written rows lack a column's affinity and collation, which the gold may depend on.
        again = solve(_with(gold.sql, {subquery: itself})) if others else None
        if again and Counter(again.rows) == Counter(own.rows):
            choices[subquery] = others
    found, stored = [own], 0
    for edits in islice(_combined(choices), MOST_CHOICES):
        other = solve(_with(gold.sql, edits))
        if other and all(other.rows != known.rows for known in found):
            found.append(other)
            if (stored := stored + len(other.rows)) > MOST_ROWS_STORED:
                break
    return tuple(found[1:])


def _sorted_and_limited(sql: str) -> Iterator[_Subquery]:
    levels: list[list[Token]] = [[]]
    for token in tokens(sql):
        if token.text == "(":
            levels.append([])
        elif token.text == ")" and len(levels) > 1:
            inside = levels.pop()
            places = {word.text: word.start for word in inside}
            limit = places.get("limit") or places.get("fetch")
            if limit and {"select", "order"} <= places.keys():
                start = min(limit, places.get("offset", limit)) if "fetch" in places else limit
                yield _Subquery(inside[0].start, start, token.start)
        else:
            levels[-1].append(token)


def _rewritten(
    sql: str, subquery: _Subquery, database: Database, clock: str, deadline: float
) -> list[str]:
    """A stand-in for the subquery that gives its own rows, then one for each other choice."""
    text = sql[subquery.start : subquery.end]
    body, limit = sql[subquery.start : subquery.limit], sql[subquery.limit : subquery.end]
    main = next(token.start for token in outermost(sql) if token.text in ("select", "values"))
    try:
        alone = Gold(f"{sql[:main]} {text}").expected(database, clock=clock, deadline=deadline)
    except QueryFailed:
        alone = None
    if alone and not alone.cuts_a_tie:
        return [text]
    if alone is None or len(alone.rows) > MOST_ROWS_WRITTEN:
        # A correlated subquery cannot run alone, so only the two ends of its ties are tried.
        return [text, *(f"{body}\n, 1 {direction} {limit}" for direction in ("ASC", "DESC"))]
    literal = database.engine.literal
    return [
        f"SELECT * FROM ({body}\nLIMIT 0) AS t"
        + "".join(f" UNION ALL SELECT {', '.join(map(literal, row))}" for row in rows)
        for rows in islice(_row_choices(alone), MOST_CHOICES)
    ]


def _row_choices(alone: Expected) -> Iterator[Rows]:
    """The subquery's own rows come first."""
    ties = [tie for tie in alone.ties if tie.spare]
    options = []
    for tie in ties:
        taken = alone.rows[tie.start : tie.stop]
        spare = list(dict.fromkeys(tie.spare)) if len(taken) == 1 else tie.spare
        options.append(list(islice(combinations([*taken, *spare], len(taken)), MOST_CHOICES)))
    for choice in product(*options):
        rows = alone.rows.copy()
        for tie, chosen in zip(ties, choice, strict=True):
            rows[tie.start : tie.stop] = chosen
        yield rows


def _combined(choices: dict[_Subquery, list[str]]) -> Iterator[dict[_Subquery, str]]:
    """One subquery changed at a time, then two that do not enclose each other, and so on."""
    groups = (combinations(choices, size) for size in range(1, min(len(choices), 3) + 1))
    for group in filter(_are_apart, chain.from_iterable(groups)):
        for texts in product(*(choices[subquery] for subquery in group)):
            yield dict(zip(group, texts, strict=True))


def _are_apart(group: Sequence[_Subquery]) -> bool:
    return all(a.end <= b.start or b.end <= a.start for a, b in combinations(group, 2))


def _with(sql: str, edits: dict[_Subquery, str]) -> str:
    for subquery in sorted(edits, key=lambda subquery: -subquery.start):
        sql = f"{sql[: subquery.start]}{edits[subquery]}\n{sql[subquery.end :]}"
    return sql
