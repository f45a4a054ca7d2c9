"""A database in memory with another's tables, whose rows can be replaced."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import apsw

from referee.engines import base
from referee.engines.result import QueryFailed, Row
from referee.engines.schema import Schema
from referee.engines.sqlite.connection import allow_heap
from referee.engines.sqlite.database import Database
from referee.engines.sqlite.extensions import without_extensions
from referee.engines.sqlite.filling import connect_to_empty, insert_into
from referee.engines.tokens import tokens, words
from referee.limits import Limits
from referee.types import Verdict

_FILL_STEPS = 20_000_000
_CACHED = 48
"""The same few queries run on one set of rows after another."""


class Scratch(Database, base.Scratch):
    def __init__(self, schema: Schema, encoding: str, limits: Limits) -> None:
        allow_heap(limits.heap_bytes)
        connection = connect_to_empty(_relaxed(schema.statements), encoding, limits, _CACHED)
        super().__init__(connection, limits)
        # Turning it off for each fill would expire them all. A query's write is still refused.
        with self._unguarded():
            connection.execute("PRAGMA query_only = OFF")
        self.schema = schema
        self._fills: dict[str, tuple[str, str]] = {}
        self._text_indexes = [t.sql_name for t in schema.relations if t.role == "text index"]

    def fill(self, table: str, rows: Iterable[Row]) -> None:
        if table not in self._fills:
            found = self.schema.tables[table]
            self._fills[table] = f"DELETE FROM {found.sql_name}", insert_into(found)
        delete, insert = self._fills[table]
        try:
            with self._unguarded(_FILL_STEPS) as connection:
                with connection:
                    connection.execute(delete)
                    connection.executemany(insert, rows)
                for index in self._text_indexes:
                    with suppress(apsw.SQLError):
                        connection.execute(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
        except (apsw.Error, MemoryError) as error:
            raise self._guard.explain(error) from None
        except OverflowError as error:
            raise QueryFailed(Verdict.ERROR, str(error)) from None

    @property
    def content(self) -> bytes:
        with self._unguarded() as connection:
            return connection.serialize("main")


@lru_cache(maxsize=32)
def _relaxed(statements: tuple[str, ...]) -> tuple[str, ...]:
    """Without triggers, and with tables that refuse only repeated keys."""
    return tuple(
        _unconstrained(sql) if kind == "table" else sql
        for sql in without_extensions(statements)
        if (kind := words(sql)[1]) != "trigger"
    )


def _unconstrained(sql: str) -> str:
    """A CREATE TABLE without NOT NULL and CHECK."""
    found = list(tokens(sql))
    texts = [token.text for token in found]
    kept, copied, depth, place = [], 0, 0, 0
    while place < len(texts):
        end = _end_of_constraint(texts, place) if depth == 1 else place
        if end == place:
            depth += (texts[place] == "(") - (texts[place] == ")")
            place += 1
            continue
        # A table's own constraint takes its comma with it.
        first = place - (texts[place - 1] == "," and texts[end] in (",", ")"))
        kept.append(sql[copied : found[first].start].rstrip(" "))
        copied, place = found[end - 1].end, end
    return "".join([*kept, sql[copied:]])


def _end_of_constraint(texts: list[str], start: int) -> int:
    """Where the NOT NULLs and CHECKs that begin at `start` end: there, if there are none."""
    place = start + 2 * (texts[start] == "constraint")
    if texts[place : place + 2] == ["not", "null"]:
        place += 2
    elif texts[place : place + 2] == ["check", "("]:
        place, depth = place + 2, 1
        while depth:
            depth += (texts[place] == "(") - (texts[place] == ")")
            place += 1
    else:
        return start
    place += 3 * (texts[place : place + 2] == ["on", "conflict"])
    return _end_of_constraint(texts, place)
