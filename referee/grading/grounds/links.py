"""The answer joins by the wrong one of two keys, or does not rule out what the gold does.

A flight has an origin and a destination. The gold's column is pointed at other airports, and an
answer that reads the other column does not notice. Likewise, the rows that the gold rules others
out by are made to match its result.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from sqlglot import exp

from referee.engines import ColumnRef
from referee.engines.tokens import quote
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Reaction, Rejection
from referee.grading.question.task import QuestionTask, Variant, shows_nothing
from referee.hidden.analysis.syntax import branches
from referee.hidden.edits.reading import Reading
from referee.types import Ground

KEYS_TRIED = 8


def ignored(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    yield from _other_key(case, base)
    yield from _exclusions(case, gold, base)


def _other_key(case: Case, base: Variant) -> Iterator[Rejection]:
    task = case.task
    for ref, other in task.whole.remembered("sibling keys", partial(_siblings, task)):
        edited = other in case.reads and _ignored_when_pointed(case, base, ref)
        if edited and _is_settled(task, ref, other):
            reason = f"It ignores {ref.table}.{ref.column}, which the gold joins or picks by."
            yield Rejection(Ground.DATA, reason, edited.rows)


def _is_settled(task: QuestionTask, ref: ColumnRef, other: ColumnRef) -> bool:
    """Where the two agree on real rows, either may be meant unless the wording names the gold's."""
    if task.statement.tells_apart(other.column, ref.column):
        return False
    if shows_nothing(task.on_visible.rows):
        return True
    is_named = not task.statement.is_read or task.statement.tells_apart(ref.column, other.column)
    return is_named and not _goes_both_ways(task, ref, other)


def _siblings(task: QuestionTask) -> list[tuple[ColumnRef, ColumnRef]]:
    """Each key that the gold reads, with another in its table for the same parent."""
    editor = task.editor
    return [
        (ref, other)
        for ref in sorted(filter(editor.is_stored, task.gold_reads))
        for other in sorted(editor.linked(ref) - {ref})
        if other.table == ref.table and (ref.column,) not in task.real.schema.tables[ref.table].keys
    ]


def _goes_both_ways(task: QuestionTask, one: ColumnRef, other: ColumnRef) -> bool:
    """Whether the real rows hold every link in both directions."""
    source, a, b = (
        task.real.schema.tables[one.table].sql_name,
        quote(one.column),
        quote(other.column),
    )
    sql = f"SELECT {a}, {b} FROM {source} EXCEPT SELECT {b}, {a} FROM {source} LIMIT 1"
    return not task.rows_of(task.real.visible, sql)


def _exclusions(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task = case.task
    for select in gold.excluded if task.statement.states_absence() else ():
        ref = gold.names.column_ref(select.expressions[0].unalias())
        if not (ref and task.editor.is_stored(ref)) or task.editor.is_unique(ref):
            continue
        # A table's rows that are ruled out by their own names may as well be by their keys.
        source = _subtracted_from(gold, select)
        is_by_name = source in (None, ref) and not task.editor.is_key(ref)
        if not (is_by_name and case.gold_tables <= case.tables and gold.tested <= case.reads):
            edited = _ignored_when_pointed(case, base, ref, source)
            if edited and not stand_ins.for_rows(case, base):
                reason = f"It does not rule out rows by {ref.table}.{ref.column}."
                yield Rejection(Ground.DATA, reason, edited.rows)


def _subtracted_from(gold: Reading, select: exp.Select) -> ColumnRef | None:
    is_subtracted = isinstance(select.parent, exp.Except)
    first = branches(select.parent)[0].expressions[0] if select.parent and is_subtracted else None
    return gold.names.column_ref(first.unalias()) if first else None


def _ignored_when_pointed(
    case: Case, base: Variant, ref: ColumnRef, source: ColumnRef | None = None
) -> Variant | None:
    """The column is given other keys, several times. None if the answer ever notices."""
    editor = case.task.editor
    sources = [source] if source and editor.is_stored(source) else sorted(editor.linked(ref))
    keys = list(dict.fromkeys(key for each in sources for key in editor.values(base.rows, each)))

    def pointed(shift: int) -> Variant:
        """All at one key, unless they may not repeat."""
        others = cycle([*keys[shift:], *keys[:shift]] if editor.is_unique(ref) else [keys[shift]])
        new = dict(zip(editor.values(base.rows, ref), others, strict=False))
        return Variant(editor.changed(base.rows, ref, lambda old: new.get(old, old)))

    found = None
    for shift in range(0, len(keys), 1 + len(keys) // KEYS_TRIED):
        edited = base.remembered(("pointed", ref, shift), partial(pointed, shift))
        reaction = case.reaction(base, edited)
        if reaction in (Reaction.FOLLOWS, Reaction.DIFFERS):
            return None
        found = found or (edited if reaction is Reaction.IGNORES else None)
    return found
