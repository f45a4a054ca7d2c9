"""What a column means, judged from its name and its values.

The role decides what may be asked. When in doubt a column gets the role that allows less, so an
unknown whole number is never summed or averaged.
"""

import re
from enum import Enum, auto

from referee.engines import Value
from referee.facts.profile.tables import TableProfile
from referee.facts.profile.values import Kind
from referee.synthesis.english import is_plural, names_things, singular, words_of


class Role(Enum):
    NAME = auto()
    """What a row is called."""
    CATEGORY = auto()
    """One of a few values that rows share, such as a country or a status."""
    AMOUNT = auto()
    """A number that adds up, such as a quantity."""
    LEVEL = auto()
    """A number with a mean but no sum, such as an age or a unit price."""
    YEAR = auto()
    DATE = auto()
    DETAIL = auto()
    """Only worth showing, such as an id, a phone number or an address."""


MEASURES = frozenset({Role.AMOUNT, Role.LEVEL})
TIMES = frozenset({Role.YEAR, Role.DATE})
ORDERED = MEASURES | TIMES

PERSONAL_NAMES = ("first name", "last name")

_LONGEST_TEXT = 250
_MOST_NUMBERED_CATEGORIES = 20
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDENTIFIERS = _words("id ids key code no nr number uuid guid pk fk")
_CONTACTS = _words(
    "phone telephone mobile cell fax zip zipcode postcode postal ssn isbn email url address street"
    " version latitude longitude lat lon lng password hash token"
)
_LEVELS = _words(
    "age price rate rating ratio score percent percentage average mean median height weight length"
    " width depth size speed temperature value expectancy gpa elevation altitude density power"
    " horsepower mpg share min max minimum maximum highest lowest per discount mark"
)
_AMOUNTS = _words(
    "total amount quantity count number sales revenue cost salary population duration distance"
    " capacity attendance budget fee bonus income profit balance volume area spent paid payment"
    " earnings money worth stock freight tax crew enrollment"
)
_NAMES = _words("name title label surname forename")


def role_of(name: str, label: str, table: TableProfile, entity: str) -> Role | None:
    """None for a column that no question should touch: a picture, a range, or mixed types."""
    words, column = words_of(label), table.columns[name]
    values, kind = list(column.sample_rows), column.format.kind
    is_text = all(isinstance(value, str) for value in values)
    is_number = all(isinstance(value, int | float) for value in values)
    if not words or words[0] == "unnamed" or not values or not (is_text or is_number):
        return None
    if column.format.structure or (
        is_text and max(len(str(value)) for value in values) > _LONGEST_TEXT
    ):
        return None
    # With both blank text and NULL, "missing" would have two readings.
    has_blanks = column.nullable and not all(str(value).strip(" -") for value in values)
    if has_blanks or not _CONTACTS.isdisjoint(words):
        return Role.DETAIL
    if is_text and all(_ISO_DATE.fullmatch(str(value)) for value in values):
        return Role.DATE
    if is_number and words[-1] not in IDENTIFIERS and (role := _of_number(words, values, kind)):
        return role
    rows = sum(row[name] is not None for row in table.rows)
    is_named = words[-1] in _NAMES or words == entity.split()[-len(words) :]
    is_personal = " ".join(words[-2:]) in PERSONAL_NAMES
    if kind is Kind.TEXT and (is_personal or (is_named and len(values) * 2 > rows)):
        return Role.NAME
    is_shared = len(values) > 1 and len(values) * 4 <= rows * 3
    is_opaque = is_number and (words[-1] in IDENTIFIERS or kind is Kind.REAL)
    is_opaque |= is_number and len(values) > _MOST_NUMBERED_CATEGORIES
    # A measure that is stored as text would compare as text, and is no category either.
    is_opaque |= is_text and not (_LEVELS | _AMOUNTS).isdisjoint(words) and _has_digits(values)
    return Role.CATEGORY if is_shared and not is_opaque else Role.DETAIL


def _has_digits(values: list[Value]) -> bool:
    return any(str(value)[:1].isdigit() for value in values)


def _of_number(words: list[str], values: list[Value], kind: Kind) -> Role | None:
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < 2 or set(numbers) == {0, 1}:
        return None
    if "year" in words:
        return Role.YEAR if all(1000 <= n <= 2200 and n == int(n) for n in numbers) else None
    if not {"date", "time", "timestamp", "at", "ts", "epoch"}.isdisjoint(words):
        return None
    if not _LEVELS.isdisjoint(map(singular, words)):
        return Role.LEVEL
    if not _AMOUNTS.isdisjoint(words) or is_plural(words[-1]) or names_things(words):
        return Role.AMOUNT
    return Role.LEVEL if kind is Kind.REAL else None
