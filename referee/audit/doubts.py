"""Weighing the answers that agree against a gold."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from referee.types import Shown

_CLEAR_LEAD = 1.5
"""A split that is nearly even shows a hard question, more often than a wrong gold."""


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    model: str
    sql: str
    shown: Shown


_A = TypeVar("_A", bound=ModelAnswer)


@dataclass(frozen=True, slots=True)
class Agreement(Generic[_A]):
    """Answers that miss the gold, each from another model, with one visible result."""

    answers: tuple[_A, ...]
    on_hidden: tuple[_A, ...] = ()
    """The most of them that also agree with each other on every hidden database, if two do."""

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(answer.model for answer in self.answers)

    @property
    def empty(self) -> bool:
        """No rows, or only zeros and NULLs: any two mistakes may agree on that."""
        return not any(any(row) for row in self.answers[0].shown.rows)


def alike(answers: Iterable[_A], digest: Callable[[_A], str | None]) -> list[tuple[_A, ...]]:
    """The groups of two or more that have one digest, the largest first."""
    groups = defaultdict(list)
    for answer in answers:
        if found := digest(answer):
            groups[found].append(answer)
    return sorted((tuple(g) for g in groups.values() if len(g) > 1), key=len, reverse=True)


@dataclass(frozen=True, kw_only=True)
class Doubts(Generic[_A]):
    """Counts are of episodes with an attempt; `solved_by` is of the models that were compared."""

    doubtful: bool = False
    """Whether the gold has a warning."""
    episodes: int = 0
    solved: int = 0
    solved_by: int = 0
    agreements: tuple[Agreement[_A], ...] = ()

    @property
    def solve_rate(self) -> float | None:
        return self.solved / self.episodes if self.episodes else None

    @property
    def unsolved(self) -> bool:
        """It was tried, and nobody solved it."""
        return self.episodes > 0 and not self.solved

    @property
    def agreeing(self) -> int:
        """The most models that agree on the same rows against the gold."""
        return max((len(one.answers) for one in self.agreements if not one.empty), default=0)

    @property
    def agreeing_on_hidden(self) -> int:
        """The most that do so on the hidden databases too, and so mean the same by their SQL."""
        return max((len(one.on_hidden) for one in self.agreements), default=0)

    @property
    def disputed(self) -> bool:
        """Clearly more models agree with each other than with the gold."""
        return self.agreeing > 0 and self.agreeing >= _CLEAR_LEAD * self.solved_by

    @property
    def urgency(self) -> tuple[float, ...]:
        """Sorts the worst first."""
        leads = (self.agreeing_on_hidden - self.solved_by, self.agreeing - self.solved_by)
        rate = 2.0 if self.solve_rate is None else self.solve_rate
        return *(-max(0, lead) for lead in leads), not self.doubtful, rate, -self.episodes
