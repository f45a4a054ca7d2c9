"""Values for a column that holds nothing to imitate, by its type.

Where an engine checks types, one value that it refuses leaves its row out, and a whole column of
them would leave the table without generated rows.
"""

from collections.abc import Callable, Iterator, Sequence

from referee.engines import Kind, TableColumn, Value
from referee.engines.tokens import constant_in

_MOST_FIELDS = 12
_MOST_CONSTANTS = 12
_WORDS = ("alder", "birch", "cedar", "hazel", "larch")
_GROUPS: list[tuple[Kind, str, tuple[Value, ...]]] = [
    (Kind.OTHER, "[]", ("{alder,birch}", "{cedar}", "{birch,hazel,larch}")),
    (Kind.OTHER, "", ("{1,2}", "{3}", "{2,5,8}")),
    (Kind.OTHER, "", ("{2024-03-09}", "{2023-06-14,2024-11-21}")),
    (Kind.OTHER, "JSON", ('{"size": 1}', '{"size": 2}', '{"size": 5}')),
    (Kind.OTHER, "", ('"size"=>"1"', '"size"=>"2"', '"size"=>"5"')),
    (Kind.OTHER, "UUID", tuple(f"{n * 8}-7c1e-4b2a-9d3f-5a6b7c8d9e0f" for n in "1ab")),
    (Kind.OTHER, "INET CIDR", ("192.0.2.14", "192.0.2.27", "192.0.2.53")),
    (Kind.OTHER, "POINT", ("(1,20)", "(3,45)")),
    (Kind.OTHER, "DATERANGE", ("[2024-03-09,2024-03-16)", "[2024-11-21,2024-11-23)")),
    (Kind.OTHER, "TSRANGE TSTZRANGE", ('["2024-03-09 08:15:00","2024-03-09 17:40:00")',)),
    (Kind.OTHER, "", ("[08:15:00,12:00:00)", "[11:30:00,17:40:00)")),
    (Kind.OTHER, "RANGE", ("[1,5)", "[8,13)")),
    (Kind.OTHER, "INTERVAL", ("00:20:00", "01:45:00", "2 days")),
    (Kind.BOOLEAN, "BOOL", (0, 1)),
    (Kind.INTEGER, "INT", (1, 2, 3, 5, 8, 13)),
    (Kind.DATE, "DATETIME TIMESTAMP", ("2024-03-09 08:15:00", "2024-11-21 17:40:00")),
    (Kind.OTHER, "TIME", ("08:15:00", "17:40:00")),
    (Kind.DATE, "DATE", ("2023-06-14", "2024-03-09", "2024-11-21")),
    (Kind.REAL, "REAL FLOA DOUB NUM DEC MONEY", (1.5, 2.25, 10.0, 47.75)),
    (Kind.REAL, "", (0.1, 0.25, 0.6)),
    (Kind.TEXT, "", _WORDS),
    (Kind.TEXT, "", ("alder@example.org", "birch@example.org", "cedar@example.org")),
    (Kind.TEXT, "", ("https://example.org/1", "https://example.org/2", "https://example.org/5")),
    (Kind.TEXT, "", ("AB", "CD", "EF")),
    (Kind.TEXT, "", ("ABC", "DEF", "GHI")),
    (Kind.TEXT, "", ("10115", "20095", "50667")),
    (Kind.TEXT, "", ("+12025550114", "+12025550127", "+12025550153")),
    (Kind.OTHER, "", ("'alder':1 'birch':2", "'cedar':1", "'birch':2 'hazel':1")),
    (Kind.OTHER, "", ("08:00:2b:01:02:13", "08:00:2b:01:02:27")),
    *(
        (Kind.OTHER, "", tuple(f"({','.join(n * size)})" for n in "125"))
        for size in range(1, _MOST_FIELDS)
    ),
    (Kind.OTHER, "", ("alder.birch", "alder.cedar", "hazel")),
    (Kind.OTHER, "", ("1", "0")),
    (Kind.OTHER, "", ("{}",)),
    (Kind.OTHER, "BLOB", (b"\x01\x02", b"\x03\x04")),
]
"""Each with the kind of column that may take it, and the words of a type that call for it."""


def usual_examples(type: str) -> tuple[Value, ...]:
    """Going by the type's name alone."""
    named = (group for _, names, group in _GROUPS if any(n in type.upper() for n in names.split()))
    return next(named, _WORDS)


def accepted_examples(
    column: TableColumn, check: Sequence[str], accepts: Callable[[Value], bool]
) -> list[Value]:
    """The first group that the type takes whole, or else the most that it takes of any one.

    `check` has the words of its domain's CHECK.
    """
    best: list[Value] = []
    own = (group for kind, _, group in _GROUPS if kind is column.kind)
    for group in (list(_checked(column, check)), *own):
        fitting = [v for v in group if not column.structure or column.structure.admits(v)]
        if (found := list(filter(accepts, fitting))) and found == fitting:
            return found
        best = max(best, found, key=len)
    return best


def _checked(column: TableColumn, check: Sequence[str]) -> Iterator[Value]:
    """The constants in a CHECK, or the numbers after them."""
    constants = [each for each in map(constant_in, check) if each is not None]
    for constant in constants[:_MOST_CONSTANTS]:
        if isinstance(constant, int | float) and column.kind in (Kind.INTEGER, Kind.REAL):
            yield from (constant + step for step in (1, 2, 5, 30))
        elif column.kind is Kind.TEXT and not {"~", "~*", "~~"} & {*check}:
            yield from [constant] * isinstance(constant, str)
