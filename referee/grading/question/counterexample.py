"""A few rows on which an answer and the gold differ, shrunk from an edit of the real rows."""

from math import inf

from msgspec.structs import asdict, replace

from referee.compare import matches
from referee.compare.display.contrast import contrast
from referee.compare.display.shown import show
from referee.engines import Column, QueryFailed, Result
from referee.engines.result import printable
from referee.engines.tokens import words
from referee.grading.question.case import Case
from referee.grading.question.task import SMALL_STEPS, QuestionTask, Variant, shows_nothing
from referee.hidden.edits.rows import Rows
from referee.hidden.edits.shrinking import shrunk
from referee.hidden.examine.timer import SearchTimer
from referee.types import Counterexample, Ground, TableRows

LARGEST_SHRUNK = 2_000
LONGEST_SHOWN_CAP = 25
"""No database with fewer rows than an answer's cap shows it, so a larger cap is not shrunk."""


def from_sample(task: QuestionTask, sql: str) -> Counterexample | None:
    """For an answer that fails on the visible database. None if a sample does not show that."""
    visible = task.real.visible
    if (result := task.run(visible, sql)) is None:
        return None
    case = Case(task, sql, result, visible.reads, SearchTimer(lambda _: None, inf), lambda: False)
    return from_rows(task, sql, case.sample.rows, Ground.RESULT)


def from_rows(task: QuestionTask, sql: str, rows: Rows, ground: Ground) -> Counterexample | None:
    """None if they do not differ there."""
    counts_repeats = ground in (Ground.RESULT, Ground.REPEATS)
    ignores_duplicates = task.on_visible.ignores_duplicates or not counts_repeats

    def results(rows: Rows) -> tuple[Variant, Result, Result | None] | None:
        """The gold's and the answer's, if they differ."""
        variant, database = Variant(rows), task.loader.load(rows)
        if database is None or (gold := task.result(variant)) is None:
            return None
        answer = task.run(database, sql)
        expected = replace(task.expected(variant), ignores_duplicates=ignores_duplicates)
        is_right = answer is not None and matches(expected, answer, task.key.comparison)
        return None if is_right else (variant, gold, answer)

    def kind(rows: Rows) -> tuple[bool, ...] | None:
        """What shrinking must keep, so that it ends with the same fault and not another."""
        if (found := results(rows)) is None:
            return None
        variant, gold, answer = found
        is_empty = [shows_nothing(result.rows) for result in (gold, answer) if result]
        return (*is_empty, task.expected(variant).cuts_a_tie)

    if (first := kind(rows)) is None:
        return None
    answer = (results(rows) or [None])[-1]
    is_cap = (
        ground is Ground.ADDITION
        and isinstance(answer, Result)
        and len(answer.rows) > LONGEST_SHOWN_CAP
        and "limit" in words(sql)
    )
    if not is_cap and sum(map(len, rows.values())) <= LARGEST_SHRUNK:
        rows = shrunk(rows, task.editor, task.real.foreign_keys, lambda r: kind(r) == first)
    members = [(table, row) for table, each in rows.items() for row in each]
    everywhere: Rows = dict.fromkeys(task.real.schema.tables, ())
    whole = task.real.with_parents(everywhere, members, task.editor, task.rows_of)
    found = results(whole) or results(rows)
    assert found is not None
    return _written(task, sql, found[0], ignores_duplicates)


def _written(
    task: QuestionTask, sql: str, variant: Variant, ignores_duplicates: bool
) -> Counterexample:
    expected = replace(task.expected(variant), ignores_duplicates=ignores_duplicates)
    database = task.loader.load(variant.rows)
    assert database is not None
    outcome: Result | QueryFailed
    try:
        outcome = database.run(sql, clock=task.key.clock, steps=SMALL_STEPS)
    except QueryFailed as failure:
        outcome = failure
    limits = replace(task.limits, shown_rows=LARGEST_SHRUNK, shown_bytes=task.limits.result_bytes)
    tables = []
    for name, table in task.real.schema.tables.items():
        if rows := variant.rows.get(name):
            columns = [Column(column, None, None) for column in table.stored]
            shown = show(Result(columns, list(rows)), replace(limits, shown_rows=len(rows)))
            tables.append(TableRows(printable(name), shown.columns, shown.rows))
    both = contrast(task.gold.columns, expected, outcome, task.key.comparison, limits)
    return Counterexample(**asdict(both), script=printable(database.dump()), tables=tuple(tables))
