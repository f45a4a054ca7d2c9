"""Why an answer failed, as one kind. A kind says no more than the answer's feedback does."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from referee.types import Fit, Graded, Ground, Verdict

_UNKNOWN_NAME = re.compile(
    r"no such |ambiguous column name|table .* has no column named"
    r"|(?:column|relation|function|type|schema) .* (?:does not exist|is ambiguous)"
    r"|(?:missing|invalid reference to) FROM-clause entry"
)


class Failure(StrEnum):
    """In the order in which an answer meets them."""

    NO_QUERY = "no_query"
    SYNTAX = "syntax"
    UNKNOWN_NAME = "unknown_name"
    LIMIT = "limit"
    COLUMNS = "columns"
    MISSING_ROWS = "missing_rows"
    EXTRA_ROWS = "extra_rows"
    VALUES = "values"
    ORDER = "order"
    OTHER_DATA = "other_data"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Failure.NO_QUERY: "There was no answer, or not a statement that the task allows.",
    Failure.SYNTAX: "The database refused it, for a cause other than a name.",
    Failure.UNKNOWN_NAME: "A table, column or function does not exist, or is ambiguous.",
    Failure.LIMIT: "It ran past the limit on time, memory or size.",
    Failure.COLUMNS: "It returns another number of columns.",
    Failure.MISSING_ROWS: "It returns only some of the rows.",
    Failure.EXTRA_ROWS: "It returns all of the rows, and more.",
    Failure.VALUES: "Some of its rows are wrong, and some right ones are missing.",
    Failure.ORDER: "It returns the right rows in the wrong order.",
    Failure.OTHER_DATA: "It fits the visible data, and fails on other data.",
}


def failure_of(graded: Graded) -> Failure | None:
    """None for a correct answer, and for an exploration."""
    match graded.verdict:
        case None | Verdict.CORRECT:
            return None
        case Verdict.TIMEOUT | Verdict.TOO_LARGE:
            return Failure.LIMIT
        case Verdict.FORBIDDEN:
            return Failure.NO_QUERY
        case Verdict.ERROR:
            return _of_error(graded.shown.error or "")
    # A wrong answer has no fit if it only reads, in a task that asks for a change.
    return _of_fit(graded.fit, graded.form.writes) if graded.fit else Failure.NO_QUERY


def ground_of(graded: Graded) -> Ground | None:
    """Why it fails on other data. That tells of the gold, so only public golds show it."""
    return graded.ground if failure_of(graded) == Failure.OTHER_DATA else None


def count_failures(failures: Iterable[str | None]) -> dict[Failure, int]:
    """Every kind, in order, with how often it occurs."""
    counts = Counter(failures)
    return {kind: counts[kind] for kind in Failure}


def _of_error(message: str) -> Failure:
    if message == "there is no statement to run":
        return Failure.NO_QUERY
    return Failure.UNKNOWN_NAME if _UNKNOWN_NAME.match(message) else Failure.SYNTAX


def _of_fit(fit: Fit, writes: bool) -> Failure:
    """A write's rows are its changes."""
    if fit.matches:
        return Failure.OTHER_DATA
    if fit.columns != fit.gold_columns:
        return Failure.COLUMNS
    missing, extra = fit.shared_rows < fit.gold_rows, fit.shared_rows < fit.rows
    if missing != extra:
        return Failure.MISSING_ROWS if missing else Failure.EXTRA_ROWS
    return Failure.VALUES if missing or writes else Failure.ORDER
