"""SQLite's parser alone. Nothing is compiled or run, and no table need exist."""

import re
from collections.abc import Iterator
from contextlib import closing

import apsw

from referee.engines.result import NOT_TEXT
from referee.engines.tokens import tokens

KEYWORDS = frozenset(keyword.lower() for keyword in apsw.keywords)
VERSION = apsw.sqlite_lib_version()

_ALTERED = re.compile(r"\s*+alter\s++table\s.{1,200}?\s(?=add\b)", re.IGNORECASE | re.DOTALL)


def is_terminated(sql: str) -> bool:
    """Whether it ends in a semicolon that ends a statement."""
    return apsw.complete(sql)


def split_statements(sql: str) -> Iterator[str]:
    """Each without its semicolon, and without the comments around it."""
    start, end = None, 0
    for token in tokens(sql):
        may_end = ";" in sql[end : token.start]
        if start is not None and may_end and apsw.complete(sql[start : token.start]):
            yield sql[start:end]
            start = None
        start, end = token.start if start is None else start, token.end
    yield from () if start is None else [sql[start:end]]


def complaint(sql: str) -> str:
    """SQLite's error for the text's first statement, or nothing."""
    with closing(apsw.Connection(":memory:", statementcachesize=0)) as connection:
        # The parser stops at the first error of any kind, and these two would come too early:
        # a table to alter that is missing, and a refusal to create one.
        if altered := _ALTERED.match(sql):
            connection.execute("CREATE TABLE t(a)")
            sql = f"ALTER TABLE t {sql[altered.end() :]}"
        connection.authorizer = lambda *_: apsw.SQLITE_IGNORE
        connection.exec_trace = lambda *_: False
        try:
            connection.execute(NOT_TEXT.sub("_", sql))
        except apsw.Error as error:
            return str(error)
    return ""
