"""The formulas behind every figure. docs/evaluating.md says how each is used."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, exp, fsum, lgamma, log, sqrt
from statistics import NormalDist
from typing import Self

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_BISECTIONS = 40

Differences = Mapping[tuple[float, int], int]
"""How many clusters have each mean difference in solve rate, from -1 to 1, and each size."""


@dataclass(frozen=True)
class Clusters:
    """The positions of tasks that share a gold. Each group is one piece of evidence.

    A model that solves a question nearly always solves it in other words too.
    """

    groups: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, keys: Iterable[Hashable]) -> Self:
        """From each task's `gold_key`, in order."""
        groups = defaultdict(list)
        for position, key in enumerate(keys):
            groups[position if key is None else (key,)].append(position)
        return cls(tuple(map(tuple, groups.values())))

    def among(self, positions: Iterable[int]) -> Self:
        """Of these tasks alone, numbered afresh."""
        return self.of(self._numbers[position] for position in positions)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {at: number for number, group in enumerate(self.groups) for at in group}

    @cached_property
    def largest(self) -> int:
        return max(map(len, self.groups))

    @cached_property
    def effective_size(self) -> float:
        """How many independent tasks would be as precise, at worst (Kish, 1965)."""
        return sum(map(len, self.groups)) ** 2 / sum(len(group) ** 2 for group in self.groups)


def gold_key(database: str, golds: Sequence[str]) -> str | None:
    """The same for tasks whose first gold differs only in spacing or letter case."""
    return f"{database} {''.join(golds[0].casefold().split()).rstrip(';')}" if golds else None


@dataclass(frozen=True, slots=True)
class Interval:
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class PairedTest:
    """A mean difference. Its 95% interval leaves out zero exactly when it is significant."""

    difference: float
    low: float
    high: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def wilson(rate: float, tasks: float) -> Interval:
    """The score interval for a proportion (Wilson, 1927). `tasks` is the effective size."""
    weight = _Z**2 / tasks
    centre = (rate + weight / 2) / (1 + weight)
    reach = _Z * sqrt((rate * (1 - rate) + weight / 4) / tasks) / (1 + weight)
    # At the ends, rounding would leave the rate just outside its own interval.
    return Interval(centre - reach if rate > 0 else 0.0, centre + reach if rate < 1 else 1.0)


def pass_at_k(tasks_by_solves: Mapping[int, int], samples: int, k: int) -> float:
    """The chance that at least one of k samples solves a task (Chen et al., 2021).

    `tasks_by_solves[c]` is the number of tasks that c of the samples solved.
    """
    by_failures = {samples - solves: tasks for solves, tasks in tasks_by_solves.items()}
    return 1 - pass_hat_k(by_failures, samples, k)


def pass_hat_k(tasks_by_solves: Mapping[int, int], samples: int, k: int) -> float:
    """The chance that all of k samples solve a task (Yao et al., 2024)."""
    draws = sum(tasks * comb(solves, k) for solves, tasks in tasks_by_solves.items())
    return draws / (comb(samples, k) * sum(tasks_by_solves.values()))


def paired_test(differences: Sequence[float], clusters: Clusters) -> PairedTest:
    """Test the mean of per-task differences in solve rate, each from -1 to 1, against zero."""
    counts = Counter(
        (fsum(differences[at] for at in group) / len(group), len(group))
        for group in clusters.groups
    )
    mirrored = {(-difference, size): count for (difference, size), count in counts.items()}
    largest = clusters.largest
    return PairedTest(
        difference=fsum(differences) / len(differences),
        low=_lower_bound(counts, largest),
        high=-_lower_bound(mirrored, largest),
        p_value=min(1.0, 2 * _p_above(counts, largest, 0), 2 * _p_above(mirrored, largest, 0)),
    )


def is_ahead(differences: Differences, largest: int) -> bool:
    """Whether `paired_test` finds the mean significantly above zero, without its interval."""
    return _p_above(differences, largest, 0) < ALPHA / 2


def _lower_bound(differences: Differences, largest: int) -> float:
    low, high = (0.0, 1.0) if is_ahead(differences, largest) else (-1.0, 0.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        is_rejected = _p_above(differences, largest, middle) < ALPHA / 2
        low, high = (middle, high) if is_rejected else (low, middle)
    return low


def _p_above(differences: Differences, largest: int, mean: float) -> float:
    """The one-sided p-value for a true mean above `mean`, by Gaffke's test for a bounded mean.

    One more cluster is added, of the largest size and the worst difference, -1: few clusters cannot
    rule such a one out. Each gets a random exponential weight times its size, and the p-value is
    the chance that the weighted mean is at most `mean`. The weighted distances above `mean`, and
    those below, are each taken to sum to a gamma variable. That is exact for single samples,
    clusters of one size and a mean of zero, where this is the sign test: 5 wins of 5 give 1/32.
    """
    clusters = (*differences.items(), ((-1, largest), 1))
    above = [((d - mean) * size, count) for (d, size), count in clusters if d > mean]
    below = [((mean - d) * size, count) for (d, size), count in clusters if d < mean]
    if not above:
        return 1.0
    (shape_above, scale_above), (shape_below, scale_below) = _gamma(above), _gamma(below)
    p = _beta_cdf(scale_below / (scale_above + scale_below), shape_above, shape_below)
    return float(f"{p:.12g}")  # The digits after these are rounding error.


def _gamma(distances: Sequence[tuple[float, int]]) -> tuple[float, float]:
    """The shape and scale that have the mean and variance of the weighted sum."""
    mean = fsum(distance * count for distance, count in distances)
    variance = fsum(distance**2 * count for distance, count in distances)
    return mean**2 / variance, variance / mean


def _beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its hypergeometric series."""
    # Past the distribution's middle, the series for the other tail converges faster.
    mirrored = x > (a + 1) / (a + b + 2)
    if mirrored:
        x, a, b = 1 - x, b, a
    if not x:
        return float(mirrored)
    term = total = 1.0
    n = 0
    while term > 1e-16 * total:
        term *= x * (a + b + n) / (a + 1 + n)
        total += term
        n += 1
    tail = total / a * exp(a * log(x) + b * log(1 - x) + lgamma(a + b) - lgamma(a) - lgamma(b))
    return 1 - tail if mirrored else tail
