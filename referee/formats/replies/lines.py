"""Telling a line of prose, in any language, from a line of SQL that may be broken.

Dropping a broken line could turn a wrong query into a right one, so a doubtful line is SQL.
"""

import re
from itertools import groupby

from referee.engines.tokens import words
from referee.formats.replies.grammar import Syntax, meant_keyword, syntax

CLAUSES = (
    *("select", "from", "where", "group", "having", "order", "limit", "offset", "window"),
    *("union", "except", "intersect", "join", "left", "right", "inner", "cross", "full"),
    *("natural", "on", "using", "and", "or"),
)
_KEYWORDS = {
    *CLAUSES,
    *("all", "as", "asc", "between", "by", "case", "collate", "desc", "distinct", "else", "end"),
    *("escape", "exists", "filter", "glob", "in", "is", "isnull", "like", "not", "notnull"),
    *("null", "nulls", "outer", "over", "partition", "regexp", "then", "when", "with", "recursive"),
    *("values", "set", "into", "table", "rows", "range", "preceding", "following"),
    "minus",
}

_QUOTED = re.compile(r"""(?<!\w)'[^']*(?:'|$)|"[^"]*"|`[^`]*`|--.*|/\*.*?(?:\*/|$)""")
_WORD_OR_SIGN = re.compile(r"\w+|\S")
# Full stops, colons, and question and exclamation marks: Latin, CJK, Arabic and Devanagari.
_SENTENCE_END = re.compile(r"(?:[.:!?…。\uff1a\uff01\uff1f؟।])[*_)]*$")
_MARKUP = re.compile(
    r"#|\*\*|[>•] \D|\d+[.)] +[^\W\d]|\|.*\|$|\+-|={3}|_{3}|\$\$|<\w++>|\[[A-Z][^\]]*\]$|\[[\[({]"
)
_LABEL = re.compile(r"(?:[-*+] *)?\w[\w ]*+\*?[:\uff1a](?!:)")
_APOSTROPHE = re.compile(r"[^\W\d]['\u2019][^\W\d]")
_NOT_IN_SQL = re.compile(r"(?<!:):(?: |$)|\.\.\.|[…。\uff0c\uff1a]")
_ONLY_IN_SQL = re.compile(r"[=<>]|^(?:order|group)\s+by\b", re.IGNORECASE)
_BULLET = re.compile(r"[-*+] ")
_ONLY_WORDS = re.compile(r"(?:[^\W\d_]|[ ,])++")


def is_prose(line: str) -> bool:
    """Whether a line that the parser refuses is a sentence, and not a faulty part of a query."""
    text = _without_quotes(line)
    first = (_WORD_OR_SIGN.findall(text[:40]) or [""])[0]
    is_sentence = _SENTENCE_END.search(text[-20:]) is not None
    if not is_sentence and first.lower() in _KEYWORDS and first.isupper():
        return False
    has_phrase = _most_names_in_a_row(text) >= 3 or _APOSTROPHE.search(text) is not None
    if is_sentence and not text[-1].isascii():
        return True
    if first.lower() in _KEYWORDS and not first.istitle():
        return has_phrase and (is_sentence or first.islower())
    if is_sentence or has_phrase or _MARKUP.match(text) or _LABEL.match(text):
        return True
    if _BULLET.match(text):
        return _most_names_in_a_row(text) >= 2 or not text.isascii()
    if not first.isascii():
        return not {"=", "<", ">"} & set(text)
    if text == first and first.isalpha():
        return not any(keyword.startswith(first.lower()) for keyword in _KEYWORDS)
    return bool(_ONLY_WORDS.fullmatch(text)) and (first.istitle() or not text.isascii())


def is_description(line: str) -> bool:
    """Whether a line that begins like a query only talks of one: "SELECT picks the columns"."""
    text = _without_quotes(line)
    if not line[:4].isupper():
        return is_prose(line) or ends_a_sentence(line)
    return bool(_most_names_in_a_row(text) >= 3 or _NOT_IN_SQL.search(text))


def ends_a_sentence(line: str) -> bool:
    return _SENTENCE_END.search(_without_quotes(line)[-20:]) is not None


def continues(sql: str, line: str, *, after_blank_line: bool) -> bool:
    """Whether a line that reads as prose may yet be more of the query `sql`."""
    if syntax(sql) == Syntax.UNFINISHED:
        return True
    first, *rest = words(line)
    if first.isidentifier() and first not in _KEYWORDS:
        if keyword := meant_keyword(first, CLAUSES):
            return _fits(sql, keyword + line[len(first) :].removesuffix("."))
        # Any stray word parses as an alias. A real one is used, or has a clause after it.
        is_alias = f"{first} ." in " ".join(words(sql)) or not set(CLAUSES).isdisjoint(rest)
        return is_alias and _fits(sql, line)
    if not line[0].isascii() or _MARKUP.match(line):
        return False
    if first not in CLAUSES:
        return _fits(sql, line)
    if not _SENTENCE_END.search(line):
        # A column's name without its quotes reads like a phrase: `order by Free Meal Count`.
        is_like_a_clause = not after_blank_line and (len(rest) < 4 or line[0].islower())
        if is_like_a_clause or _ONLY_IN_SQL.search(line):
            return True
    return _fits(sql, line if after_blank_line else line.removesuffix("."))


def resumes(sql: str, line: str) -> bool:
    """Whether `line` is a further clause of `sql`, so that what came between is inside it."""
    return (words(line) or [""])[0] in CLAUSES and not is_prose(line) and _fits(sql, line)


def _fits(sql: str, line: str) -> bool:
    return syntax(f"{sql}\n{line}") != Syntax.BROKEN


def _without_quotes(line: str) -> str:
    return _QUOTED.sub(lambda found: "" if found[0][0] in "-/" else "0", line).strip()


def _most_names_in_a_row(text: str) -> int:
    """SQL has at most two, a name and its alias. Capitals may be another dialect's keywords."""
    runs = groupby(_WORD_OR_SIGN.findall(text), _is_name)
    return max((len(list(run)) for are_names, run in runs if are_names), default=0)


def _is_name(word: str) -> bool:
    is_capitals = len(word) > 1 and word.isupper()
    return word[0].isalpha() and not is_capitals and word.lower() not in _KEYWORDS
