"""The rows that the grounds edit: some on which the gold has an answer.

They are a sample of the real rows. If that gives the gold nothing, they are real rows that are
edited to meet its conditions, or else generated ones.
"""

import re
from collections.abc import Iterator
from itertools import chain

from sqlglot import exp

from referee.engines import Value
from referee.grading.question.case import Case
from referee.grading.question.task import QuestionTask, Variant, shows_nothing
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, replaced, without
from referee.hidden.edits.sides import Sides
from referee.hidden.plain import plain_databases
from referee.spec import DatabaseSpec, TaskSpec

MOST_CONDITIONS = 24


def base_of(case: Case) -> Variant | None:
    """None if the gold has an answer on no rows that can be found."""
    task = case.task
    if not shows_nothing(task.on_visible.rows) and task.has_answer(case.sample):
        return case.sample
    return _with_an_answer(case)


def _with_an_answer(case: Case) -> Variant | None:
    """Rows on which the gold has an answer, and if possible the answer too.

    Real rows that are edited to meet the conditions come before generated ones.
    """
    found: list[Variant] = []
    for variant in chain(_from_real_rows(case), generated(case)):
        if case.task.has_answer(variant):
            if case.has_answer(variant):
                return variant
            found.append(variant)
    return found[0] if found else None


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
        found = plain_databases(spec, task.real.path, task.gold.sql, task.limits)
        return [Variant(_in_the_golds_case(task, rows)) for rows in found]

    yield from task.whole.remembered("generated", made)


def _in_the_golds_case(task: QuestionTask, rows: Rows) -> Rows:
    """That `LIKE 'Mount%'` also finds 'mount' is a corner case."""
    for condition in task.reading.value_conditions if task.reading else ():
        test = condition.test
        ref = condition.names.column_ref(test.this) if isinstance(test, exp.Like) else None
        if not (ref and task.editor.is_stored(ref)):
            continue
        for part in re.findall(r"[^\W\d_]+", " ".join(map(str, condition.literals))):
            texts = (v for v in task.editor.values(rows, ref) if isinstance(v, str))
            new: dict[Value, Value] = {v: re.sub(part, part, v, flags=re.I) for v in texts}
            rows = task.editor.renamed(rows, ref, new)
    return rows


def _from_real_rows(case: Case) -> Iterator[Variant]:
    task, tables = case.task, case.tables | case.gold_tables
    if not (gold := task.reading) or not (joining := Reading.of(gold.loosened(), task.names)):
        return

    def mended() -> Variant:
        rows = task.sample(joining, tables, case.gold_tables).rows()
        return _mended(case, rows, joining, gold.value_conditions)

    yield (variant := task.whole.remembered(("mended", tables), mended))
    if answer := case.reading:
        own = [c for c in answer.value_conditions if _may_stand_in(case, gold, c)]
        without_them = own and answer.with_truths(dict.fromkeys(own, True))
        if without_them and (others := Reading.of(without_them, task.names)):
            yield _mended(case, variant.rows, others, own[:MOST_CONDITIONS])


def _may_stand_in(case: Case, gold: Reading, condition: Condition) -> bool:
    """Whether a condition of the answer's is on other columns, with a given or a real value."""
    task, ref = case.task, condition.columns[0]
    kept = {each for tested in task.kept_keys(gold) for each in task.editor.linked(tested)}
    if not kept.isdisjoint(condition.columns) or not (test := condition.of_one_row(ref, {})):
        return False
    is_given = any(condition.literals) and not case.added_constants(condition)
    return is_given or bool(task.real.where(ref.table, render(test), 1, case.rows_of))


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


def _meeting(task: QuestionTask, rows: Rows, sides: Sides, place: int) -> Rows:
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
