"""The answer adds a cap that nothing asks for: a LIMIT, or a bound on a rank or a count.

The gold's rows are copied until there are more of them than the cap lets through.
"""

from collections.abc import Iterator
from itertools import islice

from sqlglot import exp

from referee.engines import Value
from referee.grading.grounds.counts import new_group
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows
from referee.types import Ground

LARGEST_CAP = 20_000
MOST_CAPS = 4


def unasked(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    may_cap = case.may_add_constants or {"limit", "fetch"} & {*case.words} - case.task.gold_words
    if not may_cap or not (answer := case.reading):
        return
    for size, uncapped in islice(_caps(case, gold, answer), MOST_CAPS):
        for grown in map(Variant, _grown(case, gold, answer, base, size + 1)):
            if case.differs(grown) and case.agrees(grown, uncapped):
                reason = f"It has a cap of {size:,} rows, which the question does not ask for."
                yield Rejection(Ground.ADDITION, reason, grown.rows)


def _caps(case: Case, gold: Reading, answer: Reading) -> Iterator[tuple[int, str]]:
    """Each with the answer as it would be without. A cap of one row only settles a tie."""
    for limit in answer.tree.find_all(exp.Limit):
        own = gold.tree.args.get("limit") if limit.parent is answer.tree else None
        for size in _sizes(case.task.constants([limit.expression], case.rows_of)):
            if not _is_asked(case, gold, size):
                yield size, answer.rewritten([(limit, own)])
    for condition in answer.conditions:
        for size in _sizes(case.added_constants(condition) if condition.counts else []):
            test = condition.test
            if isinstance(test, exp.Between) and test is condition.node:
                at_least = exp.GTE(this=test.this.copy(), expression=test.args["low"].copy())
                yield size, answer.rewritten([(test, at_least)])
            else:
                yield size, answer.without(condition)


def _sizes(constants: list[Value]) -> list[int]:
    return [size for size in constants if isinstance(size, int) and 1 < size <= LARGEST_CAP]


def _is_asked(case: Case, gold: Reading, size: int) -> bool:
    """A number that the gold tests a column for is no number of rows."""
    is_tested = any(size in condition.literals for condition in gold.value_conditions)
    limits = [limit.expression for limit in gold.tree.find_all(exp.Limit)]
    is_gold_limit = size in case.task.constants(limits, case.task.rows_of)
    return is_gold_limit or (case.task.statement.mentions(size) and not is_tested)


def _grown(case: Case, gold: Reading, answer: Reading, base: Variant, size: int) -> Iterator[Rows]:
    """With that many copies of some joined rows: first under the same parents, then new ones."""
    task, editor = case.task, case.task.editor
    joined = case.joined(base, gold)
    if not joined:
        return
    shown = {ref for ref in (*gold.outputs, *gold.grouped) if editor.is_stored(ref)} - gold.tested
    tables = [table for table, _ in joined[0]]
    everything = editor.keys_of(tables) - {e for ref in gold.tested for e in editor.linked(ref)}
    choices = [shown | (everything - task.kept_keys(gold, "")), shown | everything]
    first = joined[0]
    if gold.selects[0].args.get("having") or len(gold.selects) > 1:
        # A copy needs all that its original has: the rest of its group, or rows in a subquery.
        first = [(table, row) for table, rows in base.rows.items() for row in rows]
        choices = [
            shown
            | editor.keys_of(base.rows) - {e for ref in gold.tested for e in editor.linked(ref)}
        ]
        size = min(size, LARGEST_CAP * 5 // len(first))
    for fresh in choices:
        yield task.grown(base.rows, first, fresh, size)
    if tested := {ref for ref in gold.outputs if ref in gold.tested and editor.is_stored(ref)}:
        yield task.grown(base.rows, joined[0], choices[0] | tested, size)
    if answer.grouped and (own := case.joined(base, answer)):
        yield new_group(task, answer, base.rows, own[0], size)
