"""Where the marks of a chart go. A place is a percentage of its width or height."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

_MOST_GAPS = 5
_MOST_NUMBERS = 12
_MOST_AMOUNTS = 4
_LEAST_AMOUNT = 1e-8
# Wide enough that an axis always spans a round amount.
_LOG_MARGIN = 0.21
_TICK_STEPS = (1, 2, 5, 10, 20, 25, 50)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A share, or a difference of two, with its interval."""

    label: str
    value: float
    low: float
    high: float
    detail: str = ""
    baseline: bool = False


@dataclass(frozen=True, slots=True)
class ChartMark:
    estimate: Estimate
    x: float
    x_low: float
    x_high: float


@dataclass(frozen=True, slots=True)
class Tick:
    points: int
    x: float


@dataclass(frozen=True, slots=True)
class Chart:
    marks: list[ChartMark]
    ticks: list[Tick]
    signed: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    estimate: Estimate
    number: int
    numbered: bool
    x: float
    y: float
    y_low: float
    y_high: float


@dataclass(frozen=True, slots=True)
class Curve:
    points: list[Point]
    segments: list[tuple[Point, Point]]
    ticks: list[tuple[int, float]]
    """Each is a percentage and its height."""


@dataclass(frozen=True, slots=True)
class Scatter:
    points: list[Point]
    heights: list[tuple[int, float]]
    widths: list[tuple[str, float]]
    """The ticks of the two axes, each with its place."""


def chart(estimates: Sequence[Estimate], *, signed: bool = False) -> Chart:
    """The axis spans the intervals, and zero too when they are `signed` differences."""
    ends = [100 * end for estimate in estimates for end in (estimate.low, estimate.high)]
    ticks = _ticks([*ends, 0] if signed else ends)

    def place(points: float) -> float:
        return round(100 * (points - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    marks = [ChartMark(e, *(place(100 * x) for x in (e.value, e.low, e.high))) for e in estimates]
    return Chart(marks, [Tick(points, place(points)) for points in ticks], signed)


def curve(estimates: Sequence[Estimate]) -> Curve:
    """The same marks, upright and evenly spaced from left to right."""
    across = chart(estimates)
    every = math.ceil(len(estimates) / _MOST_NUMBERS)
    points = [
        Point(
            number=place + 1,
            numbered=place % every == 0,
            x=round(100 * (place + 0.5) / len(estimates), 2),
            y=_from_top(mark.x),
            y_low=_from_top(mark.x_low),
            y_high=_from_top(mark.x_high),
            estimate=mark.estimate,
        )
        for place, mark in enumerate(across.marks)
    ]
    ticks = [(tick.points, _from_top(tick.x)) for tick in across.ticks]
    return Curve(points, list(pairwise(points)), ticks)


def scatter(
    estimates: Sequence[Estimate], amounts: Sequence[float | None], spell: Callable[[float], str]
) -> Scatter | None:
    """The same marks, upright, over each one's amount on a log scale. None with under two."""
    logs = {
        at: math.log10(max(amount, _LEAST_AMOUNT)) for at, amount in enumerate(amounts) if amount
    }
    if len(logs) < 2:
        return None
    low, high = min(logs.values()) - _LOG_MARGIN, max(logs.values()) + _LOG_MARGIN

    def place(log: float) -> float:
        return round(100 * (log - low) / (high - low), 2)

    upright = curve([estimates[at] for at in logs])
    points = [
        replace(point, number=at + 1, x=place(log))
        for point, (at, log) in zip(upright.points, logs.items(), strict=True)
    ]
    widths = [(spell(amount), place(math.log10(amount))) for amount in _round_amounts(low, high)]
    return Scatter(points, upright.ticks, widths)


def _round_amounts(low: float, high: float) -> list[float]:
    """A few between two logarithms: 1, 2, 5, 10, or over a wide span only powers of ten."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        amounts = [digit * 10.0**power for power in powers for digit in digits]
        amounts = [amount for amount in amounts if low <= math.log10(amount) <= high]
        if len(amounts) <= _MOST_AMOUNTS:
            break
    return amounts[:: math.ceil(len(amounts) / _MOST_AMOUNTS)]


def _from_top(place: float) -> float:
    return round(100 - place, 2)


def _ticks(points: Sequence[float]) -> range:
    # Rounded, so that a float just past 100 does not earn another tick.
    lowest, highest = round(min(points), 6), round(max(points), 6)
    for step in _TICK_STEPS:
        first, last = math.floor(lowest / step), math.ceil(highest / step)
        if last - first <= _MOST_GAPS:
            break
    if first == last:
        first, last = first - 1, last + 1
    return range(first * step, last * step + 1, step)
