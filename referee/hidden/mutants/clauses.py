"""Mutations of a gold's shape: joins, grouping, DISTINCT, order, LIMIT and set operations."""

from collections.abc import Iterator

from sqlglot import exp

from referee.hidden.analysis.syntax import Node, aggregates, group_keys, own, selected, sources
from referee.hidden.mutants.edits import Context, Edit, retyping, setting, verbatim
from referee.hidden.mutants.equivalence import is_set_valued


def clause_edits(node: Node, context: Context) -> Iterator[Edit]:
    if isinstance(node, exp.Select):
        yield from _distinct(node, context)
        yield from _grouping(node, context)
    elif isinstance(node, exp.Join):
        yield from _joins(node, context)
    elif isinstance(node, exp.Order):
        yield from _order(node, context)
    elif isinstance(node, exp.Limit | exp.Offset) and node.expression.is_int:
        query, count = node.parent, node.expression.to_py()
        if isinstance(node, exp.Offset) or (query and not is_set_valued(query)):
            for other in (count + 1, count - 1)[: 1 + (count > 1)]:
                yield verbatim("move a LIMIT", node.expression, str(other))
    elif isinstance(node, exp.SetOperation):
        yield from _set_operations(node, context)


def _distinct(select: exp.Select, context: Context) -> Iterator[Edit]:
    present = bool(select.args.get("distinct"))
    if _only_repeats(select, context):
        return
    # A curator should hear of a DISTINCT that only the visible rows make needless.
    if is_set_valued(select) or context.equivalence.rows_are_distinct(select, observed=not present):
        return
    if present:
        yield setting("drop DISTINCT", select, distinct=None)
    elif select.parent is None and not (context.lists_once and _shows_a_key(select, context)):
        yield setting("add DISTINCT", select, distinct=exp.Distinct())


def _only_repeats(query: Node, context: Context) -> bool:
    """Whether keeping or dropping this query's repeats changes nothing that decides a verdict."""
    return not context.repeats_decide and query.parent is None and not query.args.get("limit")


def _shows_a_key(select: exp.Select, context: Context) -> bool:
    outputs, equivalence = [output.unalias() for output in select.expressions], context.equivalence
    fixed = equivalence.decided(select, outputs)
    return any(
        (source_column[0], "*") in fixed
        for source_column in map(equivalence.source_column, outputs)
        if source_column
    )


def _grouping(select: exp.Select, context: Context) -> Iterator[Edit]:
    keys, equivalence = group_keys(select), context.equivalence
    if not keys:
        yield from _totalled(select, context)
        return
    for place, key in enumerate(keys):
        rest = keys[:place] + keys[place + 1 :]
        if equivalence.source_column(key) not in equivalence.decided(select, rest):
            group = exp.Group(expressions=[other.copy() for other in rest]) if rest else None
            yield setting("change the grouping", select, group=group)
    fixed = equivalence.decided(select, keys)
    shown = [
        o.unalias() for o in select.expressions if equivalence.source_column(o.unalias()) in fixed
    ]
    if shown and not equivalence.decided(select, shown).issuperset(
        filter(None, map(equivalence.source_column, keys))
    ):
        by_output = exp.Group(expressions=[output.copy() for output in shown])
        yield setting("change the grouping", select, group=by_output)


def _totalled(select: exp.Select, context: Context) -> Iterator[Edit]:
    """Whose rows add up to the most, where the single largest row is wanted."""
    order, outputs = select.args.get("order"), [out.unalias() for out in select.expressions]
    if not (order and select.args.get("limit")) or aggregates(select):
        return
    equivalence, top = context.equivalence, order.expressions[0]
    ref = context.names.column_ref(top.this)
    if not ref or not context.visible.column(ref).format.kind.is_number:
        return
    fixed = equivalence.decided(select, outputs)
    if all(map(equivalence.source_column, outputs)) and equivalence.source_column(top.this) not in {
        None,
        *fixed,
    }:
        total = top.copy()
        total.set("this", exp.Sum(this=top.this.copy()))
        group = exp.Group(expressions=[output.copy() for output in outputs])
        yield setting(
            "change the grouping", select, group=group, order=exp.Order(expressions=[total])
        )


