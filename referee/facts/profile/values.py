"""New values for a column, in the type and format of those it already holds."""

import os
import re
import string
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice
from random import Random

from referee.engines import Value, intervals
from referee.engines.structure import Structure
from referee.facts.profile.calendars import Layout, Lengths, layout_of
from referee.facts.profile.documents import MODELS_MIXED, is_document, recombined
from referee.facts.profile.text_form import TextForm, text_form_of
from referee.facts.profile.typed_examples import usual_examples

NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,15})?")
DATE = re.compile(r"([0-9]{4})([-/])([0-9]{2})\2([0-9]{2})(?![0-9])")
YEAR_OR_MONTH = re.compile(r"([12][0-9]{3})(?:[-/]([0-9]{2}))?[-/]?")
CLOCK = re.compile(r"([0-9]{2}):([0-9]{2})(?::([0-9]{2}))?")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
DIGITS = re.compile(r"[0-9]{1,15}")
LARGEST = 2**62
MOST_DECIMALS = 6
LOOK_ALIKES = 3
CONVINCING_OUTLINES = 3
MOST_SHAPES = 8
EXAMPLES_READ = 12
MOST_AROUND = 8
RUNS = re.compile("(9)9+|(a)a+")
OUTLINE = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26
)


class Kind(Enum):
    INTEGER = auto()
    REAL = auto()
    NUMERAL = auto()
    """A number stored as text."""
    DATE = auto()
    TEXT = auto()
    BLOB = auto()

    @cached_property
    def is_number(self) -> bool:
        return self in (Kind.INTEGER, Kind.REAL, Kind.NUMERAL)


def number_in(value: Value) -> int | float | None:
    if isinstance(value, str):
        return (float(value) if "." in value else int(value)) if NUMBER.fullmatch(value) else None
    return None if value is None or isinstance(value, bytes) or abs(value) >= LARGEST else value


@lru_cache(maxsize=4096)
def day_in(value: Value) -> datetime | None:
    if isinstance(value, str) and (match := DATE.match(value)):
        with suppress(ValueError):
            return datetime(int(match[1]), int(match[3]), int(match[4]))
    return None


def with_day(model: str, day: datetime) -> str:
    """A date with the model's separator and time of day."""
    return model[4].join((f"{day.year:04}", f"{day.month:02}", f"{day.day:02}")) + model[10:]


def outline(text: str) -> str:
    """Where a text has digits and letters: INV-2024 gives AAA-9999."""
    return text.translate(OUTLINE)


def shape(text: str) -> str:
    """The same, however long each number and word is: INV-2024 gives a-9."""
    return RUNS.sub(r"\1\2", outline(text).lower())


def normalized(value: Value) -> Value:
    """What is left of a value when padding, letter case and storage class are ignored."""
    return _normalized_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=8192)
def _normalized_text(text: str) -> Value:
    number = number_in(text := text.strip().casefold())
    return text if number is None else number


