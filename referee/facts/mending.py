"""Changing a draft's rows until the check admits them.

Random rows nearly always break some fact, so discarding alone would leave nothing.
"""

from collections.abc import Iterable, Sequence

from referee.engines import ColumnRef, QueryFailed
from referee.engines.staging import Staging
from referee.facts.check import broken, count_violations
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact

ROUNDS_OF_CHANGES = 4
ROUNDS_OF_REMOVALS = 4
PASSES_A_ROUND = 6
MOST_ROWS_TRIED = 300
MOST_VIOLATIONS = 10_000


def mend(
    draft: Draft, facts: Sequence[Fact], staging: Staging, clock: str, *, by_trial: bool = True
) -> bool:
    """Whether the draft, as it now stands in `staging`, keeps the facts.

    `staging` must hold the draft's rows already, but for the tables in `draft.changed`.
    `by_trial` allows the slow way to keep a fact that has no mending of its own.
    """
    try:
        present = [fact for fact in facts if fact.tables <= draft.rows.keys()]
        return _mend(draft, present, staging, clock, by_trial)
    except QueryFailed:
        return False


def _mend(draft: Draft, facts: list[Fact], staging: Staging, clock: str, by_trial: bool) -> bool:
    drawn = draft.weights.keys()
    stale = _take_changes(draft)
    stale |= _apply(draft, [f for f in facts if f.mends_more and f.columns & drawn], facts)
    for number in range(ROUNDS_OF_CHANGES + ROUNDS_OF_REMOVALS):
        _store(draft, {ref.table for ref in stale}, staging)
        if not (unkept := broken(facts, staging, clock)):
            return unkept is not None
        draft.only_removes = number >= ROUNDS_OF_CHANGES
        stale = _apply(draft, unkept, facts)
        if not stale and by_trial:
            for fact in unkept:
                _remove_by_trial(draft, fact, staging, clock)
            stale = _apply(draft, (), facts)
        draft.only_removes = False
        if not stale:
            break
    return False


def _apply(draft: Draft, unkept: Iterable[Fact], facts: Sequence[Fact]) -> set[ColumnRef]:
    """Mend these facts, then those that their changes may have broken. Returns what changed."""
    stale: set[ColumnRef] = set()
    for _ in range(PASSES_A_ROUND):
        for fact in unkept:
            fact.mend(draft)
            draft.sweep()
        if not (changes := _take_changes(draft)):
            break
        stale |= changes
        resized = {ref.table for ref in changes if not ref.column}
        unkept = [
            fact
            for fact in facts
            if fact.columns & changes or (fact.tables & resized and not isinstance(fact, RowFact))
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
        # Of two rows that clash, the one that the gold names is the one to stay.
        for row in sorted(draft.rows[name], key=lambda r: any(draft.was_set(r, c) for c in r)):
            others = staging.fill(name, [other for other in draft.rows[name] if other is not row])
            now = count_violations(fact, staging, clock, most=MOST_VIOLATIONS)
            if now is not None and now < left:
                draft.rows[name], left = others, now
                draft.changed.add(ColumnRef(name, ""))
            if not left:
                break
        staging.fill(name, draft.rows[name])
