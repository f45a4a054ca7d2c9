"""What the kinds of mutation share: an edit to one node, and what is known about the gold."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from sqlglot import exp

from referee.facts.profile.visible import Visible
from referee.hidden.analysis.named_rows import NamedRow
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import Node
from referee.hidden.mutants.equivalence import Equivalence


@dataclass(frozen=True)
class Edit:
    """`change` is given the same node in a copy of the gold, and alters it in place."""

    kind: str
    node: Node
    change: Callable[[Node], object]


@dataclass(frozen=True)
class Context:
    visible: Visible
    names: Names
    equivalence: Equivalence
    rng: Random
    ordered: bool
    visible_rows: int
    lists_once: bool
    """Whether no hidden database lets a join repeat a listed row."""
    repeats_decide: bool
    named_rows: list[NamedRow]
    """An answer may use their keys."""
    rounds: bool
    """Whether the task compares numbers to a few decimals."""


def replacing(kind: str, node: Node, make: Callable[[Node], Node]) -> Edit:
    return Edit(kind, node, lambda twin: twin.replace(make(twin.copy())))


def setting(kind: str, node: Node, /, **arguments: object) -> Edit:
    def change(twin: Node) -> None:
        for name, value in arguments.items():
            twin.set(name, value.copy() if isinstance(value, Node) else value)

    return Edit(kind, node, change)


def retyping(kind: str, node: Node, other: type[Node]) -> Edit:
    return replacing(kind, node, lambda twin: other(**twin.args))


def verbatim(kind: str, node: Node, sql: str) -> Edit:
    return replacing(kind, node, lambda _: exp.Var(this=sql))
