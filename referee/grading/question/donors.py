"""Whether what an answer reads goes together, in the real rows, with what the gold reads.

The gold says `time IS NOT NULL` and the answer `status = 'Finished'`. Editing the time alone moves
only the gold. So the edit is made again with the rest of a real row, the donor, for several donors:
if the answer then keeps up with the gold, the two go together in the data.
"""

from collections.abc import Iterable, Sequence
from random import Random

from referee.engines import ColumnRef, Row
from referee.engines.tokens import constant_in
from referee.grading.question.case import Case
from referee.grading.question.redundancy import (
    FEWEST_ALIKE,
    FEWEST_ROWS,
    copies_read,
)
from referee.grading.question.task import Variant
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.rows import Rows, replaced
from referee.hidden.edits.sides import Sides

DONORS = 8
LEAST_AGREEMENT = 0.75
_ROWS_READ = 2_000


def goes_with_others(case: Case, base: Variant, ref: ColumnRef) -> bool:
    """Whether the answer keeps up with a column when whole rows take other rows' values."""
    task, rng, place = case.task, Random(0), case.task.editor.place(ref)
    donors = [row for row in task.real.spread(ref.table) if row[place] is not None]
    if len(donors) < FEWEST_ROWS or task.editor.is_unique(ref):
        return False
    rows, columns = base.rows[ref.table], list(_companions(case, [ref]))
    draws = [rng.sample(donors * -(-len(rows) // len(donors)), len(rows)) for _ in range(DONORS)]
    variants = (_with_donors(case, base, columns, rows, draw) for draw in draws)
    moved = (v for v in variants if not task.allows(v, task.result(base)))
    # Where the gold comes round to the answer's old result, the answer has shown nothing.
    return _mostly_agrees(case, [v for v in moved if not task.allows(v, case.result(base))])


def is_met_with_others(case: Case, base: Variant, sides: Sides) -> bool:
    """Whether it keeps up with a condition, for donors that meet it and for those that do not."""
    task, ref, tested = case.task, sides.ref, sides.condition.columns
    test = sides.condition.of_one_row(ref, {})
    if test is None or task.editor.is_unique(ref) or len(task.real.spread(ref.table)) < FEWEST_ROWS:
        return False
    place, rng = task.editor.place(ref), Random(0)
    meeting = [row for row in base.rows[ref.table] if sides.holds_for(row[place])]
    wanted = (f"({render(test)}) IS {truth}" for truth in ("TRUE", "NOT TRUE"))
    found = (task.real.where(ref.table, each, _ROWS_READ, task.rows_of) for each in wanted)
    groups = [rng.sample(rows, min(DONORS, len(rows))) for rows in found]

    def keeps_up(columns: list[ColumnRef], donors: list[Row]) -> bool:
        variants = [_with_donors(case, base, columns, meeting, [d] * len(meeting)) for d in donors]
        return _mostly_agrees(case, variants)

    # Then one at a time, since the others may stand in for other conditions.
    companions = list(_companions(case, tested))
    alone = ([*tested, each] for each in companions if each in case.reads and each not in tested)
    return any(
        all(keeps_up(columns, donors) for donors in groups) for columns in (companions, *alone)
    )


def _with_donors(
    case: Case, base: Variant, columns: Sequence[ColumnRef], old: Sequence[Row], donors: list[Row]
) -> Variant:
    """Each `old` row takes a donor's values in these columns."""
    task, table = case.task, columns[0].table
    places = [task.editor.place(ref) for ref in columns if task.editor.is_stored(ref)]
    new = [
        (table, replaced(row, {place: donor[place] for place in places}))
        for row, donor in zip(old, donors, strict=True)
    ]
    gone = set(old)
    rest: Rows = {**base.rows, table: [row for row in base.rows[table] if row not in gone]}
    return Variant(task.real.with_parents(rest, new, task.editor, task.rows_of))


def _companions(case: Case, columns: Sequence[ColumnRef]) -> Iterable[ColumnRef]:
    """These columns, and all that may go with them.

    Not keys, what else the gold tests or groups by, or where the answer looks up rows.
    """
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
