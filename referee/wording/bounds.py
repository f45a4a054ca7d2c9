"""Whether the wording of a question or a hint includes a bound or leaves it out."""

import re
from typing import NamedTuple

from referee.wording.mentions import MONTHS, NUMBER_WORDS, plainly_written

_DIGITS = r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?"
_NUMBER = rf"""[$€£'"]?(?P<number>{_DIGITS}|{"|".join(NUMBER_WORDS)})(?![0-9]|(?<=[a-z])\w)"""
_MORE = (
    "(?:more|greater|higher|larger|bigger|longer|older|later|taller|heavier|faster|wider|deeper"
    "|stronger|warmer|hotter|farther|further)"
)
_LESS = (
    "(?:less|fewer|lower|smaller|shorter|younger|earlier|lighter|slower|cheaper|narrower|shallower"
    "|weaker|colder|closer|nearer)"
)
_UP, _DOWN = "(?:above|over|after)", "(?:below|under|before)"
_YEAR = "(?:(?:the )?(?:year|age)(?: of)? )?"
_UNIT = r"(?:%| \w+)?"
_THAN = r"(?: \w+){0,2}? than"
_MULTIPLES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
_MULTIPLE = re.compile(rf" ?({'|'.join(_MULTIPLES)})\b", re.IGNORECASE)
_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(rf"\b{pattern}\b", re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
        rf"{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})",
    )
]


class Bound(NamedTuple):
    phrase: str
    sign: str
    number: float
    """A date is written as in `as_number`."""

    @property
    def cut(self) -> tuple[float, bool]:
        return cut_of(self.sign, self.number)


def cut_of(sign: str, number: float) -> tuple[float, bool]:
    """The number, and whether the cut lies above it. `>= 10` and `< 10` cut at one place."""
    return number, sign in (">", "<=")


def as_number(text: str) -> str:
    """The text with each date as one number: "March 5, 2020" becomes 20200305."""

    def written(date: re.Match[str]) -> str:
        month = MONTHS.get(date["month"].lower()) or int(date["month"])
        return f"{date['year']}{month:02}{int(date['day']):02}"

    for pattern in _DATES:
        text = pattern.sub(written, text)
    return text


def _phrases(direction: str, beyond: str, opposite: str, ends: str, sign: str) -> list[str]:
    return [
        rf"(?:{ends}|(?:no|not|never)(?: be)? {opposite} than) {_YEAR}{_NUMBER}",
        rf"(?:{direction}(?: than)?|{beyond}) or (?:equals? to|equal|in|on|at) {_YEAR}{_NUMBER}",
        rf"(?:equals? to|equal|in|on|at) or (?:{direction} than|{beyond}) {_YEAR}{_NUMBER}",
        rf"{_NUMBER}{_UNIT} (?:or|and) (?:{direction}|{beyond})\b(?! (?:than|[0-9]))",
        rf"{sign} ?= ?{_NUMBER}",
    ]


_INCLUSIVE = r"(?=[^.;]{0,30}\binclusive)"
_BETWEEN = rf"(?:(?-i:BETWEEN)|(?:between|from){_INCLUSIVE})"
# Longer phrases come first, since "no more than 5" holds "more than 5".
# They are compiled at first use: that takes a tenth of the time of all our imports.
_PHRASES = [
    (sign, rf"(?i)(?:(?<![\w.])|(?=[<>])){phrase}")
    for sign, phrases in (
        (">=", _phrases(_MORE, _UP, _LESS, f"at least|a minimum of|not {_DOWN}", ">")),
        (
            "<=",
            _phrases(_LESS, _DOWN, _MORE, f"at most|a maximum of|not (?:{_UP}|exceed\\w*)", "<"),
        ),
        (">", [rf"(?:{_MORE}{_THAN}|{_UP}|exceed\w*) {_YEAR}{_NUMBER}", rf"(?<!<)> ?{_NUMBER}"]),
        ("<", [rf"(?:{_LESS}{_THAN}|{_DOWN}) {_YEAR}{_NUMBER}", rf"< ?{_NUMBER}"]),
    )
    for phrase in phrases
]
_ENDS = _NUMBER.replace("number", "low"), _NUMBER.replace("number", "high")
_RANGE = re.compile(rf"""{_BETWEEN} {_ENDS[0]}['"]? (?:and|to) {_ENDS[1]}""", re.IGNORECASE)


def stated_bounds(text: str) -> list[Bound]:
    """Each phrase that states a bound: ("at least 10", ">=", 10). "Between" alone states none."""
    text = as_number(plainly_written(text))
    found = [
        Bound(match[0], sign, _value(match[end]))
        for match in _RANGE.finditer(text)
        for sign, end in ((">=", "low"), ("<=", "high"))
    ]
    for sign, phrase in _PHRASES:
        found += [
            Bound(match[0], sign, _value(match["number"]) * factor)
            for match in re.finditer(phrase, text)
            for factor in _factors(text[match.end("number") :])
        ]
        text = re.sub(phrase, ";", text)
    return found


def _factors(rest: str) -> list[float]:
    """A column may count "45 million" in ones or in millions."""
    word = _MULTIPLE.match(rest)
    return [1, _MULTIPLES[word[1].lower()]] if word else [1]


def _value(number: str) -> float:
    number = number.lower().replace(",", "")
    return float(NUMBER_WORDS.get(number, number))
