"""The form of a type whose values have parts, as an array, a range or a JSON document has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from random import Random

from referee.engines.result import Value

MOST_STARTS = 8
"""How many of the models new values are made from."""
MOST_MODELS = 300
"""How many are read, to learn what the column's values have in common."""


class Structure(ABC):
    """`models` are values that the column holds. A new value has what they all have."""

    @abstractmethod
    def admits(self, value: Value) -> bool:
        """Whether new values can be made from it."""

    @abstractmethod
    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """Values on which a test with these constants may turn, written as the engine gives them.

        Those made from the first model come first. Some may repeat.
        """

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        """A value that is probably new. None if changing a model's text is good enough."""
        return None

    def parts(self, value: Value) -> list[Value]:
        """Those that a column of a plain type may be compared with."""
        return []


class TextIndex(Structure):
    """The search terms of some texts."""

    @abstractmethod
    def formulas(self, texts: Sequence[str]) -> list[str]:
        """The usual ways to compute them from these columns, as SQL."""

    @abstractmethod
    def differs(self, one: str, other: str) -> str:
        """The condition that two expressions have other terms."""

    @abstractmethod
    def text_of(self, value: Value) -> str:
        """A text that is likely to have just these terms."""
