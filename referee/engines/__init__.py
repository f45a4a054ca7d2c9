"""The database engines that run SQL. Start at `base`, which says what an engine must do.

`schema` is what a database declares, `result` how running a query ends, and `tokens` reads and
writes SQL's words. `structure` makes new values of a type that has parts. `arrays` and `intervals`
read and write those values of PostgreSQL's.

A new engine is a folder here, named as its dialect, whose `engine.py` has an `ENGINE`. Its name
goes in `referee.spec`. Beside its `spellings`, the few pieces of SQL that we write in each dialect
are in `rules/catalogues`, `audit/probes`, and the client's `baseline` and `sample_values`.
`tasks/intake/databases` tells an engine's sources apart. On a server, `tasks_app.queues` and
`jobs.runner` send work to the workers that have it, and the models need a migration. A search for
"postgres" finds the few other branches on a dialect.
"""

from functools import cache
from importlib import import_module
from pathlib import Path

from referee.engines.base import Database, Engine, Scratch
from referee.engines.cpu import cpu_time
from referee.engines.result import Column, QueryFailed, Result, Row, Value
from referee.engines.schema import ColumnRef, ForeignKey, Kind, Schema, Table, TableColumn
from referee.errors import PlatformError
from referee.limits import Limits
from referee.spec import ENGINE_NAMES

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
    "load_database",
    "open_database",
]


POSTGRES_HEADER = b"-- A PostgreSQL database, stored by SQLArena\n"


_LONGEST_HEADER = 64


@cache
def engine_for(dialect: str) -> Engine:
    engine: Engine = import_module(f"{__name__}.{dialect}.engine").ENGINE
    return engine


def open_database(path: Path, limits: Limits) -> Database:
    """Open a stored database, whichever engine it is for."""
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(_LONGEST_HEADER)
    except OSError as error:
        raise PlatformError(f"database {path.name} cannot be opened: {error}") from error
    return _engine_of(start).open(path, limits)


def load_database(content: bytes, limits: Limits) -> Database:
    """Open what `Staging.content` gave."""
    return _engine_of(content).load(content, limits)


def _engine_of(content: bytes) -> Engine:
    """What has no known header is left to SQLite, which reports it as damaged."""
    engines = map(engine_for, ENGINE_NAMES)
    return next((each for each in engines if content.startswith(each.header)), engine_for("sqlite"))
