"""Probes that find data on which a gold has more than one fair answer."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from sqlglot import exp

from referee.compare.gold import Runner
from referee.engines import QueryFailed, Row
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    branches,
    conditions,
    dialect_of,
    enclosing,
    engine_of,
    group_keys,
    is_aggregate,
    is_scalar,
    keys_of_position,
    own,
    raw,
    render,
    selected,
    standalone,
    with_outputs,
)


class Ambiguity(Enum):
    TIE_AT_LIMIT = auto()
    TIE_IN_WINDOW = auto()
    TIE_AT_EXTREME = auto()
    NULL_WINS = auto()
    SEVERAL_ROWS = auto()
    BARE_COLUMN = auto()
    NO_ROWS = auto()
    # The rest are fair on a hidden database if the visible one shows them too.
    NULL_SORTS_FIRST = auto()
    NULL_IN_LIST = auto()
    SHARED_EXTREME = auto()
    ZERO_DIVISOR = auto()
    NULL_IN_AVERAGE = auto()
    MISSING_TERM = auto()

    @property
    def is_fair_if_visible(self) -> bool:
        return self.value >= Ambiguity.NULL_SORTS_FIRST.value


@dataclass(frozen=True)
class Probe:
    ambiguity: Ambiguity
    sql: str
    test: Callable[[list[Row]], bool] = bool

    def fires(self, database: Runner, clock: str, steps: int) -> bool:
        """A probe of a correlated subquery cannot run on its own, and so never fires."""
        try:
            return self.test(database.run(self.sql, clock=clock, steps=steps).rows)
        except QueryFailed:
            return False


def probes(gold: Node) -> list[Probe]:
    found: list[Probe] = []
    for query in gold.find_all(exp.Select, exp.SetOperation):
        if not isinstance(query.parent, exp.Exists):
            found += _of_order(query)
            found += _of_subquery(query)
        if isinstance(query, exp.Select):
            found += _of_aggregates(query)
            found += _of_windows(query)
            found += _of_distinct_on(query)
            found += _of_extremes(query)
    return found


def group_size_probes(gold: Node) -> Iterator[str]:
    """For each grouping that aggregates, a query for its groups of several rows."""
    for select in gold.find_all(exp.Select):
        if group_keys(select) and aggregates(select):
            large_groups = with_outputs(select, [], without=("having", "order", "limit", "offset"))
            large_groups.set("having", exp.Having(this=raw("count(*) > 1")))
            yield standalone(select, large_groups) + " LIMIT 1"


def _of_order(query: Node) -> Iterator[Probe]:
    order, limit, offset = (query.args.get(name) for name in ("order", "limit", "offset"))
    keys = [ordered.this for ordered in order.expressions] if order else []
    if isinstance(query, exp.Select):
        keyed = with_outputs(query, [selected(query, key) for key in keys])
        places = list(range(-len(keys), 0))
    else:
        keyed, places = query.copy(), _positions(query, keys)
    cuts = [clause.expression for clause in (offset, limit) if clause]
    if not cuts and places and query.parent is None:
        sql = standalone(query, keyed) + " LIMIT 1"
        yield Probe(Ambiguity.NULL_SORTS_FIRST, sql, lambda rows: _has_null(rows, places[:1]))
    if not cuts or not all(isinstance(cut, exp.Literal) and cut.is_int for cut in cuts):
        return
    end = sum(int(cut.name) for cut in cuts)
    edges = [end, int(cuts[0].name)] if offset else [end]
    keyed.set("limit", None)
    keyed.set("offset", None)
    sql = f"{standalone(query, keyed)} LIMIT {end + 1}"
    yield Probe(
        Ambiguity.TIE_AT_LIMIT, sql, lambda rows: any(_tied(rows, at, places) for at in edges)
    )
    yield Probe(Ambiguity.NULL_WINS, sql, lambda rows: _has_null(rows[:end], places[:1]))
    if end == 1 and keys:
        yield Probe(Ambiguity.NO_ROWS, sql, lambda rows: not rows)


def _positions(compound: Node, keys: list[Node]) -> list[int]:
    names = [out.alias_or_name.lower() for s in branches(compound)[:1] for out in s.expressions]
    return [
        int(key.name) - 1 if key.is_int else names.index(key.name.lower())
        for key in keys
        if key.is_int or key.name.lower() in names
    ]


def _has_null(rows: list[Row], places: list[int]) -> bool:
    return any(row[place] is None for row in rows for place in places)


def _tied(rows: list[Row], edge: int, places: list[int]) -> bool:
    if not 0 < edge < len(rows):
        return False
    pairs = [(rows[edge - 1][place], rows[edge][place]) for place in places]
    return all(
        math.isclose(a, b) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in pairs
    )


def _of_subquery(query: Node) -> Iterator[Probe]:
    holder = query.parent
    if is_scalar(query):
        yield Probe(
            Ambiguity.SEVERAL_ROWS, f"SELECT 1 FROM ({standalone(query)}) AS own LIMIT 1 OFFSET 1"
        )
    elif holder and holder.arg_key == "query" and holder.find_ancestor(exp.Not):
        listed = f"WITH listed (v) AS ({standalone(query)})"
        yield Probe(Ambiguity.NULL_IN_LIST, f"{listed} SELECT 1 FROM listed WHERE v IS NULL")


def _of_aggregates(select: exp.Select) -> Iterator[Probe]:
    calls, keys = aggregates(select), group_keys(select)
    if calls and not keys:
        measures = [f.this for f in calls if isinstance(f, exp.Min | exp.Max) and f.this]
        counts = [exp.Count(this=measure.copy()) for measure in (*measures, exp.Star())]
        counted = with_outputs(select, [*counts], without=("having",))
        yield Probe(
            Ambiguity.NO_ROWS,
            standalone(select, counted),
            lambda rows: any(0 in row[-len(counts) :] for row in rows),
        )
    if (calls or keys) and engine_of(dialect_of(select)).allows_bare_columns:
        yield from _of_bare_columns(select, calls, keys)
    yield from _of_divisions(select)
    yield from _of_averages(select)
    yield from _of_terms(select, calls) if not keys else ()


def _of_bare_columns(select: exp.Select, calls: list[Node], keys: list[Node]) -> Iterator[Probe]:
    extremes = list({call for call in calls if isinstance(call, exp.Min | exp.Max)})
    bare = bare_columns(select)
    if bare and len(extremes) == 1:
        yield from _of_sole_extreme(select, extremes[0], keys, bare)
    elif bare:
        varies = " OR ".join(f"count(DISTINCT quote({render(column)})) > 1" for column in bare)
        decides = any(isinstance(c.find_ancestor(exp.Having, exp.Order), Node) for c in bare)
        without = ("having", "limit", "offset") if decides else ()
        marked = with_outputs(select, [raw(varies)], without=without)
        sql = standalone(select, marked)
        yield Probe(Ambiguity.BARE_COLUMN, sql, lambda rows: any(row[-1] for row in rows))


def _of_sole_extreme(
    select: Node, extreme: Node, keys: list[Node], bare: list[Node]
) -> Iterator[Probe]:
    """Beside a single min or max, SQLite takes bare columns from that row. There must be one."""
    groups = ", ".join(map(render, keys)) or "NULL"
    direction = "DESC" if isinstance(extreme, exp.Max) else "ASC"
    order = f"{render(extreme.this)} {direction} NULLS LAST"
    outputs = [
        f"dense_rank() OVER (ORDER BY {groups}) AS part",
        f"rank() OVER (PARTITION BY {groups} ORDER BY {order}) AS place",
        " || ".join(f"quote({render(column)})" for column in bare) + " AS shown",
    ]
    rows = with_outputs(select, [], without=("group", "having", "order", "limit", "offset"))
    rows.set("expressions", [raw(output) for output in outputs])
    tops = f"SELECT 1 FROM ({standalone(select, rows)}) AS own WHERE place = 1 GROUP BY part"
    yield Probe(Ambiguity.TIE_AT_EXTREME, f"{tops} HAVING count(DISTINCT shown) > 1")
    yield Probe(Ambiguity.SHARED_EXTREME, f"{tops} HAVING count(*) > 1")


def _of_divisions(select: exp.Select) -> Iterator[Probe]:
    divisions = [d.expression for output in select.expressions for d in own(output, exp.Div)]
    if divisors := [d for d in divisions if d.find(exp.Column, exp.Star)]:
        outermost = [d for d in divisors if not any(map(is_aggregate, _above(d, select)))]
        zero = " OR ".join(f"({render(divisor)}) = 0" for divisor in outermost)
        if zero and not any(d.find_ancestor(exp.Case, exp.If) for d in outermost):
            sql = standalone(select, with_outputs(select, [raw(zero)]))
            yield Probe(Ambiguity.ZERO_DIVISOR, sql, lambda rows: any(row[-1] for row in rows))


def _of_averages(select: exp.Select) -> Iterator[Probe]:
    """`sum(x) / count(*)` and `avg(x)` differ only where some x is NULL."""
    for division in own(select, exp.Div):
        total, count = division.this.find(exp.Sum), division.expression.find(exp.Count)
        if total and count and is_aggregate(total) and isinstance(total.this, exp.Column):
            some_null = raw(f"count({render(total.this)}) < count(*)")
            marked = with_outputs(select, [some_null], without=("having", "limit", "offset"))
            sql = standalone(select, marked)
            yield Probe(Ambiguity.NULL_IN_AVERAGE, sql, lambda rows: any(row[-1] for row in rows))


def _of_terms(select: exp.Select, calls: list[Node]) -> Iterator[Probe]:
    """With no row of 2024, `sum(iif(year = 2024, tons, 0))` is 0, but a subquery for it is NULL."""
    cases = [case for call in calls for case in own(call, exp.If)]
    if tests := [case.this for case in cases if case.args["true"].find(exp.Column)]:
        missing = raw(" OR ".join(f"max(CAST(({render(test)}) AS INTEGER)) = 0" for test in tests))
        sql = standalone(select, with_outputs(select, [missing], without=("having",)))
        yield Probe(Ambiguity.MISSING_TERM, sql, lambda rows: any(row[-1] for row in rows))


def _above(node: Node, select: Node) -> Iterator[Node]:
    for holder in enclosing(node):
        if holder is select:
            return
        yield holder


def bare_columns(select: exp.Select) -> list[Node]:
    """The columns of a grouping query that are neither grouped by nor aggregated."""
    keys = group_keys(select)
    clauses = [*select.expressions, select.args.get("having"), select.args.get("order")]
    return [
        column
        for clause in clauses
        if clause and not isinstance(clause, exp.Query)
        for column in own(clause, exp.Column)
        if not column.is_star
        and (clause in select.expressions or selected(select, column) is column)
        and not any(
            node in keys or is_aggregate(node) or isinstance(node, exp.Filter)
            for node in (column, *_above(column, select))
        )
    ]


def _of_windows(select: exp.Select) -> Iterator[Probe]:
    for window in own(select, exp.Window):
        if keys := keys_of_position(window):
            peers = raw(f"count(*) OVER (PARTITION BY {', '.join(map(render, keys))}) > 1")
            sql = standalone(select, with_outputs(select, [peers], without=("limit", "offset")))
            yield Probe(Ambiguity.TIE_IN_WINDOW, sql, lambda rows: any(row[-1] for row in rows))


def _of_distinct_on(select: exp.Select) -> Iterator[Probe]:
    """It keeps each group's first row, which the order must settle."""
    distinct, order = select.args.get("distinct"), select.args.get("order")
    if distinct and (groups := distinct.args.get("on")):
        keys = [key.this for key in order.expressions] if order else groups.expressions
        listed = ", ".join(render(selected(select, key)) for key in keys)
        peers = raw(f"count(*) OVER (PARTITION BY {listed}) > 1")
        sql = standalone(select, with_outputs(select, [peers]))
        yield Probe(Ambiguity.TIE_IN_WINDOW, sql, lambda rows: any(row[-1] for row in rows))


def _of_extremes(select: exp.Select) -> Iterator[Probe]:
    """`= (SELECT max(x) ...)` and `ORDER BY x DESC LIMIT 1` differ only where the top is shared."""
    for condition in (*conditions(select), select.args.get("having")):
        equality = condition.this if isinstance(condition, exp.Having) else condition
        for inner in equality.find_all(exp.Select) if isinstance(equality, exp.EQ | exp.In) else ():
            top = inner.expressions[0].unalias()
            order = inner.args.get("limit") and inner.args.get("order")
            is_first = order and selected(inner, order.expressions[0].this) == top
            if isinstance(top, exp.Min | exp.Max) or is_first:
                sql = f"SELECT 1 FROM ({standalone(select)}) AS own LIMIT 1 OFFSET 1"
                yield Probe(Ambiguity.SHARED_EXTREME, sql)
                return
