"""What SQLite's parser makes of a text. Nothing is compiled or run, and no table need exist."""

import re
from contextlib import closing
from difflib import get_close_matches
from enum import Enum, auto

import apsw

from referee.engines.tokens import outermost, words

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_READS = ("select", "with", "values", "pragma")
_WRITES = {"into", "update", "delete", "create", "drop", "alter"}
_ALTERED = re.compile(r"\s*+alter\s++table\s.{1,200}?\s(?=add\b)", re.IGNORECASE | re.DOTALL)
_EXPLORES = re.compile(r"\s*--\s*explore[ \t]*\r?\n", re.IGNORECASE)


class Syntax(Enum):
    COMPLETE = auto()
    UNFINISHED = auto()
    """Right so far: more text could complete it."""
    BROKEN = auto()


def syntax(sql: str) -> Syntax:
    """Of the text's first statement."""
    with closing(apsw.Connection(":memory:", statementcachesize=0)) as connection:
        # The parser stops at the first error of any kind, and these two would come too early:
        # a table to alter that is missing, and a refusal to create one.
        if altered := _ALTERED.match(sql):
            connection.execute("CREATE TABLE t(a)")
            sql = f"ALTER TABLE t {sql[altered.end() :]}"
        connection.authorizer = lambda *_: apsw.SQLITE_IGNORE
        connection.exec_trace = lambda *_: False
        try:
            connection.execute(_NOT_TEXT.sub("_", sql))
        except apsw.Error as error:
            message = str(error)
            if message.endswith("incomplete input"):
                return Syntax.UNFINISHED
            if message.endswith("syntax error") or "unrecognized token" in message:
                return Syntax.BROKEN
    return Syntax.COMPLETE


def begins_a_read(sql: str) -> bool:
    """Whether the first word begins a query, or is a SELECT that is misspelt or cut short."""
    if sql.startswith(("SELECT", "WITH")):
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
