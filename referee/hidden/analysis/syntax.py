"""A gold as a tree, and the parts of its queries."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.errors import ErrorLevel, SqlglotError
from sqlglot.generator import Generator

from referee.engines import Engine, engine_for
from referee.spec import ENGINE_NAMES

Node = exp.Expr
POSITIONAL = (exp.RowNumber, exp.Lag, exp.Lead, exp.Ntile, exp.NthValue)
OTHER_AGGREGATES = ("total", "json_group_array", "json_group_object")
_DIALECT = "dialect"
_UNMARKED = "sqlite"
"""The dialect of a tree that names none."""
_NODES_ASKED = 6
"""A node that was added to a tree does not know its dialect, but those below it do."""


def parse(sql: str, dialect: str = "sqlite") -> Node | None:
    """The tree remembers its dialect, in which `render` writes it or any part of it."""
    engine = engine_of(dialect)
    try:
        trees = sqlglot.parse(engine.for_parser(sql), read=dialect)
    except (SqlglotError, RecursionError):
        return None
    tree = in_dialect(engine.in_common_forms(trees[0]), dialect) if trees and trees[0] else None
    query = tree.expression if isinstance(tree, exp.Create) else tree
    return query if isinstance(query, exp.Query) else None


@cache
def engine_of(dialect: str) -> Engine:
    """The engine that sqlglot calls so."""
    return next(e for e in map(engine_for, ENGINE_NAMES) if e.sqlglot_dialect == dialect)


def in_dialect(tree: Node, dialect: str) -> Node:
    """Make a tree that was put together by hand remember its dialect."""
    for node in tree.dfs() if dialect != _UNMARKED else ():
        node.meta[_DIALECT] = dialect
    return tree


def render(tree: Node, *, spent: bool = False, dialect: str = "") -> str:
    """Rendering may alter a tree, so it is copied first unless it is of no more use."""
    return _writer(dialect or dialect_of(tree)).generate(tree, copy=not spent)


def dialect_of(tree: Node) -> str:
    first = islice(tree.dfs(), _NODES_ASKED)
    return next((node.meta[_DIALECT] for node in first if _DIALECT in node.meta), _UNMARKED)


@cache
def _writer(dialect: str) -> Generator:
    found = Dialect.get_or_raise(dialect)
    writer: Generator = found.generator(comments=False, unsupported_level=ErrorLevel.IGNORE)
    return writer


def own(select: Node, *kinds: type[Node]) -> list[Node]:
    """The nodes of these kinds that belong to this query rather than to one nested in it."""
    nodes = select.dfs(prune=lambda node: node is not select and isinstance(node, exp.Query))
    return [node for node in nodes if isinstance(node, kinds)]


def is_aggregate(node: Node) -> bool:
    """Whether the node aggregates a group's rows, as opposed to a window's or its arguments."""
    holder = node.parent.parent if isinstance(node.parent, exp.Filter) else node.parent
    if isinstance(holder, exp.Window) and node.arg_key == "this":
        return False
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in OTHER_AGGREGATES
    return isinstance(node, exp.AggFunc)


def aggregates(select: Node) -> list[Node]:
    return [node for node in own(select, exp.Func) if is_aggregate(node)]


def sources(select: Node) -> list[Node]:
    holders = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [holder.this for holder in holders if holder]


def branches(query: Node) -> list[exp.Select]:
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return branches(query.left) + branches(query.right)
    return [query] if isinstance(query, exp.Select) else []


def conjuncts(condition: Node | None) -> list[Node]:
    if condition is None:
        return []
    if isinstance(condition, exp.Where | exp.Having | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [condition]


def conditions(select: Node) -> list[Node]:
    """What every joined row must meet, in WHERE or in an ON."""
    ons = [join.args.get("on") for join in select.args.get("joins") or ()]
    return [part for holder in (select.args.get("where"), *ons) for part in conjuncts(holder)]


def selected(select: Node, key: Node) -> Node:
    """The expression behind a key of ORDER BY or GROUP BY, which may be a position or an alias."""
    outputs: list[Node] = select.expressions
    if key.is_int and 0 < int(key.name) <= len(outputs):
        return outputs[int(key.name) - 1].unalias()
    if isinstance(key, exp.Column) and not key.table:
        for output in outputs:
            if output.alias.lower() == key.name.lower():
                return output.unalias()
    return key


def group_keys(select: Node) -> list[Node]:
    group = select.args.get("group")
    return [selected(select, key) for key in group.expressions] if group else []


def keys_of_position(window: Node) -> list[Node]:
    """A window's partition and sort keys, if its result depends on how their ties are broken."""
    frame, order = window.args.get("spec"), window.args.get("order")
    by_rows = frame and str(frame.args.get("kind")).upper() == "ROWS"
    if not order or not (by_rows or isinstance(window.this, POSITIONAL)):
        return []
    return [*window.args.get("partition_by", ()), *(key.this for key in order.expressions)]


def enclosing(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def with_outputs(select: Node, outputs: list[Node], *, without: tuple[str, ...] = ()) -> Node:
    """A copy with more output columns, which unlike ORDER BY cannot use the others' aliases."""
    copy = select.copy()
    for output in outputs:
        expanded = output.transform(
            lambda node: selected(select, node).copy() if isinstance(node, exp.Column) else node
        )
        copy.append("expressions", expanded)
    for clause in without:
        copy.set(clause, None)
    return copy


def raw(sql: str) -> Node:
    """A node that renders as this text."""
    return exp.Var(this=sql)


def is_scalar(query: Node) -> bool:
    holder = query.parent
    if not isinstance(holder, exp.Subquery) or holder.arg_key == "query":
        return False
    return not isinstance(holder.parent, exp.From | exp.Join | exp.Query) or (
        holder.arg_key == "expressions"
    )


def standalone(query: Node, rewritten: Node | None = None) -> str:
    """The SQL of a nested query, or of a rewritten copy, with the CTEs that it can see."""
    copy = rewritten or query.copy()
    holders = [holder for holder in (query, *enclosing(query)) if isinstance(holder, exp.Query)]
    ctes = {cte.alias.lower(): cte for holder in reversed(holders) for cte in holder.ctes}
    copy.set("with_", None)
    prefix = f"WITH RECURSIVE {', '.join(map(render, ctes.values()))} " if ctes else ""
    return prefix + render(copy, spent=True)
