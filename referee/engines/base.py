"""What an engine must do. The rest of the referee runs SQL through these four classes alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Self

from referee.engines.result import Result, Row, Value
from referee.engines.schema import Schema, Table, TableColumn
from referee.engines.spellings import Spellings
from referee.engines.tokens import quote
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK, Dialect

if TYPE_CHECKING:
    from sqlglot.expressions import Expr


class Engine(ABC):
    """What has a default here is as SQLite has it."""

    dialect: Dialect
    sqlglot_dialect: str
    keywords: frozenset[str]
    """In lower case."""
    ignores_case: bool
    """Whether a name that was made in capitals is found without quotes."""
    header: bytes
    """The first bytes of each of its stored databases."""
    suffixes: tuple[str, ...] = (".sqlite", ".sqlite3", ".db", ".sql")
    """Those that a database's file may have. The first is that of a stored one."""
    checks_types = False
    """Whether a column holds only values of its type, and a query that mixes types is refused."""
    allows_bare_columns = True
    """Whether a query that groups may output a column that is neither a key nor aggregated."""
    quotes_strings = True
    """Whether a word in double quotes that names nothing is a string."""
    runs_writes = True
    spellings = Spellings()

    @abstractmethod
    def run_script(self, source: Path, draft: Path, schema_of: Path | None, limits: Limits) -> str:
        """Make the file `draft`, which can be stored and opened, and return its DDL.

        A script with no CREATE TABLE fills an empty copy of `schema_of`. Raises `InputError`.
        """

    @abstractmethod
    def open(self, path: Path, limits: Limits) -> "Database":
        """A stored database."""

    @abstractmethod
    def load(self, content: bytes, limits: Limits) -> "Database":
        """What `Staging.content` gave."""

    @abstractmethod
    def literal(self, value: Value) -> str:
        """A value as SQL that gives it back."""

    def typed(self, value: str, column: TableColumn | None) -> str:
        """A constant as SQL that acts as the column's own value would."""
        return value

    def plain(self, sql: str) -> str:
        """The same statement, without any comment or string that `tokens` would misread."""
        return sql

    def for_parser(self, sql: str) -> str:
        """The same statement, in words that sqlglot reads rightly."""
        return sql

    def in_common_forms(self, tree: "Expr") -> "Expr":
        """A query with this engine's own syntax replaced by forms that the analysis knows."""
        return tree

    def first_item(self, holder: "Expr", name: str = "") -> "Expr | None":
        """For a function that gives a row for each item of a value: its first, as an expression.

        `holder` is a FROM item with the output `name`, or else an expression of a select list.
        """
        return None

    def tie_breakers(self, query: str, width: int) -> Iterator[tuple[str, list[str]]]:
        """Last sort keys that order any rows of a query, each with the query as they need it.

        Each is tried if the one before is refused.
        """
        columns = [str(column + 1) for column in range(width)]
        yield query, [f"{column} COLLATE BINARY" for column in columns]
        # A compound select takes no COLLATE if it also sorts by an expression.
        yield query, columns

    def exported(self, column: Sequence[str]) -> Sequence[str]:
        """A column of a CSV file that the engine's own client wrote, as `run` would give it."""
        return column

    def identifier(self, name: str) -> str:
        """A name as a person would write it: quoted only where it has to be."""
        is_plain = name.isascii() and name.isidentifier() and name.lower() not in self.keywords
        return name if is_plain and (self.ignores_case or name.islower()) else quote(name)

    def table_name(self, table: Table) -> str:
        """The same for a table, with its namespace if it needs one."""
        parts = (table.namespace, table.name.removeprefix(f"{table.namespace}."))
        return (
            ".".join(map(self.identifier, parts))
            if table.namespace
            else self.identifier(table.name)
        )


class Database(ABC):
    """An open database that runs one untrusted statement at a time, within limits."""

    @property
    @abstractmethod
    def engine(self) -> Engine: ...

    @abstractmethod
    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        limits: Limits | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        """Run one statement, or raise `QueryFailed`.

        `deadline` is a reading of `cpu_time`. `steps` counts SQLite's instructions. `limits`
        gives the statement another heap and size of result than the database was opened with.
        With `write`, the statements run on a private copy, and the result is what they changed.
        """

    @abstractmethod
    def compiles(self, sql: str) -> bool:
        """Whether `sql` is allowed and valid. It becomes the latest statement, and does not run."""

    @abstractmethod
    def tables_read(self, sql: str) -> frozenset[str]:
        """The tables, in lower case, that a statement reads, through views too."""

    def program(self, sql: str) -> bytes | None:
        """Equal for statements that do the same on any rows. None if the engine cannot tell."""
        return None

    def reads_a_table(self, sql: str) -> bool:
        """Whether `sql`, the latest statement, reads any table but the catalogue."""
        return bool(self.tables_read(sql))

    @property
    @abstractmethod
    def reads(self) -> list[tuple[str, str]]:
        """The tables and columns that the latest statement names, in lower case."""

    @property
    @abstractmethod
    def saw_catalogue(self) -> bool:
        """Whether the latest statement read the engine's own description of the schema."""

    @property
    @abstractmethod
    def steps_left(self) -> float:
        """What the latest statement left of its `steps`."""

    @property
    @abstractmethod
    def heap_used(self) -> int:
        """The most memory that the latest statement took, in bytes."""

    @property
    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def sample(self, table: str, most: int) -> list[Row]:
        """The stored columns of all of a table's rows, or of at most `most` if it has more.

        A large table is read in short runs, evenly spread: neighbours show which values repeat.
        """

    @abstractmethod
    def dump(self) -> str:
        """A script that builds it from nothing. For a small database."""

    @abstractmethod
    def scratch(self) -> "Scratch":
        """A private, empty database with the same tables and views. The caller closes it."""

    @abstractmethod
    def staging(self, limits: Limits, *, constraints: bool = True) -> "Staging":
        """An empty one with the same schema or, without `constraints`, only its columns."""

    def without_rows(self, limits: Limits) -> "Database":
        """One of the same engine for evaluating untrusted expressions. The caller closes it."""
        return self.scratch()

    @abstractmethod
    def close(self) -> None: ...

    def values(self, table: str, column: str) -> list[Value]:
        """The different values of a column."""
        found = self.schema.table(table)
        source = found.sql_name if found else quote(table)
        return [
            value for (value,) in self.run(f"SELECT DISTINCT {quote(column)} FROM {source}").rows
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Scratch(Database):
    """It has no triggers, and of its constraints only types and unique keys are enforced.

    Its `schema` is that of the database that it was made from. It may keep statements compiled, so
    `reads` and `saw_catalogue` tell nothing of them.
    """

    @abstractmethod
    def fill(self, table: str, rows: Iterable[Row]) -> None:
        """Replace a table's rows. Each has the table's stored columns, as `run` returns them.

        Raises `QueryFailed` if the engine refuses any, and the table then stays as it was.
        """


class Staging(ABC):
    """A private database for generated rows, with another's schema. No trigger fires in it.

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
        """What it holds now, as a file for the store or for `load_database`."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
