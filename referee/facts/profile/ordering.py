"""How the values of two columns compare, in Python and in SQL."""

from collections.abc import Collection
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from referee.engines import Value
from referee.facts.profile.values import Format, Kind

DAY_LENGTH = 10
VALUES_TRIED = 8
LONGEST_GAP_DAYS = 30


@dataclass(frozen=True)
class Ordering:
    by_day: bool
    """A date with no time of day is neither before nor after any time on that day."""

    @classmethod
    def of(cls, one: Format, other: Format) -> Self:
        lengths = {len(str(fmt.examples[0])) for fmt in (one, other)}
        return cls(one.kind is Kind.DATE and len(lengths) > 1)

    def sql(self, column: str) -> str:
        return f"substr(CAST({column} AS TEXT), 1, {DAY_LENGTH})" if self.by_day else column

    def sign(self, one: Any, other: Any) -> int | None:
        """1 if the first is above the second, -1 if below. None if they cannot be compared."""
        try:
            if self.by_day:
                one, other = one[:DAY_LENGTH], other[:DAY_LENGTH]
            return int(one > other) - int(one < other)
        except TypeError:
            return None

    def value_beside(self, other: Value, signs: Collection[int], fmt: Format, rng: Random) -> Value:
        """A value of this format that compares so with the other, if one is found."""
        gap = rng.randint(1, LONGEST_GAP_DAYS) if fmt.is_dated else int(0 not in signs)
        near = [fmt.shifted(v, gap * sum(signs), rng) for v in fmt.values_for(other, rng)]
        tried = (*rng.choices(fmt.examples, k=VALUES_TRIED), *near)
        return next((value for value in tried if self.sign(value, other) in signs), None)
