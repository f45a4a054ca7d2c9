"""A flag or a band follows from a number of its row: an adult is 18 or older."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import floor

from referee.engines import Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import FEWEST_ROWS, Fact, RowFact
from referee.facts.joins import grouped
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import number_in
from referee.facts.profile.visible import Visible

MOST_BANDS = 6
ROWS_A_BAND = 10
"""Fewer rows often leave a gap where two columns only go together, as cabins and fares do."""
ROUND_STEPS = tuple(factor * 10.0**power for power in range(12, -7, -1) for factor in (5, 1))


@dataclass(frozen=True, eq=False)
class Bands(RowFact):
    """`names` are the band, then the number."""

    bands: tuple[Value, ...]
    starts: tuple[float, ...]
    """The lowest number of each band but the first."""

    @property
    def broken(self) -> str:
        (band, number), values = map(quote, self.names), list(map(self.visible.literal, self.bands))
        pairs = zip(self.starts, values, strict=False)
        cases = " ".join(f"WHEN {number} < {start!r} THEN {value}" for start, value in pairs)
        return f"{number} IS NOT NULL AND {band} <> CASE {cases} ELSE {values[-1]} END"

    def holds(self, row: Record) -> bool:
        band, number = row[self.names[0]], number_in(row[self.names[1]])
        return band is None or number is None or band == self._band_of(number)

    def repair(self, row: Record, draft: Draft) -> None:
        (band, number), (name, weight) = self.names, self.weakest(row, draft)
        if name == number and (models := self._models.get(row[band])):
            draft.set(self.table, row, number, draft.rng.choice(models)[number], weight)
        else:
            draft.set(self.table, row, band, self._band_of(number_in(row[number]) or 0), weight)

    def _band_of(self, number: float) -> Value:
        return self.bands[bisect_right(self.starts, number)]

    @cached_property
    def _models(self) -> dict[Value, list[Record]]:
        return grouped(
            [r for r in self.profile.rows if r[self.names[1]] is not None], self.names[0]
        )


def find(visible: Visible) -> Iterator[Fact]:
    referring = {child for fk in visible.foreign_keys for child, _ in fk.pairs}
    for table, profile in visible.tables.items():
        measures = [
            n for n in visible.measures(table) if len(profile.columns[n].sample_rows) > MOST_BANDS
        ]
        for band in profile.table.stored if measures else ():
            is_band = 1 < len(profile.columns[band].sample_rows) <= MOST_BANDS
            if is_band and (table, band) not in referring:
                for number in measures:
                    # The spread rows are few, and rule out most pairs.
                    if _ranges(profile.spread, band, number, FEWEST_ROWS) and (
                        found := _ranges(profile.rows, band, number, ROWS_A_BAND)
                    ):
                        bands = tuple(value for _, _, value in found)
                        starts = tuple(_roundest(a[1], b[0]) for a, b in pairwise(found))
                        yield from Bands(visible, table, (band, number), bands, starts).if_seen()


def _ranges(
    rows: list[Record], band: str, number: str, fewest: int
) -> list[tuple[float, float, Value]]:
    """Each band's lowest and highest number, in order. None at all if two overlap."""
    found: list[tuple[float, float, Value]] = []
    for value, own in grouped(rows, band).items():
        numbers = [n for row in own if (n := number_in(row[number])) is not None]
        if value is not None and numbers:
            found.append((min(numbers), max(numbers), value))
            if len(numbers) < fewest:
                return []
    found.sort(key=lambda each: each[0])
    return found if len(found) > 1 and all(a[1] < b[0] for a, b in pairwise(found)) else []


def _roundest(above: float, at_most: float) -> float:
    """Between 99.2 and 100.7 the band most likely starts at 100."""
    candidates = (round(floor(at_most / step) * step, 9) for step in ROUND_STEPS)
    return next((number for number in candidates if above < number <= at_most), at_most)
