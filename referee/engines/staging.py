"""Where generated rows are loaded, so that a task's own queries can be run on them."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from math import inf
from typing import Self

from referee.engines import POSTGRES_HEADER
from referee.engines.base import Database, Engine
from referee.engines.result import Result, Value
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK


class Staging(ABC):
    """A private database with another's schema. Triggers do not fire as it is filled.

    Golds, mutants and facts have passed the guard on the visible database, and are run here on
    many sets of rows without being compiled again. An answer runs only on what `opened` gives.
    """

    engine: Engine

    @abstractmethod
    def fill(self, table: str, rows: list[dict[str, Value]]) -> list[dict[str, Value]]:
        """Replace a table's rows, and return those that its own constraints accept.

        Foreign keys are not among those. Raises `QueryFailed` if the work is too much.
        """

    @abstractmethod
    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        """As `Database.run`, for a trusted query that only reads. Its columns have no names."""

    @abstractmethod
    def backwards(self) -> AbstractContextManager[None]:
        """While this is open, tables are scanned from their ends."""

    @abstractmethod
    def opened(self, *, backwards: bool = False) -> Database:
        """A guarded copy of what it holds now. The caller closes it."""

    @abstractmethod
    def content(self) -> bytes:
        """What it holds now, as a file for the store or for `load`."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def staging_for(database: Database, limits: Limits, *, constraints: bool = True) -> Staging:
    """An empty one with a database's schema or, without `constraints`, only its columns."""
    if database.engine.dialect == "postgres":
        from referee.engines.postgres.staging import PostgresStaging

        return PostgresStaging(database, limits, constraints=constraints)
    from referee.engines.sqlite.staging import SQLiteStaging

    return SQLiteStaging(database, limits, constraints=constraints)


def load(content: bytes, limits: Limits) -> Database:
    """Open what `Staging.content` gave."""
    if content.startswith(POSTGRES_HEADER):
        from referee.engines.postgres.scratch import load_saved

        return load_saved(content, limits)
    from referee.engines.sqlite.database import Database as SQLiteDatabase

    return SQLiteDatabase.load(content, limits)


def empty(like: Database, limits: Limits) -> Database:
    """A database of the same engine with no rows, for evaluating untrusted expressions."""
    from referee.engines.sqlite.database import Database as SQLiteDatabase

    return SQLiteDatabase.empty(limits) if isinstance(like, SQLiteDatabase) else like.scratch()
