"""The difference and the counterexample behind a verdict. Curators may see them, and no model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from referee.compare import Expected
from referee.compare.display.contrast import contrast
from referee.compare.gold import Gold
from referee.engines import Database, QueryFailed, Result, cpu_time, load_database
from referee.engines.open_databases import OpenDatabases
from referee.errors import InputError
from referee.grading.attempt import Attempt
from referee.grading.searching import Miss, Searcher
from referee.types import Contrast, Counterexample, Difference

if TYPE_CHECKING:
    from referee.grading.question.task import QuestionTask


@dataclass
class Evidence:
    attempt: Attempt
    miss: Miss
    pool: OpenDatabases
    searcher: Searcher

    def difference(self) -> Difference:
        key, miss = self.attempt.key, self.miss
        gold = key.golds[miss.golds[0]]
        if miss.made is None:
            expected, digest = gold.expected[miss.index], key.databases[miss.index]
        else:
            as_visible = gold.expected[0]
            own = Gold(gold.sql, as_visible.ordered, as_visible.ignores_duplicates, key.write)
            expected, digest = own.expected(self._database, clock=key.clock), ""
        both = self._contrast(expected, self._outcome)
        return Difference(**asdict(both), index=miss.index, database=digest)

    def counterexample(self) -> Counterexample | None:
        """None for an answer that does not run. Raises `InputError` if none can be made."""
        # Imported late: they bring in sqlglot.
        from referee.grading.question.counterexample import from_rows, from_sample
        from referee.hidden.examine.counterexample import smallest

        attempt, miss = self.attempt, self.miss
        key = replace(attempt.key, comparison=attempt.comparison)
        if miss.index == 0 and isinstance(self._outcome, QueryFailed):
            return None
        if not key.golds[0].sql:
            raise InputError("a task with no gold query has no counterexample")
        found = None
        if isinstance(miss.made, Mapping):
            found = from_rows(self._task, attempt.sql, miss.made, miss.ground)
        elif key.wording and miss.index == 0:
            found = from_sample(self._task, attempt.sql)
        if found is None:
            visible = self.pool.store.path(key.databases[0])
            found = smallest(key, visible, attempt.sql, miss.golds, self._sources(), attempt.limits)
        return replace(found, reason=miss.reason)

    @property
    def _task(self) -> "QuestionTask":
        return self.searcher.task(self.attempt, self.miss.golds[0])

    def _sources(self) -> Iterator[Path | bytes]:
        """The databases to shrink. The visible one is last: it may be large, or break a rule."""
        stored, miss = list(map(self.pool.store.path, self.attempt.key.databases)), self.miss
        if miss.index == 0:
            yield from stored[1:]
        if isinstance(miss.made, bytes):
            yield miss.made
        elif miss.index < len(stored):
            yield stored[miss.index]

    @cached_property
    def _database(self) -> Database:
        made = self.miss.made
        if isinstance(made, bytes):
            return load_database(made, self.attempt.limits)
        if made is None:
            digest = self.attempt.key.databases[self.miss.index]
            return self.pool.find(digest) or self.pool.open(digest)
        database = self._task.loader.load(made)
        assert database is not None, "the answer has run on these rows"
        return database

    @cached_property
    def _outcome(self) -> Result | QueryFailed:
        try:
            return self.attempt.run(self._database, cpu_time() + self.attempt.limits.cpu_s)
        except QueryFailed as failure:
            return failure

    def _contrast(self, expected: Expected, outcome: Result | QueryFailed) -> Contrast:
        attempt = self.attempt
        columns = attempt.key.golds[self.miss.golds[0]].columns
        both = contrast(columns, expected, outcome, attempt.comparison, attempt.limits)
        return replace(both, reason=self.miss.reason)
