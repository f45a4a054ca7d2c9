"""A gold's tests of the parts of a value: the items of an array, say, or the bounds of a range."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from referee.engines import Value
from referee.hidden.analysis.syntax import Node

_AROUND_A_TEST = (exp.Connector, exp.Not, exp.Where, exp.Having)
_ENDS_AN_EXPRESSION = (*_AROUND_A_TEST, exp.Predicate, exp.Query, exp.Join, exp.If)


@dataclass(frozen=True)
class InnerTest:
    constants: tuple[Value, ...]
    sql: str
    """With `requirements.TESTED` for the column. Empty unless that is all that it reads."""


def condition_around(column: Node) -> Node | None:
    """The nearest condition that a column stands in, whatever its operator or function."""
    node = column
    while node.parent and not isinstance(node.parent, _ENDS_AN_EXPRESSION):
        node = node.parent
    if isinstance(node.parent, exp.Predicate):
        return node.parent
    is_branch = isinstance(node.parent, exp.If) and node.arg_key == "this"
    is_test = is_branch or node.arg_key == "on" or isinstance(node.parent, _AROUND_A_TEST)
    return node if is_test else None


def fixed_parts(test: Node) -> Iterator[Node]:
    """Its largest parts that no row decides, and the paths by which it looks into JSON."""
    for part in test.iter_expressions():
        if isinstance(part, exp.Query | exp.DataType | exp.Identifier | exp.Star):
            continue
        if isinstance(part, exp.Any | exp.All) or part.find(exp.Column, exp.Query, exp.Star):
            yield from fixed_parts(part)
        else:
            yield part
