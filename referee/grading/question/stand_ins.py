"""Whether the real rows show that something else stands in for a part of the gold.

The gold says `time IS NOT NULL` and the answer `status = 'Finished'`. Editing the time alone moves
only the gold. So the edit is made again with the rest of a real row too, for several real rows: if
the answer then keeps up with the gold, the two go together in the data.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random

from sqlglot import exp

from referee.engines import ColumnRef, Result, Row, Value
from referee.engines.tokens import constant_in, quote
from referee.grading.question.case import Case, Reaction
from referee.grading.question.neighbours import agrees_when_varied
from referee.grading.question.redundancy import (
    FEWEST_ALIKE,
    FEWEST_ROWS,
    are_names,
    copies_read,
    follows_from_the_joins,
    is_implied,
)
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.rows import Rows, replaced
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import shifted
from referee.wording.mentions import Mentions

DONORS = 8
LEAST_AGREEMENT = 0.75
_SPECIFIC_ROWS = 3
_SPECIFIC_DIGITS = 3


def for_condition(case: Case, base: Variant, sides: Sides) -> bool:
    gold, condition = case.task.reading, sides.condition
    assert gold is not None
    found = (
        any(copies_read(case, sides.ref))
        or _takes_another_path(case, base, sides)
        or _tests_a_namesake(case, base, sides)
        or is_implied(case, gold, condition, sides.ref, by_a_name=True)
        or _names_a_row(case, base, sides)
        or _is_met_with_others(case, base, sides)
        or follows_from_the_joins(case, gold, condition, sides.ref)
    )
    picks_by_rank = bool(case.reading and case.reading.ranks(False) and not gold.ranks(False))
    if not found and matches_beyond_chance(case, names_count=picks_by_rank):
        found = is_needed(case.task, gold.with_truths({condition: not condition.is_alternative}))
    found = found or (_reads_more(case) and agrees_when_varied(case))
    case.has_stand_in |= found
    return found


def for_column(case: Case, base: Variant, ref: ColumnRef) -> bool:
    task, gold, answer = case.task, case.task.reading, case.reading
    assert gold is not None
    found = follows_the_hint(case, [ref.column], []) or any(copies_read(case, ref))
    found = found or _shows_what_is_named(case, ref) or goes_with_others(case, base, ref)
    if not found and case.reads - task.gold_reads:
        picks_by_condition = bool(answer and answer.tested - gold.tested)
        found = matches_beyond_chance(case, names_count=ref in gold.outputs or picks_by_condition)
    found = found or (_reads_more(case) and agrees_when_varied(case))
    case.has_stand_in |= found
    return found


def _shows_what_is_named(case: Case, ref: ColumnRef) -> bool:
    """The answer outputs another column, which the wording names no less than the gold's."""
    task, gold, answer = case.task, case.task.reading, case.reading
    if not (gold and answer) or ref not in gold.outputs or task.real.is_small(ref.table):
        return False
    own = [other.column for other in answer.outputs if other not in gold.outputs]
    says_more = (Mentions(name).has_name(ref.column) for name in own)
    return any(says_more) or any(task.statement.names(name) for name in own)


def for_rows(case: Case, *, counts_too: bool = False) -> bool:
    """For a table that the gold counts or rules out by: the answer reads something else instead.

    One that `counts_too` may only have a join less.
    """
    has_another_way = counts_too or _reads_more(case)
    return has_another_way and (matches_beyond_chance(case) or agrees_when_varied(case))


def _reads_more(case: Case) -> bool:
    """A table or a column that the gold does not, or one that it tests and the gold does not."""
    gold, answer = case.task.reading, case.reading
    picking = (each for each in answer.value_conditions if any(each.literals)) if answer else ()
    tests_more = gold and any(not gold.tested.issuperset(each.columns) for each in picking)
    return bool(case.tables - case.gold_tables or case.reads - case.task.gold_reads or tests_more)


