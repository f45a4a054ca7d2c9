"""The answer ignores or moves a bound on a count, as in `HAVING count(*) >= 3`.

A new group is given one row, then a few more than the bound, and then as many as lie at it.
"""

from collections.abc import Iterator
from functools import partial

from referee.engines import ColumnRef
from referee.grading.question.case import Case, Reaction, Rejection
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Joined, Rows
from referee.types import Ground

LARGEST_COUNT = 300


def ignored_or_moved(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    for condition in gold.conditions:
        if condition.counts and not condition.has_subquery and case.agrees(base):
            yield from _of_a_count(case, gold, base, condition)


def _of_a_count(
    case: Case, gold: Reading, base: Variant, condition: Condition
) -> Iterator[Rejection]:
    task, text = case.task, condition.text
    limits = [n for n in task.constants(condition.fixed, task.rows_of) if isinstance(n, int)]
    if not limits or not 0 < max(limits) <= LARGEST_COUNT:
        return
    edges = sorted({n + step for n in limits for step in (-1, 0, 1) if n + step > 0})
    of_size = partial(_with_group, case, gold, base)
    ends = list(filter(None, map(of_size, (1, max(limits) + 3))))
    for variant in filter(case.differs, ends):
        is_ignored = task.allows(variant, case.result(variant), gold.with_truths({condition: True}))
        if is_ignored and task.statement.states_condition([], [*edges]):
            yield Rejection(Ground.CONDITION, f"It ignores the condition {text}.", variant.rows)
    if task.settles(condition):
        variants = [*ends, *filter(None, map(of_size, edges))]
        # An answer that never finds the new group may need more of its rows than were copied.
        if any(case.reaction(base, variant) is Reaction.FOLLOWS for variant in variants):
            for variant in filter(case.differs, variants):
                reason = f"It moves the condition {text}, which is stated."
                yield Rejection(Ground.BOUND, reason, variant.rows)


def _with_group(case: Case, gold: Reading, base: Variant, size: int) -> Variant | None:
    def made() -> Variant | None:
        numbers = [n for n, select in enumerate(gold.selects) if select.args.get("group")]
        joined = case.joined(base, gold, numbers[0]) if numbers else []
        return Variant(new_group(case.task, gold, base.rows, joined[0], size)) if joined else None

    return base.remembered(("group", size), made)


def new_group(task: QuestionTask, query: Reading, rows: Rows, joined: Joined, size: int) -> Rows:
    """With a copy of some joined rows as a group of its own, whose rows differ in every key."""
    editor, tables = task.editor, [table for table, _ in joined]
    finest = task.finest(tables)
    grouped = {ref for ref in query.grouped if editor.is_stored(ref)} - query.tested
    holders = {each.table for ref in grouped for each in editor.linked(ref)} & {*tables}
    own_keys = {
        ColumnRef(table, name)
        for table in holders.difference(finest)
        for name in task.real.schema.tables[table].primary_key
    }
    # The group's name is new too, so that an answer may group by either.
    names = {ref for ref in query.outputs if ref.table in holders and editor.is_stored(ref)}
    first = editor.copies(rows, joined, (grouped | own_keys | names) - query.tested, 1)
    rows = task.real.with_parents(rows, first, editor, task.rows_of)
    tested = editor.keys_of({ref.table for ref in query.tested}.difference(finest))
    kept = {
        each for ref in grouped | own_keys | tested | query.tested for each in editor.linked(ref)
    }
    fresh = (editor.keys_of(finest) | query.counted_columns) - kept
    for member in (row for row in first if row[0] in finest):
        rows = task.grown(rows, [member], fresh, size - 1)
    return rows
