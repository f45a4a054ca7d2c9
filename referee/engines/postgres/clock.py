"""Replacing the clock's keywords, which is the only edit made to anyone's SQL.

The template redefines `now()` and its kin, but `CURRENT_DATE` and `'today'` are read by the parser.
"""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache

from referee.engines.postgres.script import tokens
from referee.rules.clock import moment_of

_KEYWORD = rb"current_date|current_time(?:stamp)?|localtime(?:stamp)?"
_LITERAL = rb"'\s*(now|today|tomorrow|yesterday)\b([\s\d:.]*)'"
_ANY = re.compile(rb"%b|%b" % (_KEYWORD, _LITERAL), re.IGNORECASE)
_IS_KEYWORD, _IS_LITERAL = re.compile(_KEYWORD).fullmatch, re.compile(_LITERAL).fullmatch
_REPLACED = re.compile(rb'"(%b)"(?:\(\)|(?=\())' % _KEYWORD, re.IGNORECASE)
_DAYS = {b"today": 0, b"tomorrow": 1, b"yesterday": -1}
_TIME_TYPES = {b"date", b"time", b"timetz", b"timestamp", b"timestamptz", b"zone"}
_TIME_OIDS = {1082, 1083, 1114, 1184, 1266}

TypesOf = Callable[[bytes], list[int]]
"""The types that the server infers for a statement's parameters."""


def fixed(sql: bytes, clock: str, types_of: TypesOf, *, is_code: bool = False) -> bytes:
    """`CURRENT_DATE` becomes `"current_date"()`, which gives its column the same name.

    `'today'` is replaced only where it is a date, which the server is asked if no cast says so.
    With `is_code`, dollar-quoted strings are a function's body, and are fixed too.
    """
    if not _ANY.search(sql):
        return sql
    found = list(tokens(sql))
    words = [b"", *(token[0].lower() for token in found), b"", b"", b"", b""]
    edits: dict[re.Match[bytes], bytes] = {}
    uncast: dict[re.Match[bytes], bytes] = {}
    for place, token in enumerate(found):
        before, word, *after = words[place : place + 6]
        if _IS_KEYWORD(word) and before not in (b"as", b"."):
            edits[token] = b'"%b"%b' % (word, b"" if after[0] == b"(" else b"()")
        elif literal := _IS_LITERAL(word):
            cast = after[2:] if after[:3] == [b"::", b"text", b"::"] else after
            is_time = before in _TIME_TYPES or (
                cast[0] in (b"::", b"as") and cast[1] in _TIME_TYPES
            )
            (edits if is_time else uncast)[token] = _moment(literal, clock)
        elif is_code and (tag := token["tag"]):
            body = token[0][len(tag) : -len(tag)]
            edits[token] = tag + fixed(body, clock, lambda _: []) + tag
    if uncast:
        marked = _edited(sql, {token: b" $%d " % n for n, token in enumerate(uncast, 1)})
        types = zip(uncast.items(), types_of(marked), strict=False)
        edits.update(edit for edit, oid in types if oid in _TIME_OIDS)
    return _edited(sql, edits)


def restored(sql: bytes) -> bytes:
    """A definition that the server wrote out, with its keywords as they were."""
    return _REPLACED.sub(lambda call: call[1].upper(), sql)


@cache
def setting(clock: str) -> str:
    """The clock as the template's functions read it."""
    return str(moment_of(clock))


def _moment(literal: re.Match[bytes], clock: str) -> bytes:
    now = moment_of(clock)
    if literal[1] == b"now":
        return f"'{now}'".encode()
    return f"'{now.date() + timedelta(_DAYS[literal[1]])}{literal[2].decode()}'".encode()


def _edited(sql: bytes, edits: dict[re.Match[bytes], bytes]) -> bytes:
    def pieces() -> Iterator[bytes]:
        copied = 0
        for token in sorted(edits, key=re.Match.start):
            yield from (sql[copied : token.start()], edits[token])
            copied = token.end()
        yield sql[copied:]

    return b"".join(pieces())
