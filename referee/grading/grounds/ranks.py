"""The answer does not rank by what the gold ranks by, or compares with a subquery's value.

That column's values are shuffled among the rows, several times. An answer fails if it mostly keeps
its old result, or gives the one from the other end.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from sqlglot import exp

from referee.engines import ColumnRef, Row
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Rejection
from referee.grading.question.series import Edit, mostly_missed, reactions
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, replaced
from referee.hidden.edits.values import Scale, shifted
from referee.types import Ground

SHUFFLES = 8
AGREEMENTS = 2
"""An answer that ranks by something else may pick the gold's row once by chance."""
_LEAST_RANKED = 3
_HEAVIEST = 2**60


def not_followed(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task, ordered = case.task, case.task.on_visible.ordered

    def is_another_ranking(ref: ColumnRef) -> bool:
        own = case.reading.ranks(ordered) if case.reading else ()
        return not task.editor.linked(ref).isdisjoint(own)

    for ref in base.remembered("ranks", lambda: gold.ranks(ordered)):
        if not task.editor.is_stored(ref):
            continue
        start = base.remembered(("rivals", ref), partial(_with_rivals, case, gold, base, ref))
        edits: list[Edit] = [
            partial(_shuffled, task, gold, start.rows, ref, seed) for seed in range(SHUFFLES)
        ]
        if task.editor.linked(ref).isdisjoint(case.reads):
            edits += _outliers(task, start.rows, ref)
        seen = reactions(case, start, ("rank", ref), edits, AGREEMENTS, gold.reversed)
        edited = mostly_missed(case, seen, partial(is_another_ranking, ref))
        is_held_to_it = edited and _is_asked(task, gold, ref) and not _may_count(case, gold, ref)
        if edited and is_held_to_it and not stand_ins.for_column(case, start, ref):
            reason = f"It does not rank by {ref.table}.{ref.column} as the gold does."
            yield Rejection(Ground.DATA, reason, edited.rows)


def _is_asked(task: QuestionTask, gold: Reading, ref: ColumnRef) -> bool:
    """An order that only the gold has is no ground. One that it needs on the real rows is asked."""
    if not task.statement.is_read or ref not in gold.sorted_by:
        return True
    if task.statement.names(ref.column):
        return task.statement.asks_for_rank or task.on_visible.ordered
    return task.statement.asks_for_rank and stand_ins.is_needed(task, gold.reversed())


def _may_count(case: Case, gold: Reading, ref: ColumnRef) -> bool:
    """In "the branch with the highest sales", the wording leaves open whether to sum or count."""
    statement, answer = case.task.statement, case.reading
    if not statement.is_read or statement.names(ref.column) or statement.asks_for_total:
        return False
    is_summed = any(ref in gold.names.column_refs(each) for each in gold.tree.find_all(exp.Sum))
    counted = (answer.tables_of(select) for select in answer.counted) if answer else ()
    return is_summed and any(t.name == ref.table for tables in counted for t in tables.values())


def _with_rivals(case: Case, gold: Reading, base: Variant, ref: ColumnRef) -> Variant:
    """With copies of the gold's rows, if it has too few to choose among."""
    task = case.task
    for number, select in enumerate(gold.selects):
        tables = [table.name for table in gold.tables_of(select).values()]
        if ref.table in tables and isinstance(select.args.get("order"), exp.Order):
            joined = case.joined(base, gold, number)
            ranked = {row for each in joined for table, row in each if table == ref.table}
            if joined and len(ranked) < _LEAST_RANKED:
                fresh = task.editor.keys_of([ref.table]) - task.kept_keys(gold, ref.table)
                fresh |= {r for r in gold.outputs if r.table == ref.table} - gold.tested
                return Variant(task.grown(base.rows, joined[0], fresh, _LEAST_RANKED))
    return base


def _outliers(task: QuestionTask, rows: Rows, ref: ColumnRef) -> list[Edit]:
    """One row at a time outweighs the rest: no shuffle may move a sum that has the most rows."""
    place, own = task.editor.place(ref), rows[ref.table]
    numbers = [row[place] for row in own]
    weight = sum(abs(number) for number in numbers if isinstance(number, int | float))
    if task.editor.is_key(ref) or not 0 < weight < _HEAVIEST:
        return []

    def with_outlier(outlier: Row) -> Rows:
        new = (replaced(row, {place: 2 * weight}) if row is outlier else row for row in own)
        return {**rows, ref.table: list(new)}

    return [partial(with_outlier, row) for row in own[:: 1 + len(own) // SHUFFLES]]


def _shuffled(
    task: QuestionTask, gold: Reading, rows: Rows, ref: ColumnRef, seed: int
) -> Rows | None:
    """Each row gets another value, and no two the same, as far as the column has enough."""
    editor, rng = task.editor, Random(seed)
    values = editor.values(rows, ref)
    if editor.is_key(ref) or ref in gold.tested or ref in gold.grouped:
        order = rng.sample(values, len(values))
        return editor.renamed(rows, ref, dict(zip(values, order, strict=True)))
    if not values:
        return None
    count = len(rows[ref.table])
    if Scale.of(values) and (len(values) < count or seed >= SHUFFLES // 2):
        # The later ones spread the values, in case other columns outweigh them.
        reach = 4 ** max(0, seed - SHUFFLES // 2 + 1)
        values += [shifted(rng.choice(values), by * reach) for by in range(1, 2 * count)]
        values = list(dict.fromkeys(values))
    drawn = iter(rng.sample(values * -(-count // len(values)), count))
    return editor.changed(rows, ref, lambda old: None if old is None else next(drawn))
