"""What the names in a schema suggest."""

import re
from functools import lru_cache


def is_named_after(column: str, table: str, key: str) -> bool:
    """Whether a column's name says that it refers to this key of another table.

    `city_id`, `HomeCityId` and `city` are each named after the `id` of `cities`.
    """
    name, entity = stem(column), stem(table)
    # `boxes` and `statuses` lose two letters, and `status` none.
    entities = {entity, entity.removesuffix("e"), entity + "s"}
    endings = tuple(entity + ending for entity in entities for ending in ("id", stem(key)))
    return name in entities or name.endswith(endings)


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """A name without its separators, letter case and English plural."""
    return re.sub(r"(?<=\w)s$", "", re.sub(r"ies$", "y", re.sub(r"[\W_]", "", name.lower())))
