"""How one row's dates agree: a stay starts before it ends, and `year` is its date's year."""

from calendar import monthrange
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import MAXYEAR
from itertools import permutations, product
from random import Random

from referee.engines import Value
from referee.facts.profile.values import day_in, number_in, with_day
from referee.hidden.profile.sampling import Record

CONVINCING_ROWS = 4
MOST_DATES = 8
UNITS = {"year": MAXYEAR, "month": 12}
"""Each with its largest value."""


@dataclass(frozen=True)
class DatePart:
    """A column that always holds the year or the month of a date in its row."""

    column: str
    date: str
    unit: str

    def of(self, date: Value) -> int | None:
        return getattr(day_in(date), self.unit, None)

    def follow_date(self, row: Record) -> None:
        if row[self.column] is not None and (number := self.of(row[self.date])):
            row[self.column] = str(number) if isinstance(row[self.column], str) else number

    def move_date(self, row: Record) -> None:
        day, number = day_in(row[self.date]), int(number_in(row[self.column]) or 0)
        if day and 1 <= number <= UNITS[self.unit]:
            year, month = (number, day.month) if self.unit == "year" else (day.year, number)
            moved = day.replace(year, month, min(day.day, monthrange(year, month)[1]))
            row[self.date] = with_day(str(row[self.date]), moved)


@dataclass(frozen=True)
class Chronology:
    pairs: tuple[tuple[str, str], ...] = ()
    """In each, the first column is never later than the second."""
    models: tuple[Record, ...] = ()
    """Visible rows, whose gaps a row that is out of order takes over."""
    parts: tuple[DatePart, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.pairs or self.parts)

    def restore(
        self, row: Record, anchors: Collection[str], held: Collection[str], rng: Random
    ) -> None:
        """Make a row's dates agree. A held column stays, and an anchor stays if it can."""
        for part in self.parts:
            stays = max(
                part.column, part.date, key=lambda c: (c in held, c in anchors, rng.random())
            )
            if stays == part.column and part.date not in held:
                part.move_date(row)
        self._order(row, anchors, held, rng)
        for part in self.parts:
            if part.column not in held:
                part.follow_date(row)

    def _order(
        self, row: Record, anchors: Collection[str], held: Collection[str], rng: Random
    ) -> None:
        """Move a row's dates into order around one that stays: a held one, or else an anchor."""
        broken = [pair for pair in self.pairs if _is_reversed(row, pair)]
        if not broken:
            return
        columns = list(dict.fromkeys(c for pair in self.pairs for c in pair if day_in(row[c])))
        models = [m for m in self.models if all(day_in(m[column]) for column in broken[0])]
        model = max(models, key=lambda m: (sum(m[c] is not None for c in columns), rng.random()))
        anchor = max(broken[0], key=lambda c: (c in held, c in anchors, rng.random()))
        here, there = day_in(row[anchor]), day_in(model[anchor])
        for column in columns:
            if here and there and column not in held and (day := day_in(model[column])):
                with suppress(OverflowError):
                    row[column] = with_day(str(model[column]), day + (here - there))


def chronology_of(
    rows: Sequence[Record], dates: Sequence[str], numbers: Sequence[str]
) -> Chronology:
    pairs, models = [], list(rows[:: len(rows) // 100 + 1])
    for pair in permutations(dates[:MOST_DATES], 2):
        if any(_is_reversed(row, pair) for row in rows):
            continue
        dated = [row for row in rows if all(day_in(row[column]) for column in pair)]
        if len(dated) >= CONVINCING_ROWS:
            pairs.append(pair)
            # Rows with both dates may be too rare for the spread of models to hold one.
            models.append(dated[0])
    parts = (DatePart(*names) for names in product(numbers, dates[:MOST_DATES], UNITS))
    found = {part.column: part for part in parts if _always_holds(rows, part)}
    return Chronology(tuple(pairs), tuple(models), tuple(found.values()))


def _always_holds(rows: Sequence[Record], part: DatePart) -> bool:
    seen = []
    for row in rows:
        if row[part.column] is not None and (number := part.of(row[part.date])):
            if number_in(row[part.column]) != number:
                return False
            seen.append(number)
    return len(seen) >= CONVINCING_ROWS and len(set(seen)) > 1


def _is_reversed(row: Record, pair: tuple[str, str]) -> bool:
    first, second = row[pair[0]], row[pair[1]]
    early, deferred = day_in(first), day_in(second)
    return bool(early and deferred and (early, str(first)[10:]) > (deferred, str(second)[10:]))
