"""Ranges of numbers, dates, timestamps and times."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from random import Random

from referee.engines import intervals
from referee.engines.postgres.structures.lists import CONVINCING_MODELS
from referee.engines.result import Value
from referee.engines.structure import MOST_MODELS, MOST_STARTS, Structure

_RANGE = re.compile(r'([\[(])\s*"?([^",]*)"?\s*,\s*"?([^",]*)"?\s*([\])])')
_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,12})?")
"""No more digits than a `Decimal` computes with."""
_YEAR = re.compile("(19|20)[0-9][0-9]")
_LONGEST = 100 * 365 * intervals.DAY
_FURTHEST_LENGTHS = 6
"""How far an invented range lies from its model, in lengths of its own."""
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class _Range:
    """Its bounds are places on a line: numbers, or microseconds. None is no bound."""

    low: Decimal | None
    high: Decimal | None
    brackets: tuple[str, str]
    endless: tuple[str, str]
    """What is written where it has no bound: nothing, or an infinity."""

    @property
    def bounds(self) -> list[Decimal]:
        return [bound for bound in (self.low, self.high) if bound is not None]

    @property
    def sides(self) -> tuple[bool, bool]:
        """Whether it has each bound."""
        return self.low is not None, self.high is not None

    @property
    def length(self) -> Decimal | None:
        return None if self.low is None or self.high is None else self.high - self.low

    def moved(self, by: Decimal) -> "_Range":
        low, high = (None if bound is None else bound + by for bound in (self.low, self.high))
        return replace(self, low=low, high=high)


@dataclass(frozen=True)
class Ranges(Structure):
    """Of numbers. A subclass has other bounds."""

    is_discrete: bool

    @classmethod
    def of(cls, bound_type: str) -> "Ranges | None":
        if bound_type in ("date", "timestamp", "timestamptz"):
            return _Periods(bound_type == "date")
        if bound_type == "time":
            return _Hours(is_discrete=False)
        is_number = bound_type in ("int2", "int4", "int8", "numeric", "float8")
        return cls(bound_type.startswith("int")) if is_number else None

    def admits(self, value: Value) -> bool:
        return self.read(value) is not None

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """Ranges that end at a constant, just before it or just after, or are so long."""
        known = _known(self, tuple(models[:MOST_MODELS]))
        places = [place for constant in constants for place in self._places(constant)]
        lengths = [length for constant in constants for length in self._lengths(constant)]
        step = self._step([*places, *(bound for each in known for bound in each.bounds)])
        usual = next((each.length for each in known if each.length), step)
        whole = [each for each in map(self.read, constants) if each and each.length]
        found = [each for each in whole if each.brackets == ("[", ")") or not self.is_discrete]
        for model in known[:MOST_STARTS]:
            for place in places:
                found += _at(place, model, model.length or usual, step)
            for length in lengths if model.low is not None else ():
                ends = (model.bounds[0] + length + n * step for n in (0, 1, -1))
                found += (replace(model, high=end) for end in ends)
        return self._plausible(found, known)

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        """One model's length, somewhere near another."""
        model = rng.choice(models)
        both = map(self.read, (model, rng.choice(models)))
        if not (known := [each for each in both if each and each.bounds]):
            return str(model)
        first, step = known[0], self._step([bound for each in known for bound in each.bounds])
        if first.length and (length := known[-1].length):
            first = replace(first, high=first.bounds[0] + length)
        reach = _FURTHEST_LENGTHS * int((first.length or 5 * step) / step)
        moved = first.moved(step * rng.randint(-reach, reach))
        return next(self._plausible([moved], known), str(model))

    def parts(self, value: Value) -> list[Value]:
        found = self.read(value)
        return [self._text(bound).strip('"') for bound in found.bounds] if found else []

    def _plausible(self, ranges: Sequence[_Range], known: list[_Range]) -> Iterator[str]:
        """None is empty, or has a number that is not positive or a bound that no model has."""
        least = min([Decimal(1), *(bound for each in known for bound in each.bounds)])
        sides = {each.sides for each in known}
        only = sides if len(sides) == 1 and len(known) >= CONVINCING_MODELS else None
        for each in ranges:
            is_like = not only or each.sides in only
            if is_like and (each.length is None or each.length > 0) and min(each.bounds) >= least:
                with suppress(OverflowError):
                    yield self._written(each)

    def read(self, value: Value) -> _Range | None:
        if not (isinstance(value, str) and (found := _RANGE.fullmatch(value))):
            return None
        low, high = map(self._place, found.group(2, 3))
        endless = found[2] if low is None else "", found[3] if high is None else ""
        is_read = all(text.lower() in ("", "infinity", "-infinity") for text in endless)
        return _Range(low, high, (found[1], found[4]), endless) if is_read else None

    def _written(self, found: _Range) -> str:
        opening, closing = ("[", ")") if self.is_discrete else found.brackets
        start, end = found.brackets[0] + found.endless[0], found.endless[1] + found.brackets[1]
        start = start if found.low is None else opening + self._text(found.low)
        end = end if found.high is None else self._text(found.high) + closing
        return f"{start},{end}"

    def _places(self, constant: Value) -> list[Decimal]:
        found, place = self.read(constant), self._place(str(constant))
        return found.bounds if found else [] if place is None else [place]

    def _place(self, text: str) -> Decimal | None:
        if not _NUMBER.fullmatch(text):
            return None
        return Decimal(text).to_integral() if self.is_discrete else Decimal(text)

    def _lengths(self, constant: Value) -> list[Decimal]:
        return [place] if (place := self._place(str(constant))) else []

    def _step(self, places: Sequence[Decimal]) -> Decimal:
        """The finest part that varies among them."""
        steps = (Decimal(1).scaleb(-decimals) for decimals in range(16))
        return next(step for step in steps if not any(place % step for place in places))

    def _text(self, place: Decimal) -> str:
        return f"{place.normalize():f}"


