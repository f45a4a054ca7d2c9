"""Grading a batch inside the child, which may be killed at any moment."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from math import inf

from referee.answer_key import AnswerKey
from referee.engines.open_databases import OpenDatabases
from referee.engines.result import timed_out
from referee.errors import OutOfTime
from referee.grading.attempt import Attempt
from referee.grading.searching import Searcher
from referee.grading.verdict import judge
from referee.hidden.examine.timer import TooSlow
from referee.limits import Limits
from referee.sandbox import kept_results
from referee.sandbox.meter import Meter
from referee.sandbox.protocol import GradeReply, GradeRequest, QuickBudget
from referee.store import Store
from referee.types import Graded

_KEY_CACHE_BYTES = 16_000_000
_NO_BUDGET = QuickBudget(query_s=inf, overruns=1, total_s=inf)


class BatchGrader:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._pool = OpenDatabases(store, limits)
        self._searcher = Searcher(self._pool)
        self._keys: OrderedDict[str, tuple[AnswerKey, int]] = OrderedDict()
        self._key_bytes = 0

    def grade(self, batch: GradeRequest, reply: Callable[[GradeReply], None]) -> None:
        budget = batch.budget or _NO_BUDGET
        overruns, used_s = 0, 0.0
        self._searcher.searched = batch.searched

        def record(index: int, graded: Graded | None) -> None:
            reply(GradeReply(index, graded))

        for index, query in enumerate(batch.queries):
            attempt = Attempt(query, self._key(query.key), self._limits)
            limit_s = attempt.limits.cpu_s
            is_quick = budget.query_s < limit_s
            record(index, None if is_quick else attempt.failed(timed_out(), limit_s))
            meter = Meter(
                self._pool, min(limit_s, budget.query_s), is_quick, partial(record, index)
            )
            overran = is_quick
            with closing(meter), suppress(OutOfTime, TooSlow):
                record(index, judge(attempt, meter, self._searcher).graded)
                overran = False
            kept_results.offer(attempt.key, attempt.sql, attempt.on_visible)
            overruns += overran
            used_s += meter.used_s()
            if overruns >= budget.overruns or used_s >= budget.total_s:
                return

    def _key(self, digest: str) -> AnswerKey:
        if digest in self._keys:
            self._keys.move_to_end(digest)
            return self._keys[digest][0]
        key = AnswerKey.load(self._store, digest)
        size = len(self._store.read(digest))
        self._key_bytes += size
        while self._keys and self._key_bytes > _KEY_CACHE_BYTES:
            self._key_bytes -= self._keys.popitem(last=False)[1][1]
        self._keys[digest] = key, size
        return key