@dataclass(frozen=True)
class Format:
    """`examples` are distinct and never NULL, and there is always one."""

    kind: Kind
    examples: tuple[Value, ...]
    decimals: int = 0
    low: float = 0
    high: float = 0
    is_interval: bool = False
    structure: Structure | None = None
    _look_alikes: dict[str, list[Value]] = field(default_factory=dict, compare=False)

    @cached_property
    def step(self) -> float:
        return 10.0**-self.decimals if self.decimals else 1

    @cached_property
    def _span(self) -> int:
        return round((self.high - self.low) / self.step)

    @cached_property
    def layout(self) -> Layout | None:
        if self.is_interval:
            return Lengths("", intervals.step_of(self.examples))
        is_plain = self.structure or self.kind in (Kind.DATE, Kind.REAL)
        return None if is_plain else layout_of(self.examples)

    @cached_property
    def text_form(self) -> TextForm:
        return text_form_of([value for value in self.examples if isinstance(value, str)])

    @cached_property
    def spellings(self) -> dict[Value, list[Value]]:
        """The examples, by what is left of each when `normalized`."""
        found: dict[Value, list[Value]] = {}
        for value in self.examples:
            found.setdefault(normalized(value), []).append(value)
        return found

    @cached_property
    def is_dated(self) -> bool:
        return self.kind is Kind.DATE or self.layout is not None

    @cached_property
    def is_rigid(self) -> bool:
        """Whether every value is a code with the same outline."""
        first = outline(str(self.examples[0]))
        is_code = self.kind is Kind.TEXT and ("9" in first or first.isupper())
        is_shared = (
            is_code
            and not self.is_json
            and all(outline(str(example)) == first for example in self.examples)
        )
        return is_shared and len(self.examples) >= CONVINCING_OUTLINES

    @cached_property
    def shapes(self) -> frozenset[str]:
        """Those of a text column of figures that are written in a few ways. Otherwise none."""
        if self.kind is not Kind.TEXT or not DIGITS.search(str(self.examples[0])):
            return frozenset()
        found = frozenset(shape(str(example)) for example in self.examples)
        is_few = len(found) <= min(MOST_SHAPES, len(self.examples) // CONVINCING_OUTLINES)
        return found if is_few and not self.is_json else frozenset()

    @cached_property
    def prefix(self) -> str:
        """What all the texts start with, up to a digit: 'TR' for 'TR001' and 'TR002'."""
        if self.kind is not Kind.TEXT or len(self.examples) < CONVINCING_OUTLINES:
            return ""
        shared = DIGITS.split(os.path.commonprefix(list(map(str, self.examples))))[0]  # noqa: RUF071
        return shared if len(shared) > 1 and shared not in self.examples else ""

    @cached_property
    def is_json(self) -> bool:
        return self.kind is Kind.TEXT and all(map(is_document, self.examples))

    @cached_property
    def _shared_marks(self) -> dict[str, set[int]]:
        """The punctuation that every text has, with how often: `gmail.com` is no e-mail address."""
        examples = [str(example) for example in self.examples[:EXAMPLES_READ]]
        marks = set(string.punctuation).intersection(examples[0]) if len(examples) > 2 else ()
        counts = {mark: {example.count(mark) for example in examples} for mark in marks}
        return {mark: seen for mark, seen in counts.items() if 0 not in seen}

    def look_alikes(self, text: str) -> list[Value]:
        """The first few other examples that hold a text, or start as it does."""
        if text not in self._look_alikes:
            others = ((value, str(value)) for value in self.examples if str(value) != text)
            alike = (value for value, other in others if text in other or text[:3] == other[:3])
            self._look_alikes[text] = list(islice(alike, LOOK_ALIKES))
        return self._look_alikes[text]

    def admits(self, value: Value) -> bool:
        if self.kind is Kind.DATE:
            clock = CLOCK.match(str(value)[11:])
            return bool(day_in(value)) and not (clock and (clock[1] > "23" or clock[2] > "59"))
        if self.layout:
            return bool(self.layout.read(value))
        if self.kind is not Kind.TEXT or value in self.spellings.get(normalized(value), ()):
            return True
        if self.structure:
            return self.structure.admits(value)
        if self.is_json:
            return is_document(value)
        if self.is_rigid:
            return outline(str(value)) == outline(str(self.examples[0]))
        if self.shapes:
            return shape(str(value)) in self.shapes
        counts = ((str(value).count(mark), seen) for mark, seen in self._shared_marks.items())
        return all(count and (len(seen) > 1 or count in seen) for count, seen in counts)

    def number(self, number: float) -> Value:
        if self.kind is Kind.NUMERAL:
            text = f"{number:.{self.decimals}f}"
            return text if text in self.examples or number != int(number) else self._whole(number)
        return round(number) if self.kind is Kind.INTEGER else float(round(number, self.decimals))

    def _whole(self, number: float) -> str:
        padded = all("." in str(example) for example in self.examples)
        return f"{number:.{self.decimals if padded else 0}f}"

    def day(self, day: datetime, rng: Random) -> Value:
        if self.layout:
            text = self.layout.write(day)
            return int(text) if self.kind is Kind.INTEGER else text
        return with_day(rng.choice(self._dated_examples), day)

    @cached_property
    def _dated_examples(self) -> list[str]:
        return [str(value) for value in self.examples[:20] if day_in(value)]

    def shifted(self, value: Value, steps: int, rng: Random) -> Value:
        """The value so many of the column's smallest steps away."""
        if self.layout and (moment := self.layout.read(value)):
            return self.day(self.layout.shifted(moment, steps), rng)
        if self.kind.is_number and (number := number_in(value)) is not None:
            return self.number(number + steps * self.step)
        if self.kind is Kind.DATE and (day := day_in(value)):
            with suppress(OverflowError):
                return with_day(str(value), day + timedelta(days=steps))
        return value

    @cached_property
    def tick_s(self) -> int:
        """The finest part of a time of day that varies, in seconds. Zero if none does."""
        examples = self.examples[:50] if self.kind is Kind.DATE else ()
        clocks = [clock for value in examples if (clock := CLOCK.match(str(value), 11))]
        if len({clock[0] for clock in clocks}) < 2:
            return 0
        return 1 if len({clock[3] for clock in clocks}) > 1 else 60

    def nudged(self, value: Value, steps: int, rng: Random) -> Value:
        """As `shifted`, but a time of day moves by its finest part, a second or a minute."""
        day, text = day_in(value), str(value)
        if not (self.tick_s and day and (clock := CLOCK.match(text, 11))):
            return self.shifted(value, steps, rng)
        hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        seconds += steps * self.tick_s
        with suppress(OverflowError):
            moment = day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
            time = f"{moment:%H:%M:%S}"[: len(clock[0])]
            return with_day(text[:11], moment) + time + text[clock.end() :]
        return value

    def invent(self, rng: Random, room: int = 8) -> Value:
        """A value that is probably new, out of at least `room` possible ones."""
        if self.is_dated:
            return self.shifted(rng.choice(self.examples), rng.randint(-room - 30, room + 30), rng)
        if self.kind.is_number:
            return self.number(self.low + rng.randint(0, max(self._span, room)) * self.step)
        model = rng.choice(self.examples)
        if isinstance(model, bytes):
            return rng.randbytes(max(len(model), 2))
        if self.structure and (new := self.structure.invented(self.examples, rng)) is not None:
            return new
        if self.is_json:
            models = rng.sample(self.examples, min(MODELS_MIXED, len(self.examples)))
            return recombined(list(map(str, models)), rng, lambda text: respelt(text, rng, room))
        return self.prefix + respelt(str(model)[len(self.prefix) :], rng, room)

    def values_for(self, constant: Value, rng: Random) -> list[Value]:
        """The values of this format that a constant stands for: a year gives its two ends."""
        if self.structure:
            return list(islice(self.structure.around([constant], self.examples), MOST_AROUND))
        if self.is_interval and (length := intervals.length_of(constant)) is not None:
            return [intervals.written(length)]
        if self.layout and not self.layout.read(constant):
            return [self.day(day, rng) for day in self.layout.year_ends(constant)]
        if self.kind.is_number:
            number = number_in(constant)
            if number is None:
                return []
            exact = self.kind is Kind.NUMERAL and isinstance(constant, str)
            return [constant if exact else self.number(number)]
        if self.kind is Kind.DATE:
            if day_in(constant) and len(str(constant)) == len(str(self.examples[0])):
                return [constant]
            model = str(self.examples[0])
            if day_in(constant) and (clock := CLOCK.match(str(constant), 11)) and self.tick_s:
                time = f"{clock[0]}:00"[: 8 if self.tick_s == 1 else 5]
                return [f"{str(constant)[:10]}{model[10:11]}{time}{model[11 + len(time) :]}"]
            return [self.day(day, rng) for day in self._days(constant, rng)]
        return [constant] if isinstance(constant, type(self.examples[0])) else []

    def _days(self, constant: Value, rng: Random) -> list[datetime]:
        if day := day_in(constant):
            return [day]
        text = str(constant)
        with suppress(ValueError):
            if match := YEAR_OR_MONTH.fullmatch(text):
                year, month = int(match[1]), int(match[2] or 0)
                first = datetime(year, month or 1, 1)
                after = datetime(year + (month in (0, 12)), month % 12 + 1, 1)
                inside = first + (after - first) * rng.random()
                return [first, after - timedelta(days=1), inside]
            if len(text) == 2 and (model := day_in(rng.choice(self.examples))):
                return [model.replace(month=int(text), day=rng.choice((1, 15, 28)))]
        return []


def format_of(
    examples: Sequence[Value], declared_type: str, structure: Structure | None = None
) -> Format:
    examples = tuple(examples) or usual_examples(declared_type)
    if structure and any(map(structure.admits, examples)):
        return Format(Kind.TEXT, examples, structure=structure)
    if declared_type.startswith("interval") and None not in map(intervals.length_of, examples):
        return Format(Kind.TEXT, examples, is_interval=True)
    numbers = {value: number for value in examples if (number := number_in(value)) is not None}
    if len(numbers) * 5 >= len(examples) * 4:
        if any(isinstance(value, str) for value in numbers):
            kind = Kind.NUMERAL
        else:
            kind = Kind.REAL if any(isinstance(value, float) for value in numbers) else Kind.INTEGER
        decimals = max((_decimals(n) for n in numbers.values() if isinstance(n, float)), default=0)
        return Format(kind, examples, decimals, min(numbers.values()), max(numbers.values()))
    if sum(day_in(value) is not None for value in examples[:20]) * 5 >= len(examples[:20]) * 4:
        return Format(Kind.DATE, examples)
    return Format(Kind.BLOB if isinstance(examples[0], bytes) else Kind.TEXT, examples)


def _decimals(number: float) -> int:
    places = range(MOST_DECIMALS)
    return next((place for place in places if round(number, place) == number), MOST_DECIMALS)


def respelt(text: str, rng: Random, room: int, letters: int = 2) -> str:
    """The text with its last number, or else letters of its first word, changed."""
    if UUID.fullmatch(text):
        return f"{rng.getrandbits(32):08x}{text[8:]}"
    last, word = _last_number_and_first_word(text)
    if last and (room < 30 or len(last[0]) > 1):
        width = len(last[0])
        lowest = 0 if last[0].startswith("0") else 10 ** (width - 1)
        number = rng.randint(lowest, max(int(last[0]), min(lowest + room, 10**width - 1)))
        return f"{text[: last.start()]}{number:0{width}}{text[last.end() :]}"
    # In JSON the first word is a key, which must stay.
    if text[:1] in ("{", "["):
        return text
    if not word:
        return text + rng.choice(string.ascii_lowercase)
    ending = ""
    for letter in word[-letters:]:
        ending += rng.choice(string.ascii_uppercase if letter.isupper() else string.ascii_lowercase)
    return text.replace(word, word[:-letters] + ending, 1)


@lru_cache(maxsize=4096)
def _last_number_and_first_word(text: str) -> tuple[re.Match[str] | None, str]:
    numbers, word = [None, *DIGITS.finditer(text)], re.search("[A-Za-z]+", text)
    return numbers[-1], word[0] if word else ""
