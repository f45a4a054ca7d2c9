"""Cutting a result down to what an observation shows."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain
from math import isinf
from typing import TypeVar, cast

from msgspec import json, structs

from referee.compare.display.paired_changes import counts, paired
from referee.engines import QueryFailed, Result, Value, write_rule
from referee.engines.result import printable
from referee.limits import Limits
from referee.types import Cell, Shown, TableRows

_LONGEST_ERROR = 1000
_CELL_BYTES = 8
_LONGEST_PLAIN = 1000
_BLOB_OR_INFINITY = re.compile(r"x'[0-9a-f]*'|-?Infinity")
_CHANGES = tuple(column.name for column in write_rule.COLUMNS)

_Rows = TypeVar("_Rows", Shown, TableRows)


def show(result: Result, limits: Limits) -> Shown:
    if result.keys is not None:
        changes = paired(result.rows, result.keys)
        result = Result(result.columns, [*counts(changes), *changes])
    names = tuple([column.name for column in result.columns])
    share = limits.shown_bytes // 4 // len(names)
    first = tuple(result.rows[: limits.shown_rows])
    if _is_plain(chain(names, *first)) and len(json.encode((names, first))) <= share:
        return Shown(
            names, cast("tuple[tuple[Cell, ...], ...]", first), len(first) < len(result.rows)
        )
    columns = tuple(_shorten(printable(name), share) for name in names)
    room = limits.shown_bytes - _weigh(columns)
    rows: list[tuple[Cell, ...]] = []
    for values in first:
        row = tuple(map(_cell, values))
        if (size := _weigh(row)) > room:
            if not rows:
                share = room // len(row) - _CELL_BYTES
                rows.append(tuple(_shorten(c, share) if isinstance(c, str) else c for c in row))
            return Shown(columns, tuple(rows), truncated=True)
        room -= size
        rows.append(row)
    return Shown(columns, tuple(rows), truncated=len(rows) < len(result.rows))


def show_failure(failure: QueryFailed) -> Shown:
    return Shown(error=_shorten(printable(failure.message), _LONGEST_ERROR))


def quoted(table: _Rows) -> _Rows:
    """For evidence, where 5 must not look like '5', nor NULL like '', nor 'a' like 'a '."""
    if table.columns == _CHANGES:
        # A write's changes quote their own values.
        return table
    return structs.replace(table, rows=tuple(tuple(map(_quoted, row)) for row in table.rows))


def well_formed(sent: str) -> str:
    """An agent's text with any lone surrogate, which UTF-8 cannot carry, spelled out."""
    return sent.encode(errors="backslashreplace").decode()


def legible(sent: str) -> str:
    """SQL is stored as it was sent, but a page can carry neither a lone surrogate nor a NUL."""
    return printable(well_formed(sent))


def _is_plain(values: Iterable[Value]) -> bool:
    """Whether all are short, and shown as they are."""
    for value in values:
        if type(value) is str:
            if not value.isascii() or "\0" in value or len(value) > _LONGEST_PLAIN:
                return False
        elif type(value) in (bytes, bool) or (type(value) is float and isinf(value)):
            return False
    return True


def _cell(value: Value) -> Cell:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, float) and isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def _quoted(cell: Cell) -> Cell:
    if not isinstance(cell, str) or _BLOB_OR_INFINITY.fullmatch(cell):
        return cell
    # A letter followed by its accent is drawn like the accented letter, and is other text.
    is_visible = str.isprintable if unicodedata.is_normalized("NFC", cell) else _is_plain_ascii
    return f"'{''.join(c if is_visible(c) else ascii(c)[1:-1] for c in cell)}'"


def _is_plain_ascii(character: str) -> bool:
    return character.isascii() and character.isprintable()


def _weigh(row: tuple[Cell, ...]) -> int:
    return len(json.encode(row)) + 1


def _shorten(text: str, size: int) -> str:
    """The start of `text` that takes at most `size` bytes as JSON."""
    if 6 * len(text) <= size or len(json.encode(text)) <= size + 2:
        return text
    length = max(0, size - len("…".encode()))
    while length and (excess := len(json.encode(text[:length])) + 1 - size) > 0:
        length = max(0, length - max(1, excess // 6))
    return text[:length] + "…"
