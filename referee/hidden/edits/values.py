"""New values in the format of a real one."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from math import isfinite
from typing import Any

from referee.engines import Value
from referee.facts.profile.documents import with_value

_DATE = re.compile(r"(\d{4})([-/])(\d\d)\2(\d\d)([ T]\d\d:\d\d:\d\d)?(.*)", re.ASCII | re.DOTALL)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,6})?", re.ASCII)
_PACKED = re.compile(r"(19\d\d|20\d\d)(\d\d)(\d\d)?", re.ASCII)
_UUID = re.compile(r"([0-9a-f]{8})((?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_TIME = re.compile(r"(\d\d):(\d\d)(:\d\d.*)?", re.ASCII)
_LAST_DIGITS = re.compile(r"(.*?)(\d{1,9})(\D*)", re.ASCII | re.DOTALL)
_SECONDS_A_DAY = 86_400
_LARGEST = 2**62
_LONGEST_TEXT = 2_000
_LONGEST_SPLICED = 40


class Scale:
    """The values of one format, numbered in order: whole numbers, cents, days or seconds."""

    def __init__(self, model: Value, decimals: int = 0) -> None:
        self._model = model
        self._date = _DATE.fullmatch(model) if isinstance(model, str) else None
        self._per_unit: int = 10**decimals
        self.has_time = bool(self._date and self._date[5])
        self.steps_a_day = (_SECONDS_A_DAY if self.has_time else 1) if self._date else 0

    @classmethod
    def of(cls, values: list[Value]) -> "Scale | None":
        """The scale of the first value, if it is a number or a date. The rest give its decimals."""
        numbers = [number for number in map(number_in, values) if number is not None]
        scale = cls(values[0], decimals=0 if all(n == int(n) for n in numbers) else 2)
        return None if scale.place(values[0]) is None else scale

    def place(self, value: Value) -> int | None:
        if not self._date:
            number = number_in(value)
            if number is None or not isfinite(number * self._per_unit):
                return None
            return round(number * self._per_unit)
        if not (isinstance(value, str) and (found := _DATE.fullmatch(value))):
            return None
        try:
            moment = datetime.fromisoformat(f"{found[1]}-{found[3]}-{found[4]}{found[5] or ''}")
        except ValueError:
            return None
        return int((moment - datetime.min).total_seconds()) * self.steps_a_day // _SECONDS_A_DAY

    def value(self, place: int) -> Value:
        """None beyond the scale's ends."""
        if self._date:
            return self._day(place)
        if abs(place) > _LARGEST:
            return None
        number = place if self._per_unit == 1 else place / self._per_unit
        if isinstance(self._model, str):
            return str(number)
        return float(number) if isinstance(self._model, float) else number

    def far_from(self, places: list[int]) -> list[Value]:
        if day := self.steps_a_day:
            return [self.value(places[0] + days * day) for days in (-36_500, -800, 800, 36_500)]
        largest = max(map(abs, places))
        return [self.value(place) for place in (0, 2 * largest + 500, 100 * largest + 10**6)]

    def _day(self, place: int) -> Value:
        assert self._date is not None
        with suppress(OverflowError):
            moment = datetime.min + timedelta(seconds=place * _SECONDS_A_DAY // self.steps_a_day)
            time = f"{self._date[5][0]}{moment.time()}" if self.has_time else ""
            return moment.date().isoformat().replace("-", self._date[2]) + time + self._date[6]
        return None


class PackedDates(Scale):
    """Months as 201703, or days as 20170315. No value lies between 201712 and 201801."""

    @classmethod
    def of(cls, values: list[Value]) -> "PackedDates | None":
        """If all of several values are such."""
        scale = cls(values[0]) if len(set(values)) > 2 else None
        return scale if scale and None not in map(scale.place, values) else None

    def place(self, value: Value) -> int | None:
        found = _PACKED.fullmatch(str(value))
        if not found or len(found[0]) != len(str(self._model)):
            return None
        try:
            day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        except ValueError:
            return None
        return day.toordinal() if found[3] else 12 * day.year + day.month - 1

    def value(self, place: int) -> Value:
        if self._is_of_months:
            text = f"{place // 12}{place % 12 + 1:02}"
        else:
            text = f"{date.fromordinal(place):%Y%m%d}"
        if self.place(text) is None:
            return None
        return text if isinstance(self._model, str) else int(text)

    def far_from(self, places: list[int]) -> list[Value]:
        year = 12 if self._is_of_months else 365
        return [self.value(places[0] + years * year) for years in (-50, -3, 3, 50)]

    def starting_with(self, constant: Value) -> list[Value]:
        """One early and one late in a year or a month, and their neighbours."""
        digits, size = str(constant).strip("%*_"), len(str(self._model))
        ends = ((digits + rest[len(digits) :])[:size] for rest in ("00000101", "00001228"))
        places = [place for place in map(self.place, ends) if place is not None]
        return [self.value(place + step) for place in places for step in (0, -1, 1)]

    @property
    def _is_of_months(self) -> bool:
        return len(str(self._model)) == len("201703")


def number_in(value: Value) -> int | float | None:
    """A number, or the one that a text plainly is."""
    if isinstance(value, str):
        found = _NUMBER.fullmatch(value)
        return None if not found else float(value) if found[2] else int(value)
    return value if isinstance(value, int | float) and isfinite(value) else None


def shifted(value: Value, by: int) -> Value:
    """Another value of the same format, and a different one for each `by` above 0."""
    if isinstance(value, bytes):
        return value + str(by).encode()
    if (packed := _in_later_period(value, by)) is not None:
        return packed
    if isinstance(value, int) and abs(value) > _LARGEST:
        return value - abs(by) if value > 0 else value + abs(by)
    if not isinstance(value, str):
        return by if value is None else round(value + by, 9)
    if scale := Scale.of([value]):
        day = scale.steps_a_day
        return scale.value((scale.place(value) or 0) + by * (day or 1))
    if uuid := _UUID.fullmatch(value):
        return f"{(int(uuid[1], 16) + by) % 16**8:08x}{uuid[2]}"
    if time := _TIME.fullmatch(value):
        hours, minutes = divmod((int(time[1]) * 60 + int(time[2]) + by) % (24 * 60), 60)
        return f"{hours:02}:{minutes:02}{time[3] or ''}"
    if (document := _json_in(value)) is not None:
        return json.dumps(_with_shifted_leaves(document, by))
    if digits := _LAST_DIGITS.fullmatch(value):
        return f"{digits[1]}{int(digits[2]) + by:0{len(digits[2])}}{digits[3]}"
    if value[:1] + value[-1:] == "{}":
        return f"{value[:-1]},x{by + 1}}}"  # An array of PostgreSQL's.
    return f"{value} {by + 1}"


def _in_later_period(value: Value, by: int) -> Value:
    """For what may be a month or a day as one number, so that 201712 is followed by 201801."""
    if not _PACKED.fullmatch(str(value)):
        return None
    scale = PackedDates(value)
    with suppress(ValueError, OverflowError):
        return None if (place := scale.place(value)) is None else scale.value(place + by)
    return None


def suggested_by(constant: Value, model: Value, constants: list[Value], year: int) -> list[Value]:
    """Values like `model` that a condition with this constant may turn on.

    For '1999' and a date, the first and last days of that year. For '%ice%' and a name, the name
    with "ice" in it. `constants` are all of the condition's, and `year` is the clock's.
    """
    found: list[Value] = []
    number, scale = number_in(constant), Scale.of([model])
    if scale and scale.steps_a_day:
        places = [scale.place(day) for day in _days(constant, str(model), year)]
        return [scale.value(place) for place in places if place is not None]
    if not isinstance(model, str):
        if isinstance(constant, str) and number is None:
            number = number_in(re.sub("[%_*?]", "", constant))
        return [] if number is None or isinstance(model, bytes) else [number]
    if _json_in(model) is not None:
        return list(_documents(model, constant, constants))
    if isinstance(constant, str):
        found += _matching(constant, model)
    if number is not None:
        found.append(str(constant))
        if 0 < number < _LONGEST_TEXT and not scale:
            longer = model.ljust(int(number) + 1, "a")
            found += [longer[: int(number) + extra] for extra in (-1, 0, 1)]
        found += (re.sub(r"\d+", f"{number + step}", model, count=1) for step in (-1, 0, 1))
    return found


def _days(constant: Value, model: str, year: int) -> Iterator[str]:
    text, number = str(constant).strip("%*").replace("/", "-"), number_in(constant)
    model = model.replace("/", "-")
    for rest in (model, "0000-01-01 00:00:00", "0000-12-31 23:59:59"):
        yield text + rest[len(text) :]
    if isinstance(number, int) and 0 < number < year:
        yield f"{year - number:04}{model[4:]}"
    if len(text) <= 2:
        yield f"{model[:5]}{text.zfill(2)}-15{model[10:]}"
        yield f"{model[:8]}{text.zfill(2)}{model[10:]}"
    with suppress(ValueError):
        yield f"{date.fromisoformat(text.ljust(6, '0') + '01')}{model[10:]}"


def _matching(pattern: str, model: str) -> list[str]:
    core = pattern.strip("%*").replace("%", "1").replace("*", "1")
    if core != pattern:
        core = core.replace("_", "1").replace("?", "1")
    found = [core, f"{core} {model}", f"{model} {core}", f"{model} {core} {model}"]
    if len(core) < len(model) <= _LONGEST_SPLICED:
        places = range(len(model) - len(core) + 1)
        found += (model[:place] + core + model[place + len(core) :] for place in places)
    return [*found, core.upper(), core.lower()]


def _json_in(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text[:1] in ("{", "[") else None
    return None


def _with_shifted_leaves(document: Any, by: int) -> Any:
    if isinstance(document, dict):
        return {key: _with_shifted_leaves(value, by) for key, value in document.items()}
    if isinstance(document, list):
        return [_with_shifted_leaves(value, by) for value in document]
    return document if document is None or isinstance(document, bool) else shifted(document, by)


def _documents(model: str, path: Value, constants: list[Value]) -> Iterator[str]:
    """The document without the value at a path, and with each constant and its neighbours there."""
    if not isinstance(path, str) or not isinstance(document := _json_in(model), dict):
        return
    leaves: list[Value] = [c for c in constants if c != path]
    leaves += [shifted(leaf, by) for leaf in leaves for by in (-1, 1, 1000)]
    keys = tuple(path.removeprefix("$.").split("."))
    yield json.dumps({key: part for key, part in document.items() if key != keys[0]})
    yield from (with_value(model, keys, leaf) for leaf in (*leaves, "x"))
