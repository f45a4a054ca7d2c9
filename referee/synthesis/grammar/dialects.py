"""The few pieces of SQL that each dialect writes in its own way, as templates for `format`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spellings:
    year: str
    year_and_month: str
    month: str
    """These three give text, such as 2020, 2020-01 and 01."""
    day: str
    days_between: str
    days_later: str
    rounded: str
    like: str
    """In any letter case."""


SPELLINGS = {
    "sqlite": Spellings(
        year="strftime('%Y', {})",
        year_and_month="strftime('%Y-%m', {})",
        month="strftime('%m', {})",
        day="date({})",
        days_between="CAST(julianday({last}) - julianday({first}) AS INTEGER)",
        days_later="date({}, '+{} days')",
        rounded="ROUND({}, 2)",
        like="LIKE",
    ),
    "postgres": Spellings(
        year="to_char({}::date, 'YYYY')",
        year_and_month="to_char({}::date, 'YYYY-MM')",
        month="to_char({}::date, 'MM')",
        day="{}::date",
        days_between="({last} - {first})",
        days_later="{}::date + {}",
        rounded="ROUND(CAST({} AS numeric), 2)",
        like="ILIKE",
    ),
}
