"""SQL's tokens. This is all the reading of SQL that grading needs, and it never fails."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import isinf
from typing import NamedTuple

from referee.engines.arrays import items_in
from referee.engines.result import NOT_TEXT, Value

_BLANK = r"[ \t\n\f\r\ufeff]+|--[^\n]*|/\*.*?(?:\*/|\Z)"
_ONLY_BLANKS = re.compile(rf"(?>{_BLANK}|;)*+", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?>{_BLANK}|;)*+(
        [a-wyzA-WYZ_][\w$\x80-\U0010ffff]*+ | [(),*]  # The commonest first.
      | [xX]?(?:'[^']*'?)++ | (?:"[^"]*"?)++ | (?:`[^`]*`?)++
      | (?<![aA][rR][rR][aA][yY])\[(?!\s*['(])[^\]]*\]?  # A name, unless it is an array's.
      | (?:\d[\d_]*\.?|\.\d)[\d_]*(?:[eE][-+]?\d+)?\w*
      | [\w$\x80-\U0010ffff]+
      | <-> | => | <<= | >>= | -\|- | &[<>] | \#-  # This line and the next are PostgreSQL's.
      | :: | !~~?\*? | ~~?\* | ~~ | @> | <@ | && | \#>>? | \?[|&] | @[@?] | \^@
      | ->> | -> | <> | <= | >= | != | == | << | >> | \|\| | .
    )?""",
    re.DOTALL | re.VERBOSE,
)
_KEEP_CASE = "'\""
_DECIMAL = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_HEX = re.compile("0x[0-9a-f]{1,15}")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def words(sql: str) -> list[str]:
    """Every token but comments and semicolons, in lower case outside string literals.

    PostgreSQL's `ANY ('{a,b}')` is read as `ANY (ARRAY['a', 'b'])`, so that each item shows.
    """
    return _words(sql).copy()


def tokens(sql: str) -> Iterator[Token]:
    """The words as they are written, each with its place in the text."""
    for match in _TOKEN.finditer(sql):
        if text := match[1]:
            yield Token(text if text[0] in _KEEP_CASE else text.lower(), *match.span(1))


def outermost(sql: str) -> Iterator[Token]:
    """The words that no parenthesis encloses, and the parentheses among them."""
    depth = 0
    for token in tokens(sql):
        depth -= token.text == ")"
        if depth == 0:
            yield token
        depth += token.text == "("


def is_blank(sql: str) -> bool:
    return _ONLY_BLANKS.fullmatch(sql) is not None


def selects_star(sql: str) -> bool:
    """Whether the outermost select list has `*` or `table.*`."""
    if "*" not in sql:
        return False
    previous, depth = "", 0
    for word in _words(sql):
        if word == "*" and depth == 0 and previous in {"select", "distinct", "all", ",", "."}:
            return True
        previous, depth = word, depth + (word == "(") - (word == ")")
    return False


def quote(name: str) -> str:
    """An identifier as SQL."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: Value) -> str:
    """A value as SQL that gives it back exactly."""
    if isinstance(value, str):
        if NOT_TEXT.search(value):
            return f"CAST({literal(value.encode('utf-8', 'surrogateescape'))} AS TEXT)"
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, float) and isinf(value):
        return "9e999" if value > 0 else "-9e999"
    return "NULL" if value is None else repr(value)


def name_in(word: str) -> str:
    """The identifier that a word spells, in lower case and without its quotes."""
    if word[0] not in "\"'`[":
        return word
    return word[1:-1].replace(word[0] * 2, word[0]).lower()


def constant_in(word: str) -> Value:
    """The string or number that a word spells, or None if it is neither."""
    if word[0] == "'":
        return word[1:-1].replace("''", "'")
    if word[0] not in "0123456789.":
        return None
    digits = word.replace("_", "")
    if _HEX.fullmatch(digits):
        return int(digits, 16)
    if not _DECIMAL.fullmatch(digits):
        return None
    number = float(digits)
    return int(digits.lstrip("0") or "0") if digits.isdigit() and number < 2**63 else number


@lru_cache(maxsize=4)
def _words(sql: str) -> list[str]:
    """Several stages of grading ask for those of the same answer, and of its gold."""
    found = [t if t[0] in _KEEP_CASE else t.lower() for t in _TOKEN.findall(sql) if t]
    return list(_with_items(found)) if "'{" in sql else found


def _with_items(found: list[str]) -> Iterator[str]:
    for place, word in enumerate(found):
        is_listed = word[:2] == "'{" and found[place - 2 : place] in (["any", "("], ["all", "("])
        if is_listed and (items := items_in(word[1:-1])):
            listed = [part for item in items for part in (",", f"'{item}'")]
            yield from ("array", "[", *listed[1:], "]")
        else:
            yield word
