"""Mutants that selection never saw, made by code that it does not share.

Several kinds are fitted to the visible rows, as a policy that learns from them would be.

The mutants that count are frozen, so that a weaker generator cannot raise its own score.
`frozen_mutants.json` has the digests of those that generator 1 told from their golds: with the
task's own databases, or with one of 200 more candidates from other seeds.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from sqlglot import exp

from referee.engines import Value
from referee.engines.tokens import literal
from referee.facts.profile.values import number_in
from referee.hidden.analysis.syntax import Node, render, sources
from referee.hidden.analysis.task import TaskAnalysis

COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}
AGGREGATES: dict[type[Node], tuple[str, ...]] = {
    exp.Sum: ("min({0})", "count(*) * max({0})"),
    exp.Avg: ("min({0})", "(min({0}) + max({0})) / 2.0", "sum({0}) / count(*)"),
    exp.Max: ("sum({0})", "count({0})"),
    exp.Min: ("sum({0})", "count({0})"),
}
FROZEN = Path(__file__).with_name("frozen_mutants.json")

# A kind, the node that is replaced, and the SQL that takes its place.
Change = tuple[str, Node, str]


def frozen_digests(corpus: str) -> dict[str, list[str]]:
    """By task id. Of two wordings of one question, only one has mutants."""
    tasks = json.loads(FROZEN.read_text()).get(corpus, {})
    return {task: digests.split() for task, digests in tasks.items()}


def digest_of(sql: str) -> str:
    return hashlib.sha256(sql.encode("utf-8", "surrogatepass")).hexdigest()[:8]


def fresh_mutants(analysis: TaskAnalysis, digests: list[str]) -> dict[str, str]:
    """The SQL of the mutants that have these digests, each with its kind."""
    rng = Random(f"fresh {analysis.task.golds}")
    found: dict[str, str] = {}
    for tree in analysis.trees[:1] if digests else ():
        for place, node in enumerate(list(tree.dfs())):
            for kind, target, replacement in _changes(node, analysis, rng):
                holder = exp.Paren(this=tree.copy())
                twin = list(holder.this.dfs())[place]
                (twin if target is node else twin.expression).replace(exp.Var(this=replacement))
                if digest_of(sql := render(holder.this)) in digests:
                    found[sql] = kind
    return found


def _frozen_literal(value: Value) -> str:
    """As it was written when the digests were taken: a text with a line break by its bytes."""
    if isinstance(value, str) and not value.isprintable():
        return f"CAST({literal(value.encode('utf-8', 'surrogateescape'))} AS TEXT)"
    return literal(value)


def _changes(node: Node, analysis: TaskAnalysis, rng: Random) -> Iterator[Change]:
    if isinstance(node, exp.Column):
        yield from _of_column(node, analysis, rng)
    elif isinstance(node, exp.Select):
        yield from _of_select(node, analysis, rng)
    elif type(node) in COMPARISONS:
        yield from _of_comparison(node, analysis, rng)
    elif type(node) in AGGREGATES and not isinstance(node.this, exp.Distinct):
        yield (
            "another aggregate",
            node,
            f"({rng.choice(AGGREGATES[type(node)]).format(render(node.this))})",
        )
    elif node.is_number and isinstance(node, exp.Literal) and node.find_ancestor(exp.Predicate):
        yield "a nearby number", node, f"({node.name} + {rng.choice((-10, -3, -2, 2, 3, 10))})"


def _of_column(column: exp.Column, analysis: TaskAnalysis, rng: Random) -> Iterator[Change]:
    source = analysis.names.source(column)
    if source and (table := analysis.names.table(source)):
        other = exp.column(rng.choice(list(table.names)), source.alias_or_name, quoted=True)
        yield "any other column", column, render(other)
        if isinstance(column.parent, exp.Ordered | exp.Group):
            yield "sort or group by a prefix", column, f"substr({render(column)}, 1, 2)"


def _of_comparison(node: Node, analysis: TaskAnalysis, rng: Random) -> Iterator[Change]:
    left, right = render(node.this), render(node.expression)
    others = [sign for kind, sign in COMPARISONS.items() if kind is not type(node)]
    yield "any other comparison", node, f"{left} {rng.choice(others)} {right}"
    ref = analysis.names.column_ref(node.this)
    if ref and isinstance(node.expression, exp.Literal):
        other = _frozen_literal(rng.choice(analysis.visible.column(ref).format.examples))
        yield "another value of the column", node.expression, other
        yield "an extra alternative", node, f"({render(node)} OR {left} = {other})"
        if node.expression.is_string and isinstance(node, exp.EQ):
            start = literal(node.expression.name[:3] + "%")
            yield "a prefix for the value", node, f"{left} LIKE {start}"


def _of_select(select: exp.Select, analysis: TaskAnalysis, rng: Random) -> Iterator[Change]:
    rows = len(analysis.answers[0].rows)
    if select.parent is None and not select.args.get("limit") and rows:
        yield "a LIMIT that fits the visible answer", select, f"{render(select)} LIMIT {rows}"
    for source in sources(select):
        if table := analysis.names.table(source):
            name = rng.choice(list(table.names))
            profiled = analysis.visible.tables[table.name].columns[name]
            column = render(exp.column(name, source.alias_or_name, quoted=True))
            value = rng.choice(profiled.format.examples)
            sign = "<>" if number_in(value) is None else rng.choice(("<=", ">="))
            condition = exp.Var(this=f"{column} {sign} {_frozen_literal(value)}")
            yield "an extra condition", select, render(select.where(condition))
