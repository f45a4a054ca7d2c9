"""The database engines that run SQL, and what they have in common.

Start at `base`, which says what an engine must do. A new one is a folder here and a line in
`engine_for`. `schema` is what a database declares, `result` how running a query ends, and `tokens`
reads and writes SQL's words.
"""

from pathlib import Path

from referee.engines.base import Database, Engine, Scratch
from referee.engines.cpu import cpu_time
from referee.engines.result import Column, QueryFailed, Result, Row, Value
from referee.engines.schema import ColumnRef, ForeignKey, Kind, Schema, Table, TableColumn
from referee.errors import PlatformError
from referee.limits import Limits
from referee.spec import Dialect

__all__ = [
    "POSTGRES_HEADER",
    "Column",
    "ColumnRef",
    "Database",
    "Engine",
    "ForeignKey",
    "Kind",
    "QueryFailed",
    "Result",
    "Row",
    "Schema",
    "Scratch",
    "Table",
    "TableColumn",
    "Value",
    "cpu_time",
    "engine_for",
    "engine_of",
    "open_database",
]


POSTGRES_HEADER = b"-- A PostgreSQL database, stored by SQLArena\n"


def engine_for(dialect: Dialect) -> Engine:
    if dialect == "postgres":
        from referee.engines.postgres.engine import POSTGRES

        return POSTGRES
    from referee.engines.sqlite.engine import SQLITE

    return SQLITE


def engine_of(path: Path) -> Engine:
    """The engine of a stored database, which its first bytes tell."""
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(len(POSTGRES_HEADER))
    except OSError as error:
        raise PlatformError(f"database {path.name} cannot be opened: {error}") from error
    return engine_for("postgres" if start == POSTGRES_HEADER else "sqlite")


def open_database(path: Path, limits: Limits) -> Database:
    """Open a stored database, whichever engine it is for."""
    return engine_of(path).open(path, limits)
