"""Whether the real rows show that something else stands in for a part of the gold.

The gold says `time IS NOT NULL` and the answer `status = 'Finished'`. Editing the time alone moves
only the gold. So the edit is made again with the rest of a real row too, for several real rows: if
the answer then keeps up with the gold, the two go together in the data.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random

from referee.compare import matches
from referee.compare.gold import Gold
from referee.engines import ColumnRef, Result, Row, Value
from referee.engines.tokens import constant_in, quote
from referee.grading.question.case import Case, Reaction
from referee.grading.question.task import VISIBLE_STEPS, QuestionTask, Variant
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.rows import Rows, replaced
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import shifted
from referee.wording.mentions import Mentions

FEWEST_ROWS = 20
"""In a smaller table, two columns may go together by chance."""
FEWEST_ALIKE = 5
"""A value that fewer rows hold only names those rows."""
DONORS = 8
ROWS_COMPARED = 2_000
LEAST_AGREEMENT = 0.75
NAMES_SHARE = 0.8
"""A column of names has at least this many different values to a row."""
_SPECIFIC_ROWS = 3
_SPECIFIC_DIGITS = 3


def for_condition(case: Case, base: Variant, sides: Sides) -> bool:
    found = (
        _reads_a_copy(case, sides.ref)
        or _takes_another_path(case, base, sides)
        or _is_implied(case.task, sides)
        or _names_a_row(case, base, sides)
        or _is_met_with_others(case, base, sides)
    )
    gold = case.task.reading
    picks_by_rank = bool(
        gold and case.reading and case.reading.ranks(False) and not gold.ranks(False)
    )
    if not found and gold and matches_beyond_chance(case, names_count=picks_by_rank):
        condition = sides.condition
        found = is_needed(case.task, gold.with_truths({condition: not condition.is_alternative}))
    case.has_stand_in |= found
    return found


def for_column(case: Case, base: Variant, ref: ColumnRef) -> bool:
    task, gold, answer = case.task, case.task.reading, case.reading
    assert gold is not None
    found = follows_the_hint(case, [ref.column], []) or _reads_a_copy(case, ref)
    found = found or _shows_what_is_named(case, ref) or goes_with_others(case, base, ref)
    if not found and case.reads - task.gold_reads:
        picks_by_condition = bool(answer and answer.tested - gold.tested)
        found = matches_beyond_chance(case, names_count=ref in gold.outputs or picks_by_condition)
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


def for_rows(case: Case) -> bool:
    """For a table that the gold counts or rules out by: the answer reads something else instead."""
    reads_more = case.tables - case.gold_tables or case.reads - case.task.gold_reads
    return bool(reads_more) and matches_beyond_chance(case)


def goes_with_others(case: Case, base: Variant, ref: ColumnRef) -> bool:
    """Whether the answer keeps up with a column when whole rows take other rows' values."""
    task, rng, place = case.task, Random(0), case.task.editor.place(ref)
    donors = [row for row in task.real.spread(ref.table) if row[place] is not None]
    if len(donors) < FEWEST_ROWS or task.editor.is_unique(ref):
        return False
    count = len(base.rows[ref.table])
    draws = [rng.sample(donors * -(-count // len(donors)), count) for _ in range(DONORS)]
    variants = [_with_donors(case, base, [ref], base.rows[ref.table], draw) for draw in draws]
    return _mostly_agrees(case, [v for v in variants if not task.allows(v, task.result(base))])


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
    visible, own = task.real.visible, Result(task.gold.columns, task.on_visible.rows)
    if (other := task.run(visible, without_it)) is None:
        return True
    gold = Gold(without_it, task.on_visible.ordered, ignores_duplicates=True)
    allowed = gold.allowing(other, visible, clock=task.key.clock, steps=VISIBLE_STEPS)
    return not matches(allowed, own, task.key.comparison)


def _reads_a_copy(case: Case, ref: ColumnRef) -> bool:
    """Whether the answer reads a column that repeats this one: in its row, or in a joined row."""
    task, linked = case.task, case.task.editor.linked(ref)
    for own, other in product(sorted(linked), sorted(case.reads - task.gold_reads - linked)):
        for sql in _side_by_side(task, own, other):
            rows = task.rows_of(task.real.visible, f"{sql} LIMIT {ROWS_COMPARED}") or []
            values = {value for value, _ in rows if value is not None}
            # A few small numbers may be equal by chance, and a few words may not.
            is_evident = len(rows) >= FEWEST_ROWS or all(isinstance(v, str) for v in values)
            if len(values) > 1 and is_evident and all(a == b for a, b in rows):
                return True
    return False


def _side_by_side(task: QuestionTask, one: ColumnRef, other: ColumnRef) -> Iterator[str]:
    """A query for both columns: of one table, or along each foreign key between theirs."""
    first, second = (task.real.schema.tables[ref.table].sql_name for ref in (one, other))
    names = {one.table: "a", other.table: "b"}

    def named(ref: ColumnRef) -> str:
        return f"{names[ref.table]}.{quote(ref.column)}"

    start = f"SELECT {named(one)}, {named(other)} FROM {second} AS b"
    if one.table == other.table:
        yield start
    for fk in task.real.foreign_keys if one.table != other.table else ():
        if {fk.child, fk.parent} == {*names}:
            on = " AND ".join(f"{named(own)} = {named(key)}" for own, key in fk.pairs)
            yield f"{start} JOIN {first} AS a ON {on}"


def _takes_another_path(case: Case, base: Variant, sides: Sides) -> bool:
    """The answer looks for the gold's keys in another table, and follows them all together."""
    task, gold, ref = case.task, case.task.reading, sides.ref
    if gold is None or ref.table in case.tables or not task.editor.is_key(ref):
        return False
    linked = task.editor.linked(ref)
    keys = [
        v for c in gold.value_conditions if not linked.isdisjoint(c.columns) for v in c.literals
    ]
    new = {key: next(task.editor.unused(base.rows, ref, shifted(key, 500))) for key in keys}
    edited = Variant(task.editor.renamed(base.rows, ref, new))
    return case.reaction(base, edited) is Reaction.FOLLOWS


def _is_implied(task: QuestionTask, sides: Sides) -> bool:
    """Another of the gold's conditions picks the same real rows, or names one that meets this."""
    ref, real = sides.ref, task.real
    test = sides.condition.of_one_row(ref, {})
    if test is None or task.reading is None or len(real.spread(ref.table)) < FEWEST_ROWS:
        return False
    for other in task.reading.value_conditions:
        is_beside = other is not sides.condition and ref not in other.columns
        if is_beside and not other.is_alternative and (theirs := other.of_one_row(ref, {})):
            tests = (render(test), render(theirs), f"({render(test)}) AND ({render(theirs)})")
            counts = ", ".join(f"count(CASE WHEN {each} THEN 1 END)" for each in tests)
            source = real.schema.tables[ref.table].sql_name
            for own, others, both in (
                task.rows_of(real.visible, f"SELECT {counts} FROM {source}") or ()
            ):
                assert isinstance(own, int) and isinstance(both, int)
                is_name = both == 1 and other.is_equality and are_names(task, other.columns)
                if both == others and (is_name or both >= max(FEWEST_ALIKE, NAMES_SHARE * own)):
                    return True
    return False


def are_names(task: QuestionTask, columns: Sequence[ColumnRef]) -> bool:
    """Whether these columns of one table hardly ever repeat together, and are no mere numbers."""
    if not columns or not all(map(task.editor.is_stored, columns)):
        return False
    places, spread = list(map(task.editor.place, columns)), task.real.spread(columns[0].table)
    different = {tuple(row[place] for place in places) for row in spread}
    has_text = any(isinstance(cell, str) for name in different for cell in name)
    is_varied = len(different) >= NAMES_SHARE * len(spread)
    return is_varied and (has_text or (len(columns) == 1 and task.editor.is_key(columns[0])))


def _names_a_row(case: Case, base: Variant, sides: Sides) -> bool:
    """The gold names a row, and the answer knows that row by its key or by another name."""
    task, gold, table = case.task, case.task.reading, sides.ref.table
    assert gold is not None
    equalities = (each for each in gold.value_conditions if each.is_equality)
    names = [ref for each in equalities for ref in each.columns if ref.table == table]
    if sides.ref not in names or not are_names(task, names):
        return False
    rows, place = base.rows, task.editor.place(sides.ref)
    named = [row for row in rows[table] if sides.holds_for(row[place])]
    fixed = {each for ref in (*gold.tested, *gold.outputs) for each in task.editor.linked(ref)}
    for name in task.real.schema.tables[table].stored:
        ref = ColumnRef(table, name)
        is_read = not task.editor.linked(ref).isdisjoint(case.reads)
        if is_read and ref not in fixed and are_names(task, [ref]):
            old = {row[task.editor.place(ref)] for row in named} - {None}
            new = zip(
                sorted(old, key=str),
                task.editor.unused(rows, ref, shifted(min(old, key=str, default=0), 500)),
                strict=False,
            )
            rows = task.editor.renamed(rows, ref, dict(new))
    edited = Variant(rows)
    is_unmoved = task.allows(edited, task.result(base))
    return is_unmoved and not task.are_same(case.result(base), case.result(edited))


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
    """Not keys, the gold's other conditions, or a column in which the answer looks up rows."""
    task, gold = case.task, case.task.reading
    assert gold is not None
    table = task.real.schema.tables[columns[0].table]
    kept = {*gold.tested, *gold.counted_columns, *(ref for pair in gold.joins for ref in pair)}
    kept.update(ColumnRef(table.name, name) for key in table.keys for name in key)
    added = {c for c in map(constant_in, case.words) if not case.is_given(c)}
    for place, name in enumerate(table.stored):
        ref, values = ColumnRef(table.name, name), [r[place] for r in task.real.spread(table.name)]
        held = [*values, *(row[place] for row in case.sample.rows[table.name])]
        is_looked_up = any(values.count(c) < FEWEST_ALIKE for c in added.intersection(held))
        if ref in columns or not (ref in kept or is_looked_up):
            yield ref


def _mostly_agrees(case: Case, variants: Sequence[Variant]) -> bool:
    return bool(variants) and sum(map(case.agrees, variants)) >= LEAST_AGREEMENT * len(variants)
