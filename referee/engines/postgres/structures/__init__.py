"""The `Structure` of each type that has one."""

from referee.engines.postgres.structures.addresses import Addresses
from referee.engines.postgres.structures.documents import Documents, Pairs, Records
from referee.engines.postgres.structures.lists import Arrays
from referee.engines.postgres.structures.ranges import Ranges
from referee.engines.postgres.structures.words import Lexemes, Paths
from referee.engines.structure import Structure

_BY_NAME: dict[str, Structure] = {
    "json": Documents(),
    "jsonb": Documents(),
    "hstore": Pairs(),
    "inet": Addresses(are_networks=False),
    "cidr": Addresses(are_networks=True),
    "tsvector": Lexemes(),
    "ltree": Paths(),
}


def structure_of(type: str, category: str, parts: tuple[str, ...]) -> Structure | None:
    """By `pg_type`'s name and category. `parts` are as `catalog.Attribute` has them."""
    if category == "A":
        return Arrays(parts)
    if category == "C":
        return Records(parts)
    if category == "R" and parts:
        return Ranges.of(parts[0])
    return _BY_NAME.get(type)
