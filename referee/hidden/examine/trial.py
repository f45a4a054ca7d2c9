"""Running one answer on the databases of a search, within one budget of steps."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.answer_key import AnswerKey
from referee.compare import Expected, matches, most_rows
from referee.engines import QueryFailed, load_database
from referee.hidden.examine.additions import AnalysedAnswer
from referee.hidden.examine.timer import SearchTimer
from referee.limits import Limits
from referee.types import Search, Verdict

ANSWER_STEPS = 200_000_000
"""Over the whole search: about what the default time limit allows."""


@dataclass(frozen=True)
class Witness:
    """A database on which an answer misses the last of its golds, and that gold's result there."""

    content: bytes
    gold: int
    expected: Expected


@dataclass(frozen=True)
class Finding:
    search: Search
    witness: Witness | None


class Trial:
    def __init__(
        self, key: AnswerKey, answer: AnalysedAnswer, limits: Limits, timer: SearchTimer
    ) -> None:
        self.key, self.answer, self.limits, self.timer = key, answer, limits, timer
        self.golds = list(answer.golds)
        """Those that the answer has matched so far."""
        self.is_full = True
        """False once any part of the search has been cut short."""
        self._steps_left = float(ANSWER_STEPS)
        self._witness: Witness | None = None

    @property
    def is_over(self) -> bool:
        return not self.golds or self._steps_left <= 0

    @property
    def finding(self) -> Finding:
        return Finding(Search.FULL if self.is_full else Search.FALLBACK, self._witness)

    def missed(self, content: bytes, answers: Sequence[Expected], *, is_large: bool) -> list[int]:
        """The golds that the answer does not match on a database. Raises `TooSlow`.

        Running out of steps or of room is no fault on a large database, where a fair answer may.
        On a small one it is, unless earlier databases had used up most of the steps.
        """
        most, steps = most_rows(answers[gold] for gold in self.golds), self._steps_left
        database = load_database(content, self.limits)
        try:
            with self.timer.running_the_answer():
                result = database.run(
                    self.answer.sql,
                    clock=self.key.clock,
                    deadline=self.timer.deadline,
                    steps=steps,
                    max_rows=most,
                    write=self.key.write,
                )
        except QueryFailed as failure:
            self.timer.check()
            if failure.verdict == Verdict.TIMEOUT:
                self.is_full = False
                return [] if is_large or steps < ANSWER_STEPS / 2 else self.golds
            lacks_room = failure.verdict == Verdict.TOO_LARGE and most is None
            return [] if lacks_room and is_large else self.golds
        finally:
            self._steps_left = database.steps_left
            database.close()
        comparison = self.key.comparison
        return [gold for gold in self.golds if not matches(answers[gold], result, comparison)]

    def rule_out(self, golds: list[int], content: bytes, answers: Sequence[Expected]) -> None:
        """Record that the answer misses these golds on this database, which is a fair one."""
        if golds == self.golds:
            self._witness = Witness(content, golds[0], answers[golds[0]])
        self.golds = [gold for gold in self.golds if gold not in golds]
