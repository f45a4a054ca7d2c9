"""Whether an answer that has passed all of its task's databases also passes a search."""

from collections.abc import Iterable, Sequence

from referee.answer_key import AnswerKey, Read
from referee.engines.open_databases import OpenDatabases
from referee.hidden.examine.additions import AnalysedAnswer
from referee.hidden.examine.timer import LARGE_DATABASE_BYTES, SearchTimer, TooSlow
from referee.hidden.examine.trial import Finding, Trial
from referee.types import Search
from referee.version import GENERATOR_VERSION


class Examiner:
    def __init__(self, pool: OpenDatabases) -> None:
        self._pool = pool

    def search(
        self,
        key: AnswerKey,
        sql: str,
        reads: Iterable[Read],
        golds: Sequence[int],
        timer: SearchTimer,
    ) -> Finding:
        """Look for a database that tells the answer from each of `golds`. Raises `TooSlow`.

        `reads` are the columns that the answer names, and `golds` the places in the key of those
        that it has matched so far.
        """
        if key.examination is None or key.examination.generator != GENERATOR_VERSION:
            return Finding(Search.NONE, None)
        if not (answer := AnalysedAnswer.of(key, sql, reads, golds)).added:
            return Finding(Search.NONE, None)
        trial = Trial(key, answer, self._pool.limits, timer)
        visible = self._pool.store.path(trial.key.databases[0])
        if trial.timer.is_short and visible.stat().st_size > LARGE_DATABASE_BYTES:
            raise TooSlow
        # Imported late: it brings in sqlglot, and most batches do not need it.
        from referee.hidden.examine.search import search

        search(trial, visible)
        return trial.finding
