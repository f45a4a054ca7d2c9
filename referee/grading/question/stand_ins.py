"""Whether the real rows show that something else stands in for a part of the gold.

An edit of that part alone moves only the gold, so the answer seems to ignore it. Before a ground
rejects it, one of the `for_` functions here tries each way in which the real rows may excuse it.
"""

from collections.abc import Sequence
from functools import partial
from itertools import product

from referee.engines import ColumnRef, Result, Value
from referee.grading.question.case import Case, Reaction
from referee.grading.question.donors import goes_with_others, is_met_with_others
from referee.grading.question.named_rows import knows_the_row
from referee.grading.question.neighbours import agrees_when_varied
from referee.grading.question.redundancy import (
    FEWEST_ALIKE,
    copies_read,
    counts_rows_of,
    follows_from_the_joins,
    has_few_rows,
    is_implied,
)
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import shifted
from referee.wording.mentions import Mentions

_CHILDREN_TRIED = 8
_SPECIFIC_ROWS = 3
_SPECIFIC_DIGITS = 3


def for_condition(case: Case, base: Variant, sides: Sides) -> bool:
    gold, condition = case.task.reading, sides.condition
    assert gold is not None
    found = (
        any(_tests_a_copy(case, base, sides, copy) for copy in copies_read(case, sides.ref))
        or _counts_the_children(case, base, sides.ref)
        or _takes_another_path(case, base, sides)
        or _tests_a_namesake(case, base, sides)
        or is_implied(case, gold, condition, sides.ref, by_a_name=True)
        or knows_the_row(case, base, sides)
        or is_met_with_others(case, base, sides)
        or follows_from_the_joins(case, gold, condition, sides.ref)
    )
    picks_by_rank = bool(case.reading and case.reading.ranks(False) and not gold.ranks(False))
    if not found and (
        matches_beyond_chance(case, names_count=picks_by_rank)
        or (_reads_more(case) and agrees_when_varied(case))
    ):
        # If the real rows give that result without the condition, agreeing on them shows nothing.
        found = is_needed(case.task, gold.without(condition))
    case.has_stand_in |= found
    return found


def for_part(case: Case, sides: Sides) -> bool:
    """For a date that the answer tests in two columns, as `year = 2021` and the month of `day`.

    An edit of the date alone leaves the year as it was.
    """
    task, gold, answer, ref = case.task, case.task.reading, case.reading, sides.ref
    if not (gold and answer and ref in gold.tested and sides.candidates.are_times):
        return False
    texts = (str(v) for c in gold.value_conditions if ref in c.columns for v in c.literals)
    years = {text[:4] for text in texts if len(text) >= 4 and text[:4].isdecimal()}
    for other in answer.value_conditions:
        has_year = any(year in str(value) for year in years for value in other.literals)
        if has_year and gold.tested.isdisjoint(other.columns):
            without_it = answer.without(other)
            if not task.are_same(case.on_visible, case.run(task.real.visible, without_it)):
                return True
    return False


def for_column(case: Case, base: Variant, ref: ColumnRef) -> bool:
    task, gold, answer = case.task, case.task.reading, case.reading
    assert gold is not None
    found = follows_the_hint(case, base, [ref.column], []) or _counts_the_children(case, base, ref)
    found = found or any(case.depends_on(base, copy) for copy in copies_read(case, ref))
    found = found or _shows_what_is_named(case, ref) or goes_with_others(case, base, ref)
    if not found and case.reads - task.gold_reads:
        picks_by_condition = bool(answer and answer.tested - gold.tested)
        found = matches_beyond_chance(case, names_count=ref in gold.outputs or picks_by_condition)
    found = found or (_reads_more(case) and agrees_when_varied(case))
    case.has_stand_in |= found
    return found


def _tests_a_copy(case: Case, base: Variant, sides: Sides, copy: ColumnRef) -> bool:
    """Whether the answer follows when both columns get a value that fails the gold's condition."""
    editor, false = case.task.editor, sides.plainly(False)
    is_plain = editor.is_stored(copy) and not any(map(editor.is_key, (sides.ref, copy)))
    if false and is_plain and case.agrees(base):
        both = Variant(editor.filled(editor.filled(base.rows, sides.ref, false[0]), copy, false[0]))
        if (reaction := case.reaction(base, both)) in (Reaction.FOLLOWS, Reaction.IGNORES):
            return reaction is Reaction.FOLLOWS
    return case.depends_on(base, copy)


