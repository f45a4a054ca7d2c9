"""The answer's own result is arbitrary on the real rows, and matches the gold's by luck.

It takes one value from a subquery that has several, or from a column that varies in its group.
The engine picks one, so deleting that row changes the answer and leaves the gold as it was.
"""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from sqlglot import exp

from referee.engines.tokens import name_in
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import Variant
from referee.hidden.analysis.syntax import (
    OTHER_AGGREGATES,
    Node,
    aggregates,
    group_keys,
    is_scalar,
    own,
    raw,
    render,
    standalone,
)
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import without
from referee.hidden.edits.sample import joined_rows
from referee.types import Ground

ROWS_TRIED = 12
_FOLDS = frozenset(
    {"group", "count", "sum", "avg", "min", "max", "group_concat", "string_agg", *OTHER_AGGREGATES}
)
_COMPOUNDS = frozenset({"union", "all", "intersect", "except"})
_ENDS_KEYS = frozenset({"having", "window", "order", "limit"})


def on_real_rows(case: Case, gold: Reading, _: Variant) -> Iterator[Rejection]:
    # PostgreSQL refuses such a query.
    if not _may_be_arbitrary(case) or not case.task.real.visible.engine.allows_bare_columns:
        return
    for select in case.reading.selects if case.reading else ():
        reason = _arbitrary(case, select)
        if reason and case.reading and not any(_arbitrary(case, each) for each in gold.selects):
            for variant in filter(case.differs, _with_other_choices(case, case.reading, select)):
                yield Rejection(Ground.ARBITRARY, reason, variant.rows)


def _may_be_arbitrary(case: Case) -> bool:
    """Told from its tokens and its result's columns, so that most answers need not be parsed."""
    used = case.words
    inner = [place for place, word in enumerate(used) if word == "select"][1:]
    if any(used[n - 2 : n] != ["in", "("] and used[n - 1] not in _COMPOUNDS for n in inner):
        return True
    if _FOLDS.isdisjoint(used):
        return False
    after = dropwhile(lambda word: word != "group", used)
    keys = {name_in(word) for word in takewhile(lambda word: word not in _ENDS_KEYS, after)}
    plain = {column.origin.lower() for column in case.on_visible.columns if column.origin}
    return bool(inner) or "(" in keys or not plain <= keys


def _arbitrary(case: Case, select: exp.Select) -> str:
    """Why, if it is."""
    visible = case.task.real.visible
    is_tested = bool(select.parent and isinstance(select.parent.parent, exp.Exists))
    is_chosen = select.args.get("limit") or select.args.get("order")
    if is_scalar(select) and not (is_chosen or is_tested):
        sql = f"SELECT DISTINCT * FROM ({standalone(select)}) AS t LIMIT 2"
        if len(case.rows_of(visible, sql) or ()) > 1:
            return "It takes one value from a subquery that has several."
    if bare := _bare_outputs(select):
        asking = select.copy()
        counts = ", ".join(f"count(DISTINCT {render(column)})" for column in bare)
        asking.set("expressions", [*asking.expressions, raw(counts)])
        found = case.rows_of(visible, standalone(select, asking)) or ()
        if any(count > 1 for row in found for count in row[-len(bare) :] if isinstance(count, int)):
            return "It outputs a column that varies within its group."
    return ""


def _bare_outputs(select: exp.Select) -> list[Node]:
    """Beside a single MIN or MAX, SQLite takes them from the row that has it."""
    folded, keys = aggregates(select), {key.name.lower() for key in group_keys(select)}
    extremes = {render(node) for node in folded if isinstance(node, exp.Min | exp.Max)}
    if not (folded or keys) or len(extremes) == 1:
        return []
    outputs = (output.unalias() for output in select.expressions)
    return [
        o
        for o in outputs
        if isinstance(o, exp.Column) and o.name.lower() not in keys and not own(o, exp.Star)
    ]


def _with_other_choices(case: Case, answer: Reading, select: exp.Select) -> Iterator[Variant]:
    """The sample with the rows that the SELECT chooses among, less one of them at a time."""
    task = case.task
    found = joined_rows(task.real.visible, answer, select, ROWS_TRIED, case.rows_of)
    members = list(dict.fromkeys(member for joined in found for member in joined))
    rows = case.sample.rows
    new = [(table, row) for table, row in members if row not in rows.get(table, ())]
    rows = task.real.with_parents(rows, new, task.editor, task.rows_of)
    yield Variant(rows)
    for table, row in members:
        yield Variant(without(rows, table, [row]))
    # The engine's pick changes places with another, or gives it its children.
    ref = answer.names.column_ref(select.expressions[0].unalias())
    if ref and task.editor.is_stored(ref):
        chosen = {ref.table: [row for table, row in members if table == ref.table]}
        first, *others = task.editor.values(chosen, ref) or [None]
        for other in others:
            exchanged = task.editor.exchanged(rows, ref, first, other)
            yield Variant(exchanged)
            yield Variant({**exchanged, ref.table: rows[ref.table]})
