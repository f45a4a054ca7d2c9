"""Cheap guesses at which of the answer's columns stands for each of the gold's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from referee.compare.cells import Tolerance
from referee.compare.expected import Expected, Rows

_MOST_LOOKUPS = 1_000_000


def order_if_right(expected: Expected, rows: Rows) -> list[int]:
    """Pair the columns that hold the same values, and the rest by the size of their totals."""
    wanted = list(zip(*expected.rows, strict=True))
    offered = list(zip(*rows, strict=True))
    places = defaultdict(list)
    for column in reversed(range(expected.width)):
        places[frozenset(offered[column])].append(column)
    order = {}
    for index, values in enumerate(wanted):
        if columns := places[frozenset(values)]:
            order[index] = columns.pop()
    if len(order) < expected.width:
        order.update(zip(_rest(wanted, {*order}), _rest(offered, {*order.values()}), strict=True))
    return [order[index] for index in range(expected.width)]


def order_if_partly_right(expected: Expected, rows: Rows, tolerance: Tolerance) -> list[int]:
    """Pair the columns that share most values first."""
    pool = expected.rows + [row for tie in expected.ties for row in tie.spare]
    wanted = [set(tolerance.rounded(column)) for column in zip(*pool, strict=True)]
    sample = rows[: max(1, _MOST_LOOKUPS // expected.width**2)]
    offered = [set(tolerance.rounded(column)) for column in zip(*sample, strict=True)]
    pairs = sorted(
        (-len(values & others), index != column, index, column)
        for index, values in enumerate(wanted)
        for column, others in enumerate(offered)
    )
    order: dict[int, int] = {}
    taken = set()
    for *_, index, column in pairs:
        if index not in order and column not in taken:
            order[index] = column
            taken.add(column)
    return [order[index] for index in range(expected.width)]


def _rest(columns: Sequence[Sequence[Any]], paired: set[int]) -> list[int]:
    def total(index: int) -> float:
        return float(sum(value for value in columns[index] if isinstance(value, int | float)))

    return sorted((index for index in range(len(columns)) if index not in paired), key=total)
