"""The conditions of a query: each test of a value, wherever it stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.engines.tokens import constant_in
from referee.hidden.analysis.names import ROWID_NAMES, Names
from referee.hidden.analysis.syntax import Node, in_dialect, is_aggregate, own, render

SIGNS: dict[type[Node], str] = {exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_CONNECTIVES = (exp.And, exp.Or, exp.Not, exp.Paren)
_NUMBERING = (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank)
_DEEPEST = 4
_LONGEST_TEXT = 200


@dataclass(frozen=True, eq=False)
class Condition:
    """`crew > 5`, or `NOT name LIKE 'A%'`. `node` includes the NOTs that stand right before it."""

    node: Node
    names: Names

    @cached_property
    def test(self) -> Node:
        """The comparison itself."""
        node = self.node
        while isinstance(node, exp.Not | exp.Paren | exp.Escape):
            node = node.this
        return node

    @cached_property
    def text(self) -> str:
        """For a sentence: each column has its table's name in place of an alias."""
        copy = self.node.copy()
        columns = (tree.find_all(exp.Column) for tree in (self.node, copy))
        for column, twin in zip(*columns, strict=True):
            if column.table and (table := self.names.table(self.names.source(column))):
                twin.set("table", exp.to_identifier(table.name))
        return render(in_dialect(copy, self.names.dialect))[:_LONGEST_TEXT]

    @cached_property
    def operands(self) -> list[Node]:
        if isinstance(self.test, exp.Predicate):
            return list(self.test.iter_expressions())
        return [self.test]

    @cached_property
    def fixed(self) -> list[Node]:
        """The operands that no row decides: the `5` of `crew > 5`."""
        return [node for node in self.operands if not self._varies(node)]

    @cached_property
    def literals(self) -> list[Value]:
        """Every constant that is written in it, but for those of its subqueries."""
        found = own(self.test, exp.Literal, exp.Boolean, exp.JSONPath)
        return list(dict.fromkeys(map(value_of, found)))

    @cached_property
    def columns(self) -> list[ColumnRef]:
        return self.names.column_refs(self.test)

    @cached_property
    def counts(self) -> bool:
        """Whether it tests a number of rows, or a row's place among them."""
        varying = filter(self._varies, self.operands)
        return any(is_numbering(node, self.names) for node in varying)

    @cached_property
    def has_subquery(self) -> bool:
        return any(query.find(exp.Table) for query in self.test.find_all(exp.Select))

    @cached_property
    def is_equality(self) -> bool:
        is_denied = self.node is not self.test or self.test.args.get("negate")
        return isinstance(self.test, exp.EQ | exp.In | exp.Like | exp.ILike) and not is_denied

    @cached_property
    def is_bare(self) -> bool:
        """Whether it tests a column as it is, and not something computed from one."""
        return any(map(self.names.column_ref, self.operands))

    @cached_property
    def is_alternative(self) -> bool:
        """Whether another condition can be met in its place."""
        holder = self.node.parent
        while isinstance(holder, exp.Paren):
            holder = holder.parent
        return isinstance(holder, exp.Or)

    @cached_property
    def tests_an_outer_join(self) -> bool:
        """Whether it asks if a LEFT JOIN found a row, as `pot.id IS NULL` does."""
        column = self.test.this if isinstance(self.test, exp.Is) else None
        source = self.names.source(column) if isinstance(column, exp.Column) else None
        return bool(source and isinstance(source.parent, exp.Join) and source.parent.side)

    @cached_property
    def bounds(self) -> list[tuple[str, Node]]:
        """Its inequalities, each as if the constant stood on the right."""
        test = self.test
        if isinstance(test, exp.Between):
            sides = [(">=", test.args["low"]), ("<=", test.args["high"])]
        elif sign := SIGNS.get(type(test)):
            sides = [(sign, test.expression), (_MIRRORED[sign], test.this)]
        else:
            return []
        return [(sign, node) for sign, node in sides if not self._varies(node)]

    @cached_property
    def equated(self) -> tuple[ColumnRef, ColumnRef] | None:
        """The two columns that it joins: those of `a.id = b.a_id` or `id IN (SELECT a_id …)`."""
        if not isinstance(self.test, exp.EQ | exp.In) or len(self.operands) != 2:
            return None
        left, right = (self.names.column_ref(_first_output(node)) for node in self.operands)
        return (left, right) if left and right else None

    def of_one_row(self, ref: ColumnRef, others: dict[ColumnRef, str]) -> Node | None:
        """The condition on the bare columns of `ref`'s table. `others` gives the rest as SQL.

        A sum or an average is taken for that of one row. None if it cannot be written so.
        """

        def inlined(node: Node, depth: int) -> Node:
            if is_aggregate(node):
                argument = node.this
                is_distinct = isinstance(argument, exp.Distinct)
                return inlined(argument.expressions[0] if is_distinct else argument, depth)
            if isinstance(node, exp.Column):
                origin = self.names.origins(node)[0]
                if isinstance(origin, ColumnRef):
                    is_own = origin.table == ref.table
                    return (
                        exp.column(origin.column, quoted=True) if is_own else _sql(others[origin])
                    )
                if origin is node or depth > _DEEPEST:
                    raise LookupError(node.name)
                return exp.Paren(this=inlined(origin, depth + 1))
            copy = type(node)()
            for key, value in node.args.items():
                if isinstance(value, list):
                    copy.set(key, [inlined(v, depth) if isinstance(v, Node) else v for v in value])
                else:
                    copy.set(key, inlined(value, depth) if isinstance(value, Node) else value)
            return copy

        try:
            return in_dialect(inlined(self.node, 0), self.names.dialect)
        except (LookupError, AttributeError):
            return None

    def _varies(self, node: Node) -> bool:
        if any(map(is_aggregate, node.find_all(exp.Func))) or node.find(exp.Table, exp.Window):
            return True
        # A name may stand for a constant, as one from `WITH limits(crew) AS (SELECT 5)` does.
        origins = (o for c in node.find_all(exp.Column) for o in self.names.origins(c) or [c])
        return any(not isinstance(origin, exp.Literal) for origin in origins)


