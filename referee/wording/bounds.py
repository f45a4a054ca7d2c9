"""Whether the wording of a question includes a bound or leaves it out."""

import re

from referee.wording.cues import NUMBER_WORDS

_NUMBER = rf"[$€£]?(?P<number>[0-9]+(?:,[0-9]{{3}})*(?:\.[0-9]+)?|{'|'.join(NUMBER_WORDS)})\b"
_MORE = "(?:more|greater|higher|larger|bigger|longer|older|later|taller|heavier)"
_LESS = "(?:less|fewer|lower|smaller|shorter|younger|earlier|lighter)"
_UP, _DOWN = "(?:above|over|after)", "(?:below|under|before)"
_YEAR = "(?:(?:the )?(?:year|age)(?: of)? )?"
_UNIT = r"(?:%| \w+)?"


def _phrases(direction: str, beyond: str, opposite: str, ends: str) -> list[str]:
    return [
        rf"(?:{ends}|not? {opposite} than) {_YEAR}{_NUMBER}",
        rf"(?:{direction} than|{beyond}) or (?:equal to|in|on|at) {_YEAR}{_NUMBER}",
        rf"(?:equal to|in|on|at) or (?:{direction} than|{beyond}) {_YEAR}{_NUMBER}",
        rf"{_NUMBER}{_UNIT} (?:or|and) (?:{direction}|{beyond})\b(?! (?:than|[0-9]))",
    ]


# Longer phrases come first, since "no more than 5" holds "more than 5".
_PHRASES = [
    (sign, re.compile(rf"(?<![\w.]){phrase}", re.IGNORECASE))
    for sign, phrases in (
        (">=", _phrases(_MORE, _UP, _LESS, f"at least|a minimum of|not {_DOWN}")),
        ("<=", _phrases(_LESS, _DOWN, _MORE, f"at most|a maximum of|not (?:{_UP}|exceed\\w*)")),
        (">", [rf"(?:{_MORE} than|{_UP}|exceed\w*) {_YEAR}{_NUMBER}"]),
        ("<", [rf"(?:{_LESS} than|{_DOWN}) {_YEAR}{_NUMBER}"]),
    )
    for phrase in phrases
]


def stated_bounds(question: str) -> list[tuple[str, str, float]]:
    """Each phrase that states a bound, with its sign and number: ("at least 10", ">=", 10)."""
    found = []
    for sign, phrase in _PHRASES:
        for match in phrase.finditer(question):
            number = match["number"].lower().replace(",", "")
            found.append((match[0], sign, float(NUMBER_WORDS.get(number, number))))
        question = phrase.sub(";", question)
    return found
