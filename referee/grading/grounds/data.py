"""The answer does not follow the data: it ignores what the gold outputs, ranks by or counts.

A column gets new values, or a table more or fewer rows. An answer fails if the gold's result then
changes and its own does not.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from random import Random

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.grading.grounds import stand_ins
from referee.grading.grounds.case import Case, Reaction, Rejection
from referee.grading.grounds.task import Task, Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, without
from referee.hidden.edits.values import Scale, shifted
from referee.types import Ground

SHUFFLES = 8
AGREEMENTS = 2
"""An answer that ranks by something else may pick the gold's row once by chance."""
_LEAST_RANKED = 3
_HALVES = ((0, 1), (1, 2))
_Edit = Callable[[], Rows | None]


def not_followed(case: Case) -> Iterator[Rejection]:
    if gold := case.task.reading:
        for base in case.bases:
            yield from _outputs(case, gold, base)
            yield from _ranks(case, gold, base)
            yield from _rows(case, gold, base)


def _outputs(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task = case.task
    refs = list(filter(task.editor.is_stored, gold.outputs))
    untested = [ref for ref in refs if ref not in gold.tested]

    def renewed(refs: Iterable[ColumnRef]) -> Variant:
        rows = base.rows
        for ref in refs:
            rows = _with_new_values(task, rows, ref, keeps_repeats=ref in gold.grouped)
        return Variant(rows)

    together = base.remembered("outputs", partial(renewed, untested))
    if untested and case.reaction(base, together) is Reaction.FOLLOWS:
        refs = [ref for ref in refs if ref in gold.tested]
    for ref in refs:
        edited = base.remembered(("output", ref), partial(renewed, [ref]))
        if not task.has_answer(edited):
            continue
        reaction = case.reaction(base, edited)
        if reaction is Reaction.DIFFERS:
            # It may be another reading, but not if it has lost its rows with their old values.
            is_lost = not (task.editor.is_key(ref) or case.has_answer(edited)) and case.agrees(base)
            is_fair = not (is_lost or case.looks_up) or stand_ins.goes_with_others(case, base, ref)
        else:
            is_fair = reaction is not Reaction.IGNORES or stand_ins.for_column(case, base, ref)
        if not is_fair:
            reason = f"Its result does not follow the values of {ref.table}.{ref.column}."
            yield Rejection(Ground.DATA, reason, edited.rows)


def _ranks(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task, ordered = case.task, case.task.on_visible.ordered

    def is_another_ranking(ref: ColumnRef) -> bool:
        own = case.reading.ranks(ordered) if case.reading else ()
        return not task.editor.linked(ref).isdisjoint(own)

    for ref in base.remembered("ranks", lambda: gold.ranks(ordered)):
        if not task.editor.is_stored(ref):
            continue
        start = base.remembered(("rivals", ref), partial(_with_rivals, case, gold, base, ref))
        edits = [partial(_shuffled, task, gold, start.rows, ref, seed) for seed in range(SHUFFLES)]
        seen = _reactions(case, start, ("rank", ref), edits, AGREEMENTS, gold.reversed)
        edited = _mostly_missed(seen, partial(is_another_ranking, ref), case)
        if edited and _is_asked(task, gold, ref) and not stand_ins.for_column(case, start, ref):
            reason = f"It does not rank by {ref.table}.{ref.column} as the gold does."
            yield Rejection(Ground.DATA, reason, edited.rows)


def _is_asked(task: Task, gold: Reading, ref: ColumnRef) -> bool:
    """An order that only the gold has is no ground. One that it needs on the real rows is asked."""
    if not task.statement.is_read or ref not in gold.sorted_by:
        return True
    if task.statement.names(ref.column):
        return task.statement.asks_for_rank or task.on_visible.ordered
    return task.statement.asks_for_rank and stand_ins.is_needed(task, gold.reversed())


def _rows(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    """A join more or less is no ground, so it is enough to follow one of the counted tables."""
    task, counts = case.task, not {"count", "sum", "total"}.isdisjoint(case.words)
    for number, select in enumerate(gold.selects):
        tables = task.finest(table.name for table in gold.tables_of(select).values())
        edits: list[_Edit] = []
        if select in gold.counted:
            tables += [ref.table for ref in gold.counted_columns if ref.table not in tables]
            edits += [partial(_with_more, case, gold, base, number, table) for table in tables]
            edits += [partial(_with_fewer, base.rows, t, part) for t in tables for part in _HALVES]
            if counts:
                # It may count them by another route, and then needs at least some of them.
                edits += [partial(_with_fewer, base.rows, table, (0, 2)) for table in tables]
            reason = f"It does not count the rows of {tables[0]}."
        elif select in gold.excluded and task.statement.states_absence():
            edits += [partial(_with_fewer, base.rows, table, (0, 2)) for table in tables]
            reason = f"It does not rule out rows by {tables[0]}."
        if counts or select not in gold.counted:
            edited = _mostly_missed(
                _reactions(case, base, ("rows", number), edits, 1), lambda: True, case
            )
        else:
            # What agrees with a count by chance, as the greatest key does, follows some edits.
            seen = _reactions(case, base, ("rows", number), edits, len(edits) + 1)
            edited = next(iter(seen[Reaction.IGNORES]), None)
        if edited and not stand_ins.for_rows(case):
            yield Rejection(Ground.DATA, reason, edited.rows)


def _reactions(
    case: Case,
    base: Variant,
    name: object,
    edits: list[_Edit],
    enough: int,
    mistake: Callable[[], str] | None = None,
) -> dict[Reaction, list[Variant]]:
    """To each edit in turn. None is given if the answer follows `enough` of them."""
    seen: dict[Reaction, list[Variant]] = {reaction: [] for reaction in Reaction}
    for number, edit in enumerate(edits):
        edited = base.remembered((name, number), partial(_variant, edit))
        if edited and (mistake is None or case.task.has_answer(edited)):
            seen[case.reaction(base, edited, mistake)].append(edited)
        if len(seen[Reaction.FOLLOWS]) >= enough and (enough == 1 or not seen[Reaction.IGNORES]):
            return {reaction: [] for reaction in Reaction}
    return seen


def _variant(edit: _Edit) -> Variant | None:
    rows = edit()
    return Variant(rows) if rows else None


def _mostly_missed(
    seen: dict[Reaction, list[Variant]], may_differ: Callable[[], bool], case: Case
) -> Variant | None:
    """One of the edits that the answer does not follow, if those are most."""
    if seen[Reaction.DIFFERS] and may_differ() and not case.looks_up:
        return None
    missed = seen[Reaction.IGNORES] + seen[Reaction.DIFFERS]
    return missed[0] if len(missed) > 2 * len(seen[Reaction.FOLLOWS]) else None


def _with_new_values(task: Task, rows: Rows, ref: ColumnRef, *, keeps_repeats: bool) -> Rows:
    """A key or a group keeps its rows together. Any other column gets a value for each row."""
    editor = task.editor
    is_shared = keeps_repeats or editor.is_key(ref)
    linked = sorted(editor.linked(ref)) if is_shared else [ref]
    old = list(dict.fromkeys(v for each in linked for v in editor.values(rows, each)))
    column = task.real.schema.tables[ref.table].column(ref.column)
    closed = [*column.choices] if column else []
    closed = closed or ([False, True] if column and column.kind == "boolean" else [])
    if not closed and not editor.is_key(ref):
        real = editor.values({ref.table: task.real.spread(ref.table)}, ref)
        is_flag = len(real) == 2 and not task.real.is_small(ref.table)
        closed = real if is_flag or (len(real) > 1 and editor.checks(ref)) else []
    if closed:
        return editor.renamed(rows, ref, dict(zip(closed, [*closed[1:], closed[0]], strict=True)))
    used, rng = set[Value](old), Random(0)

    def another(value: Value) -> Value:
        if value is None:
            return None
        by = rng.randint(1, 40)
        while (new := shifted(value, by)) in used and by < 100 * len(used):
            by += rng.randint(1, len(used))
        used.add(new)
        return new

    if is_shared:
        return editor.renamed(rows, ref, {value: another(value) for value in old})
    return editor.changed(rows, ref, another)


def _with_rivals(case: Case, gold: Reading, base: Variant, ref: ColumnRef) -> Variant:
    """With copies of the gold's rows, if it has too few to choose among."""
    task = case.task
    for number, select in enumerate(gold.selects):
        tables = [table.name for table in gold.tables_of(select).values()]
        if ref.table in tables and isinstance(select.args.get("order"), exp.Order):
            joined = case.joined(base, gold, number)
            ranked = {row for each in joined for table, row in each if table == ref.table}
            if joined and len(ranked) < _LEAST_RANKED:
                fresh = task.editor.keys_of([ref.table]) - task.kept_keys(gold, ref.table)
                fresh |= {r for r in gold.outputs if r.table == ref.table} - gold.tested
                return Variant(task.grown(base.rows, joined[0], fresh, _LEAST_RANKED))
    return base


def _shuffled(task: Task, gold: Reading, rows: Rows, ref: ColumnRef, seed: int) -> Rows | None:
    """Each row gets another value, and no two the same, as far as the column has enough."""
    editor, rng = task.editor, Random(seed)
    values = editor.values(rows, ref)
    if editor.is_key(ref) or ref in gold.tested or ref in gold.grouped:
        order = rng.sample(values, len(values))
        return editor.renamed(rows, ref, dict(zip(values, order, strict=True)))
    if not values:
        return None
    count = len(rows[ref.table])
    if Scale.of(values) and (len(values) < count or seed >= SHUFFLES // 2):
        # The later ones spread the values, in case other columns outweigh them.
        reach = 4 ** max(0, seed - SHUFFLES // 2 + 1)
        values += [shifted(rng.choice(values), by * reach) for by in range(1, 2 * count)]
        values = list(dict.fromkeys(values))
    drawn = iter(rng.sample(values * -(-count // len(values)), count))
    return editor.changed(rows, ref, lambda old: None if old is None else next(drawn))


def _with_more(case: Case, gold: Reading, base: Variant, number: int, table: str) -> Rows | None:
    """With copies of the last of the table's rows that the gold joins: enough to take the lead."""
    task, joined = case.task, case.joined(base, gold, number)
    members = [(name, row) for each in joined for name, row in each if name == table]
    fresh = {ref for ref in gold.counted_columns if ref.table == table} - gold.tested - gold.grouped
    fresh = {ref for ref in fresh if not task.editor.is_key(ref)}
    return task.grown(base.rows, members[-1:], fresh, len(members) + 1) if members else None


def _with_fewer(rows: Rows, table: str, halves: tuple[int, int]) -> Rows:
    """Without the table's rows from one half to another."""
    start, stop = (len(rows[table]) * half // 2 for half in halves)
    return without(rows, table, rows[table][start:stop])
