"""How many rows two multisets share, when floats need only be near."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from itertools import chain
from operator import itemgetter
from typing import Any

from referee.compare.cells import NumberLabels, Tolerance
from referee.compare.effort import Effort
from referee.compare.expected import Rows


def count_shared(left: Rows, right: Rows, tolerance: Tolerance | None, effort: Effort) -> int:
    """The most rows of `left` that can each be paired with a matching row of `right`."""
    if len(left) == 1 == len(right) and tolerance:
        return int(tolerance.same_row(left[0], right[0]))
    equal = _count_equal(left, right)
    if tolerance is None or equal == min(len(left), len(right)):
        return equal
    if float not in map(type, chain.from_iterable(chain(left, right))):
        return equal
    columns = list(zip(*left, *right, strict=True))
    clusters = [NumberLabels(column, tolerance) for column in columns]
    if not any(clusters):
        return equal
    labels = list(zip(*map(NumberLabels.label, clusters, columns), strict=True))
    loose = [index for index, cluster in enumerate(clusters) if cluster.loose]
    if not loose:
        return _count_equal(labels[: len(left)], labels[len(left) :])
    groups: defaultdict[tuple[Any, ...], tuple[Rows, Rows]] = defaultdict(lambda: ([], []))
    for index, (label, row) in enumerate(zip(labels, chain(left, right), strict=True)):
        groups[label][index >= len(left)].append(row)
    paired = sum(_pair(*group, loose, tolerance, effort) for group in groups.values())
    return max(equal, paired)


def _count_equal(left: Rows, right: Rows) -> int:
    distinct = set(left)
    if len(distinct) == len(left):
        return len(distinct.intersection(right))
    return (Counter(left) & Counter(right)).total()


def _pair(left: Rows, right: Rows, loose: list[int], tolerance: Tolerance, effort: Effort) -> int:
    """Pair rows that have the same labels, and so can differ only in the `loose` columns."""
    if not left or not right:
        return 0
    if all(map(tolerance.same_row, sorted(left), sorted(right))):
        return min(len(left), len(right))
    numeric = [column for column in loose if isinstance(right[0][column], int | float)]
    axis = max(numeric, key=lambda column: len({row[column] for row in right}))
    return _Matching(left, right, axis, tolerance, effort).size()


class _Matching:
    """A maximum bipartite matching, by augmenting paths (Berge, 1957)."""

    def __init__(
        self, left: Rows, right: Rows, axis: int, tolerance: Tolerance, effort: Effort
    ) -> None:
        self._left = left
        self._right = sorted(right, key=itemgetter(axis))
        self._axis = axis
        self._positions = [row[axis] for row in self._right]
        self._tolerance = tolerance
        self._effort = effort
        self._left_of: dict[int, int] = {}
        self._right_of: dict[int, int] = {}
        self._dead_ends: set[int] = set()

    def size(self) -> int:
        self._pair_those_that_round_alike()
        for index in range(len(self._left)):
            if index not in self._right_of and len(self._left_of) < len(self._right):
                self._augment(index)
        return len(self._left_of)

    def _pair_those_that_round_alike(self) -> None:
        """A head start only: a later path can undo any of these pairs."""
        waiting = defaultdict(list)
        for other, row in enumerate(self._right):
            waiting[self._tolerance.rounded(row)].append(other)
        for index, row in enumerate(self._left):
            others = waiting[self._tolerance.rounded(row)]
            if others and self._tolerance.same_row(row, self._right[others[-1]]):
                self._right_of[index] = other = others.pop()
                self._left_of[other] = index

    def _augment(self, start: int) -> None:
        reached_from: dict[int, int] = {}
        queue = deque([start])
        while queue:
            index = queue.popleft()
            row = self._left[index]
            window = self._window(row)
            if not self._effort.spend(4 * len(window)):
                return
            for other in window:
                if other in reached_from or other in self._dead_ends:
                    continue
                if self._tolerance.same_row(row, self._right[other]):
                    reached_from[other] = index
                    if other not in self._left_of:
                        self._flip(other, reached_from)
                        return
                    queue.append(self._left_of[other])
        self._dead_ends.update(reached_from)

    def _window(self, row: tuple[Any, ...]) -> range:
        value = row[self._axis]
        reach = self._tolerance.reach(value)
        return range(
            bisect_left(self._positions, value - reach),
            bisect_right(self._positions, value + reach),
        )

    def _flip(self, end: int, reached_from: dict[int, int]) -> None:
        other: int | None = end
        while other is not None:
            index = self._left_of[other] = reached_from[other]
            self._right_of[index], other = other, self._right_of.get(index)
