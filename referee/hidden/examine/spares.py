"""Further databases that are built with a task, for answers that add no value of their own.

Most additions are another aggregate, a subquery or a `LIMIT 1`. Candidates for those do not depend
on the answer, so an answer key holds a few as rows. Using them needs neither a SQL parser nor a
profile of the visible database, which together cost more than grading a thousand answers.
"""

from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from typing import Any

import apsw
from msgspec import Raw, Struct, msgpack

from referee.answer_key import AnswerKey
from referee.compare import Expected
from referee.engines.pool import Pool
from referee.engines.sqlite import Database
from referee.engines.sqlite.connection import connect
from referee.engines.tokens import quote


class SpareTable(Struct, frozen=True, array_like=True):
    name: str
    columns: list[str]
    rows: list[tuple[Any, ...]]


class Spare(Struct, frozen=True, array_like=True):
    """The rows of the tables that the golds need, and each gold's result on them."""

    tables: list[SpareTable]
    answers: list[Expected]


class _PackedSpare(Struct, frozen=True, array_like=True):
    tables: Raw
    answers: list[Expected]


_SPARES = msgpack.Decoder(list[_PackedSpare])
_TABLES_OF_A_SPARE = msgpack.Decoder(list[SpareTable])
_TABLES = (
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
)


def pack(spares: list[Spare]) -> bytes:
    """As bytes, which cost nothing to load with a key that no answer needs them for."""
    return msgpack.encode(spares) if spares else b""


def opened(key: AnswerKey, pool: Pool) -> Iterator[tuple[Database, list[Expected]]]:
    """Each of a key's spares with the golds' results. The pool keeps them for the next answer."""
    assert key.examination is not None
    packed, model = key.examination.spares, key.databases[-1]
    spares, digest = _SPARES.decode(packed), sha256(packed).hexdigest()
    contents: list[bytes] = []
    for number, spare in enumerate(spares):
        name = f"{model} {digest} {number}"
        if (database := pool.find(name)) is None:
            if not contents:
                contents = list(_filled(spares, pool.store.read(model), pool.limits.value_bytes))
            database = pool.load(name, contents[number])
        yield database, spare.answers


def _filled(spares: list[_PackedSpare], model: bytes, value_bytes: int) -> Iterator[bytes]:
    """`model` is a database with the same schema."""
    connection = connect(":memory:", apsw.SQLITE_OPEN_READWRITE, value_bytes, cached_statements=32)
    with closing(connection):
        connection.deserialize("main", model)
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
        filled = [str(name) for (name,) in connection.execute(_TABLES)]
        for spare in spares:
            tables = _TABLES_OF_A_SPARE.decode(spare.tables)
            with connection:
                connection.execute("".join(f"DELETE FROM {quote(name)};" for name in filled))
                for table in tables:
                    columns = ", ".join(map(quote, table.columns))
                    marks = ", ".join("?" * len(table.columns))
                    insert = f"INSERT INTO {quote(table.name)} ({columns}) VALUES ({marks})"
                    connection.executemany(insert, table.rows)
            filled = [table.name for table in tables]
            yield connection.serialize("main")
