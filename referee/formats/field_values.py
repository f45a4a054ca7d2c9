"""How people spell a field's value. Each function gives the value, or raises `ValueError`."""

import re
from collections.abc import Collection
from datetime import date
from typing import get_args

from referee.rules.clock import moment_of
from referee.spec import Dialect, Duplicates, TaskKind

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "on", "1", "1.0"), True)
_TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "off", "0", "0.0"), False)


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text. Put quotes around it")
    result = str(value).strip()
    if found := UNSTORABLE.search(result):
        kind = "a NUL" if found[0] == "\0" else "half of a surrogate pair"
        raise ValueError(f"holds {kind} (U+{ord(found[0]):04X}), which cannot be stored. Remove it")
    return result


def one_of(choices: Collection[str], value: object) -> str:
    choice = text(value).lower()
    if choice not in choices:
        raise ValueError(f"must be one of {', '.join(choices)}, not {choice[:40]!r}")
    return choice


def truth(value: object) -> bool:
    if (found := _TRUTHS.get(str(value).strip().lower())) is None:
        raise ValueError(f"must be true or false, not {repr(value)[:40]}")
    return found


def number(value: object) -> object:
    """It is left as text, for whoever checks its range to convert."""
    if isinstance(value, bool | list | tuple | set | dict):
        raise ValueError("must be a number")
    # A decimal comma, as half the world's spreadsheets write it. `1,000` stays an error.
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value.strip()) if isinstance(value, str) else value


def clock(value: object) -> str:
    # A data frame's loader makes a timestamp of it.
    written = value.isoformat() if isinstance(value, date) else value
    try:
        moment = moment_of(re.sub(r" ?(Z|UTC)$", "Z", text(written).upper()))
    except ValueError:
        raise ValueError(
            f"must be written like 2025-01-31 or 2025-01-31T09:30:00Z, not {str(value)[:40]!r}"
        ) from None
    return moment.isoformat().replace("+00:00", "Z")


def kind(value: object) -> str:
    return one_of(get_args(TaskKind), value)


def duplicates(value: object) -> str:
    return one_of(get_args(Duplicates), value)


def dialect(value: object) -> str:
    return one_of(get_args(Dialect), value)
