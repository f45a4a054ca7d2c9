"""The answer has a number that nothing gives: in place of what the gold computes, or as a limit.

`sum(sold) / 900` is right only while there are 900 rows, `height > 22` only while that is the
average, and `min(amount, 5000)` only while no amount is greater.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

from sqlglot import exp

from referee.engines import Value
from referee.grading.question.case import FACTORS, Case, Rejection
from referee.grading.question.task import Variant
from referee.hidden.analysis.syntax import Node
from referee.hidden.edits.conditions import value_of
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, without
from referee.hidden.edits.values import Scale, number_in, shifted
from referee.types import Ground

MOST_NUMBERS = 8
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_LIMITING = (exp.Min, exp.Max, exp.Least, exp.Greatest)


def unasked(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    if not case.may_add_constants or (answer := case.reading) is None:
        return
    numbers = (node for node in answer.tree.find_all(exp.Literal) if node.is_number)
    added = [n for n in numbers if number_in(value_of(n)) and not case.is_given(value_of(n))]
    for node in added[:MOST_NUMBERS]:
        if isinstance(node.parent, _LIMITING) and node.parent.expressions:
            found = _as_a_limit(case, answer, base, node)
        elif isinstance(node.parent, _ARITHMETIC) and value_of(node) not in FACTORS:
            found = _for_a_count(case, answer, base, node)
        else:
            found = _for_a_subquery(case, gold, answer, base, node)
        reason = f"It relies on the number {node.name}, which the question does not give."
        yield from (Rejection(Ground.ADDITION, reason, each.rows) for each in found)


def _as_a_limit(case: Case, answer: Reading, base: Variant, node: exp.Literal) -> Iterator[Variant]:
    editor, call = case.task.editor, node.parent
    assert call is not None
    other = next(each for each in call.iter_expressions() if each is not node)
    unlimited = answer.rewritten([(call, exp.Paren(this=other.copy()))])
    refs = filter(editor.is_stored, answer.names.column_refs(other))
    for ref, by in product(refs, (1, -1)):
        edited = Variant(editor.filled(base.rows, ref, shifted(value_of(node), by)))
        if case.differs(edited) and case.agrees(edited, unlimited):
            yield edited


def _for_a_count(case: Case, answer: Reading, base: Variant, node: Node) -> Iterator[Variant]:
    """Only rows are left out, so whatever goes together in the real ones still does."""
    if node.find_ancestor(exp.Predicate) or base is not case.sample:
        return
    task = case.task
    changed = answer.rewritten([(node, exp.Literal.number(2 * float(node.name) + 1))])
    if not task.are_same(case.on_visible, case.run(task.real.visible, changed)):
        shared = sorted(case.gold_tables & case.tables)
        fewer = (without(base.rows, table, base.rows[table][:1]) for table in shared)
        variants = [base, *map(Variant, fewer)]
        yield from (v for v in variants if task.has_answer(v) and case.differs(v))


def _for_a_subquery(
    case: Case, gold: Reading, answer: Reading, base: Variant, node: Node
) -> Iterator[Variant]:
    """All of the column's values move together, and the subquery's value moves with them."""
    if value_of(node) == 1:
        # The least place or rank is always the first.
        return
    task = case.task
    computed = {*gold.ranks(False)}.difference(gold.sorted_by, gold.tested)
    tests = (c for c in answer.value_conditions if any(node is each for each in c.fixed))
    for ref in (r for c in tests for r in c.columns if r in computed and case.added_constants(c)):
        values = task.editor.values(base.rows, ref) if task.editor.is_stored(ref) else []
        if values and Scale.of(values) and case.agrees(base):
            for by in (1 + int(float(node.name)), -1 - int(float(node.name))):
                rows: Rows = task.editor.changed(base.rows, ref, partial(_moved, by))
                yield from filter(case.differs, [Variant(rows)])


def _moved(by: int, value: Value) -> Value:
    return None if value is None else shifted(value, by)
