"""PostgreSQL's values as the referee's, so that those which a person calls equal are equal.

| PostgreSQL | Value |
|---|---|
| Any number, and money | An integer or a float: 2.50 is 2.5 |
| boolean | True or False, which equal 1 and 0 |
| timestamp, and a range of them | Text in UTC, with no zone |
| interval | Its text, with whole days taken out of the hours |
| json, jsonb | Text with sorted keys and plain numbers |
| char(n) | Text without its padding |
| bytea | Bytes |
| Any other | Its text |
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from math import isfinite

from referee.engines import intervals
from referee.engines.result import Value

Decoder = Callable[[bytes], Value]
REAL = 700
FRACTIONS = (701, 1700)
"""The other types that hold one: double precision and numeric."""

_NOT_TEXT_TO_DRIVER = (17, 1082, 1083, 1114, 1184, 1186, 2950)
"""bytea, the dates and times, and uuid."""
_TRAILING_ZEROS = re.compile(rb"\.0+\b|(\.\d*[1-9])0+\b")
_MIDNIGHT = re.compile(rb'"(\d+-\d\d-\d\d) 00:00:00(?:\+00)?"|\+00(?=")')
_MONTHS = re.compile(r"(?:[-+]?\d+ (?:year|mon)s? ?)*")
_SHAPES = {
    16: "[tf]",
    1184: r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?[-+]\d\d(:\d\d)?",
    1186: r"([-+]?\d+ (year|mon|day)s? ?)*([-+]?\d+:\d\d:\d\d(\.\d+)?)?",
    1231: r"\{[-\d.,]*\}",
    3802: r"(?s)[{\[].*",
}
"""How the server writes the types whose values differ from their text."""


def decoder(oid: int) -> Decoder:
    """What reads the text that the server sends for a type."""
    return _DECODERS.get(oid, bytes.decode)


def exported(column: Sequence[str]) -> Sequence[str]:
    """A CSV file has no types, so the column's is told from its shape. NULL is empty there."""
    for oid, shape in _SHAPES.items():
        if all(re.fullmatch(shape, text) for text in column if text):
            decode = _in_utc if oid == 1184 else decoder(oid)
            with suppress(ValueError, OverflowError):
                return [text and str(decode(text.encode())) for text in column]
    return column


def driver_digest(types: Sequence[int], rows: Iterable[Sequence[bytes | None]]) -> str:
    """The same for two results just when psycopg's sets of their rows are equal."""
    forms = {
        repr([text and _as_driver(oid, text) for oid, text in zip(types, row, strict=True)])
        for row in rows
    }
    return hashlib.sha256("\n".join(sorted(forms)).encode()).hexdigest()


def _as_driver(oid: int, text: bytes) -> object:
    """A `Decimal` equals a float only if it is exactly that, and a date never equals a time."""
    value = decoder(oid)(text)
    if isinstance(value, int | float) and isfinite(value):
        return Fraction(text.decode() if oid == 1700 else value)
    return (oid, value) if oid in _NOT_TEXT_TO_DRIVER else text


def as_text(value: Value) -> str | None:
    """Text from which a column of the value's type reads it back."""
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    if isinstance(value, float):
        if not isfinite(value):
            return repr(value).replace("inf", "Infinity")
        return str(int(value)) if value.is_integer() and abs(value) < 2**63 else repr(value)
    return None if value is None else str(int(value) if value in (True, False) else value)


def literal(value: Value) -> str:
    """Anything but a plain number is quoted, and so takes the type that its place needs."""
    text = as_text(value)
    if text is None:
        return "NULL"
    if isinstance(value, int | float) and isfinite(value):
        return str(value).upper() if isinstance(value, bool) else text
    return "'" + text.replace("'", "''") + "'"


def _number(text: bytes) -> Value:
    whole, _, fraction = text.partition(b".")
    # An integer past 64 bits cannot be stored as one, and a float would drop its last digits.
    if len(whole) > 18 and not fraction.strip(b"0") and abs(int(whole[:21])) >= 2**63:
        return whole.decode()
    return int(text) if text.lstrip(b"-").isdigit() else _float(text)


def _float(text: bytes) -> Value:
    """NaN is text, since PostgreSQL's equals itself and Python's does not."""
    return "NaN" if text == b"NaN" else float(text)


def _timestamp(text: bytes) -> str:
    return text.decode().replace("+00", "")


def _in_utc(text: bytes) -> str:
    moment = datetime.fromisoformat(text.decode()).astimezone(UTC).replace(tzinfo=None)
    return str(moment).rstrip("0") if moment.microsecond else str(moment)


def _interval(text: bytes) -> str:
    """Months stay apart, since their length varies."""
    found = _MONTHS.match(whole := text.decode())
    assert found is not None
    if (length := intervals.length_of(whole[found.end() :])) is None:
        return whole
    return found[0] + intervals.written(length) if length else found[0].strip() or "00:00:00"


def _json(text: bytes) -> str:
    try:
        parsed = json.loads(text, parse_float=_json_number)
        canonical = json.dumps(parsed, sort_keys=True, ensure_ascii=False, allow_nan=False)
        # `json` may hold half of a surrogate pair, which no text can.
        return canonical.encode().decode()
    except (ValueError, RecursionError):
        return text.decode()


def _json_number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number


def _replacing(pattern: re.Pattern[bytes], text: bytes) -> str:
    return pattern.sub(rb"\1", text).decode()


_DECODERS: dict[int, Decoder] = {
    16: lambda text: text == b"t",
    17: lambda text: bytes.fromhex(text[2:].decode()),
    **dict.fromkeys((20, 21, 23, 26), int),
    **dict.fromkeys((700, 701), _float),
    790: lambda text: float(text.translate(None, b"$,")),
    1700: _number,
    1042: lambda text: text.decode().rstrip(" "),
    **dict.fromkeys((1114, 1184, 3910), _timestamp),
    1186: _interval,
    **dict.fromkeys((114, 3802), _json),
    # Arrays and ranges of numeric, and arrays of timestamps.
    **dict.fromkeys((1231, 3906), partial(_replacing, _TRAILING_ZEROS)),
    **dict.fromkeys((1115, 1185), partial(_replacing, _MIDNIGHT)),
}
