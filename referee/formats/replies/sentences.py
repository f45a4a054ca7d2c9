"""A query that shares its line with prose, as when a reply's line breaks became spaces."""

import re
from itertools import islice

from referee.engines.tokens import tokens, words
from referee.formats.replies import lines
from referee.formats.replies.grammar import Syntax, syntax

# Two words in lower case tell a sentence from a name without its quotes: `Free Meal Count`.
_SENTENCE = re.compile(
    r"\**[A-Z][a-z']*+(?:\**:|,? [a-z][a-z']*+,? (?:[a-z`]|SQL)[^\n]*?[.:!](?:\s|$))"
    r"|[A-Z][a-z']++(?: [a-z]++){4,}+$"
    r"|[^\0-\x7f][^\n=<>]*?[.。\uff1a](?:\s|$)"
)
_SIGN_OF_SQL = re.compile(r"[=<>(*_]|\b(?:order|group) by\b")
_MOST_TRIES = 10


def without_sentence(sql: str, *, is_in_a_sentence: bool) -> str:
    """The query, less a full stop and the sentences after it. It must be whole without them.

    `SELECT a FROM t. That lists them.` gives `SELECT a FROM t`.
    """
    if not (sql[:4].isupper() or (sql[:4].islower() and _SIGN_OF_SQL.search(sql))):
        return sql
    # A Chinese sentence is one word to the parser, and so an alias.
    if syntax(sql) == Syntax.COMPLETE and not sql.endswith("。"):
        # `10.` is a number.
        return sql if _ends_in_comment(sql) or not is_in_a_sentence else _without_full_stop(sql)
    starts = (token.start for token in tokens(sql) if sql[token.start - 1].isspace())
    sentences = (start for start in starts if _SENTENCE.match(sql, start, start + 500))
    for end in (*islice(sentences, _MOST_TRIES), len(sql)):
        query, rest = _without_full_stop(sql[:end].rstrip()), sql[end:].partition("\n")[0]
        if syntax(query) == Syntax.COMPLETE and (not rest or _is_apart(query, rest, sql[end:])):
            return query
    return sql


def _is_apart(query: str, line: str, rest: str) -> bool:
    is_resumed = any(lines.resumes(query, later) for later in rest.splitlines()[1:2])
    is_prose = lines.is_prose(line) and not lines.continues(query, line, after_blank_line=False)
    return is_prose and not is_resumed


def _without_full_stop(sql: str) -> str:
    """A query that was cut off may end in `boat.`, where a column was to follow."""
    *earlier, previous, last = ["", "", *words(sql.removesuffix("."))]
    is_qualifier = f" {last} ." in " ".join(earlier) and previous not in ("from", "join")
    return sql if is_qualifier else sql.removesuffix(".").rstrip()


def _ends_in_comment(sql: str) -> bool:
    return max(token.end for token in tokens(sql)) < len(sql)
