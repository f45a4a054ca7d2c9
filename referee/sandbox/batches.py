"""Grading a batch inside the child, which may be killed at any moment."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from msgspec.structs import replace

from referee.answer_key import AnswerKey
from referee.engines import Database, QueryFailed, cpu_time
from referee.engines.pool import Pool
from referee.engines.result import timed_out
from referee.grading.grader import Grading
from referee.hidden.examine.examiner import Examiner
from referee.hidden.examine.timer import SEARCH_ANSWER_S, SearchTimer, TooSlow
from referee.limits import Limits
from referee.sandbox.meter import Meter, die_after
from referee.sandbox.protocol import Entry, Grade, Quickly
from referee.store import Store
from referee.types import Graded, Intent, Query, Shown, Verdict

_GRACE_S = 0.25
_QUICK_GRACE_S = 0.05
_QUICK_SEARCH_S = 0.08
_KEY_CACHE_BYTES = 16_000_000
_UNHURRIED = Quickly(budget_s=inf, overruns=1, total_s=inf)


class BatchGrader:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._pool = Pool(store, limits)
        self._examiner = Examiner(self._pool)
        self._keys: OrderedDict[str, tuple[AnswerKey, int]] = OrderedDict()
        self._key_bytes = 0

    def grade(self, batch: Grade, record: Callable[[Entry], None]) -> None:
        quickly = batch.quickly or _UNHURRIED
        overruns, used_s = 0, 0.0
        for index, query in enumerate(batch.queries):
            grading = Grading(query, self._key(query.key), self._limits)
            limit_s = grading.limits.cpu_s
            hurried = quickly.budget_s < limit_s
            graded = None if hurried else grading.failed(timed_out(), limit_s)
            record(Entry(index, graded))
            meter = Meter(min(limit_s, quickly.budget_s), _QUICK_GRACE_S if hurried else _GRACE_S)
            try:
                for graded in self._outcomes(query, grading, meter, hurried):
                    record(Entry(index, graded))
            finally:
                meter.stop()
            overruns += graded is None
            used_s += meter.used_s()
            if overruns >= quickly.overruns or used_s >= quickly.total_s:
                return

    def _outcomes(
        self, query: Query, grading: Grading, meter: Meter, hurried: bool
    ) -> Iterator[Graded]:
        """Each outcome as soon as it would stand if time ran out. If `hurried`, only the last."""
        key, limit_s = grading.key, grading.limits.cpu_s
        hidden_first = query.intent in (Intent.VERDICT, Intent.GOLD)
        if hidden_first:
            if not self._check_hidden(grading, meter):
                return
            if grading.golds and (grading.is_a_gold or query.intent == Intent.GOLD):
                if meter.used_s() <= limit_s:
                    yield Graded(Verdict.CORRECT, Shown())
                return
        visible = self._database(key.databases[0], meter) if grading.golds else None
        if visible is None or grading.is_put_off(visible):
            yield Graded(Verdict.WRONG, Shown())
            return
        before_s = meter.used_s()
        try:
            result = grading.run(visible, meter.deadline)
        except QueryFailed as failure:
            if failure.verdict != Verdict.TIMEOUT and (used_s := meter.used_s()) <= limit_s:
                yield grading.failed(failure, used_s - before_s)
            return
        if (used_s := meter.used_s()) > limit_s:
            return
        graded = grading.judge(visible, result, used_s - before_s)
        if grading.is_a_gold:
            yield replace(graded, verdict=Verdict.CORRECT)
            return
        if not hurried:
            yield graded
        if not hidden_first and not self._check_hidden(grading, meter):
            return
        if grading.golds and (len(key.databases) == 1 or meter.used_s() <= limit_s):
            meter.stop()
            with suppress(TooSlow):
                yield self._examined(query.key, grading, graded, hurried)
        elif hurried:
            yield graded

    def _check_hidden(self, grading: Grading, meter: Meter) -> bool:
        """Go on until the answer misses its last gold, or is one. False if time ran out first."""
        for index, digest in enumerate(grading.key.databases[1:], 1):
            if not grading.golds or grading.is_a_gold:
                break
            try:
                grading.check(index, self._database(digest, meter), meter.deadline)
            except QueryFailed as failure:
                return failure.verdict != Verdict.TIMEOUT
        return True

    def _examined(self, digest: str, grading: Grading, graded: Graded, hurried: bool) -> Graded:
        """The outcome of an answer that has passed all of its task's databases."""
        if grading.key.examination is None:
            return replace(graded, verdict=Verdict.CORRECT)
        if hurried:
            deadline = cpu_time() + _QUICK_SEARCH_S
            timer = SearchTimer(die_after, _QUICK_SEARCH_S + _QUICK_GRACE_S, deadline)
        else:
            timer = SearchTimer(die_after, SEARCH_ANSWER_S)
        passes, search = self._examiner.examine(
            digest, grading.key, grading.sql, grading.reads, grading.gold_numbers, timer
        )
        return replace(graded, verdict=Verdict.CORRECT if passes else Verdict.WRONG, search=search)

    def _database(self, digest: str, meter: Meter) -> Database:
        if database := self._pool.find(digest):
            return database
        with meter.paused():
            return self._pool.open(digest)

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