def _joins(join: exp.Join, context: Context) -> Iterator[Edit]:
    select, equivalence, kind = join.parent, context.equivalence, "swap a join kind"
    if not isinstance(select, exp.Select) or not (join.args.get("using") or join.args.get("on")):
        return
    if isinstance(join.args.get("on"), exp.Boolean):
        return
    items = [source.alias_or_name.lower() for source in sources(select)]
    right, left = {items[(join.index or 0) + 1]}, set(items[: (join.index or 0) + 1])
    if join.side:
        if not equivalence.rejects_nulls(join, right) and not equivalence.always_finds(join, right):
            yield setting(kind, join, side=None, kind=None)
        return
    # Keeping the rows that a WHERE singles out, matched or not, is a fair reading and no mistake.
    if select.args.get("where") or not _shows_padding(select):
        return
    for side, padded in (("LEFT", right), ("RIGHT", left))[: 2 if len(items) == 2 else 1]:
        if not equivalence.always_finds(join, padded) and not equivalence.rejects_nulls(
            join, padded
        ):
            yield setting(kind, join, side=side, kind=None)


def _shows_padding(select: exp.Select) -> bool:
    """Rows padded with NULL never reach a top group, a HAVING or an ungrouped sum."""
    order = select.args.get("order")
    takes_top = select.args.get("limit") and order and order.expressions[0].args.get("desc")
    calls = [node for output in select.expressions for node in own(output, exp.AggFunc)]
    ignores_nulls = calls and not group_keys(select) and all(f.find(exp.Column) for f in calls)
    having = select.args.get("having")
    return not (takes_top or ignores_nulls or (having and having.find(exp.GT, exp.GTE)))


def _order(order: exp.Order, context: Context) -> Iterator[Edit]:
    holder = order.parent
    if isinstance(holder, exp.Query):
        if not holder.args.get("limit") and not (holder.parent is None and context.ordered):
            return
        if not _is_sorted_anyway(holder, order):
            yield setting("drop a sort key", holder, order=None)
    keys = [ordered.this for ordered in order.expressions]
    for place, ordered in enumerate(order.expressions):
        if (
            isinstance(holder, exp.Select)
            and place
            and _leaves_no_ties(holder, keys[:place], context)
        ):
            return
        descending = bool(ordered.args.get("desc"))
        yield setting("flip a sort", ordered, desc=not descending, nulls_first=descending)
        if place == 0 and len(keys) > 1:
            yield Edit("drop a sort key", ordered, lambda twin: twin.pop())


def _is_sorted_anyway(query: Node, order: exp.Order) -> bool:
    """Grouping, a window or a set operation may leave rows in this very order."""
    first = order.expressions[0]
    key = selected(query, first.this) if isinstance(query, exp.Select) else None
    by_window = any(w.args.get("order") == order for w in own(query, exp.Window))
    return by_window or (not first.args.get("desc") and key in [None, *group_keys(query)[:1]])


def _leaves_no_ties(select: exp.Select, keys: list[Node], context: Context) -> bool:
    """Whether these sort keys leave no ties for a later one to break."""
    keys = [selected(select, key) for key in keys]
    if groups := group_keys(select):
        fixed = context.equivalence.decided(select, keys)
        return all(key in keys or context.equivalence.source_column(key) in fixed for key in groups)
    return context.equivalence.identify_rows(select, keys)


def _set_operations(node: exp.SetOperation, context: Context) -> Iterator[Edit]:
    kind = "swap a set operation"

    if isinstance(node, exp.Intersect):
        yield setting("drop a branch", node, this=node.right)
        yield setting("drop a branch", node, expression=node.left)
    else:
        yield setting("drop a branch", node, expression=_emptied(node.right))
    if isinstance(node, exp.Union) and isinstance(node.left, exp.Select):
        yield setting("drop a branch", node, this=_emptied(node.left))
    if isinstance(node, exp.Union):
        labelled = any(output.unalias().is_string for output in node.right.expressions)
        is_harmless = labelled or is_set_valued(node) or _only_repeats(node, context)
        if not is_harmless and not _is_recursive(node.right):
            yield setting(kind, node, distinct=not node.args.get("distinct"))
    if node.args.get("distinct") and not _is_recursive(node.right):
        other_kind = exp.Intersect if isinstance(node, exp.Union) else exp.Union
        yield retyping(kind, node, other_kind)


def _is_recursive(query: Node) -> bool:
    cte = query.find_ancestor(exp.CTE)
    return bool(cte) and any(t.name == cte.alias for t in query.find_all(exp.Table) if cte)


def _emptied(query: Node) -> Node:
    return query.copy().where(exp.false()) if isinstance(query, exp.Select) else query
