"""Suites and tasks as their authors wrote them, whatever file they came in."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

DEFAULT_CLOCK = "2025-01-01T00:00:00Z"

Dialect = Literal["sqlite", "postgres"]
"""The engine that a database is for, and so the SQL of its tasks."""
ENGINE_NAMES: dict[str, str] = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
Duplicates = Literal["count", "ignore"]
"""Whether repeated rows matter when results are compared."""
TaskKind = Literal["read", "write"]
"""Whether a task's gold is a query, or changes the database."""

NO_GOLD = (
    "This task has an expected result and no gold query, so it has no hidden database: "
    "any query that computes those rows passes."
)


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    EXPERT = "expert"


class DatabaseSpec(Struct, frozen=True, kw_only=True):
    """A database in a store. `notes` is keyed by `table.column`."""

    name: str
    sha256: str
    ddl: str
    notes: dict[str, str] = {}
    invariants: tuple[str, ...] = ()
    dialect: Dialect = "sqlite"


class ExpectedResult(Struct, frozen=True, forbid_unknown_fields=True):
    """A right result on the visible database, as CSV with a header row."""

    csv: str
    columns: tuple[int, ...] = ()
    """The positions, from 0, of the columns that an answer must have. Empty: all of them."""


class TaskSpec(Struct, frozen=True, kw_only=True):
    """None means the default: the suite's attempts, the server's time limit, the gold's order."""

    id: str
    question: str
    database: DatabaseSpec
    golds: tuple[str, ...]
    difficulty: Difficulty = Difficulty.MEDIUM
    split: str = "test"
    tags: tuple[str, ...] = ()
    hint: str = ""
    broken_query: str = ""
    blind: bool = False
    max_attempts: int | None = None
    timeout_s: float | None = None
    ordered: bool | None = None
    column_order: bool = False
    decimals: int | None = None
    clock: str = DEFAULT_CLOCK
    hidden_databases: tuple[DatabaseSpec, ...] = ()
    official: str = ""
    """The benchmark whose own rule is recorded beside the verdict, if any."""
    duplicates: Duplicates = "count"
    kind: TaskKind = "read"
    expected_results: tuple[ExpectedResult, ...] = ()
    """They decide the verdict if there are no golds. Otherwise only the spider2 rule reads them."""
    exact_gold: bool = True
    """Whether any difference from a gold counts. If not, an answer is held to the question."""


class Skipped(Struct, frozen=True):
    """A question that could not become a task."""

    id: str
    reason: str


class SuiteSpec(Struct, frozen=True, kw_only=True):
    name: str
    tasks: tuple[TaskSpec, ...]
    description: str = ""
    credit: str = ""
    rubric: str = "arena"
    max_attempts: int = 3
    official: str = ""
    source_length: int | None = None
    """How many questions the benchmark's own file holds, skipped ones included."""
    source_ids: tuple[str, ...] = ()
    """The file's own id at each position, skipped ones included, unless all are positions."""
    skipped: tuple[Skipped, ...] = ()
    tasks_only: bool = False
    """A sheet says nothing of its suite, so the other fields are only defaults for a new one."""
    notes: tuple[str, ...] = ()
    """What the reader has to tell the curator, such as a description file that fits no table."""
    given: frozenset[str] | None = None
    """The `TaskSpec` fields that the file has, and `notes` if it describes columns. None: all."""
