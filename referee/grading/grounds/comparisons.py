"""The answer has `>=` for `>` between two things that vary, as in "above the average".

Every row gets one value in all the columns that are compared. The answer fails if it then differs
from the gold, and would not with its own sign the other way.
"""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from referee.engines import ColumnRef
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.analysis.syntax import Node
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.types import Ground

_OTHER_SIGN: dict[type[Node], type[Node]] = {
    exp.GT: exp.GTE,
    exp.GTE: exp.GT,
    exp.LT: exp.LTE,
    exp.LTE: exp.LT,
}


def moved(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task = case.task
    for condition in _comparisons(gold):
        if not task.statement.settles_comparison(isinstance(condition.test, exp.GT | exp.LT)):
            continue
        level = base.remembered((condition, "level"), partial(_levelled, task, base, condition))
        if not (level and case.differs(level) and case.reading):
            continue
        for own in _comparisons(case.reading):
            test = own.test
            other = _OTHER_SIGN[type(test)](
                this=test.this.copy(), expression=test.expression.copy()
            )
            if case.agrees(level, case.reading.rewritten([(test, other)])):
                reason = f"It moves the condition {condition.text}, which is stated."
                yield Rejection(Ground.BOUND, reason, level.rows)


def _comparisons(query: Reading) -> list[Condition]:
    return [c for c in query.conditions if type(c.test) in _OTHER_SIGN and not c.fixed]


def _levelled(task: QuestionTask, base: Variant, condition: Condition) -> Variant | None:
    """None if a key is compared: it cannot be the same in all rows."""
    editor, names, rows = task.editor, condition.names, base.rows
    sides = (side.unnest() for side in condition.operands)
    nodes = (side.expressions[0] if isinstance(side, exp.Select) else side for side in sides)
    refs: list[ColumnRef] = [ref for node in nodes for ref in names.column_refs(node)]
    if not refs or not all(map(editor.is_stored, refs)) or any(map(editor.is_key, refs)):
        return None
    if not (values := editor.values(rows, refs[0])):
        return None
    # The mean of equal fractions may not be quite that fraction.
    value = round(values[0], 0) if isinstance(values[0], float) else values[0]
    for ref in refs:
        rows = editor.filled(rows, ref, value)
    return Variant(rows)
