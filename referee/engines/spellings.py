"""The few pieces of SQL that each engine writes in its own way, as templates for `format`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spellings:
    """The defaults are SQLite's."""

    year: str = "strftime('%Y', {})"
    year_and_month: str = "strftime('%Y-%m', {})"
    month: str = "strftime('%m', {})"
    """These three give text, such as 2020, 2020-01 and 01."""
    day: str = "date({})"
    days_between: str = "CAST(julianday({last}) - julianday({first}) AS INTEGER)"
    days_later: str = "date({}, '+{} days')"
    seconds: str = "CAST(strftime('%s', substr({}, 1, 19)) AS INTEGER)"
    """Since 1970. A time zone and parts of a second are ignored."""
    rounded: str = "ROUND({}, 2)"
    like: str = "LIKE"
    """In any letter case."""
    position: str = "instr"
    """The function that finds one text in another."""
