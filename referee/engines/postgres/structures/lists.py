"""Arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from referee.engines import arrays
from referee.engines.result import Value
from referee.engines.structure import MOST_MODELS, MOST_STARTS, Structure

_NEW_ITEM_CHANCE = 0.3
_MODELS_MIXED = 6


@dataclass(frozen=True)
class Arrays(Structure):
    choices: tuple[str, ...]
    """The only items, in an array of an enum."""

    def admits(self, value: Value) -> bool:
        items = arrays.items_in(value)
        return value == "{}" or (bool(items) and {*items} <= {*(self.choices or items), "NULL"})

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        models = models[:MOST_MODELS]
        for place in range(min(len(models), MOST_STARTS)):
            for constant in constants:
                for value in arrays.around(constant, [models[place], *models]):
                    if self.admits(value) and (value != "{}" or value in models):
                        yield value

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        """Items of several arrays in a new order, at most one more than the longest has."""
        some = [arrays.items_in(m) for m in rng.sample(models, min(_MODELS_MIXED, len(models)))]
        if not (items := list(dict.fromkeys(item for each in some for item in each))):
            return str(rng.choice(models))
        if not self.choices and rng.random() < _NEW_ITEM_CHANCE:
            items += {arrays.another(rng.choice(items), rng.randint(1, 20))} - {*items}
        size = rng.randint(min(map(len, some)), max(map(len, some)) + 1)
        return arrays.written(rng.sample(items, min(size, len(items))))

    def parts(self, value: Value) -> list[Value]:
        return list(arrays.items_in(value))
