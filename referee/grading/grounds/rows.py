"""The answer does not count the rows that the gold counts, or rules others out by.

Such a table gets more rows, and fewer. A join more or less is no ground, so it is enough for an
answer to follow one of the tables that the gold's count depends on.
"""

from collections.abc import Iterator
from functools import partial

from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Reaction, Rejection
from referee.grading.question.series import Edit, mostly_missed, reactions
from referee.grading.question.task import Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, without
from referee.types import Ground

MEMBERS_TRIED = 8
_FIRST_HALF, _SECOND_HALF, _ALL = (0, 1), (1, 2), (0, 2)


def not_followed(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    for number, select in enumerate(gold.selects):
        tables = case.task.finest(table.name for table in gold.tables_of(select).values())
        edited = None
        if select in gold.counted:
            edited = _not_counted(case, gold, base, number, tables)
            reason = f"It does not count the rows of {tables[0]}."
        elif select in gold.excluded and case.task.statement.states_absence():
            edits = [partial(_with_fewer, base.rows, table, _ALL) for table in tables]
            edited = mostly_missed(case, reactions(case, base, ("excluded", number), edits, 1))
            reason = f"It does not rule out rows by {tables[0]}."
        counts_too = select in gold.counted and _counts(case)
        if edited and not stand_ins.for_rows(case, base, counts_too=counts_too):
            yield Rejection(Ground.DATA, reason, edited.rows)


def _counts(case: Case) -> bool:
    return not {"count", "sum", "total"}.isdisjoint(case.words)


def _not_counted(
    case: Case, gold: Reading, base: Variant, number: int, finest: list[str]
) -> Variant | None:
    tables = list(dict.fromkeys([*finest, *sorted(ref.table for ref in gold.counted_columns)]))
    edits: list[Edit] = [partial(_with_more, case, gold, base, number, table) for table in tables]
    for part in (_FIRST_HALF, _SECOND_HALF):
        edits += [partial(_with_fewer, base.rows, table, part) for table in tables]
    if not _counts(case):
        # What agrees with a count by chance, as the greatest key does, follows some edits.
        seen = reactions(case, base, ("counted", number), edits, len(edits) + 1)
        return next(iter(seen[Reaction.IGNORES]), None)
    # It may count them by another route, and then needs at least some of them.
    edits += [partial(_with_fewer, base.rows, table, _ALL) for table in tables]
    enough = len(edits) + 1 if case.looks_up else 1
    return mostly_missed(case, reactions(case, base, ("counted", number), edits, enough))


def _with_more(case: Case, gold: Reading, base: Variant, number: int, table: str) -> Rows | None:
    """With copies of a row that the gold joins: enough to take the lead, if it is behind."""
    task, joined = case.task, case.joined(base, gold, number)
    members = [(name, row) for each in joined for name, row in each if name == table]
    fresh = {ref for ref in gold.counted_columns if ref.table == table} - gold.tested - gold.grouped
    fresh = {ref for ref in fresh if not task.editor.is_key(ref)}
    for member in members[::-1][:MEMBERS_TRIED]:
        grown = Variant(task.grown(base.rows, [member], fresh, len(members) + 1))
        if not task.allows(grown, task.result(base)):
            return grown.rows
    return None


def _with_fewer(rows: Rows, table: str, halves: tuple[int, int]) -> Rows:
    """Without the table's rows from one half to another."""
    start, stop = (len(rows[table]) * half // 2 for half in halves)
    return without(rows, table, rows[table][start:stop])
