"""Mutations of what a gold computes: its columns, aggregates, windows and arithmetic."""

from collections.abc import Iterator

from sqlglot import exp

from referee.engines import ColumnRef
from referee.hidden.analysis.syntax import Node, group_keys, own, render, sources
from referee.hidden.mutants.edits import Context, Edit, replacing, retyping, setting, verbatim

AGGREGATES: dict[type[Node], tuple[type[Node], ...]] = {
    exp.Sum: (exp.Avg, exp.Max, exp.Count),
    exp.Avg: (exp.Sum, exp.Max),
    exp.Max: (exp.Min, exp.Avg),
    exp.Min: (exp.Max, exp.Avg),
}
WINDOW_FUNCTIONS: dict[type[Node], tuple[type[Node], ...]] = {
    exp.Rank: (exp.DenseRank, exp.RowNumber),
    exp.DenseRank: (exp.Rank, exp.RowNumber),
    exp.Lag: (exp.Lead,),
    exp.Lead: (exp.Lag,),
    exp.FirstValue: (exp.LastValue,),
    exp.LastValue: (exp.FirstValue,),
    exp.PercentRank: (exp.CumeDist,),
}
OPERATORS: dict[type[Node], type[Node]] = {exp.Add: exp.Sub, exp.Sub: exp.Add, exp.Mul: exp.Add}


def expression_edits(node: Node, context: Context) -> Iterator[Edit]:
    select = node.parent_select
    if select and isinstance(select.parent, exp.Exists) and not node.find_ancestor(exp.Where):
        return
    for other in WINDOW_FUNCTIONS.get(type(node), ()):
        yield retyping("swap a window function", node, other)
    if isinstance(node, exp.Column):
        yield from _columns(node, context)
    elif isinstance(node, (exp.Count, *AGGREGATES)) and select:
        yield from _aggregates(node, select, context)
    elif isinstance(node, exp.Window):
        yield from _windows(node)
    elif type(node) in OPERATORS:
        yield retyping("change arithmetic", node, OPERATORS[type(node)])
    elif isinstance(node, exp.Div):
        yield verbatim("change arithmetic", node, f"CAST({render(node)} AS INTEGER)")
    elif isinstance(node, exp.Coalesce | exp.Abs) or (
        isinstance(node, exp.Round) and not context.rounds
    ):
        yield replacing("drop a function", node, lambda twin: exp.paren(twin.this))
    elif isinstance(node, exp.TimeToStr) and node.args["format"].name == "%Y-%m":
        yield verbatim("change a date part", node, f"strftime('%Y-%d', {render(node.this)})")


def _columns(column: exp.Column, context: Context) -> Iterator[Edit]:
    source, select = context.names.source(column), column.parent_select
    table, ref = context.names.table(source), context.names.column_ref(column)
    counted = isinstance(column.parent, exp.Count) or column.find_ancestor(exp.Count)
    if not (table and ref and select and source):
        return
    kind, columns = _kind_of(ref, context), context.visible.tables[table.name].columns
    others = [
        n
        for n in columns
        if n != ref.column and _kind_of(ColumnRef(table.name, n), context) == kind
    ]
    if counted or isinstance(column.parent, exp.Group):
        # Any key counts, and groups, the same rows as any other.
        if isinstance(column.parent, exp.Count) or (counted and column.arg_key == "true"):
            return
        others = [n for n in others if not (columns[n].unique and columns[ref.column].unique)]
    is_joining = isinstance(column.parent, exp.EQ) and all(
        isinstance(side, exp.Column) for side in column.parent.flatten()
    )
    if is_joining:
        foreign_keys = context.visible.foreign_keys
        parents = {
            fk.parent for fk in foreign_keys if (ref.table, (ref.column,)) == (fk.child, fk.columns)
        }
        others = [
            fk.columns[0]
            for fk in foreign_keys
            if fk.child == table.name and fk.parent in parents and ref.column not in fk.columns
        ]
    if others:
        other = exp.column(context.rng.choice(others), source.alias_or_name, quoted=True)
        is_output = column.parent is select and column.arg_key == "expressions"
        named = (
            exp.alias_(other, column.name, quoted=True) if is_output and select.parent else other
        )
        yield replacing("swap a column", column, lambda _: named.copy())


def _kind_of(ref: ColumnRef, context: Context) -> object:
    kind = context.visible.column(ref).format.kind
    return kind.is_number or kind


def _aggregates(node: Node, select: Node, context: Context) -> Iterator[Edit]:
    kind, argument, equivalence = "swap an aggregate", node.this, context.equivalence
    if isinstance(argument, exp.Distinct):
        counted = argument.expressions[0]
        if not equivalence.identify_rows(select, [counted, *group_keys(select)], observed=False):
            yield setting("drop DISTINCT", node, this=counted)
        return
    for function in AGGREGATES.get(type(node), ()):
        yield verbatim(kind, node, render(function(this=argument.copy())))
    if isinstance(node.parent, exp.Window) or argument is None:
        return
    if isinstance(node, exp.Count) and (measure := _a_measure(select, context)):
        yield verbatim(kind, node, f"sum({measure})")
    if isinstance(node, exp.Count) and not isinstance(argument, exp.Star | exp.Literal):
        if equivalence.may_be_null(argument):
            yield setting(kind, node, this=exp.Star())
        if not isinstance(argument, exp.Column):
            return
    if isinstance(node, exp.Count | exp.Sum | exp.Avg):
        candidates = [argument] if argument.find(exp.Column) else _joining_columns(select)
        keys = group_keys(select)
        fixed = equivalence.decided(select, keys)
        for other in candidates:
            if equivalence.source_column(other) not in fixed and not equivalence.identify_rows(
                select, [other, *keys]
            ):
                yield setting("add DISTINCT", node, this=exp.Distinct(expressions=[other.copy()]))


def _a_measure(select: Node, context: Context) -> str | None:
    """A number that could be summed where rows should be counted."""
    inherited = {child for fk in context.visible.foreign_keys for child, _ in fk.pairs}
    measures = [
        render(exp.column(name, source.alias_or_name, quoted=True))
        for source in sources(select)
        if (table := context.names.table(source))
        for name, column in context.visible.tables[table.name].columns.items()
        if column.format.kind.is_number and len(column.sample_rows) > 2
        if name not in table.primary_key and ColumnRef(table.name, name) not in inherited
    ]
    return context.rng.choice(measures) if measures else None


def _joining_columns(select: Node) -> list[Node]:
    ons = [on for join in select.args.get("joins") or () if (on := join.args.get("on"))]
    return [column for on in ons for column in own(on, exp.Column)[:1]][:2]


def _windows(window: exp.Window) -> Iterator[Edit]:
    kind = "change a window"
    if window.args.get("partition_by"):
        yield setting(kind, window, partition_by=None)
    if window.args.get("order") and isinstance(window.this, (exp.Count, *AGGREGATES)):
        yield setting(kind, window, order=None, spec=None)
    frame = window.args.get("spec")
    if frame and isinstance(frame.args.get("start"), exp.Literal):
        yield setting(kind, window, spec=None)