def conditions_in(tree: Node, names: Names) -> list[Condition]:
    """In WHERE, ON, HAVING and CASE, and those that are summed or sorted by."""
    tests = {id(node): node for node in _tests(tree)}
    return [Condition(_with_negations(node), names) for node in tests.values()]


def _tests(tree: Node) -> Iterator[Node]:
    for node in tree.dfs():
        if isinstance(node, (*_CONNECTIVES, exp.Escape)):
            continue
        if isinstance(node, exp.Predicate) or _stands_for_a_test(node):
            yield node


def _stands_for_a_test(node: Node) -> bool:
    """As `active` does in `WHERE active AND instr(name, 'x')`."""
    while isinstance(node.parent, _CONNECTIVES):
        node = node.parent
    is_first = node.arg_key == "this" and isinstance(node.parent, exp.Where | exp.Having | exp.If)
    return is_first or node.arg_key == "on"


def _with_negations(node: Node) -> Node:
    outer = node
    while isinstance(outer.parent, exp.Not | exp.Paren | exp.Escape):
        outer = outer.parent
        node = node if isinstance(outer, exp.Paren) else outer
    return node


def is_numbering(node: Node, names: Names, depth: int = 0) -> bool:
    """Whether an expression is computed from a count of rows or from a row's rank."""
    node = _first_output(node)
    found = [(column.name.lower(), names.origins(column)) for column in own(node, exp.Column)]
    if own(node, *_NUMBERING) or any(name in ROWID_NAMES and not each for name, each in found):
        return True
    origins = (origin for _, each in found for origin in each)
    return depth < _DEEPEST and any(
        is_numbering(origin, names, depth + 1)
        for origin in origins
        if not isinstance(origin, ColumnRef | exp.Column)
    )


def value_of(literal: Node) -> Value:
    if isinstance(literal, exp.Boolean):
        return int(literal.this)
    if isinstance(literal, exp.JSONPath):
        # In `doc -> 'a' ->> 'b'`, the second path goes on from the first.
        inner = literal.parent and literal.parent.this
        start = inner and inner.unnest().args.get("expression")
        keys = (key.name for key in literal.find_all(exp.JSONPathKey, bfs=False))
        return ".".join([str(value_of(start)) if isinstance(start, exp.JSONPath) else "$", *keys])
    if literal.is_string:
        return literal.name
    number = constant_in(literal.name.lower())
    is_negative = isinstance(literal.parent, exp.Neg) and isinstance(number, int | float)
    return -number if is_negative and isinstance(number, int | float) else number


def _first_output(node: Node) -> Node:
    inner = node.unnest()
    while isinstance(inner, exp.SetOperation):
        inner = inner.left.unnest()
    return inner.expressions[0].unalias() if isinstance(inner, exp.Select) else node


def _sql(text: str) -> Node:
    return exp.Var(this=text)
