"""What a gold allows an answer to be."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

Rows = list[tuple[Any, ...]]


class Comparison(Struct, frozen=True, array_like=True):
    """A task's rules. `exact` turns off the tolerance for floats, as Spider's own rule does."""

    column_order: bool = False
    decimals: int | None = None
    exact: bool = False
    numbers_as_text: bool = False
    """Whether a number equals its plain text."""
    may_round: bool = False
    """Whether the precision is left open, so that a final rounding is fair."""
    rounded: tuple[int, ...] = ()
    """For one answer: the numbers of decimals that it or the gold may have rounded to."""
    single_precision: bool = False
    """For one answer: whether it or the gold computes with PostgreSQL's `real`."""
    midnight_is_date: bool = False
    """Whether a timestamp at midnight equals its date, as it does in PostgreSQL."""
    separators: tuple[str, ...] = ()
    """Those of the lists that the gold collects in no order. See `lists`."""


class Tie(Struct, frozen=True, array_like=True):
    """The gold's rows from `start` to `stop` share their sort keys, so any order will do.

    `spare` holds the rows with the same keys that LIMIT or OFFSET left out.
    """

    start: int
    stop: int
    spare: Rows = []


class Expected(Struct, frozen=True, array_like=True):
    """A gold's result on one database.

    Answer keys store the fields by position, so a new one goes last and has a default.
    """

    width: int
    rows: Rows
    ordered: bool = False
    ties: tuple[Tie, ...] = ()
    ignores_duplicates: bool = False
    """Whether an answer may repeat a row more or less often than the gold does."""
    alternatives: tuple["Expected", ...] = ()
    """What the gold could as well have given. See `inner_ties` and `distinct_order`."""
    from_csv: bool = False
    """Whether the rows are a file's cells, in place of a gold's result. See `csv_results`."""

    @property
    def cuts_a_tie(self) -> bool:
        """Whether the gold could as well have returned other rows."""
        return any(tie.spare for tie in self.ties)

    @property
    def has_duplicates(self) -> bool:
        return len(set(self.rows)) < len(self.rows)

    def distinct(self) -> "Expected":
        """The same with each row only where it first occurs."""
        firsts: dict[tuple[Any, ...], int] = {}
        for position, row in enumerate(self.rows):
            firsts.setdefault(row, position)
        kept = list(firsts.values())
        ties = (
            Tie(
                bisect_left(kept, tie.start),
                bisect_left(kept, tie.stop),
                [row for row in dict.fromkeys(tie.spare) if row not in firsts],
            )
            for tie in self.ties
        )
        return Expected(
            self.width, list(firsts), self.ordered, tuple(t for t in ties if t.start < t.stop)
        )

    def runs(self) -> Iterator[tuple[int, int, Rows]]:
        """Each stretch of an answer's positions, with the rows that may fill it in any order."""
        if not self.ordered:
            yield 0, len(self.rows), self.rows + [row for tie in self.ties for row in tie.spare]
            return
        ties = {tie.start: tie for tie in self.ties}
        start = 0
        while start < len(self.rows):
            tie = ties.get(start)
            stop = tie.stop if tie else start + 1
            yield start, stop, self.rows[start:stop] + (tie.spare if tie else [])
            start = stop


def most_rows(allowed: Iterable[Expected]) -> int | None:
    """How many rows a result may have and still match one of these. None is any number."""
    most = 0
    for expected in allowed:
        if expected.ignores_duplicates:
            return None
        most = max(most, *(len(each.rows) for each in (expected, *expected.alternatives)))
    return most
