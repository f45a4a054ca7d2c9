"""How an answer reacts to a series of edits, where one alone may agree by chance."""

from collections.abc import Callable, Sequence
from functools import partial

from referee.grading.question.case import Case, Reaction
from referee.grading.question.task import Variant
from referee.hidden.edits.rows import Rows

Edit = Callable[[], Rows | None]


def reactions(
    case: Case,
    base: Variant,
    name: object,
    edits: Sequence[Edit],
    enough: int,
    mistake: Callable[[], str] | None = None,
) -> dict[Reaction, list[Variant]]:
    """To each edit in turn. None is given if the answer follows `enough` of them."""
    seen: dict[Reaction, list[Variant]] = {reaction: [] for reaction in Reaction}
    for number, edit in enumerate(edits):
        edited = base.remembered((name, number), partial(_variant, edit))
        if edited and (mistake is None or case.task.has_answer(edited)):
            seen[case.reaction(base, edited, mistake)].append(edited)
        if len(seen[Reaction.FOLLOWS]) >= enough and (enough == 1 or not seen[Reaction.IGNORES]):
            return {reaction: [] for reaction in Reaction}
    return seen


def _variant(edit: Edit) -> Variant | None:
    rows = edit()
    return Variant(rows) if rows else None


def mostly_missed(
    case: Case, seen: dict[Reaction, list[Variant]], may_differ: Callable[[], bool] = lambda: True
) -> Variant | None:
    """One of the edits that the answer does not follow, if those are most.

    None if it `may_differ` and does: that is another reading, unless it looks up its result.
    """
    if seen[Reaction.DIFFERS] and may_differ() and not case.looks_up:
        return None
    missed = seen[Reaction.IGNORES] + seen[Reaction.DIFFERS]
    return missed[0] if len(missed) > 2 * len(seen[Reaction.FOLLOWS]) else None
