"""What goes into grading and what comes out of it."""

from enum import StrEnum
from typing import Self

from msgspec import Struct

Cell = int | float | str | None


class Verdict(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    ERROR = "error"
    TIMEOUT = "timeout"
    TOO_LARGE = "too_large"
    FORBIDDEN = "forbidden"


class Intent(StrEnum):
    STEP = "step"
    """Graded, unless it reads the catalogue and no other table: that is exploring."""
    EXPLORE = "explore"
    """Run on the visible database and not graded."""
    ANSWER = "answer"
    """Always graded, as a line of a predictions file is."""
    CLASSIFY = "classify"
    """As `STEP` if it explores. Otherwise it is only compiled, and gets a meaningless `wrong`."""


class Query(Struct, frozen=True, array_like=True):
    """One query to grade. `key` is the digest of its task's answer key in the store."""

    key: str
    sql: bytes
    intent: Intent
    rubric: str
    dialect: str = "sqlite"
    """Only to find it a worker that has the engine."""

    @classmethod
    def of(
        cls,
        key: str,
        sql: str,
        intent: Intent = Intent.ANSWER,
        rubric: str = "arena",
        dialect: str = "sqlite",
    ) -> Self:
        # Bytes, because a lone surrogate must reach the sandbox to earn its verdict there.
        return cls(key, sql.encode("utf-8", "surrogatepass"), intent, rubric, dialect)


class Shown(Struct, frozen=True, array_like=True):
    """A query's result on the visible database, cut to size and safe for JSON and Postgres."""

    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    truncated: bool = False
    error: str | None = None


class Fit(Struct, frozen=True, array_like=True):
    """How an answer's result compares with the gold's, on the visible database only."""

    columns: int
    gold_columns: int
    rows: int
    gold_rows: int
    shared_rows: int
    reads_table: bool
    matches: bool
    lists: bool = False
    """Whether its rows are written in the query, where the rubric or the verdict needs to know."""


class QueryFeatures(Struct, frozen=True, array_like=True):
    """How an answer is written. A field is worked out only if the query's rubric uses it.

    Each share is of the gold's tables, output columns, tokens or keywords.
    """

    parses: bool = True
    star: bool = False
    table_share: float = 0.0
    column_share: float = 0.0
    token_share: float = 0.0
    keyword_share: float = 0.0
    select_from: bool = False
    writes: bool = False
    """Whether it answers a write task, and so its result is what it changed."""


class Search(StrEnum):
    """How an answer that passed all of its task's databases was examined further."""

    NONE = "none"
    """It did not get that far, or it uses nothing that those databases do not test."""
    FULL = "full"
    FALLBACK = "fallback"
    """It could not be read or searched in full, so it faced the fixed further databases."""


class Ground(StrEnum):
    """Why an answer is wrong."""

    RESULT = "result"
    """It gives another result than the gold, on a database where any difference counts."""
    DATA = "data"
    """It lists or looks up its result, or ignores what the gold outputs, ranks by or counts."""
    CONDITION = "condition"
    BOUND = "bound"
    """It ignores, or moves, a condition that the question states."""
    ADDITION = "addition"
    """It adds a condition, a cap or a DISTINCT that nothing asks for."""
    REPEATS = "repeats"
    ARBITRARY = "arbitrary"
    """Its own result on the real rows is one of several that the engine could give."""


SearchOutcome = tuple[Search, Ground | None]
"""How an answer was searched, and the ground on which it then failed."""
Searched = dict[str, dict[bytes, SearchOutcome]]
"""By an answer key's digest, and then by a hash of the answer."""


class Graded(Struct, frozen=True, array_like=True):
    """All that is known of a query. Only `verdict`, `search` and `ground` depend on other data.

    `verdict` is None when the query explored, `official` when the task has no such rule, and
    `fit` when there was no result to compare. `cpu_ms` is the time on the visible database.
    """

    verdict: Verdict | None
    shown: Shown
    official: bool | None = None
    cpu_ms: float = 0.0
    fit: Fit | None = None
    form: QueryFeatures = QueryFeatures()
    search: Search = Search.NONE
    ground: Ground | None = None
    """For an answer that fits the visible data and fails on other data. Never shown to a model."""


class Ungraded(StrEnum):
    """Why a query of a batch has no grade. None of these costs an attempt."""

    NEEDS_MORE_TIME = "needs_more_time"
    """It overran the quick budget, and must be graded under the full limits."""
    KILLED = "killed"
    """The same, and it could only be stopped by killing the sandbox's child."""
    NOT_REACHED = "not_reached"
    """The batch ended before its turn, and it can be sent again as it is."""
    FAULT = "fault"
    """A `PlatformError` prevented its grade."""


GradingOutcome = Graded | Ungraded


class Contrast(Struct, frozen=True, kw_only=True):
    """A gold's result beside an answer's, on one database.

    In each, the rows that differ come first.
    """

    gold: Shown
    answer: Shown
    gold_total: int = 0
    answer_total: int = 0
    """How many rows each result has in all."""
    gold_marks: tuple[int, ...] = ()
    answer_marks: tuple[int, ...] = ()
    """The positions in `gold.rows` and `answer.rows` of the rows that differ."""
    summary: str = ""
    """One sentence that says how they differ."""
    reason: str = ""
    """One sentence that says why that makes the answer wrong. It may quote the gold."""


class Difference(Contrast, frozen=True, kw_only=True):
    """The first database that tells an answer from the gold.

    Index 0 is the visible one. `database` is its digest in the store, and is empty for one that
    the search built for this answer.
    """

    index: int
    database: str


class TableRows(Struct, frozen=True):
    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]


class Counterexample(Contrast, frozen=True, kw_only=True):
    """A small database on which an answer and the gold differ. `script` builds it from nothing."""

    script: str
    tables: tuple[TableRows, ...]
    """The tables that hold rows."""

    @property
    def row_count(self) -> int:
        return sum(len(table.rows) for table in self.tables)
