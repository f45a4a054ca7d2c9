"""Telling whether two answers gave the same result, however each was written."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from referee.answer_key import AnswerKey
from referee.engines import QueryFailed, cpu_time, open_database
from referee.limits import Limits
from referee.store import Store


def digest_rows(rows: Sequence[Sequence[object]]) -> str:
    """The same in any order of rows or columns, and for numbers that agree to nine digits."""
    columns = [[_spelling(cell) for cell in column] for column in zip(*rows, strict=True)]
    canonical = sorted(zip(*sorted(columns, key=sorted), strict=True))
    return hashlib.sha256(ascii(canonical).encode()).hexdigest()


def digest_query(
    folder: Path, key: str, databases: Sequence[str], sql: str, limits: Limits, cpu_s: float
) -> str | None:
    """Of its results on all these databases. Runs in the sandbox's child. None if one fails."""
    store = Store(folder)
    task = AnswerKey.load(store, key)
    deadline, digests = cpu_time() + cpu_s, []
    for path in map(store.path, databases):
        with open_database(path, limits) as database:
            try:
                result = database.run(sql, clock=task.clock, deadline=deadline, write=task.write)
            except QueryFailed:
                return None
        digests.append(digest_rows(result.rows))
    return " ".join(digests)


def _spelling(cell: object) -> str:
    if isinstance(cell, float):
        rounded = cell if cell.is_integer() else float(f"{cell:.9g}")
        return str(int(rounded) if rounded.is_integer() else rounded)
    return ascii(cell)
