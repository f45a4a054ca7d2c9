"""Whether a text mentions a value, in any of the ways that people write it."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile

from referee.engines import Value

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)\s*(%|[a-z]+)?")
_DATE = re.compile(r"(\d{4})[-/]\d\d?\b|\d\d?[-/.]\d\d?[-/.](\d{4})")
_SHORTEST_STEM = 4
_LEAST_SIMILARITY = 0.8


def _numbered(words: str, start: int = 0, step: int = 1) -> dict[str, float]:
    return {word: start + step * place for place, word in enumerate(words.split())}


MONTHS = _numbered(
    "january february march april may june july august september october november december", 1
)
NUMBER_WORDS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
) | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_NUMBERS_MEANT = (
    NUMBER_WORDS
    | MONTHS
    | {month[:3]: number for month, number in MONTHS.items()}
    | _numbered("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
    | _numbered("sunday monday tuesday wednesday thursday friday saturday")
    | dict.fromkeys(("once", "single", "multiple", "several", "top", "best", "champion"), 1)
    | dict.fromkeys(("win", "wins", "won", "winner", "winning"), 1)
    | {"twice": 2, "both": 2, "half": 0.5, "dozen": 12, "decade": 10, "adult": 18, "week": 7}
    | {"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
)
_UNITS = {
    **dict.fromkeys(("%", "percent"), (0.01,)),
    **dict.fromkeys(("k", "thousand", "km", "kg"), (1e3,)),
    **dict.fromkeys(("m", "million"), (1e6,)),
    "billion": (1e9,),
    "hundred": (100,),
    "second": (1e3,),
    "minute": (60, 6e4),
    "hour": (60, 3600, 3.6e6),
    "week": (7,),
    "year": (12, 365),
}
_SAME_MEANING = [
    frozenset(group.split())
    for group in (
        "f female females woman women girl girls lady ladies",
        "m male males man men boy boys",
        "us usa america american",
        "uk gb britain british england english",
        "france french",
        "spain spanish",
        "netherlands dutch holland",
        "switzerland swiss",
    )
]


def plainly_written(text: str) -> str:
    """With one space for each run of any kind, and full-width letters and digits as usual ones."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def words_of(text: str) -> list[str]:
    """In lower case and without accents. `PetType` and `pet_type` are two words each."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.casefold() for word in _WORD.findall(plain)]


class Mentions:
    def __init__(self, text: str) -> None:
        self._text = text

    def has(self, value: Value) -> bool:
        """A text counts if most of its words are there, and a date if its year is."""
        if isinstance(value, int | float):
            return round(abs(value), 9) in self._numbers
        if not isinstance(value, str):
            return False
        if date := _DATE.match(value):
            return self.has(int(date[1] or date[2]))
        if not (words := words_of(value)):
            symbol = re.escape(value.strip("% "))
            return bool(symbol and re.search(rf"""['"\s]{symbol}(['"\s]|$)""", self._text))
        found = sum(map(self._has_word, words))
        return 2 * found > len(words) or self._has_run_together("".join(words))

    def has_name(self, name: str) -> bool:
        """Whether every word of a table's or a column's name is there, but for "is" and "has"."""
        words = [word for word in words_of(name) if word not in ("is", "has", "at", "id", "flag")]
        is_there = all(map(self._has_word, words)) or self._has_run_together("".join(words))
        return bool(words) and is_there

    def abbreviates(self, code: str) -> bool:
        """Whether a code is the start of a name, as "CA" of "California", or several's initials."""
        names = re.findall(r"(?<=\w )[A-Z]\w+", self._text)
        initials = "".join(name[0] for name in names).lower()
        code = code.strip().lower()
        if not 1 < len(code) < _SHORTEST_STEM:
            return False
        return code in initials or any(name.lower().startswith(code) for name in names)

    def _has_word(self, word: str) -> bool:
        if word.isdecimal():
            return float(word) in self._numbers
        if word in self._words:
            return True
        return len(word) > 2 and any(_are_alike(word, other) for other in self._words)

    def _has_run_together(self, letters: str) -> bool:
        return len(letters) > _SHORTEST_STEM and letters in "".join(words_of(self._text))

    @cached_property
    def _words(self) -> frozenset[str]:
        words = frozenset(words_of(self._text))
        return words.union(*(group for group in _SAME_MEANING if group & words))

    @cached_property
    def _numbers(self) -> frozenset[float]:
        spelt = re.sub(
            "[a-z]+", lambda w: f"{_NUMBERS_MEANT.get(w[0], w[0])}", lowered := self._text.lower()
        )
        found = {float(digits) for digits in re.findall(r"\d+", lowered)}
        for digits, unit in (*_NUMBER.findall(lowered), *_NUMBER.findall(spelt)):
            number = float(digits.replace(",", ""))
            found.update(number * factor for factor in (1, *_UNITS.get(unit.rstrip("s"), ())))
        return frozenset(round(number, 9) for number in found)


def _are_alike(word: str, other: str) -> bool:
    """One is the other's plural or adjective, or a slip in its spelling."""
    shared = len(list(takewhile(bool, map(str.__eq__, word, other))))
    shorter = min(len(word), len(other))
    if word.rstrip("s") == other.rstrip("s") or shared >= max(_SHORTEST_STEM, shorter - 2):
        return True
    if shorter <= _SHORTEST_STEM or not shared:
        return False
    return SequenceMatcher(None, word, other).ratio() >= _LEAST_SIMILARITY
