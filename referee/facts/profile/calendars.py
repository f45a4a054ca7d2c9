"""Dates and times that are not written year-month-day, such as 31.12.2024, 202412 or 09:30."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from referee.engines import Value, intervals

PLAUSIBLE_YEARS = range(1800, 2200)
CONVINCING_NUMBERS = 3
START = datetime(2000, 1, 1)
YEAR = re.compile(r"(?:18|19|20|21)[0-9]{2}")


@dataclass(frozen=True)
class Layout:
    """`pattern` is strftime's. A step is its finest part: a second, minute, day or month."""

    pattern: str

    def read(self, value: Value) -> datetime | None:
        # Failing to parse is slow, and most values are not even of the right length.
        if len(text := str(value)) != len(self.pattern) + 2 * self.pattern.count("%Y"):
            return None
        with suppress(ValueError):
            moment = datetime.strptime(text, self.pattern)
            if moment.year in PLAUSIBLE_YEARS and self.write(moment) == text:
                return moment
        return None

    def write(self, moment: datetime) -> str:
        return moment.strftime(self.pattern)

    def shifted(self, moment: datetime, steps: int) -> datetime:
        """The moment itself, if so many steps would leave the plausible years."""
        if "%M" in self.pattern:
            return moment + timedelta(seconds=steps * (1 if "%S" in self.pattern else 60))
        with suppress(ValueError, OverflowError):
            if "%d" in self.pattern:
                moved = moment + timedelta(days=steps)
            else:
                year, month = divmod(moment.year * 12 + moment.month - 1 + steps, 12)
                moved = moment.replace(year=year, month=month + 1)
            if moved.year in PLAUSIBLE_YEARS:
                return moved
        return moment

    def year_ends(self, constant: Value) -> list[datetime]:
        """The two ends of the year that a constant such as '2024' or 20240000 names."""
        found = YEAR.search(str(constant)) if "%Y" in self.pattern else None
        return [datetime(int(found[0]), 1, 1), datetime(int(found[0]), 12, 31)] if found else []


@dataclass(frozen=True)
class Lengths(Layout):
    """PostgreSQL's intervals, as the moments so long after `START`. `step` is in microseconds."""

    step: int

    def read(self, value: Value) -> datetime | None:
        length = intervals.length_of(value)
        is_plausible = length is not None and abs(length) < 100 * 365 * intervals.DAY
        return START + timedelta(microseconds=length or 0) if is_plausible else None

    def write(self, moment: datetime) -> str:
        return intervals.written((moment - START) // timedelta(microseconds=1))

    def shifted(self, moment: datetime, steps: int) -> datetime:
        """The moment itself, if so many steps would change the interval's sign."""
        moved = moment + timedelta(microseconds=steps * self.step)
        return moved if (moved < START) == (moment < START) else moment


LAYOUTS = tuple(
    Layout(pattern)
    for pattern in (
        *("%Y-%m", "%Y/%m", "%Y%m", "%m/%Y", "%m.%Y", "%m-%Y"),
        *("%Y%m%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
        *("%H:%M", "%H:%M:%S"),
    )
)


def layout_of(examples: Sequence[Value]) -> Layout | None:
    """The first layout that all the examples keep. A number or two may do so by luck."""
    if len(examples) < CONVINCING_NUMBERS and str(examples[0]).isdigit():
        return None
    return next((layout for layout in LAYOUTS if all(map(layout.read, examples))), None)