def goes_with_others(case: Case, base: Variant, ref: ColumnRef) -> bool:
    """Whether the answer keeps up with a column when whole rows take other rows' values."""
    task, rng, place = case.task, Random(0), case.task.editor.place(ref)
    donors = [row for row in task.real.spread(ref.table) if row[place] is not None]
    if len(donors) < FEWEST_ROWS or task.editor.is_unique(ref):
        return False
    count = len(base.rows[ref.table])
    draws = [rng.sample(donors * -(-count // len(donors)), count) for _ in range(DONORS)]
    variants = [_with_donors(case, base, [ref], base.rows[ref.table], draw) for draw in draws]
    moved = (v for v in variants if not task.allows(v, task.result(base)))
    # Where the gold comes round to the answer's old result, the answer has shown nothing.
    return _mostly_agrees(case, [v for v in moved if not task.allows(v, case.result(base))])


def follows_the_hint(case: Case, columns: Sequence[str], constants: Sequence[Value]) -> bool:
    """Whether the hint has none of the gold's part, and has a column that only the answer reads."""
    statement = case.task.statement
    if any(map(statement.hints_at, columns)) or any(map(statement.hint_has, constants)):
        return False
    own = case.reads - case.task.gold_reads
    hinted = (ref for ref in own if ref.column and statement.hints_at(ref.column))
    return any(not case.task.editor.is_key(ref) for ref in hinted)


def matches_beyond_chance(case: Case, *, names_count: bool = False) -> bool:
    """Whether the visible result is too particular to be hit by luck, and is not looked up."""
    rows, real = set(case.task.on_visible.rows), case.task.real
    if case.looks_up or all(len(real.spread(name)) < FEWEST_ROWS for name in case.gold_tables):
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
        if not (answer and test and is_namesake and any(map(sought.has, own.literals))):
            continue
        is_meant = task.statement.names(other.table) or not task.statement.names(ref.table)
        meeting = task.real.where(other.table, render(test), FEWEST_ALIKE, case.rows_of)
        either_way = (case.result(base, answer.with_truths({own: t})) for t in (True, False))
        if is_meant and len(meeting) == FEWEST_ALIKE and not task.are_same(*either_way):
            return task.statement.is_read
    return False


def _names_a_row(case: Case, base: Variant, sides: Sides) -> bool:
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


def _is_met_with_others(case: Case, base: Variant, sides: Sides) -> bool:
    task, ref = case.task, sides.ref
    test = sides.condition.of_one_row(ref, {})
    if test is None or task.editor.is_unique(ref) or len(task.real.spread(ref.table)) < FEWEST_ROWS:
        return False
    place, rng = task.editor.place(ref), Random(0)
    meeting = [row for row in base.rows[ref.table] if sides.holds_for(row[place])]
    for truth in ("TRUE", "NOT TRUE"):
        found = task.real.where(ref.table, f"({render(test)}) IS {truth}", 2_000, task.rows_of)
        donors = rng.sample(found, min(DONORS, len(found)))
        columns = sides.condition.columns
        variants = [_with_donors(case, base, columns, meeting, [d] * len(meeting)) for d in donors]
        if not _mostly_agrees(case, variants):
            return False
    return True


def _with_donors(
    case: Case, base: Variant, columns: Sequence[ColumnRef], old: Sequence[Row], donors: list[Row]
) -> Variant:
    """Each `old` row takes a donor's values: in `columns`, and in all that may go with them."""
    task, table = case.task, columns[0].table
    places = [task.editor.place(ref) for ref in _companions(case, columns)]
    new = [
        (table, replaced(row, {place: donor[place] for place in places}))
        for row, donor in zip(old, donors, strict=True)
    ]
    gone = set(old)
    rest: Rows = {**base.rows, table: [row for row in base.rows[table] if row not in gone]}
    return Variant(task.real.with_parents(rest, new, task.editor, task.rows_of))


def _companions(case: Case, columns: Sequence[ColumnRef]) -> Iterable[ColumnRef]:
    """Not keys, what else the gold tests or groups by, or where the answer looks up rows."""
    task, gold = case.task, case.task.reading
    assert gold is not None
    table = task.real.schema.tables[columns[0].table]
    kept = {*gold.counted_columns, *(ref for pair in gold.joins for ref in pair)}
    kept.update(ColumnRef(table.name, name) for key in table.keys for name in key)
    for ref in (gold.tested | gold.grouped).difference(columns):
        kept.update((ref, *copies_read(case, ref)))
    added = {c for c in map(constant_in, case.words) if not case.is_given(c)}
    for place, name in enumerate(table.stored):
        ref, values = ColumnRef(table.name, name), [r[place] for r in task.real.spread(table.name)]
        held = [*values, *(row[place] for row in case.sample.rows[table.name])]
        is_looked_up = any(values.count(c) < FEWEST_ALIKE for c in added.intersection(held))
        if ref in columns or not (ref in kept or is_looked_up):
            yield ref


def _mostly_agrees(case: Case, variants: Sequence[Variant]) -> bool:
    return bool(variants) and sum(map(case.agrees, variants)) >= LEAST_AGREEMENT * len(variants)
