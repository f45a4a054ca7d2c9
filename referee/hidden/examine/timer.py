"""The CPU time of a search. Its work is counted in steps, so time only guards against abuse."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

from referee.engines import cpu_time

SEARCH_ANSWER_S = 30.0
"""Several times what the answer's budget of steps takes."""
LARGE_DATABASE_BYTES = 20_000_000
"""Reading a larger one takes more than a quick batch can give."""


class TooSlow(Exception):
    """The search needs more time than a quick batch can give it."""


@dataclass
class SearchTimer:
    """`die_after` has the process killed after so many seconds, and zero calls that off."""

    die_after: Callable[[float], None]
    answer_s: float
    """What the answer's own SQL may use in all. One LIKE can take minutes and a single step."""
    deadline: float = inf
    """A reading of `cpu_time`, after which the search is given up with no verdict."""

    @property
    def is_short(self) -> bool:
        return self.deadline < inf

    def check(self) -> None:
        if cpu_time() > self.deadline:
            raise TooSlow

    @contextmanager
    def running_the_answer(self) -> Iterator[None]:
        started = cpu_time()
        self.die_after(max(self.answer_s, 0.001))
        try:
            yield
        finally:
            self.die_after(0)
            self.answer_s -= cpu_time() - started
