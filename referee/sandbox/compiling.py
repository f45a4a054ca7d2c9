"""Compiling queries without running them. This runs in the child."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from referee.engines import open_database
from referee.limits import Limits


def count_failures(queries: Mapping[Path, Sequence[str]], limits: Limits) -> int:
    """How many of each database's queries are too long, not allowed or not valid."""
    failures = 0
    for path, texts in queries.items():
        with open_database(path, limits) as database:
            failures += sum(
                len(sql) > limits.sql_bytes or not database.compiles(sql) for sql in texts
            )
    return failures
