"""The little that the generator takes from a task's question and hint, read as English."""

import re

from msgspec import UNSET, Struct, UnsetType

from referee.spec import TaskSpec
from referee.wording.mentions import NUMBER_WORDS, plainly_written

_GIVEN_ID = re.compile(r"(?:\b|_|(?<=[a-z])(?=I))(?i:id)\b[\s=:#'\"`]*(?:is\s+)?([0-9]{1,18})\b")
_DISTINCT = re.compile(
    r"\b(distinct|unique|different(?! (from|than|to)\b)|(de-?)?duplicat\w+"
    r"|(no|not|without)( \w+)? repe(at|tit)\w*|(?<!least )(?<!than )(?<!at )once)\b",
    re.IGNORECASE,
)
_REPEATS = re.compile(
    r"\b(repe(at|tit)\w*|twice|(one|a) (row|line|entry) (per|for)"
    r"|(each|every) (time|occurrence))\b",
    re.IGNORECASE,
)
_PART = re.compile(r"\b(contain|includ|mention|substring)", re.IGNORECASE)
_NAME = re.compile(r"(?:\b(?:named?|called|call it|index) \W?|\b(?=\w*_))(?=(\w+))", re.IGNORECASE)
_INDEX = re.compile(r"\bcreate\s+(?:unique\s+)?index\s+(?:if\s+not\s+exists\s+)?\W?(\w+)")
_LIST = r"(?:list|name|give|show|provide|state)(?: down| out| me)?"
_ENOUGH = re.compile(
    # A bare number counts only in a request: "List two boats", but not "the name 3 Sisters".
    rf"(?:\b{_LIST} (?:at least|any)|(?:^|[.?!] +|\bplease ){_LIST})"
    rf" ([0-9]{{1,3}}|{'|'.join(NUMBER_WORDS)})(?![\w-]|[.,][0-9]| (?:row|line|entry) (?:per|for))",
    re.IGNORECASE,
)
_PRECISION = re.compile(
    r"decimal|\bround(ed|ing|\(| (it|them|off|up|down|to|the)\b)|nearest|significant|precision",
    re.IGNORECASE,
)


class Cues(Struct, frozen=True):
    """Two wordings with the same cues get the same hidden databases."""

    ids: tuple[int, ...]
    """The ids that the wording gives away, as in "blue means colour_id = 7"."""
    distinct: bool
    """Whether the wording asks for the gold's DISTINCT."""
    repeats: bool
    """Whether the wording speaks of repeated rows, or there is no question to go by."""
    parts: bool = False
    """Whether a text that the gold looks for may be meant as part of a value: "contains 'ice'"."""
    enough: int = 0
    """How many rows will do, as in "name any five" or "list two", if the gold has no LIMIT."""
    index_names: tuple[str, ...] | UnsetType = UNSET
    """Those of the gold's new indexes that the wording gives a name. Unset, it is in no seed."""


def cues_of(task: TaskSpec) -> Cues:
    question, text = plainly_written(task.question), _both(task.question, task.hint)
    golds = " ".join(task.golds).lower()
    asks = asks_for_distinct(task.question, task.hint)
    enough = _ENOUGH.search(question) if "limit" not in golds else None
    said = {word.lower() for word in _NAME.findall(text)} if task.kind == "write" else set()
    return Cues(
        ids=tuple(sorted({int(number) for number in _GIVEN_ID.findall(text)})),
        distinct=asks and "distinct" in golds,
        repeats=asks or bool(_REPEATS.search(text)) or not task.question.strip(),
        parts=bool(_PART.search(question)) and any(mark in golds for mark in "'\""),
        enough=int(NUMBER_WORDS.get(enough[1].lower(), enough[1])) if enough else 0,
        index_names=tuple(sorted(said.intersection(_INDEX.findall(golds)))) or UNSET,
    )


def sets_precision(task: TaskSpec) -> bool:
    """With no question to go by, a gold that rounds does."""
    if not task.question.strip():
        return any("round" in gold.lower() for gold in task.golds)
    return bool(_PRECISION.search(_both(task.question, task.hint)))


def asks_for_distinct(question: str, hint: str = "") -> bool:
    """Whether the wording asks for distinct values, as "list the different towns" does."""
    return bool(_DISTINCT.search(_both(question, hint)))


def _both(question: str, hint: str) -> str:
    return f"{plainly_written(question)}\n{plainly_written(hint)}"
