"""Whether a text is a statement, or the start of one, by SQLite's own parser."""

import re
from difflib import get_close_matches
from enum import Enum, auto

from referee.engines.sqlite.grammar import complaint
from referee.engines.tokens import outermost, words

_READS = ("select", "with", "values", "pragma")
_WRITES = {"into", "update", "delete", "create", "drop", "alter"}
_BEFORE_A_BRACKET = r"(?:in|and|or|not|on|using|over|select|where|having|when|then|else|between)\b"
_NAME = r'(?:[^\W\d]\w*+|"[^"\n]++")'
TABLE_NAMED = rf"(?-i:TABLE|table)\s++(?:ONLY\s++)?+{_NAME}(?:\.{_NAME})?+"
WHOLE_TABLE = (
    rf"{TABLE_NAMED}\s*+"
    r"(?=[;)<`]|\Z|(?:ORDER\s++BY|LIMIT|OFFSET|FETCH|UNION|EXCEPT|INTERSECT)\b)"
)
"""PostgreSQL's short form of `SELECT * FROM t`. What follows tells it from a sentence."""
_POSTGRES_ONLY = (
    (r"(\A|[(]|\b(?:union|all|except|intersect)\b)\s*+table\s++", r"\1 SELECT * FROM "),
    (r"\b(from|join)\s++only\b", r"\1"),
    (r"\binterval\s*+('[^']*+')\s++(?:year|month|day|hour|minute|second)\b", r"\1"),
    (r"\s(?:with|without) time zone\b|\slateral\b|\swith ordinality\b", " "),
    (r"::\s*+\w++(?: precision| varying)?(?:\([\d, ]++\))?(?:\[\])?|\[[\d:]++\]", ""),
    (r"""(?<=[\w"\]])(?<!array)\['[^']*+'\]""", ""),
    (r"\b(?:interval|date|time|timestamp|timestamptz|array)\s*+(?=['\[])", ""),
    (r"\b(?:ilike|similar to)\b", "LIKE"),
    (r"\bat time zone\b|!?~\*?|@>|<@|&&|#>>?|\?[|&]?|@@|\^", "||"),
    (r"\b(?:extract|substring)\s*+\(\s*+([\w.]++)\s++from\b", r"f(\1,"),
    (r'\bdistinct on\s*+(\([^;]{1,300}?\))(?=\s*+[\w*"])', r"DISTINCT \1,"),
    (r"\)\s*+within group\s*+\(", " "),
    (r"\b(?:any|all|array)\s*+(?=\(\s*+select\b)|\bgrouping sets\b", ""),
    (r"\b(?:left|right)\s*+\(", "f("),
    (r"\bfetch (?:first|next) (\d++) rows? (?:only|with ties)", r"LIMIT \1"),
    (rf"(\)\s*+(?:as\s++)?+(?!{_BEFORE_A_BRACKET})\w++)\s*+\([\w, ]++\)", r"\1"),
    (r"\bselect(?=\s++from\b)", "SELECT 1"),
    (r"\b\w++\s*+=>", ""),
)
_EXPLORES = re.compile(r"\s*--\s*explore[ \t]*\r?\n", re.IGNORECASE)


class Syntax(Enum):
    COMPLETE = auto()
    UNFINISHED = auto()
    """Right so far: more text could complete it."""
    BROKEN = auto()


def syntax(sql: str) -> Syntax:
    """Of the text's first statement, in either dialect."""
    found = _in_sqlite(sql)
    if found == Syntax.BROKEN and (plain := _without_postgres(sql)) != sql:
        return _in_sqlite(plain)
    return found


def _in_sqlite(sql: str) -> Syntax:
    message = complaint(sql)
    if message.endswith("incomplete input"):
        return Syntax.UNFINISHED
    if message.endswith("syntax error") or "unrecognized token" in message:
        return Syntax.BROKEN
    return Syntax.COMPLETE


def _without_postgres(sql: str) -> str:
    """Of the same shape, in words that SQLite knows. It is only parsed, and then dropped."""
    for own, plain in _POSTGRES_ONLY:
        sql = re.sub(own, plain, sql, flags=re.IGNORECASE)
    return sql


def begins_a_read(sql: str) -> bool:
    """Whether the first word begins a query, or is a SELECT that is misspelt or cut short."""
    if sql.startswith(("SELECT", "WITH")) or re.match(WHOLE_TABLE, sql, re.IGNORECASE):
        return True
    first = next((word for word in words(sql) if word != "("), "")
    return first in _READS or meant_keyword(first, ("select",)) is not None


def explores(sql: str) -> bool:
    """Whether its first line is `-- explore`, by which `sqlarena run` lets a model look."""
    return _EXPLORES.match(sql) is not None


def serves_a_write_task(sql: str) -> bool:
    """Any other query there only checks the result."""
    return explores(sql) or any(token.text in _WRITES for token in outermost(sql))


def meant_keyword(word: str, keywords: tuple[str, ...]) -> str | None:
    """The keyword that a word in lower case begins or misspells: `order` for `ord` and `ordr`."""
    begun = [keyword for keyword in keywords if word and keyword.startswith(word)]
    return next(iter(begun or get_close_matches(word[:20], keywords, n=1, cutoff=0.75)), None)
