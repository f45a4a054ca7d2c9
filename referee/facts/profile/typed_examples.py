"""Values for an empty column whose type's name does not say what it takes, as a domain's does not.

One value that the engine refuses would leave the whole table without generated rows.
"""

from collections.abc import Callable, Iterator, Sequence

from referee.engines import Kind, Schema, TableColumn, Value
from referee.engines.tokens import constant_in, name_in, words

_Group = Sequence[Value]

_MOST_FIELDS = 12
_MOST_CONSTANTS = 12
_BY_KIND: dict[Kind, list[_Group]] = {
    Kind.INTEGER: [(1, 2, 3, 5, 8, 13)],
    Kind.REAL: [(1.5, 2.25, 10.0, 47.75), (0.1, 0.25, 0.6)],
    Kind.DATE: [("2023-06-14 08:15:00", "2024-03-09 17:40:00", "2024-11-21 11:05:00")],
    Kind.BOOLEAN: [(False, True)],
    Kind.TEXT: [
        ("alder", "birch", "cedar", "hazel"),
        ("alder@example.org", "birch@example.org", "cedar@example.org"),
        ("https://example.org/1", "https://example.org/2", "https://example.org/5"),
        ("AB", "CD", "EF"),
        ("ABC", "DEF", "GHI"),
        ("10115", "20095", "50667"),
    ],
    Kind.OTHER: [
        ("{alder,birch}", "{cedar}", "{birch,hazel,larch}"),
        ("{1,2}", "{3}", "{2,5,8}"),
        ("{2024-03-09}", "{2023-06-14,2024-11-21}"),
        ('{"size": 1}', '{"size": 2}', '{"size": 5}'),
        ('"size"=>"1"', '"size"=>"2"', '"size"=>"5"'),
        ("[2024-03-09,2024-03-16)", "[2024-11-21,2024-11-23)"),
        ("[08:15:00,12:00:00)", "[11:30:00,17:40:00)"),
        ("[1,5)", "[8,13)"),
        ("'alder':1 'birch':2", "'cedar':1", "'birch':2 'hazel':1"),
        ("192.0.2.14", "192.0.2.27", "192.0.2.53"),
        tuple(f"{n * 8}-7c1e-4b2a-9d3f-5a6b7c8d9e0f" for n in "1ab"),
        ("08:00:2b:01:02:13", "08:00:2b:01:02:27"),
        ("00:20:00", "01:45:00"),
        *([f"({','.join(n * size)})" for n in "125"] for size in range(1, _MOST_FIELDS)),
        ("alder.birch", "alder.cedar", "hazel"),
        ("1", "0"),
        ("{}",),
    ],
}


def typed_examples(
    column: TableColumn, schema: Schema, accepts: Callable[[Value], bool]
) -> list[Value]:
    """The first group of which the type takes some. None if there is no such group."""
    structure = column.structure
    for group in (list(_checked(column, schema)), *_BY_KIND[column.kind]):
        fitting = (value for value in group if not structure or structure.admits(value))
        if found := list(filter(accepts, fitting)):
            return found
    return []


def _checked(column: TableColumn, schema: Schema) -> Iterator[Value]:
    """The constants in its domain's CHECK, and the numbers after them."""
    domains = (words(sql) for sql in schema.statements if sql.startswith("CREATE DOMAIN "))
    for used in domains:
        if "check" in used and name_in(used[used.index("as") - 1]) == name_in(
            words(column.type)[-1]
        ):
            found = (constant_in(word) for word in used[used.index("check") :])
            for constant in [each for each in found if each is not None][:_MOST_CONSTANTS]:
                if isinstance(constant, int | float) and column.kind in (Kind.INTEGER, Kind.REAL):
                    yield from (constant + step for step in (1, 2, 5, 30))
                elif column.kind is Kind.TEXT and not {"~", "~*", "~~"} & {*used}:
                    yield from [constant] * isinstance(constant, str)