def _counts_the_children(case: Case, base: Variant, ref: ColumnRef) -> bool:
    """Whether the answer counts the rows whose number the gold reads from this column."""
    task = case.task
    for table in sorted(case.tables - case.gold_tables) if "count" in case.words else ():
        if counts_rows_of(task, ref, table) and not case.looks_up:
            rows = base.rows[table]
            some = rows[:: 1 + len(rows) // _CHILDREN_TRIED]
            more = (Variant(task.grown(base.rows, [(table, r)], set(), len(rows))) for r in some)
            return not all(task.are_same(case.result(base), case.result(each)) for each in more)
    return False


def _shows_what_is_named(case: Case, ref: ColumnRef) -> bool:
    """The answer outputs another column, which the wording names no less than the gold's."""
    task, gold, answer = case.task, case.task.reading, case.reading
    if not (gold and answer) or ref not in gold.outputs or task.real.is_small(ref.table):
        return False
    own = [other.column for other in answer.outputs if other not in gold.outputs]
    says_more = (Mentions(name).has_name(ref.column) for name in own)
    return any(says_more) or any(task.statement.names(name) for name in own)


def for_rows(case: Case, base: Variant, *, counts_too: bool = False) -> bool:
    """For a table that the gold counts or rules out by: the answer reads something else instead.

    One that `counts_too` may only have a join less.
    """
    if counts_too and _drops_single_children(case):
        return True
    answer = case.reading
    own = [*answer.outputs, *answer.ranks(True)] if answer else []
    for ref, table in product(own, sorted(case.gold_tables - case.tables)):
        if counts_rows_of(case.task, ref, table) and case.depends_on(base, ref):
            return not case.looks_up
    has_another_way = counts_too or _reads_more(case)
    return has_another_way and (matches_beyond_chance(case) or agrees_when_varied(case))


def _drops_single_children(case: Case) -> bool:
    """The answer counts the parents, where the gold joins an unnamed table with a row for each."""
    task, dropped = case.task, case.gold_tables - case.tables

    def is_single(table: str) -> bool:
        keys = (fk for fk in task.real.foreign_keys if fk.child == table)
        links = (fk.pairs[0][0] for fk in keys if fk.parent in case.tables)
        return any(len(task.real_values(ref)) == len(task.real.spread(table)) for ref in links)

    is_unnamed = task.statement.is_read and not any(map(task.statement.names, dropped))
    are_single = all(task.real.is_small(table) and is_single(table) for table in dropped)
    return bool(dropped) and is_unnamed and are_single


def _reads_more(case: Case) -> bool:
    """A table or a column that the gold does not, or one that it tests and the gold does not."""
    gold, answer = case.task.reading, case.reading
    picking = (each for each in answer.value_conditions if any(each.literals)) if answer else ()
    tests_more = gold and any(not gold.tested.issuperset(each.columns) for each in picking)
    return bool(case.tables - case.gold_tables or case.reads - case.task.gold_reads or tests_more)


def follows_the_hint(
    case: Case, base: Variant, columns: Sequence[str], constants: Sequence[Value]
) -> bool:
    """Whether the hint has none of the gold's part, and has a column that only the answer reads."""
    statement = case.task.statement
    if any(map(statement.hints_at, columns)) or any(map(statement.hint_has, constants)):
        return False
    own = case.reads - case.task.gold_reads
    hinted = (ref for ref in sorted(own) if ref.column and statement.hints_at(ref.column))
    return any(not case.task.editor.is_key(ref) and case.depends_on(base, ref) for ref in hinted)


def matches_beyond_chance(case: Case, *, names_count: bool = False) -> bool:
    """Whether the visible result is too particular to be hit by luck, and is not looked up."""
    rows = set(case.task.on_visible.rows)
    if case.looks_up or has_few_rows(case):
        return False
    cells = [cell for row in rows for cell in row]
    digits = (len(f"{cell:.6g}".strip("-0.")) for cell in cells if isinstance(cell, int | float))
    has_name = names_count and any(isinstance(cell, str) and len(cell) > 3 for cell in cells)
    is_specific = len(rows) >= _SPECIFIC_ROWS or max(digits, default=0) >= _SPECIFIC_DIGITS
    return (is_specific or has_name) and not case.lists()


def is_needed(task: QuestionTask, without_it: str) -> bool:
    """Whether the gold without one of its parts gives another result on the real rows."""
    own = Result(task.gold.columns, task.on_visible.rows)
    is_same = partial(task.allows_on_real_rows, without_it, own, ordered=task.on_visible.ordered)
    return not task.whole.remembered(("needless", without_it), is_same)


def _takes_another_path(case: Case, base: Variant, sides: Sides) -> bool:
    """The answer looks for the gold's keys in another table, and follows them all together."""
    task, gold, ref = case.task, case.task.reading, sides.ref
    if gold is None or ref.table in case.tables or not task.editor.is_key(ref):
        return False
    linked = task.editor.linked(ref)
    keys = [
        v for c in gold.value_conditions if not linked.isdisjoint(c.columns) for v in c.literals
    ]
    new = {key: next(task.editor.unused(base.rows, ref, shifted(key, 500)), key) for key in keys}
    edited = Variant(task.editor.renamed(base.rows, ref, new))
    return case.reaction(base, edited) is Reaction.FOLLOWS


def _tests_a_namesake(case: Case, base: Variant, sides: Sides) -> bool:
    """The answer looks for the value in another table's column of that name, which holds it too.

    A loan and its book may both have a `genre`. Either may be meant, unless only one is named.
    """
    task, answer, ref = case.task, case.reading, sides.ref
    sought = Mentions(" ".join(value for value in sides.constants if isinstance(value, str)))
    for own in answer.value_conditions if answer and sides.condition.is_equality else ():
        other, test = own.columns[0], own.of_one_row(own.columns[0], {})
        is_namesake = other != ref and other.column.lower() == ref.column.lower()
        is_sought = own.is_equality and any(map(sought.has, own.literals))
        if not (answer and test and is_namesake and is_sought):
            continue
        is_meant = task.statement.names(other.table) or not task.statement.names(ref.table)
        meeting = task.real.where(other.table, render(test), FEWEST_ALIKE, case.rows_of)
        either_way = (case.result(base, answer.with_truths({own: t})) for t in (True, False))
        if is_meant and len(meeting) == FEWEST_ALIKE and not task.are_same(*either_way):
            return task.statement.is_read
    return False
