"""The one test of whether the visible rows show a fact: would chance often have broken it?

If `margin = price - cost` in three rows, that may be luck. If it holds in 200, and shuffling the
margins would break it in 195 of them, it is a fact.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import filterfalse, islice
from random import Random
from typing import Self

from referee.facts.profile.sampling import Record

CONVINCING = 6.0
"""If chance makes this many violations on average, it makes none about once in 400 times."""
SUGGESTIVE = 1.0
"""Enough for a fact that a curator's invariant seems to state."""
ROWS_AN_EXCEPTION = 1_000
VIOLATIONS_AN_EXCEPTION = 20
SHARE_BROKEN_BY_CHANCE = 1 / 3
SHARE_OF_SAMPLED_EXCEPTIONS = 0.03
"""Stray rows come in clusters, and a sample is read in runs."""


class Given(Enum):
    """Why a fact needs no evidence."""

    DECLARED = auto()
    """By the schema or a curator. It is never given up."""
    ASSUMED = auto()
    """It only keeps out what no visible row has, such as a NULL or a second row with one name."""


@dataclass(frozen=True)
class Evidence:
    cases: int
    """The sampled rows in which the fact could have been broken."""
    by_chance: float
    """How many of them would break it if nothing but chance were at work."""

    @classmethod
    def by_shuffling(
        cls, rows: Sequence[Record], column: str, holds: Callable[[Record], bool]
    ) -> Self:
        values = Random(0).sample([row[column] for row in rows], len(rows))
        shuffled = (row | {column: value} for row, value in zip(rows, values, strict=True))
        return cls(len(rows), sum(not holds(row) for row in shuffled))

    @classmethod
    def by_pairing_anew(
        cls, pairs: Sequence[tuple[Record, Record]], holds: Callable[[Record, Record], bool]
    ) -> Self:
        """For a fact about a row and its parent."""
        parents = Random(0).sample([parent for _, parent in pairs], len(pairs))
        shuffled = zip((row for row, _ in pairs), parents, strict=True)
        return cls(len(pairs), sum(not holds(*pair) for pair in shuffled))

    @classmethod
    def of_matches(cls, values: Sequence[object]) -> Self:
        """For values that each equal another: the same as shuffling them, without the luck."""
        return cls(len(values), len(values) * (1 - chance_of_a_match(values)))

    @classmethod
    def of_count(cls, cases: int) -> Self:
        """For a fact that no shuffle can break, as that every district has an account."""
        return cls(cases, cases * SHARE_BROKEN_BY_CHANCE)

    def most_exceptions(self, scale: float) -> int:
        """Real data has stray rows. `scale` is how many times the table outnumbers its sample."""
        most = min(self.cases / ROWS_AN_EXCEPTION, self.by_chance / VIOLATIONS_AN_EXCEPTION)
        return int(most * scale)


def chance_of_a_match(values: Iterable[object]) -> float:
    """That two of these values, drawn at random, are equal."""
    counts = Counter(values).values()
    total = sum(counts)
    return sum(n * (n - 1) for n in counts) / (total * (total - 1)) if total > 1 else 1.0


def nearly_all(outcomes: Iterable[bool], cases: int) -> bool:
    """Whether a sample leaves a fact worth a look at the whole table. It stops when not."""
    spare = int(cases * SHARE_OF_SAMPLED_EXCEPTIONS)
    return next(islice(filterfalse(None, outcomes), spare, None), True)
