"""A gold, and the result that it allows on a database.

Ties are found without working out the sort keys. The gold runs twice more, with every output
column added to its ORDER BY, first ascending and then descending. A run of tied rows comes out
reversed, and all else stays put. So the engine itself settles what an alias, an ordinal, a
collation or a compound select means.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf
from typing import Protocol, Self

from referee.compare import Expected, Tie
from referee.compare.expected import Rows
from referee.engines import Engine, QueryFailed, Result
from referee.engines.tokens import Token, name_in, outermost, quote, words
from referee.engines.write_rule import WriteRule
from referee.spec import DEFAULT_CLOCK, TaskSpec
from referee.types import Verdict
from referee.wording.statement import Statement

_LOOK_AHEAD = (64, 4096, 90_000)
"""How far past the LIMIT to look for the end of a tie. Most end at once, and sorting is slow."""
_CLAUSES = ("group", "order", "limit", "offset")

_Run = Callable[[str], Result]


class Runner(Protocol):
    """What a gold needs of a database. See `Database.run`."""

    @property
    def engine(self) -> Engine: ...

    def run(
        self,
        sql: str,
        *,
        clock: str = ...,
        deadline: float = ...,
        steps: float = ...,
        max_rows: int | None = ...,
        write: WriteRule | None = ...,
    ) -> Result: ...


class Gold:
    """Read once, then run on any number of databases. `ordered` None means: as it is written."""

    def __init__(
        self,
        sql: str,
        ordered: bool | None = None,
        ignores_duplicates: bool = False,
        write: WriteRule | None = None,
    ) -> None:
        self.sql = sql
        self._write = write
        self._ignores_duplicates = ignores_duplicates
        tokens = [] if write else list(outermost(sql))
        texts = _keywords(tokens)
        self.sorts = "order" in texts
        cut = _start_of_limit(texts)
        self.limited = cut < len(texts)
        self.ordered = self.sorts if ordered is None else ordered
        self._body = sql[: tokens[cut - 1].end] if tokens else ""
        self._offset_query = _offset_query(sql, tokens, cut)
        if self.sorts:
            self.may_tie = self.ordered or self.limited
        else:
            # With no sort key all rows tie, unless the LIMIT relies on the order of a subquery.
            inner_order = not {"order", "recursive"}.isdisjoint(words(sql))
            self.may_tie = self.limited and not self.ordered and not inner_order

    @classmethod
    def of(cls, sql: str, task: TaskSpec, write: WriteRule | None) -> Self:
        """A write's changes have no order, and each of them counts.

        Without `exact_gold`, an order that only the gold has does not count.
        """
        if write:
            return cls(sql, ordered=False, write=write)
        ordered = task.ordered
        if ordered is None and not task.exact_gold and "order" in sql.lower():
            outer = _keywords(outermost(sql))
            # "Sales by month" asks for groups, and "boats by crew" for an order.
            keys = (
                outer[outer.index("order") + 2 :]
                if "order" in outer and "group" not in outer
                else []
            )
            is_asked = Statement(task.question, task.hint).asks_for_order(map(name_in, keys))
            ordered = None if is_asked else False
        return cls(sql, ordered, ignores_duplicates=task.duplicates == "ignore")

    def expected(
        self,
        database: Runner,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
    ) -> Expected:
        """Raises `QueryFailed` if the gold does. The budgets are those of `Database.run`."""
        result = database.run(
            self.sql, clock=clock, deadline=deadline, steps=steps, write=self._write
        )
        return self.allowing(result, database, clock=clock, deadline=deadline, steps=steps)

    def allowing(
        self,
        result: Result,
        database: Runner,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
    ) -> Expected:
        """As `expected`, for a gold that has already run on `database` and given `result`."""
        run = partial(database.run, clock=clock, deadline=deadline, steps=steps)
        width, ties = len(result.columns), self._ties(run, result, database.engine)
        return Expected(width, result.rows, self.ordered, ties, self._ignores_duplicates)

    def _ties(self, run: _Run, result: Result, engine: Engine) -> tuple[Tie, ...]:
        if not self.may_tie or len(result.rows) < (1 if self.limited else 2):
            return ()
        for body, keys in engine.tie_breakers(self._body, len(result.columns)):
            try:
                return self._find_ties(run, result, body, keys)
            except QueryFailed as failure:
                if failure.verdict != Verdict.ERROR:
                    break
        return ()

    def _find_ties(self, run: _Run, result: Result, body: str, keys: list[str]) -> tuple[Tie, ...]:
        offset = max(0, int(run(self._offset_query).rows[0][0] or 0)) if self._offset_query else 0
        end = offset + len(result.rows)

        def both_ways(count: int) -> Iterator[Rows]:
            for direction in ("ASC", "DESC"):
                listed = ", ".join(f"{key} {direction}" for key in keys)
                joint = "," if self.sorts else " ORDER BY"
                yield run(f"{body}{joint} {listed} LIMIT {count}").rows

        seen = end + _LOOK_AHEAD[0]
        up, down = both_ways(seen)
        with suppress(QueryFailed):
            for further in _LOOK_AHEAD[1:]:
                if len(up) < seen or any(stop >= end for stop in _boundaries(up, down)):
                    break
                up, down = both_ways(end + further)
                seen = end + further
        # Another query plan can give other rows, as it may to a bare column in a group.
        if (
            len(up) < end
            or len(up) != len(down)
            or (len(up) < seen and Counter(up) != Counter(down))
        ):
            return ()
        return _ties_among(result.rows, offset, up, down)


def _keywords(tokens: Iterable[Token]) -> list[str]:
    """Their texts. PostgreSQL takes any word for a name in `sales.order`, so that one is quoted."""
    texts = ["", *(token.text for token in tokens)]
    return [
        quote(text) if before in (".", "as") and text in _CLAUSES else text
        for before, text in pairwise(texts)
    ]


def _start_of_limit(texts: list[str]) -> int:
    """PostgreSQL also has an OFFSET that comes first, and FETCH FIRST. In SQLite they are names."""
    for place, (word, following) in enumerate(pairwise([*texts, ""])):
        is_fetch = word == "fetch" and following in ("first", "next")
        if word == "limit" or is_fetch or (word == "offset" and following.isdecimal()):
            return place
    return len(texts)


def _offset_query(sql: str, tokens: list[Token], limit: int) -> str:
    """A query for the number of rows that the gold skips, or nothing if it has no OFFSET."""
    for place, token in enumerate(tokens[limit:], limit):
        if token.text == "offset":
            ends = (t.start for t in tokens[place:] if t.text in ("row", "rows", "limit", "fetch"))
            offset = sql[token.end : next(ends, tokens[-1].end)]
        elif token.text == ",":
            offset = sql[tokens[limit].end : token.start]
        else:
            continue
        ctes = next((sql[: t.start] for t in tokens if t.text in ("select", "values")), "")
        return f"{ctes} SELECT CAST(({offset}\n) AS INTEGER)"
    return ""


def _boundaries(up: Rows, down: Rows) -> Iterator[int]:
    """The positions before which both orders hold the same rows: no tie lies across them."""
    balance: dict[object, int] = {}
    for position, pair in enumerate(zip(up, down, strict=False), 1):
        for row, change in zip(pair, (1, -1), strict=True):
            if count := balance.pop(row, 0) + change:
                balance[row] = count
        if not balance:
            yield position


def _ties_among(rows: Rows, offset: int, up: Rows, down: Rows) -> tuple[Tie, ...]:
    """No ties, which is the strict reading, if the gold's own rows contradict them."""
    ties = []
    edges = sorted({0, *_boundaries(up, down), len(up)})
    if len(up[0]) > (width := len(rows[0])):
        up, down = ([row[:width] for row in each] for each in (up, down))
    for first, last in pairwise(edges):
        start, stop = max(first - offset, 0), min(last - offset, len(rows))
        if start >= stop or (last - first == 1 and up[first] == down[first] == rows[start]):
            continue
        ascending, descending = Counter(up[first:last]), Counter(down[first:last])
        returned = Counter(rows[start:stop])
        # The two differ only for a tie too long to see the end of.
        if ascending == descending and not returned <= ascending:
            return ()
        ties.append(Tie(start, stop, list(((ascending | descending) - returned).elements())))
    return tuple(ties)
