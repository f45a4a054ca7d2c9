"""PostgreSQL's flat arrays as text, such as `{red,"sky blue"}`, and new ones made from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite

from referee.engines.result import Value

_ITEM = r'\s*+(?:"([^"\\]*+)"|([^\s{}",\\][^{}",\\]*+))\s*+'
_ARRAY = re.compile(rf"\{{{_ITEM}(?:,{_ITEM})*+\}}")
_BARE = re.compile(r'[^\s{}",\\]+')
_WILDCARDS = re.compile(r"\A\^|\$\Z|%")
_UUID_OR_DAY = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\d.*")
_MOST_ITEMS = 12
_LONGEST = 200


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
    are_numbers = all(item.lstrip("-")[:1].isdigit() for item in known)
    sought = [items_in(constant) or [matching(str(constant))]]
    if isinstance(constant, int | float):
        is_whole = isinstance(constant, int) or not any("." in item for item in known)
        number = round(constant) if is_whole and isfinite(constant) else constant
        sought = [[str(number + step)] for step in (0, 1, -1) if are_numbers]
    elif are_numbers and known and not sought[0][0].lstrip("-")[:1].isdigit():
        sought = []
    for items in filter(all, sought):
        others, rest = ([item for item in each if item not in items] for each in (known, own))
        yield from map(written, ([*others, *items], [*items, *rest], items, rest))
    if isinstance(constant, int) and 0 < constant < _LONGEST and known:
        longer = [*known, *(another(known[0], n + 1) for n in range(constant))]
        yield from (written(longer[: constant + step]) for step in (0, 1))
        # The constant may also bound an item's place, so the model's own come after it.
        yield written([*[item for item in longer if item not in own][:constant], *own])


def matching(pattern: str) -> str:
    """The shortest text that a plain pattern matches. Any other text is left as it is."""
    return _WILDCARDS.sub("", pattern)


def another(item: str, by: int) -> str:
    """An item of the same type. Only a whole number or a word is sure to give a new one."""
    if item.removeprefix("-").isdecimal():
        return str(int(item) + by)
    is_word = len(item) > 1 and item[0].isalpha() and not _UUID_OR_DAY.fullmatch(item)
    return f"{item}{by}" if is_word else item
