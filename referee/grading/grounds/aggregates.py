"""The answer ranks groups by another aggregate than the one that the wording asks for.

For "Who made the most pots?", one potter gets many cheap pots and another a single dear one. An
answer that ranks by `sum(price)` then picks the second. The same rows tell a total from an average
or a maximum.
"""

import re
from collections.abc import Iterator
from itertools import product

from sqlglot import exp

from referee.engines import ColumnRef
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.analysis.syntax import Node, raw, selected, standalone, with_outputs
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import replaced
from referee.hidden.edits.values import number_in
from referee.types import Ground
from referee.wording.mentions import words_of

ROWS_TRIED = 6
_LEVEL, _OTHERS = 2, (1_000, 3, 1)
"""One row with 3 has the greatest average, and not the greatest sum."""
_FUNCTIONS = ("sum", "avg", "max", "min")
_QUANTITY = re.compile(r"\b(quantity|qty|count|cnt|num|number|no|n|units|times|pieces|copies)\b")


def of_another_kind(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    for key in base.remembered("ranking aggregates", lambda: list(_ranking_aggregates(gold))):
        is_alike = all((f in case.words) == (f in case.task.gold_words) for f in _FUNCTIONS)
        if not (is_alike or case.has_stand_in) and case.reading:
            if isinstance(key, exp.Count):
                yield from _for_a_count(case, gold, base, key, case.reading.ranks(True))
            elif isinstance(key, exp.Sum | exp.Avg):
                yield from _for_a_sum_or_average(case, gold, base, key, case.reading)


def _ranking_aggregates(query: Reading) -> Iterator[Node]:
    for order in query.tree.find_all(exp.Order):
        if isinstance(order.parent, exp.Select):
            for key in query.names.origins(selected(order.parent, order.expressions[0].this)):
                if isinstance(key, exp.AggFunc) and key.parent_select:
                    yield from [key] if key.parent_select.args.get("group") else ()


def _for_a_count(
    case: Case, gold: Reading, base: Variant, key: Node, ranks: list[ColumnRef]
) -> Iterator[Rejection]:
    task = case.task
    for ref in ranks:
        if ref in (*gold.outputs, *gold.ranks(True)) or not _asks_for_a_count(task, gold, key, ref):
            continue
        for level, edited in _uneven(case, gold, base, key, ref):
            if case.differs(edited) and not task.are_same(case.result(level), case.result(edited)):
                if not stand_ins.for_rows(case, base):
                    reason = f"It ranks by {ref.table}.{ref.column}, and not by the number of rows."
                    yield Rejection(Ground.DATA, reason, edited.rows)
                return


def _asks_for_a_count(task: QuestionTask, gold: Reading, key: Node, ref: ColumnRef) -> bool:
    """And not for this column's sum. "The most books" may be the sum of a quantity or a flag."""
    if task.statement.names(ref.column) or _QUANTITY.search(" ".join(words_of(ref.column))):
        return False
    if not task.editor.is_stored(ref) or {*task.real_values(ref)} <= {0, 1}:
        return False
    assert key.parent_select is not None
    tables = gold.tables_of(key.parent_select).values()
    return task.statement.asks_for_count(task.finest(table.name for table in tables))


def _for_a_sum_or_average(
    case: Case, gold: Reading, base: Variant, key: Node, answer: Reading
) -> Iterator[Rejection]:
    """It differs from the gold, and would not with the gold's function in place of its own."""
    task, refs = case.task, gold.names.column_refs(key)
    for own, ref in product(_ranking_aggregates(answer), refs):
        is_another = own.key in {*_FUNCTIONS} - {key.key} and answer.names.column_refs(own) == refs
        if not (is_another and task.statement.asks_to_rank_by(key.key, ref.column, own.key)):
            continue
        mended = answer.rewritten([(own, type(key)(this=own.this.copy()))])
        for _, edited in _uneven(case, gold, base, key, ref):
            if case.differs(edited) and case.agrees(edited, mended):
                if _has_larger_groups(task, key):
                    reason = f"It does not rank by the {key.key} of {ref.table}.{ref.column}."
                    yield Rejection(Ground.DATA, reason, edited.rows)
                return


def _has_larger_groups(task: QuestionTask, key: Node) -> bool:
    """Over one row, all the aggregates are the same."""
    select = key.parent_select
    assert select is not None
    sizes = with_outputs(select, [raw("count(*)")], without=("limit", "offset"))
    return any(r[-1] != 1 for r in task.rows_of(task.real.visible, standalone(select, sizes)) or ())


def _uneven(
    case: Case, gold: Reading, base: Variant, key: Node, ref: ColumnRef
) -> Iterator[tuple[Variant, Variant]]:
    """One group is far the largest. The column has one number, and then another in a single row."""
    task, editor = case.task, case.task.editor
    if not editor.is_stored(ref) or editor.is_key(ref) or ref in gold.tested | gold.grouped:
        return
    if any(number_in(value) is None for value in editor.values(base.rows, ref)):
        return
    numbers = (n for n, select in enumerate(gold.selects) if select is key.parent_select)
    members = [m for n in numbers for joined in case.joined(base, gold, n) for m in joined]
    finest = task.finest(table for table, _ in members)
    members = [member for member in members if member[0] in finest]
    place, size = editor.place(ref), len(base.rows[ref.table])
    for member in members[:1] + members[-1:]:
        rows = task.grown(base.rows, [member], set(), len(base.rows[member[0]]))
        level = Variant(editor.filled(rows, ref, _LEVEL))
        for value, number in product(_OTHERS, range(0, size, 1 + size // ROWS_TRIED)):
            new = list(level.rows[ref.table])
            new[number] = replaced(new[number], {place: value})
            yield level, Variant({**level.rows, ref.table: new})
