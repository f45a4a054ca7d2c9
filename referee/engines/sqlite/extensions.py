"""A schema without what only its own application has: collations, functions, modules and so on.

A query that needs one of them fails on the visible database, with its name. So no other database
needs it, and those that we make go without.
"""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache

import apsw

from referee.engines.sqlite.connection import connect
from referee.engines.tokens import Token, name_in, quote, tokens, words
from referee.limits import Limits

_ABSENT = re.compile(r"no such (?:collation sequence|function): (.*)", re.DOTALL)
_TOKENIZER = re.compile(r""",\s*tokenize\b(?:'[^']*'|"[^"]*"|[^,)])*""", re.IGNORECASE)


@lru_cache(maxsize=32)
def without_extensions(statements: tuple[str, ...]) -> tuple[str, ...]:
    """An index, or a table with no module, is left out. Any other table keeps all its columns.

    `CREATE TABLE t(a COLLATE mine CHECK(a REGEXP 'x'))` gives
    `CREATE TABLE t(a COLLATE BINARY CHECK(1))`.
    """
    with closing(connect(":memory:", apsw.SQLITE_OPEN_READWRITE, Limits().value_bytes)) as empty:
        empty.execute("BEGIN")
        return tuple(filter(None, (_created(empty, sql) for sql in statements)))


def is_readable(connection: apsw.Connection, table: str, column: str) -> bool:
    """Not if the table's module, or a function that computes the column, is absent."""
    with suppress(apsw.SQLError):
        connection.execute(f"SELECT t.{quote(column)} FROM {quote(table)} AS t LIMIT 0").fetchall()
        return True
    return False


def _created(connection: apsw.Connection, sql: str) -> str | None:
    while True:
        try:
            connection.execute(sql)
        except apsw.SQLError as error:
            if "tokenizer" in str(error) and _TOKENIZER.search(sql):
                sql = _TOKENIZER.sub("", sql)
                continue
            absent = _ABSENT.search(str(error))
            is_table = words(sql)[1] == "table"
            if not (absent and is_table) or sql == (sql := _without(sql, absent[1].lower())):
                return None
        else:
            return sql


def _without(sql: str, name: str) -> str:
    found = list(tokens(sql))
    for place, token in enumerate(found[:-1]):
        following = found[place + 1]
        if token.text == "collate" and name_in(following.text) == name:
            return f"{sql[: following.start]}BINARY{sql[following.end :]}"
        if token.text in ("check", "as") and following.text == "(":
            formula = list(_inside(found[place + 1 :]))
            if any(name_in(word.text) == name for word in formula):
                return f"{sql[: formula[0].start]}1{sql[formula[-1].end :]}"
    return sql


def _inside(bracket: list[Token]) -> Iterator[Token]:
    depth = 1
    for token in bracket[1:]:
        if not (depth := depth + (token.text == "(") - (token.text == ")")):
            return
        yield token
