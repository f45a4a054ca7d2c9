"""Changing a draft's rows until the check admits them.

Random rows nearly always break some fact, so discarding alone would leave nothing.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from referee.engines import ColumnRef, QueryFailed
from referee.engines.base import Staging
from referee.facts.check import broken, count_violations
from referee.facts.draft import Draft
from referee.facts.fact import Fact

ROUNDS_OF_CHANGES = 4
ROUNDS_OF_REMOVALS = 4
PASSES_A_ROUND = 6
MOST_ROWS_TRIED = 300
MOST_VIOLATIONS = 10_000


def mend(
    draft: Draft,
    facts: Sequence[Fact],
    staging: Staging,
    clock: str,
    *,
    new: Collection[str] = (),
    by_trial: bool = True,
) -> bool:
    """Whether the draft, as it now stands in `staging`, keeps the facts.

    `staging` must hold its rows already, but for the tables in `draft.changed`. Only those and the
    `new` ones can break a fact yet. `by_trial` allows the slow way to keep a fact that has no
    mending of its own.
    """
    facts = [fact for fact in facts if fact.tables <= draft.rows.keys()]
    drawn = draft.weights.keys()
    eager = [f for f in facts if f.mends_more and f.table in new and f.columns & drawn]
    stale = {ref.table for ref in _take_changes(draft)} | _apply(draft, eager, facts)
    doubtful = [fact for fact in facts if not fact.tables.isdisjoint([*stale, *new])]
    with suppress(QueryFailed):
        for number in range(ROUNDS_OF_CHANGES + ROUNDS_OF_REMOVALS):
            _store(draft, stale, staging)
            if not (unkept := broken(doubtful, staging, clock)):
                return unkept is not None
            draft.only_removes = number >= ROUNDS_OF_CHANGES
            if not (stale := _apply(draft, unkept, facts)) and by_trial:
                for fact in unkept:
                    _remove_by_trial(draft, fact, staging, clock)
                stale = _apply(draft, (), facts)
            draft.only_removes = False
            if not stale:
                break
            doubtful = [f for f in facts if f in unkept or not f.tables.isdisjoint(stale)]
    return False


def _apply(draft: Draft, unkept: Iterable[Fact], facts: Sequence[Fact]) -> set[str]:
    """Mend these facts, then those that this may have broken. Returns the tables that changed."""
    stale: set[str] = set()
    # A mended value seldom breaks a fact about its column alone, so those wait for the check.
    facts = [fact for fact in facts if not fact.limits_values]
    for _ in range(PASSES_A_ROUND):
        for fact in unkept:
            fact.mend(draft)
            draft.sweep()
        if not (changes := _take_changes(draft)):
            break
        stale.update(ref.table for ref in changes)
        resized = {ref.table for ref in changes if not ref.column}
        unkept = [
            fact
            for fact in facts
            if not changes.isdisjoint(fact.columns) or (fact.needs_rows and fact.tables & resized)
        ]
    return stale


def _take_changes(draft: Draft) -> set[ColumnRef]:
    changes, draft.changed = draft.changed, set()
    return changes


def _store(draft: Draft, tables: set[str], staging: Staging) -> None:
    for name in filter(tables.__contains__, draft.rows):
        draft.rows[name] = staging.fill(name, draft.rows[name])


def _remove_by_trial(draft: Draft, fact: Fact, staging: Staging, clock: str) -> None:
    """Remove each row without which there are fewer violations, children first."""
    left = count_violations(fact, staging, clock, most=MOST_VIOLATIONS)
    for name in filter(fact.tables.__contains__, reversed(draft.rows)):
        if not left or len(draft.rows[name]) > MOST_ROWS_TRIED:
            continue
        for row in reversed(draft.fixed_first(name)):
            others = staging.fill(name, [other for other in draft.rows[name] if other is not row])
            now = count_violations(fact, staging, clock, most=MOST_VIOLATIONS)
            if now is not None and now < left:
                draft.rows[name], left = others, now
                draft.changed.add(ColumnRef(name, ""))
            if not left:
                break
        staging.fill(name, draft.rows[name])
