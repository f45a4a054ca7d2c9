"""The answer does not follow the values that the gold outputs or aggregates.

Such a column gets new values. An answer fails if the gold's result then changes and its own does
not, or if it only finds its rows under their old values.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from random import Random

from referee.engines import ColumnRef, Value
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Reaction, Rejection
from referee.grading.question.donors import goes_with_others
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows
from referee.hidden.edits.values import shifted
from referee.types import Ground


def not_followed(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task = case.task
    refs = list(filter(task.editor.is_stored, gold.outputs))
    untested = [ref for ref in refs if ref not in gold.tested]

    def renewed(refs: Iterable[ColumnRef]) -> Variant:
        rows = base.rows
        for ref in refs:
            rows = _with_new_values(task, rows, ref, keeps_repeats=ref in gold.grouped)
        return Variant(rows)

    together = base.remembered("outputs", partial(renewed, untested))
    if untested and case.reaction(base, together) is Reaction.FOLLOWS:
        refs = [ref for ref in refs if ref in gold.tested]
    for ref in refs:
        edited = base.remembered(("output", ref), partial(renewed, [ref]))
        if not task.has_answer(edited):
            continue
        reaction = case.reaction(base, edited)
        if reaction is Reaction.DIFFERS:
            # It may be another reading, but not if it has lost its rows with their old values.
            is_lost = not (case.has_answer(edited) or _is_key(case, ref)) and case.agrees(base)
            is_fair = not (is_lost or case.looks_up) or goes_with_others(case, base, ref)
        else:
            is_fair = reaction is not Reaction.IGNORES or stand_ins.for_column(case, base, ref)
        if not is_fair:
            reason = f"Its result does not follow the values of {ref.table}.{ref.column}."
            yield Rejection(Ground.DATA, reason, edited.rows)


def _is_key(case: Case, ref: ColumnRef) -> bool:
    """In the schema, or in a join of either query."""
    joins = case.reading.joins if case.reading else ()
    return case.task.editor.is_key(ref) or any(ref in pair and len({*pair}) > 1 for pair in joins)


def _with_new_values(
    task: QuestionTask, rows: Rows, ref: ColumnRef, *, keeps_repeats: bool
) -> Rows:
    """A key or a group keeps its rows together. Any other column gets a value for each row."""
    editor = task.editor
    is_shared = keeps_repeats or editor.is_key(ref)
    linked = sorted(editor.linked(ref)) if is_shared else [ref]
    old = list(dict.fromkeys(v for each in linked for v in editor.values(rows, each)))
    column = task.real.schema.tables[ref.table].column(ref.column)
    closed: list[Value] = [*column.choices] if column else []
    closed = closed or ([False, True] if column and column.kind == "boolean" else [])
    if not closed and not editor.is_key(ref):
        real = task.real_values(ref)
        is_flag = len(real) == 2 and not task.real.is_small(ref.table)
        closed = real if is_flag or (len(real) > 1 and editor.checks(ref)) else []
    if closed:
        return editor.renamed(rows, ref, dict(zip(closed, [*closed[1:], closed[0]], strict=True)))
    used, rng = set[Value](old), Random(0)

    def another(value: Value) -> Value:
        if value is None:
            return None
        by = rng.randint(1, 40)
        while (new := shifted(value, by)) in used and by < 100 * len(used):
            by += rng.randint(1, len(used))
        used.add(new)
        return new

    if is_shared:
        return editor.renamed(rows, ref, {value: another(value) for value in old})
    return editor.changed(rows, ref, another)
