"""Mutations of a gold's conditions."""

import re
from collections.abc import Iterator

from sqlglot import exp

from referee.facts.profile.values import Kind
from referee.hidden.analysis.syntax import Node, enclosing, own, raw, render
from referee.hidden.mutants.edits import Context, Edit, replacing, retyping, setting, verbatim

MONTH_OF_A_YEAR = re.compile(r"([0-9]{4})[-/][0-9]{2}")
BOUNDARIES: dict[type[Node], tuple[type[Node], ...]] = {
    exp.GT: (exp.GTE, exp.NEQ),
    exp.GTE: (exp.GT, exp.EQ),
    exp.LT: (exp.LTE, exp.NEQ),
    exp.LTE: (exp.LT, exp.EQ),
    exp.EQ: (exp.GTE, exp.LTE),
    exp.NEQ: (exp.GT, exp.LT),
}


def condition_edits(node: Node, context: Context) -> Iterator[Edit]:
    if isinstance(node, exp.Where):
        yield from _year_forgotten(node, context)
    if isinstance(node, exp.Connector):
        if not any(_is_join(side, context) for side in node.flatten()):
            other = "OR" if isinstance(node, exp.And) else "AND"
            yield verbatim(
                "swap AND and OR", node, f"({render(node.left)} {other} {render(node.right)})"
            )
        return
    if not isinstance(node, exp.Predicate):
        return
    whole = node.parent if isinstance(node.parent, exp.Not | exp.Escape) else node
    holder = next(up for up in enclosing(whole) if not isinstance(up, exp.Paren))
    if _is_join(node, context):
        yield verbatim("drop a join condition", whole, "TRUE")
        return
    yield verbatim("drop a predicate", whole, "FALSE" if isinstance(holder, exp.Or) else "TRUE")
    yield replacing("flip a predicate", whole, lambda twin: exp.paren(exp.not_(twin)))
    yield from _boundaries(node, context)
    if isinstance(node, exp.In) and len(node.expressions) > 1:
        for item in node.expressions[:4]:
            yield Edit("drop a listed value", item, lambda twin: twin.pop())
    if isinstance(node, exp.Like) and node.expression.is_string:
        yield from _patterns(node.expression)


def _year_forgotten(where: exp.Where, context: Context) -> Iterator[Edit]:
    """Every date that is held against a month or a day is read as if it lay in that year."""
    years: dict[int, str] = {}
    for predicate in own(where, exp.Predicate):
        texts = [text.name for text in own(predicate, exp.Literal)]
        if months := list(filter(None, map(MONTH_OF_A_YEAR.match, texts))):
            years |= {id(column): months[0][1] for column in own(predicate, exp.Column)}
    places = [
        place
        for place, column in enumerate(own(where, exp.Column))
        if id(column) in years
        and (ref := context.names.column_ref(column))
        and context.visible.column(ref).format.kind is Kind.DATE
    ]

    def change(twin: Node) -> None:
        columns, year = own(twin, exp.Column), min(years.values())
        for place in places:
            columns[place].replace(raw(f"('{year}' || substr({render(columns[place])}, 5))"))

    if places:
        yield Edit("forget the year", where, change)


def _is_join(node: Node, context: Context) -> bool:
    if not isinstance(node, exp.EQ):
        return False
    left, right = (context.equivalence.source_column(side) for side in (node.left, node.right))
    return bool(left and right and left[0] != right[0])


def _boundaries(node: Node, context: Context) -> Iterator[Edit]:
    kind = "move a boundary"
    if isinstance(node, exp.Between):
        operand, low, high = (render(node.args[part]) for part in ("this", "low", "high"))
        yield verbatim(kind, node, f"({operand} > {low} AND {operand} <= {high})")
        yield verbatim(kind, node, f"({operand} >= {low} AND {operand} < {high})")
    if type(node) not in BOUNDARIES:
        return
    ref, constant = context.names.column_ref(node.this), node.expression
    is_text = ref and context.visible.column(ref).format.kind is Kind.TEXT
    if isinstance(node, exp.EQ | exp.NEQ):
        numeric = isinstance(constant, exp.Literal) and constant.name[:1].isdigit()
        # `= 1` and `<= 1` are the same for a flag, a rank or a count.
        if numeric and not is_text and constant.name not in ("0", "1"):
            yield from (retyping(kind, node, other) for other in BOUNDARIES[type(node)])
        return
    nearest, wider = BOUNDARIES[type(node)]
    yield retyping(kind, node, nearest)
    if constant.is_number and constant.to_py() > 2:
        yield retyping(kind, node, wider)
        step = 1 if isinstance(node, exp.GT | exp.LTE) else -1
        yield verbatim(kind, constant, str(constant.to_py() + step))


def _patterns(pattern: Node) -> Iterator[Edit]:
    text = pattern.name
    core = text.strip("%")
    if core != text and core.replace(" ", "").isalpha():
        for other in (f"{core}%", f"%{core}", f"%{core}%"):
            yield setting("change a pattern", pattern, this=other)
