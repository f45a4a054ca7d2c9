"""PostgreSQL's flat arrays as text, such as `{red,"sky blue"}`, and new ones made from them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from referee.engines.result import Value

_ITEM = r'\s*+(?:"([^"\\]*+)"|([^\s{}",\\][^{}",\\]*+))\s*+'
_ARRAY = re.compile(rf"\{{{_ITEM}(?:,{_ITEM})*+\}}")
_BARE = re.compile(r'[^\s{}",\\]+')
_MOST_ITEMS = 12


def items_in(array: Value) -> list[str]:
    """None if it is nested, has an escape, or is no array."""
    if not (isinstance(array, str) and _ARRAY.fullmatch(array)):
        return []
    return [quoted or bare.rstrip() for quoted, bare in re.findall(_ITEM, array[1:-1])]


def written(items: Iterable[str]) -> str:
    escaped = (re.sub(r'["\\]', r"\\\g<0>", item) for item in items)
    return "{" + ",".join(item if _BARE.fullmatch(item) else f'"{item}"' for item in escaped) + "}"


def around(constant: Value, models: Sequence[Value]) -> Iterator[str]:
    """Arrays like the models on which a test of this item, or of this length, may turn.

    The first has every item of theirs too, so that it still meets another test for one of them.
    For 'red', `{blue}` and `{green}`: `{blue,green,red}`, `{red,blue}`, `{red}` and `{blue}`.
    """
    known = list(dict.fromkeys(item for model in models for item in items_in(model)))[:_MOST_ITEMS]
    own = items_in(models[0]) if models else []
    sought = [items_in(constant) or [str(constant)]]
    if isinstance(constant, int):
        are_numbers = all(item.lstrip("-")[:1].isdigit() for item in known)
        sought = [[str(constant + step)] for step in (0, 1, -1) if are_numbers]
        sizes = (constant + step for step in (0, 1) if 0 < constant < len(known))
        yield from (written(known[:size]) for size in sizes)
    for items in sought:
        others, rest = ([item for item in each if item not in items] for each in (known, own))
        yield from map(written, ([*others, *items], [*items, *rest], items, rest))
