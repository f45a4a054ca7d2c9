"""PostgreSQL's intervals as text and as lengths. As in its comparisons, a month is 30 days."""

import re
from collections.abc import Iterable

from referee.engines.result import Value

SECOND = 10**6
"""Lengths are in microseconds."""
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
_UNITS = {
    **{"millisecond": 1000, "ms": 1000, "sec": SECOND, "second": SECOND},
    **{"min": MINUTE, "minute": MINUTE, "hour": HOUR, "hr": HOUR, "day": DAY, "week": 7 * DAY},
    **{"mon": 30 * DAY, "month": 30 * DAY, "year": 360 * DAY},
}
_NUMBER = r"\d{1,10}(?:\.\d{1,6})?"
_AMOUNT = rf"([-+]?{_NUMBER}) *({'|'.join(_UNITS)})s?\b *"
_CLOCK = rf"(?P<sign>[-+]?)(?P<hours>\d{{1,10}}):(?P<minutes>\d\d)(?::(?P<seconds>{_NUMBER}))?"
_INTERVAL = re.compile(rf"(?:{_AMOUNT}){{0,7}}(?:{_CLOCK})?")


def length_of(value: Value) -> int | None:
    """Of `1 day 02:30:00` or `90 minutes`. None for anything else."""
    if not (isinstance(value, str) and value and (found := _INTERVAL.fullmatch(value.lower()))):
        return None
    amounts = re.findall(_AMOUNT, found[0])
    clock = int(found["hours"] or 0) * HOUR + int(found["minutes"] or 0) * MINUTE
    clock += round(float(found["seconds"] or 0) * SECOND)
    whole = sum(round(float(amount) * _UNITS[unit]) for amount, unit in amounts)
    return whole - clock if found["sign"] == "-" else whole + clock


def written(length: int) -> str:
    """As the server writes it, with whole days taken out of the hours."""
    (days, rest), sign = divmod(abs(length), DAY), "-" * (length < 0)
    clock = f"{rest // HOUR:02}:{rest // MINUTE % 60:02}:{rest % MINUTE / SECOND:09.6f}"
    words = [
        f"{sign}{days} day{'s' * (days != 1 or length < 0)}" if days else "",
        sign + clock.rstrip("0").removesuffix(".") if rest else "",
    ]
    return " ".join(filter(None, words)) or "00:00:00"


def step_of(values: Iterable[Value]) -> int:
    """The finest part that varies among them: a day, a minute, a second or a millisecond."""
    lengths = [length_of(value) or 0 for value in values]
    return next((s for s in (DAY, MINUTE, SECOND) if not any(n % s for n in lengths)), 1000)
