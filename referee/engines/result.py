"""How running a query ends: with a result or with a failure."""

import marshal
import re
from collections.abc import Callable

from msgspec import Struct

from referee.types import Verdict

Value = int | float | str | bytes | None
Row = tuple[Value, ...]

NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Column(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    """A result column. `table` and `origin` name its source, and are None for an expression."""

    name: str
    table: str | None
    origin: str | None
    single_precision: bool = False
    """Whether it is PostgreSQL's `real`."""


class Result(Struct, frozen=True):
    columns: list[Column]
    rows: list[Row]
    keys: dict[str, list[str]] | None = None
    """Only if the rows are a write's changes: each table's primary key, to pair them by."""
    driver_digest: Callable[[], str] = str
    """A digest of the set of rows as a Python driver gives them, with `Decimal` and the like.
    Empty where the driver's values are ours."""
    caseless: tuple[int, ...] = ()
    """The places of the columns that show a table's `citext`, which ignores letter case."""


class QueryFailed(Exception):
    """The query gave no result, through a fault of its own."""

    def __init__(self, verdict: Verdict, message: str, parses: bool = True) -> None:
        super().__init__(verdict, message, parses)
        self.verdict = verdict
        self.message = message
        self.parses = parses

    def __str__(self) -> str:
        return self.message


def weight(row: Row) -> int:
    """The quickest way to weigh a row: text by its UTF-8 bytes, an integer at eight."""
    return len(marshal.dumps(row, 2)) + 3 * len(row)


def printable(text: str) -> str:
    """Text that JSON and Postgres accept: a NUL or a stray byte is written as `\\xNN`."""
    if not text.isascii():
        text = text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return text.replace("\0", "\\x00")


def forbidden() -> QueryFailed:
    return QueryFailed(Verdict.FORBIDDEN, "not allowed: a query may only read tables and schema")


def refuse_unless_text(sql: str) -> None:
    if NOT_TEXT.search(sql):
        raise QueryFailed(Verdict.ERROR, "the query holds a NUL or a lone surrogate", False)


def too_many_rows(most: int) -> QueryFailed:
    return QueryFailed(Verdict.TOO_LARGE, f"the result has over {most:,} rows")


def too_many_bytes(most: int) -> QueryFailed:
    return QueryFailed(Verdict.TOO_LARGE, f"the result is over {most:,} bytes")


def timed_out() -> QueryFailed:
    return QueryFailed(Verdict.TIMEOUT, "the query ran past its time limit")
