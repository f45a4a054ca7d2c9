"""Finding the one order of an answer's columns under which all its rows fit.

This is individualisation and refinement (McKay, 1981). Every row has a colour that sums up its
values in the columns mapped so far. Two columns can be mapped to each other only if they hold
the same values in rows of the same colour, and each choice makes the colours finer.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from referee.compare.cells import NumberLabels, Tolerance, sorted_numbers
from referee.compare.effort import Effort
from referee.compare.expected import Expected, Rows

Mapping = dict[int, int]
"""From a column of the gold to a column of the answer."""
_Options = dict[int, list[int]]


@dataclass(frozen=True, slots=True)
class _Side:
    columns: list[Sequence[Any]]
    colours: list[int]

    @classmethod
    def of(cls, rows: Rows, runs: list[int], labels: NumberLabels) -> "_Side":
        labelled = [labels.label(row) for row in rows] if labels else rows
        # A row's values as a set do not depend on the order of the columns.
        colours = list(map(hash, zip(runs, map(frozenset, labelled), strict=True)))
        return cls(list(zip(*labelled, strict=True)), colours)

    def tally(self, column: int) -> dict[int, int]:
        return dict(Counter(map(hash, zip(self.colours, self.columns[column], strict=True))))

    def refined(self, columns: Sequence[int]) -> "_Side":
        values = (self.columns[column] for column in columns)
        return _Side(self.columns, list(map(hash, zip(self.colours, *values, strict=True))))


class MappingSearch:
    """`fits` decides on a whole or partial mapping; the colours only prune."""

    def __init__(
        self,
        expected: Expected,
        rows: Rows,
        tolerance: Tolerance | None,
        effort: Effort,
        fits: Callable[[Mapping], bool],
    ) -> None:
        self._rows, self._tolerance, self._effort, self._fits = rows, tolerance, effort, fits
        self._pool: Rows = []
        self._pool_runs: list[int] = []
        self._answer_runs: list[int] = []
        for start, stop, pool in expected.runs():
            self._pool += pool
            self._pool_runs += [start] * len(pool)
            self._answer_runs += [start] * (stop - start)
        self._width = expected.width
        self._cells = len(self._pool) * expected.width
        self._loose = False
        # With its type, because 1e10 is near numbers that the integer is not.
        self._contents = [(c, tuple(map(type, c))) for c in zip(*rows, strict=True)]

    def succeeds(self) -> bool:
        if self._search_with(NumberLabels((), Tolerance(None))):
            return True
        if self._tolerance is None:
            return False
        labels = NumberLabels(list(chain(*self._pool, *self._rows)), self._tolerance)
        return bool(labels) and self._search_with(labels)

    def _search_with(self, labels: NumberLabels) -> bool:
        self._loose = labels.loose
        gold = _Side.of(self._pool, self._pool_runs, labels)
        answer = _Side.of(self._rows, self._answer_runs, labels)
        if not set(gold.colours).issuperset(answer.colours):
            return False
        # A stack of lazy branches, since a result may have more columns than Python has frames.
        stack = [iter([(gold, answer, Mapping(), self._first_options())])]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            gold, answer, mapping, options = node
            if not self._effort.spend(4 * self._cells + sum(map(len, options.values()))):
                return False
            if self._loose and mapping and not self._fits(mapping):
                continue
            options = self._narrowed(gold, answer, options)
            if not all(options.values()):
                continue
            guess = _first_free(options)
            if guess is not None and self._fits(mapping | guess):
                return True
            stack.append(self._branches(gold, answer, mapping, options))
        return False

    def _first_options(self) -> _Options:
        everything = list(range(self._width))
        if not (self._loose and self._tolerance):
            return dict.fromkeys(everything, everything)
        # Loose labels tell columns apart badly, so look at the numbers themselves.
        offered = [sorted_numbers(column) for column in zip(*self._rows, strict=True)]
        spare = len(self._pool) - len(self._rows)
        return {
            index: [c for c in everything if self._tolerance.lies_in(offered[c], wanted, spare)]
            for index, wanted in enumerate(map(sorted_numbers, zip(*self._pool, strict=True)))
        }

    def _narrowed(self, gold: _Side, answer: _Side, options: _Options) -> _Options:
        offered = {column: answer.tally(column) for column in set(chain(*options.values()))}
        within = dict.__eq__ if len(self._pool) == len(self._rows) else _is_within
        narrowed = {}
        for index, columns in options.items():
            wanted = gold.tally(index)
            narrowed[index] = [column for column in columns if within(offered[column], wanted)]
        return narrowed

    def _branches(
        self, gold: _Side, answer: _Side, mapping: Mapping, options: _Options
    ) -> Iterator[tuple[_Side, _Side, Mapping, _Options]]:
        for choice in self._choices(options):
            taken = set(choice.values())
            rest = {
                index: [column for column in columns if column not in taken]
                for index, columns in options.items()
                if index not in choice
            }
            if len(taken) == len(choice):
                refined = gold.refined(list(choice)), answer.refined(list(choice.values()))
                yield *refined, mapping | choice, rest

    def _choices(self, options: _Options) -> Iterator[Mapping]:
        forced = {index: columns[0] for index, columns in options.items() if len(columns) == 1}
        if forced:
            yield forced
        elif options:
            index = min(options, key=lambda index: len(options[index]))
            distinct = {self._contents[column]: column for column in options[index]}
            yield from ({index: column} for column in distinct.values())


def _first_free(options: _Options) -> Mapping | None:
    mapping: Mapping = {}
    taken = set()
    for index, columns in options.items():
        column = next((column for column in columns if column not in taken), None)
        if column is None:
            return None
        mapping[index] = column
        taken.add(column)
    return mapping


def _is_within(part: dict[int, int], whole: dict[int, int]) -> bool:
    return all(whole.get(key, 0) >= count for key, count in part.items())
