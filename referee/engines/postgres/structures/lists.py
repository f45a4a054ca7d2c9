"""Arrays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from referee.engines import arrays
from referee.engines.result import Value
from referee.engines.structure import MOST_MODELS, MOST_STARTS, Structure

CONVINCING_MODELS = 8
"""If so many different values share a length or lack a bound, new ones do."""
_NEW_ITEM_CHANCE = 0.3
_MODELS_MIXED = 6
_MOST_PLACES = 7
_NOT_POSITIVE = re.compile(r"-[\d.]+|[0.]+")


@dataclass(frozen=True)
class Arrays(Structure):
    choices: tuple[str, ...]
    """The only items, in an array of an enum."""

    def admits(self, value: Value) -> bool:
        items = arrays.items_in(value)
        return value == "{}" or (bool(items) and {*items} <= {*(self.choices or items), "NULL"})

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """Where all arrays have one length, as points or a week's figures do, so have these."""
        models = models[:MOST_MODELS]
        size = _only_size(models)
        held = (item for model in models for item in arrays.items_in(model))
        may_be_low = any(map(_NOT_POSITIVE.fullmatch, held))
        for model in models[:MOST_STARTS]:
            own = arrays.items_in(model)
            for constant in constants:
                near = list(arrays.around(constant, [model, *models]))
                alone = [items for items in map(arrays.items_in, near) if len(items) == 1]
                near += (
                    arrays.written([*own[:place], item, *own[place + 1 :]])
                    for (item,) in alone
                    for place in range(min(len(own), _MOST_PLACES))
                    if item not in own
                )
                for value in filter(self.admits, near):
                    items = arrays.items_in(value)
                    fits = len(items) == (size or len(items)) and (items or value in models)
                    if fits and (may_be_low or not any(map(_NOT_POSITIVE.fullmatch, items))):
                        yield value

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        """Items of several arrays in a new order, at most one more than the longest has."""
        models = models[:MOST_MODELS] if _only_size(models) else models
        some = [arrays.items_in(m) for m in rng.sample(models, min(_MODELS_MIXED, len(models)))]
        if not (items := list(dict.fromkeys(item for each in some for item in each))):
            return str(rng.choice(models))
        if not self.choices and rng.random() < _NEW_ITEM_CHANCE:
            items += {arrays.another(rng.choice(items), rng.randint(1, 20))} - {*items}
        if size := _only_size(models):
            return arrays.written(rng.choice(some)[place] for place in range(size))
        size = rng.randint(min(map(len, some)), max(map(len, some)) + 1)
        return arrays.written(rng.sample(items, min(size, len(items))))

    def parts(self, value: Value) -> list[Value]:
        return list(arrays.items_in(value))


def _only_size(models: Sequence[Value]) -> int:
    """0 unless enough models show that there is one."""
    return _shared_size(tuple(models[:MOST_MODELS]))


@lru_cache(maxsize=32)
def _shared_size(models: tuple[Value, ...]) -> int:
    sizes = {len(arrays.items_in(model)) for model in models}
    return sizes.pop() if len(sizes) == 1 and len(set(models)) >= CONVINCING_MODELS else 0
