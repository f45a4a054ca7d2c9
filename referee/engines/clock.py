"""The time that a task fixes, which every engine gives its queries as the present."""

from datetime import UTC, datetime

from referee.errors import InputError


def moment_of(clock: str) -> datetime:
    """In UTC, which is also the zone of a clock that names none."""
    try:
        moment = datetime.fromisoformat(clock)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"clock {clock!r} is not a time such as 2025-01-01T09:30:00Z") from None