@dataclass(frozen=True)
class _Periods(Ranges):
    """Of dates if discrete, and else of timestamps."""

    def _places(self, constant: Value) -> list[Decimal]:
        if _YEAR.fullmatch(str(constant)):
            year = int(str(constant))
            return [p for y in (year, year + 1) for p in self._places(f"{y}-01-01")]
        return super()._places(constant)

    def _place(self, text: str) -> Decimal | None:
        try:
            moment = datetime.fromisoformat(text if text[4:5] == "-" else "")
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            return None
        place = (moment - datetime.min) // _MICROSECOND
        return Decimal(place - place % intervals.DAY * self.is_discrete)

    def _lengths(self, constant: Value) -> list[Decimal]:
        """A number counts days between dates, and may count any unit between timestamps."""
        lengths = [intervals.length_of(constant) or 0]
        if isinstance(constant, int | float) and abs(constant) < _LONGEST:
            units = (intervals.DAY, intervals.HOUR, intervals.MINUTE, intervals.SECOND)
            lengths = [round(constant * unit) for unit in units[: 1 if self.is_discrete else None]]
        whole = (length - length % intervals.DAY * self.is_discrete for length in lengths)
        return [Decimal(length) for length in whole if 0 < length < _LONGEST]

    def _step(self, places: Sequence[Decimal]) -> Decimal:
        steps = (intervals.DAY, intervals.MINUTE)
        whole = (step for step in steps if not any(place % step for place in places))
        return Decimal(next(whole, intervals.SECOND))

    def _text(self, place: Decimal) -> str:
        moment = datetime.min + int(place) * _MICROSECOND
        if self.is_discrete:
            return str(moment.date())
        return f'"{str(moment).rstrip("0") if moment.microsecond else moment}"'


@dataclass(frozen=True)
class _Hours(_Periods):
    """Of times of day."""

    def _place(self, text: str) -> Decimal | None:
        length = intervals.length_of(text) if ":" in text else None
        return None if length is None else Decimal(length)

    def _text(self, place: Decimal) -> str:
        if place > intervals.DAY:
            raise OverflowError
        return "24:00:00" if place == intervals.DAY else intervals.written(int(place))


@lru_cache(maxsize=32)
def _known(kind: Ranges, models: tuple[Value, ...]) -> list[_Range]:
    return [each for each in map(kind.read, models) if each and each.bounds]


def _at(place: Decimal, model: _Range, length: Decimal, step: Decimal) -> Iterator[_Range]:
    """First the model stretched over a place, which still meets most tests that the model does."""
    low = None if model.low is None else min(model.low, place - step)
    high = None if model.high is None else max(model.high, place + 2 * step)
    yield replace(model, low=low, high=high)
    for edge in (place, place + step, place - step):
        if model.low is None:
            yield replace(model, high=edge)
            continue
        yield model.moved(edge - model.low)
        low = edge - length if model.low < 0 else max(edge - length, min(step, model.low))
        yield replace(model, low=low, high=edge)
