"""Subqueries that SQLite would compute again for each row of an outer loop.

SQLite compiles a join's first subquery as a co-routine, and may then put it in an inner loop.
`… JOIN (SELECT max(crew) AS most FROM boat) ON crew = most` can so take minutes, where SQLite 3.40
takes milliseconds. No setting prevents that, but `MATERIALIZED` does.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from referee.engines.tokens import tokens

Program = Sequence[Sequence[Any]]
"""The rows of EXPLAIN: an address, an opcode and its operands (sqlite.org/opcode.html)."""

_MOST_TRIED = 20
_ENDS_A_LOOP = frozenset({"Next", "Prev", "VNext", "SorterNext", "Goto"})
_STARTS_A_QUERY = frozenset({"select", "with"})
_ONCE = 'WITH "computed once" AS MATERIALIZED ({}) SELECT * FROM "computed once"'


def repeated(program: Program) -> int:
    """How many co-routines are started inside a loop."""
    starts = [a[0] for a, b in pairwise(program) if a[1] == "InitCoroutine" and b[1] == "Yield"]
    if not starts:
        return 0
    # The last Goto is no loop: it leads from the program's preamble to its start.
    loops = [(row[3], row[0]) for row in program[:-1] if row[1] in _ENDS_A_LOOP]
    once = [(row[0], row[3]) for row in program if row[1] == "Once"]

    def is_repeated(start: int) -> bool:
        guarded_from = max((first for first, last in once if first < start < last), default=0)
        return any(guarded_from < first <= start < last for first, last in loops)

    return sum(map(is_repeated, starts))


def computed_once(sql: str, compiled: Callable[[str], Program]) -> str:
    """A query with the same rows, in which such subqueries are materialized.

    The program does not say which part of the text a co-routine is, so each is tried.
    """
    left = repeated(compiled(sql))
    found = list(islice(_subqueries(sql), _MOST_TRIED))
    while found and left:
        start, end = found.pop(0)
        changed = sql[:start] + _ONCE.format(sql[start:end]) + sql[end:]
        if (program := compiled(changed)) and (count := repeated(program)) < left:
            # The others close later, so each either follows this one or encloses it.
            growth = len(changed) - len(sql)
            found = [(first + growth * (first > end), last + growth) for first, last in found]
            sql, left = changed, count
    return sql


def _subqueries(sql: str) -> Iterator[tuple[int, int]]:
    """Where each one starts and ends inside its parentheses, in the order in which they close."""
    opened: list[int | None] = []
    for before, token in pairwise(tokens(sql)):
        if before.text == "(":
            opened.append(before.end if token.text in _STARTS_A_QUERY else None)
        if token.text == ")" and opened and (start := opened.pop()) is not None:
            yield start, token.start
