"""Looking for a database that shows a fault in an answer that has passed its task's own."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec.structs import replace

from referee.engines import Database, QueryFailed, Result
from referee.engines.open_databases import OpenDatabases
from referee.grading.attempt import Attempt, Golds
from referee.grading.forms import Form
from referee.grading.listing import lists_its_result
from referee.hidden.edits.rows import Rows
from referee.hidden.edits.running import Loader
from referee.hidden.examine.examiner import Examiner
from referee.hidden.examine.timer import LARGE_DATABASE_BYTES, SearchTimer, TooSlow
from referee.types import Ground, Search, Searched, SearchOutcome

if TYPE_CHECKING:
    from referee.grading.question.task import QuestionTask
    from referee.hidden.edits.sample import RealRows

_MOST_DATABASES = 32
_MOST_TASKS = 256
_MOST_OUTCOMES = 50_000
_NAME_BYTES = 16
_LISTING_STEPS = 2_000_000
_ON_SEARCHED = "It does not give the gold's result on other data that the database could hold."
_T = TypeVar("_T")


@dataclass(frozen=True)
class Miss:
    """A database on which an answer misses every gold that it had matched so far."""

    index: int
    """Its place among the key's databases, or their number if it was made for this answer."""
    golds: Golds
    ground: Ground
    reason: str
    made: Rows | bytes | None = None
    """The one that was made. An outcome that was remembered has neither it nor a reason."""


class _Latest(Generic[_T]):
    """The values that were used last."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: OrderedDict[object, _T] = OrderedDict()

    def get(self, name: object, make: Callable[[], _T]) -> _T:
        if name not in self._values:
            self._values[name] = make()
            if len(self._values) > self._most:
                self._values.popitem(last=False)
        self._values.move_to_end(name)
        return self._values[name]


class Searcher:
    """What it remembers saves time only: a search is a pure function of the key and the SQL."""

    def __init__(self, pool: OpenDatabases) -> None:
        self._pool = pool
        self.searched: Searched = {}
        """Outcomes that another process found. Each one that is used here is added."""
        self._examiner = Examiner(pool)
        self._loaders = _Latest[Loader](_MOST_DATABASES)
        self._real_rows: _Latest[RealRows] = _Latest(_MOST_DATABASES)
        self._tasks: _Latest[QuestionTask] = _Latest(_MOST_TASKS)
        self._programs = _Latest[bytes | None](_MOST_TASKS)
        self._outcomes = _Latest[SearchOutcome](_MOST_OUTCOMES)

    def search(
        self,
        attempt: Attempt,
        result: Result,
        golds: Golds,
        timer: SearchTimer,
        listing: Callable[[SearchTimer], bool],
    ) -> tuple[Search, Miss | None]:
        """`result` is the answer's on the visible database. Raises `TooSlow`."""
        key = attempt.key
        if key.wording:
            visible = self._visible(key.databases[0])
            with timer.running_the_answer():
                if (form := Form.of(attempt.sql, visible)).program and any(
                    form.program == self._program(attempt, gold, visible) for gold in golds
                ):
                    return Search.NONE, None
        written = form.without_names if key.wording else attempt.sql.encode(errors="surrogatepass")
        name = hashlib.sha256(attempt.digest.encode() + written).digest()[:_NAME_BYTES]
        known, miss = self.searched.setdefault(attempt.digest, {}), None

        def outcome() -> SearchOutcome:
            nonlocal miss
            if key.wording:
                search = Search.FULL
                miss = self._by_question(attempt, result, golds, timer, listing)
            else:
                search, miss = self._exactly(attempt, golds, timer)
            return search, miss.ground if miss else None

        search, ground = known[name] = known.get(name) or self._outcomes.get(name, outcome)
        return search, miss or (Miss(len(key.databases), golds, ground, "") if ground else None)

    def listing(self, attempt: Attempt, result: Result) -> Callable[[SearchTimer], bool]:
        """A function that says whether the answer lists its visible result."""
        key = attempt.key

        def run(timer: SearchTimer, rows: Rows) -> Result | None:
            if (database := self._loader(key.databases[0]).load(rows)) is None:
                return None
            try:
                with timer.running_the_answer():
                    return database.run(attempt.sql, clock=key.clock, steps=_LISTING_STEPS)
            except QueryFailed:
                return None

        def lists(timer: SearchTimer) -> bool:
            text = f"{key.wording.question} {key.wording.hint}" if key.wording else ""
            visible = self._visible(key.databases[0])
            return lists_its_result(attempt.sql, result, visible, text, partial(run, timer))

        return lists

    def task(self, attempt: Attempt, gold: int) -> "QuestionTask":
        """One of a key's golds, with what the default standard has worked out for it."""
        # Imported late: they bring in sqlglot, which the parent has no use for.
        from referee.grading.question.task import QuestionTask
        from referee.hidden.edits.sample import RealRows

        key = replace(attempt.key, comparison=attempt.comparison)
        digest, pool = key.databases[0], self._pool

        def real_rows() -> RealRows:
            return RealRows(pool.store.path(digest), pool.limits)

        def made() -> QuestionTask:
            real = self._real_rows.get(digest, real_rows)
            return QuestionTask(key, key.golds[gold], real, self._loader(digest), attempt.limits)

        return self._tasks.get((attempt.digest, gold, attempt.comparison), made)

    def _by_question(
        self,
        attempt: Attempt,
        result: Result,
        golds: Golds,
        timer: SearchTimer,
        listing: Callable[[SearchTimer], bool],
    ) -> Miss | None:
        from referee.grading.grounds import first_rejection
        from referee.grading.question.case import Case
        from referee.grading.question.spellings import respelt

        visible = self._pool.store.path(attempt.key.databases[0])
        if timer.is_short and visible.stat().st_size > LARGE_DATABASE_BYTES:
            raise TooSlow
        for gold in golds:
            task = self.task(attempt, gold)
            sql = respelt(task, attempt.sql)
            case = Case(task, sql, result, attempt.reads, timer, partial(listing, timer))
            if (found := first_rejection(case)) is None:
                return None
        assert found is not None
        return Miss(len(attempt.key.databases), [gold], found.ground, found.reason, found.rows)

    def _exactly(
        self, attempt: Attempt, golds: Golds, timer: SearchTimer
    ) -> tuple[Search, Miss | None]:
        key = replace(attempt.key, comparison=attempt.comparison)
        finding = self._examiner.search(key, attempt.sql, attempt.reads, golds, timer)
        if (witness := finding.witness) is None:
            return finding.search, None
        miss = Miss(
            len(key.databases), [witness.gold], Ground.RESULT, _ON_SEARCHED, witness.content
        )
        return finding.search, miss

    def _program(self, attempt: Attempt, gold: int, visible: Database) -> bytes | None:
        sql = attempt.key.golds[gold].sql
        return self._programs.get((attempt.digest, gold), lambda: visible.program(sql))

    def _visible(self, digest: str) -> Database:
        return self._pool.find(digest) or self._pool.open(digest)

    def _loader(self, digest: str) -> Loader:
        return self._loaders.get(digest, lambda: Loader(self._visible(digest)))
