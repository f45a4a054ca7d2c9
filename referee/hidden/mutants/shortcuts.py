"""Mutations that depend on the visible rows: copying what the gold looks up, or skipping some."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from referee.engines import ColumnRef, Row
from referee.engines.tokens import literal, quote
from referee.facts.profile.values import Kind
from referee.facts.templates.choices import Choices
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    conditions,
    group_keys,
    is_scalar,
    own,
    raw,
    render,
    sources,
    standalone,
)
from referee.hidden.mutants.edits import Context, Edit, setting, verbatim

LONGEST_LIST = 50
LONGEST_FITTED_LIMIT = 20
SHARES = 3


def listing(rows: list[Row], width: int) -> str:
    """A query that returns these rows and reads nothing."""
    if not rows:
        return f"SELECT {', '.join(['NULL'] * width)} WHERE 0"
    return "VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)


def shortcut_edits(node: Node, context: Context) -> Iterator[Edit]:
    if isinstance(node, exp.Query) and node.parent and node.find(exp.Table):
        if is_scalar(node) or node.parent.arg_key == "query":
            sql = f"SELECT DISTINCT * FROM ({standalone(node)}) AS own LIMIT {LONGEST_LIST + 1}"
            rows = context.visible.rows(sql)
            if rows and len(rows) <= LONGEST_LIST and not _looks_up_named(node, rows, context):
                yield verbatim("hard-code a subquery", node, listing(rows, len(rows[0])))
    elif isinstance(node, exp.EQ) and node.expression.is_string:
        yield from _ids(node, context)
    if isinstance(node, exp.Select):
        yield from _overlooked_rows(node, context)
        if node.parent is None:
            yield from _fitted_limit(node, context)


def _looks_up_named(query: Node, rows: list[Row], context: Context) -> bool:
    """Whether a subquery only finds the keys of rows that it names."""
    select = query.unnest()
    if not isinstance(select, exp.Select) or len(sources(select)) > 1:
        return False
    key = context.names.column_ref(select.expressions[0].unalias())
    tested = {ref for part in conditions(select) for ref in context.names.column_refs(part)}
    kept = [
        named.key.get(key.column)
        for named in context.named_rows
        if key and tested == {ColumnRef(key.table, column) for column in named.name}
    ]
    return all(row[0] is not None and row[0] in kept for row in rows)


def _fitted_limit(select: exp.Select, context: Context) -> Iterator[Edit]:
    equivalence, rows, keys = context.equivalence, context.visible_rows, group_keys(select)
    is_single = equivalence.identify_rows(select, []) or (aggregates(select) and not keys)
    if is_single or select.args.get("limit") or not 0 < rows <= LONGEST_FITTED_LIMIT:
        return
    if all(_is_open(key, context) for key in keys):
        yield setting("add a LIMIT", select, limit=exp.Limit(expression=exp.Literal.number(rows)))


def _is_open(key: Node, context: Context) -> bool:
    """Whether other data may well make more groups: a flag or a rating gets no new value."""
    ref = context.names.column_ref(key)
    closed = (fact.columns for fact in context.equivalence.facts if isinstance(fact, Choices))
    return bool(
        ref and frozenset({ref}) not in closed and len(context.visible.column(ref).sample_rows) > 2
    )


def _overlooked_rows(select: exp.Select, context: Context) -> Iterator[Edit]:
    """Stand-ins for any stray condition. Where one row wins, it takes three databases to see."""
    fixed = context.equivalence.decided(select, [], observed=False)
    aliases = [source.alias_or_name.lower() for source in sources(select)]
    named = {alias for alias in aliases if _is_named(select, alias, context)}
    for one, other in context.equivalence.equated(select):
        if one and other and {one[0], other[0]} & named:
            fixed |= {one, other}
    for source in sources(select):
        table, alias = context.names.table(source), source.alias_or_name
        if not table or (alias.lower(), "*") in fixed or alias.lower() in named:
            continue
        keys = (k for k in table.primary_key[:1] if (alias.lower(), k.lower()) not in fixed)
        numbered = (
            k
            for k in keys
            if context.visible.column(ColumnRef(table.name, k)).format.kind is Kind.INTEGER
        )
        key = f"{quote(alias)}.{quote(next(numbered, 'rowid'))}"
        for remainder in range(SHARES):
            rest = raw(f"coalesce(abs({key} % {SHARES}) <> {remainder}, TRUE)")
            yield Edit("overlook some rows", select, partial(_add_condition, rest))


def _add_condition(condition: Node, select: Node) -> None:
    assert isinstance(select, exp.Select)
    select.where(condition, copy=False)


def _is_named(select: exp.Select, alias: str, context: Context) -> bool:
    """Whether the query's conditions hold a FROM item to named rows, whose keys never change."""
    tested = {
        context.names.column_ref(column)
        for part in conditions(select)
        for column in own(part, exp.Column)
        if (context.equivalence.source_column(column) or ("",))[0] == alias
    }
    return any(
        named.key and tested.issuperset(ColumnRef(named.table, column) for column in named.name)
        for named in context.named_rows
    )


def _ids(equality: exp.EQ, context: Context) -> Iterator[Edit]:
    column = equality.this
    source = context.names.source(column) if isinstance(column, exp.Column) else None
    table = context.names.table(source)
    if not (source and table and len(table.primary_key) == 1):
        return
    key, condition = table.primary_key[0], f"{quote(column.name)} = {render(equality.expression)}"
    ids = [row[key] for row in context.visible.find(table.name, condition, limit=4)]
    if len(ids) == 1 and any(
        named.table == table.name and named.key.get(key) == ids[0] for named in context.named_rows
    ):
        return
    if key.lower() != column.name.lower() and 0 < len(ids) < 4 and isinstance(ids[0], int):
        sql = f"{quote(source.alias_or_name)}.{quote(key)} IN ({', '.join(map(literal, ids))})"
        yield verbatim("hard-code an id", equality, sql)
