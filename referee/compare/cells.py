"""When two values are the same."""

from collections.abc import Iterable, Iterator, Sequence
from math import isclose, isinf
from typing import Any

_EPSILON = 1e-9
_SINGLE_EPSILON = 1e-6
_NUMBERS = (int, float)


class Tolerance:
    def __init__(self, decimals: int | None, single_precision: bool = False) -> None:
        self._relative = _SINGLE_EPSILON if single_precision else _EPSILON
        self._decimals = 8 if decimals is None else decimals
        # In binary, 2.675 and 2.68 lie a hair more than half a unit apart.
        half_unit = 0.0 if decimals is None else 0.5 * 10.0**-decimals * (1 + 1e-6)
        self._absolute = max(_EPSILON, half_unit)

    def near(self, a: float, b: float) -> bool:
        return isclose(a, b, rel_tol=self._relative, abs_tol=self._absolute)

    def reach(self, number: float) -> float:
        """A distance beyond which nothing is near `number`."""
        return 0.0 if isinf(number) else 1.001 * max(self._absolute, self._relative * abs(number))

    def same_row(self, left: Sequence[Any], right: Sequence[Any]) -> bool:
        for a, b in zip(left, right, strict=True):
            if a != b and not (
                (type(a) is float or type(b) is float)
                and type(a) in _NUMBERS
                and type(b) in _NUMBERS
                and self.near(a, b)
            ):
                return False
        return True

    def lies_in(self, part: list[float], whole: list[float], spare: int) -> bool:
        """Whether sorted `part` is near sorted `whole` with at most `spare` numbers left out."""
        others = iter(whole)
        for number in part:
            for other in others:
                if number == other or self.near(number, other):
                    break
                spare -= 1
                if spare < 0 or other > number:
                    return False
            else:
                return False
        return True

    def rounded(self, row: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(round(v, self._decimals) if type(v) is float else v for v in row)


class NumberLabels:
    """One label for numbers that nearness chains together, so that hashing can compare them.

    Values with different labels never match. Values with the same label do, unless `loose`:
    nearness is not transitive, so the ends of a long chain differ.
    """

    def __init__(self, values: Sequence[Any], tolerance: Tolerance) -> None:
        self._labels: dict[Any, float] = {}
        self.loose = False
        floats = {value for value in values if type(value) is float}
        if not floats:
            return
        integers = {value for value in values if type(value) is int}
        for chain in _chains(sorted(floats | integers), tolerance):
            if len(chain) > 1 and not floats.isdisjoint(chain):
                self._labels.update(dict.fromkeys(chain, chain[0]))
                if not tolerance.near(chain[0], chain[-1]) or len(integers.intersection(chain)) > 1:
                    self.loose = True

    def __bool__(self) -> bool:
        return bool(self._labels)

    def label(self, values: Sequence[Any]) -> Sequence[Any]:
        return tuple(map(self._labels.get, values, values)) if self._labels else values


def sorted_numbers(values: Iterable[Any]) -> list[float]:
    return sorted([value for value in values if type(value) in _NUMBERS])


def _chains(numbers: list[float], tolerance: Tolerance) -> Iterator[list[float]]:
    start = 0
    for stop in range(1, len(numbers)):
        if not tolerance.near(numbers[stop - 1], numbers[stop]):
            yield numbers[start:stop]
            start = stop
    yield numbers[start:]
