"""The time that a task fixes as the present, and when a player is told of it."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from referee.errors import InputError
from referee.spec import TaskSpec

_CLOCK = re.compile(
    r"""(['"])(now|today|yesterday|tomorrow)\1\s*([,)]|::)
    | \b(current_(date|time|timestamp)|localtimestamp)\b
    | \b(date|time|datetime|julianday|unixepoch|now|\w+_timestamp)\s*\(\s*\)
    | \bstrftime\s*\(\s*'[^']*'\s*\)
    | \bage\s*\([^,()]*\)""",
    re.IGNORECASE | re.VERBOSE,
)
_VIEW = re.compile(r"\bcreate\s+view\s+(?:if\s+not\s+exists\s+)?\W?(\w+)([^;]*)", re.IGNORECASE)


def moment_of(clock: str) -> datetime:
    """In UTC, which is also the zone of a clock that names none."""
    try:
        moment = datetime.fromisoformat(clock)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"clock {clock!r} is not a time such as 2025-01-01T09:30:00Z") from None


def reads_clock(sql: str) -> bool:
    return _CLOCK.search(sql) is not None


def visible_clock(task: TaskSpec) -> str | None:
    """The task's fixed time, if a gold reads it, by itself or through a view."""
    return task.clock if _depends_on_clock(task.golds, task.database.ddl) else None


def clock_sentence(clock: str) -> str:
    return f"The current date and time is {moment_of(clock):%Y-%m-%d %H:%M:%S} UTC."


@lru_cache(maxsize=4096)
def _depends_on_clock(golds: tuple[str, ...], ddl: str) -> bool:
    views = {name.lower(): body for name, body in _VIEW.findall(ddl)}
    unread = list(golds)
    while unread:
        sql = unread.pop()
        if reads_clock(sql):
            return True
        unread += [views.pop(word) for word in re.findall(r"\w+", sql.lower()) if word in views]
    return False
