"""A date with its time of day, as seconds since 1970. `Spellings.seconds` is the same in SQL."""

from datetime import datetime, timedelta

from referee.engines import Value
from referee.facts.profile.values import CLOCK, day_in, with_day

EPOCH = datetime(1970, 1, 1)


def seconds_in(value: Value) -> int | None:
    """A time zone and parts of a second are ignored."""
    if (day := day_in(value)) is None:
        return None
    clock = CLOCK.match(str(value), 11)
    hours, minutes, seconds = (int(part or 0) for part in clock.groups()) if clock else (0, 0, 0)
    return (day - EPOCH).days * 86_400 + hours * 3_600 + minutes * 60 + seconds


def with_seconds(model: Value, seconds: float) -> Value:
    """That moment, written as the model is. The model itself, if there is no such moment."""
    try:
        moment = EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return model
    text = with_day(str(model), moment)
    if clock := CLOCK.match(text, 11):
        return text[:11] + f"{moment:%H:%M:%S}"[: len(clock[0])] + text[clock.end() :]
    return text
