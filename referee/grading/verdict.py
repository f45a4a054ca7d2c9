"""The verdict on one query, from its SQL to its result."""

from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from referee.compare import most_rows
from referee.engines import Database, QueryFailed
from referee.grading.attempt import Attempt
from referee.grading.searching import Miss, Searcher
from referee.hidden.examine.timer import SearchTimer
from referee.types import Graded, Ground, Search, Shown, Verdict

_ON_VISIBLE = "It does not give the gold's result on the visible database."
_ON_HIDDEN = "It does not give the gold's result on other data that the database could hold."
_LISTED = "It lists its result, and does not compute it from the data."


class QueryTimer(Protocol):
    """What the sandbox does for one query."""

    @property
    def deadline(self) -> float:
        """A reading of `cpu_time`, for all of the task's own databases together."""

    def used_s(self) -> float: ...

    def check(self, failure: QueryFailed | None = None) -> None:
        """Raises `OutOfTime` if the query has used up its time, or has failed for that."""

    def open(self, digest: str) -> Database:
        """A stored database. Opening it is not charged to the query."""

    def record(self, graded: Graded) -> None:
        """Record the outcome that holds if time runs out from here on."""

    def for_search(self) -> SearchTimer:
        """Stop charging the query: a search has a budget of its own."""


@dataclass(frozen=True)
class Judgement:
    graded: Graded
    miss: Miss | None = None
    """Where an answer that is not correct fails."""


def judge(attempt: Attempt, timer: QueryTimer, searcher: Searcher) -> Judgement:
    """Raises `OutOfTime` or `TooSlow`, and the latest outcome that was recorded then stands."""
    key = attempt.key

    # The visible database decides all that a model is told.
    visible = timer.open(key.databases[0])
    if attempt.is_only_classified(visible):
        return Judgement(Graded(Verdict.WRONG, Shown()))
    try:
        result = attempt.run(visible, timer.deadline)
    except QueryFailed as failure:
        timer.check(failure)
        miss = Miss(0, attempt.golds, Ground.RESULT, _ON_VISIBLE)
        return Judgement(attempt.failed(failure, timer.used_s()), miss)
    timer.check()
    if attempt.explores(visible):
        return Judgement(attempt.explored(result, timer.used_s()))
    golds = attempt.matching(0, attempt.golds, result)
    graded = attempt.described(visible, result, golds, timer.used_s())
    if attempt.restates(golds):
        # The task's build has checked that gold on the other databases.
        return Judgement(replace(graded, verdict=Verdict.CORRECT))
    timer.record(replace(graded, ground=Ground.RESULT) if golds else graded)
    listing = searcher.listing(attempt, result)

    def wrong(miss: Miss, search: Search = Search.NONE) -> Judgement:
        fit, ground = graded.fit, miss.ground if golds else None
        if fit and attempt.pays_for_rows(fit) and listing(timer.for_search()):
            fit = replace(fit, lists=True)
        return Judgement(replace(graded, fit=fit, search=search, ground=ground), miss)

    if not golds:
        return wrong(Miss(0, attempt.golds, Ground.RESULT, _ON_VISIBLE))

    # Any difference counts on a hand-written database, and on one built for an exact gold.
    left = golds
    for index, digest in enumerate(key.databases[1:], 1):
        before, most = left, most_rows(key.golds[gold].expected[index] for gold in left)
        try:
            left = attempt.matching(
                index, left, attempt.run(timer.open(digest), timer.deadline, most)
            )
        except QueryFailed as failure:
            timer.check(failure)
            left = []
        timer.check()
        if not left:
            return wrong(Miss(index, before, Ground.RESULT, _ON_HIDDEN))

    # With no gold there is nothing to run on other data, but a listing shows by itself.
    searching = timer.for_search()
    if not key.golds[0].sql:
        miss = Miss(0, left, Ground.DATA, _LISTED)
        return (
            wrong(miss)
            if listing(searching)
            else Judgement(replace(graded, verdict=Verdict.CORRECT))
        )

    search, found = searcher.search(attempt, result, left, searching, listing)
    if found:
        return wrong(found, search)
    return Judgement(replace(graded, verdict=Verdict.CORRECT, search=search))
