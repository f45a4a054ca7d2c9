"""How running a query ends: with a result or with a failure."""

import marshal

from msgspec import Struct

from referee.types import Verdict

Value = int | float | str | bytes | None
Row = tuple[Value, ...]


class Column(Struct, frozen=True, array_like=True, gc=False):
    """A result column. `table` and `origin` name its source, and are None for an expression."""

    name: str
    table: str | None
    origin: str | None


class Result(Struct, frozen=True):
    columns: list[Column]
    rows: list[Row]
    keys: dict[str, list[str]] | None = None
    """Only if the rows are a write's changes: each table's primary key, to pair them by."""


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


def timed_out() -> QueryFailed:
    return QueryFailed(Verdict.TIMEOUT, "the query ran past its time limit")
