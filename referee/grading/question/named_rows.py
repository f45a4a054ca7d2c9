"""Whether an answer picks the row that the gold names by its key, or by another of its names.

That row gets other keys and names. The gold's result then stays, and such an answer's does not.
"""

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.grading.question.case import Case
from referee.grading.question.redundancy import (
    FEWEST_ROWS,
    are_names,
)
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import shifted


def knows_the_row(case: Case, base: Variant, sides: Sides) -> bool:
    """The gold names a row, and the answer knows that row by its key or by another name."""
    task, gold, condition = case.task, case.task.reading, sides.condition
    assert gold is not None
    is_denial = isinstance(condition.test, exp.NEQ | exp.In) and not condition.is_equality
    if not (condition.is_equality or is_denial):
        return False
    naming = [condition, *(each for each in gold.value_conditions if each.is_equality)]
    names = {ref for each in naming for ref in each.columns if ref.table == sides.ref.table}
    holders = [sides.ref] if are_names(task, sorted(names)) else []
    # A foreign key names its parent.
    pairs = (fk.pairs[0] for fk in task.real.foreign_keys if len(fk.pairs) == 1)
    holders += [key for own, key in pairs if own == sides.ref and key.table in case.tables]
    values = [
        v for v in task.editor.values(base.rows, sides.ref) if sides.holds_for(v) != is_denial
    ]
    return any(_needs_another_name(case, base, holder, values) for holder in holders)


def _needs_another_name(case: Case, base: Variant, holder: ColumnRef, values: list[Value]) -> bool:
    """Whether the answer alone changes when the rows with these values get other names and keys."""
    task, gold, table = case.task, case.task.reading, holder.table
    assert gold is not None
    rows, place = base.rows, task.editor.place(holder)
    named = [row for row in rows[table] if row[place] in values]
    fixed = {each for ref in (*gold.tested, *gold.outputs) for each in task.editor.linked(ref)}
    for name in task.real.schema.tables[table].stored:
        ref = ColumnRef(table, name)
        is_read = not task.editor.linked(ref).isdisjoint(case.reads)
        old = {row[task.editor.place(ref)] for row in named} - {None}
        if is_read and ref not in fixed and _are_its_names(task, ref, old, len(named)):
            new = zip(
                sorted(old, key=str),
                task.editor.unused(rows, ref, shifted(min(old, key=str, default=0), 500)),
                strict=False,
            )
            rows = task.editor.renamed(rows, ref, dict(new))
    edited = Variant(rows)
    is_unmoved = task.allows(edited, task.result(base))
    return is_unmoved and not task.are_same(case.result(base), case.result(edited))


def _are_its_names(task: QuestionTask, ref: ColumnRef, values: set[Value], rows: int) -> bool:
    """Of so many rows: the column is one of names, or no other real row has these texts."""
    if are_names(task, [ref]):
        return True
    if (
        not all(isinstance(v, str) for v in values)
        or len(task.real.spread(ref.table)) < FEWEST_ROWS
    ):
        return False
    test = task.real.among(quote(ref.column), values)
    return len(task.real.where(ref.table, test, rows + 1, task.rows_of)) == rows
