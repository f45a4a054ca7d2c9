"""What a `Reward` gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from referee.types import Fit, Shown, Verdict


class _WhenRead:
    """A field that is given its value, or a function that works it out when it is first read."""

    def __get__(self, result: object, owner: type) -> float | None:
        if result is None:
            return None
        if callable(value := vars(result)["strength"]):
            value = vars(result)["strength"] = value()
        return cast(float | None, value)

    def __set__(self, result: object, value: float | Callable[[], float | None] | None) -> None:
        vars(result)["strength"] = value


@dataclass(frozen=True)
class Result:
    """For a row whose gold or database is bad, `problem` says why, and there is no verdict."""

    reward: float | None
    correct: bool | None
    verdict: Verdict | None
    sql: str
    feedback: str
    official: bool | None = None
    strength: float | None = field(default=None, repr=False, compare=False)
    problem: str | None = None


# Working it out takes a whole build, which few callers need.
Result.strength = _WhenRead()  # type: ignore[assignment]


@dataclass(frozen=True, slots=True)
class Facts:
    """What a user's rubric is given. `shown` and `fit` are of the visible database."""

    completion: str
    sql: str
    verdict: Verdict
    correct: bool
    official: bool | None
    shown: Shown
    fit: Fit | None
    cpu_ms: float


@dataclass(frozen=True, slots=True)
class Counts:
    """The rows that one `Reward` was given in this process, and how many of them were bad."""

    rows: int = 0
    bad_rows: int = 0
