"""Grading the same answers under many wordings of one gold. It runs in the sandbox's child.

A verdict depends on a wording only through what the grounds ask of it. So the answers are graded
under one wording, and what is asked is noted. Any wording that replies alike has those verdicts.

For `SELECT name FROM boat LIMIT 10`, the grounds ask whether 10 is mentioned. "List the boats" and
"Name every boat" then share one grading, and "List 10 boats" gets its own.
"""

import pickle
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from referee.answer_key import AnswerKey, Wording
from referee.engines import Database
from referee.engines.open_databases import OpenDatabases
from referee.errors import OutOfTime
from referee.grading.attempt import Attempt
from referee.grading.question.task import QuestionTask
from referee.grading.searching import Searcher
from referee.grading.verdict import judge
from referee.hidden.edits.running import Loader
from referee.limits import Limits
from referee.sandbox.meter import Meter
from referee.store import Store
from referee.types import Query, Verdict
from referee.wording.statement import Statement

_MOST_KEPT = 8


def passes_under_each(
    wordings: Sequence[Wording], digest: str, answers: Sequence[str], folder: Path, limits: Limits
) -> list[list[bool]]:
    """For each wording, whether each answer is correct if the key `digest` has that wording."""
    store = Store(folder)
    key = AnswerKey.load(store, digest)
    gradings = deque[_Grading](maxlen=_MOST_KEPT)
    passes = []
    with closing(OpenDatabases(store, limits)) as pool:
        for wording in wordings:
            statement = Statement(wording.question, wording.hint)
            grading = next((each for each in gradings if each.holds_for(wording, statement)), None)
            if grading is None:
                gradings.appendleft(grading := _Grading(wording, statement))
                grading.grade(answers, digest, key, pool)
            passes.append(grading.passes)
    return passes


class _Noted:
    """Stands for an object that never changes, and notes what is asked of it."""

    def __init__(self, source: object) -> None:
        self._source = source
        self._replies: list[tuple[Callable[[object], object], object]] = []

    def __getattr__(self, name: str) -> Any:
        def call(*args: object, **named: object) -> object:
            # As bytes, since a list may be changed later, and an iterator is used up.
            pickled = pickle.dumps(methodcaller(name, *args, **named))
            return self._ask(lambda each: pickle.loads(pickled)(each))

        is_method = callable(getattr(self._source, name))
        return call if is_method else self._ask(attrgetter(name))

    def replies_as(self, other: object) -> bool:
        return all(ask(other) == reply for ask, reply in self._replies)

    def _ask(self, ask: Callable[[object], object]) -> object:
        self._replies.append((ask, reply := ask(self._source)))
        return reply


class _Grading:
    """The verdicts under one wording, and what was asked of it for them."""

    def __init__(self, wording: Wording, statement: Statement) -> None:
        self._wording, self._statement = _Noted(wording), _Noted(statement)
        self.passes: list[bool] = []

    def grade(
        self, answers: Sequence[str], digest: str, key: AnswerKey, pool: OpenDatabases
    ) -> None:
        key = replace(key, wording=self._wording)
        with closing(_NotingSearcher(pool, cast(Statement, self._statement))) as searcher:
            for sql in answers:
                attempt = Attempt(Query.of(digest, sql, rubric="binary"), key, pool.limits)
                self.passes.append(_is_correct(attempt, pool, searcher))

    def holds_for(self, wording: Wording, statement: Statement) -> bool:
        return self._wording.replies_as(wording) and self._statement.replies_as(statement)


class _NotingSearcher(Searcher):
    """It starts with nothing remembered, so nothing that a verdict rests on goes unasked."""

    def __init__(self, pool: OpenDatabases, statement: Statement) -> None:
        super().__init__(pool)
        self._statement = statement
        self._opened: set[Database | Loader] = set()

    def task(self, attempt: Attempt, gold: int) -> QuestionTask:
        task = super().task(attempt, gold)
        task.statement = self._statement
        self._opened |= {task.real.visible, task.loader}
        return task

    def close(self) -> None:
        for database in self._opened:
            database.close()


def _is_correct(attempt: Attempt, pool: OpenDatabases, searcher: Searcher) -> bool:
    with closing(Meter(pool, attempt.limits.cpu_s, False, lambda _: None)) as meter:
        try:
            return judge(attempt, meter, searcher).graded.verdict == Verdict.CORRECT
        except OutOfTime:
            return False
