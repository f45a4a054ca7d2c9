"""The answer lists its result: nothing that it outputs comes from the data.

Any rows on which the gold gives something else show that, so the plainest are tried: fewer of the
real ones, and then the same with other values.
"""

from collections.abc import Iterator

from sqlglot import exp

from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import Variant
from referee.hidden.analysis.syntax import branches
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, without
from referee.hidden.edits.values import shifted
from referee.types import Ground

ROWS_TRIED = 30
REASON = "It lists its result, and does not compute it from the data."


def as_constants(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    is_listed = not case.tables or (case.spells_its_result and _outputs_constants(case.reading))
    reads_in_a_function = case.gold_tables and not gold.selects
    if is_listed and (reads_in_a_function or not _outputs_constants(gold)):
        for variant in filter(case.differs, map(Variant, _plain_edits(case, gold, base.rows))):
            yield Rejection(Ground.DATA, REASON, variant.rows)


def without_parts(case: Case) -> Iterator[Rejection]:
    """For a gold that the parser refuses, or that has an answer on no rows that can be found."""
    if case.gold_tables and (not case.tables or case.lists()):
        for variant in filter(case.differs, map(Variant, _fewer_rows(case, case.sample.rows))):
            yield Rejection(Ground.DATA, REASON, variant.rows)


def _outputs_constants(query: Reading | None) -> bool:
    """One that picks among constants by a condition, as `iif(crew > 5, 'yes', 'no')`, does not."""
    if query is None or query.outputs:
        return False
    outputs = [output for select in branches(query.tree) for output in select.expressions]
    is_passed_on = any(output.find(exp.Column, exp.Star) for output in outputs)
    inner = [o for select in query.tree.find_all(exp.Select) for o in select.expressions]
    if is_passed_on:
        tested = {id(s) for c in query.conditions for s in c.test.find_all(exp.Select)}
        outputs = [output for output in inner if id(output.parent) not in tested]
    return not any(output.find(exp.Predicate, exp.Count, exp.Window) for output in outputs)


def _plain_edits(case: Case, gold: Reading, rows: Rows) -> Iterator[Rows]:
    editor = case.task.editor
    yield from _fewer_rows(case, rows)
    for ref in filter(editor.is_stored, gold.outputs):
        for old in editor.values(rows, ref)[:ROWS_TRIED]:
            yield editor.exchanged(rows, ref, old, shifted(old, 1))


def _fewer_rows(case: Case, rows: Rows) -> Iterator[Rows]:
    yield rows
    for table in sorted(case.gold_tables):
        yield from (without(rows, table, [row]) for row in rows[table][:ROWS_TRIED])
    yield from (without(rows, table, rows[table]) for table in sorted(case.gold_tables))
