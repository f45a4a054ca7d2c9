"""Where the gold gives no rows, or only 0 or NULL, matching it shows nothing.

The other grounds then edit generated rows on which the gold has an answer. If the real tables are
empty or tiny, the answer must also give the gold's result on those rows as they are. If they are
well filled, the gold is likely at fault, and nothing more is asked.
"""

from collections.abc import Iterator
from itertools import chain

from referee.grading.grounds.case import Case, Rejection
from referee.grading.grounds.task import Task, Variant, shows_nothing
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, replaced, without
from referee.hidden.edits.sides import Sides
from referee.hidden.plain import plain_databases
from referee.spec import DatabaseSpec, TaskSpec
from referee.types import Ground

MOST_CONDITIONS = 24


def other_result(case: Case) -> Iterator[Rejection]:
    task = case.task
    if not shows_nothing(task.on_visible.rows):
        return
    reason = "The visible rows give the gold no answer, and on other rows the two differ."
    if all(map(task.real.is_small, case.gold_tables)):
        for variant in filter(case.differs, generated(case)):
            yield Rejection(Ground.RESULT, reason, variant.rows)
    for base in case.bases:
        if not case.has_answer(base) and _has_its_rows(case, base):
            yield Rejection(
                Ground.DATA, "It finds nothing where the gold has an answer.", base.rows
            )


def with_an_answer(case: Case) -> list[Variant]:
    """Rows on which the gold has an answer, and if possible the answer too.

    Real rows that are edited to meet the conditions come before generated ones.
    """
    found: list[Variant] = []
    for variant in chain(_from_real_rows(case), generated(case)):
        gold = case.task.result(variant)
        if gold and not shows_nothing(gold.rows):
            if case.has_answer(variant):
                return [variant]
            found.append(variant)
    return found[:1]


def generated(case: Case) -> Iterator[Variant]:
    task = case.task

    def made() -> list[Variant]:
        case.timer.check()
        key = task.key
        assert key.wording is not None
        database = DatabaseSpec(
            name="", sha256=key.databases[0], ddl="", invariants=key.wording.invariants
        )
        spec = TaskSpec(
            id="", question="", database=database, golds=(task.gold.sql,), clock=key.clock
        )
        return list(map(Variant, plain_databases(spec, task.real.path, task.gold.sql, task.limits)))

    yield from task.whole.remembered("generated", made)


def _has_its_rows(case: Case, base: Variant) -> bool:
    """Whether only the answer's own conditions can be why it finds nothing there."""
    if case.tables <= case.gold_tables or not (answer := case.reading):
        return True
    loosened = _loosened(answer)
    if (there := case.result(base, loosened)) and not shows_nothing(there.rows):
        return True
    # Its joins match no real rows either.
    real = case.rows_of(case.task.real.visible, f"SELECT * FROM ({loosened}) AS t LIMIT 1")
    return real is not None and shows_nothing(real)


def _from_real_rows(case: Case) -> Iterator[Variant]:
    task, tables = case.task, case.tables | case.gold_tables
    if not (gold := task.reading) or not (joining := Reading.of(_loosened(gold), task.names)):
        return

    def mended() -> Variant:
        rows = task.sample(joining, tables, case.gold_tables).rows()
        return _mended(case, rows, joining, gold.value_conditions)

    yield (variant := task.whole.remembered(("mended", tables), mended))
    if answer := case.reading:
        own = [c for c in answer.value_conditions if _may_stand_in(case, gold, c)]
        if own and (
            joining := Reading.of(answer.with_truths(dict.fromkeys(own, True)), task.names)
        ):
            yield _mended(case, variant.rows, joining, own[:MOST_CONDITIONS])


def _may_stand_in(case: Case, gold: Reading, condition: Condition) -> bool:
    """Whether a condition of the answer's is on other columns, and some real row meets it."""
    task, ref = case.task, condition.columns[0]
    kept = {each for tested in task.kept_keys(gold) for each in task.editor.linked(tested)}
    if not kept.isdisjoint(condition.columns) or not (test := condition.of_one_row(ref, {})):
        return False
    return bool(task.real.where(ref.table, render(test), 1, case.rows_of))


def _loosened(query: Reading) -> str:
    return query.with_truths(dict.fromkeys(query.value_conditions, True))


def _mended(case: Case, rows: Rows, joining: Reading, conditions: list[Condition]) -> Variant:
    """Some of the rows that `joining` keeps get a value for each condition that they miss."""
    task, numbers = case.task, range(len(joining.selects))
    found = [
        each
        for n in numbers
        for joined in case.joined(Variant(rows), joining, n)
        for each in joined
    ]
    places = {table: rows[table].index(row) for table, row in reversed(found) if row in rows[table]}
    for condition in conditions:
        sides = task.sides(condition, rows, case.rows_of)
        if sides and sides.ref.table in places:
            rows = _meeting(task, rows, sides, places[sides.ref.table])
    edited = [(table, rows[table][place]) for table, place in places.items()]
    for table, row in edited:
        rows = without(rows, table, [row])
    return Variant(task.real.with_parents(rows, edited, task.editor, task.rows_of))


def _meeting(task: Task, rows: Rows, sides: Sides, place: int) -> Rows:
    """With the row at this place meeting the condition."""
    editor, ref = task.editor, sides.ref
    column, old = editor.place(ref), rows[ref.table]
    wanted = sides.constants if sides.condition.is_equality else []
    value = [*filter(sides.holds_for, wanted), *sides.plainly(True)][0]
    if sides.holds_for(old[place][column]):
        return rows
    if editor.is_key(ref):
        return editor.exchanged(rows, ref, old[place][column], value)
    new = list(old)
    new[place] = replaced(old[place], {column: value})
    return {**rows, ref.table: new}
