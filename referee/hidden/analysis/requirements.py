"""What a task's golds ask of the data: the columns, joins and constants that decide the answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.formulas import CONSTANT_STEPS, Formula, formula_of, path_in
from referee.hidden.analysis.inner_tests import InnerTest, condition_around, fixed_parts
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    branches,
    dialect_of,
    group_keys,
    is_scalar,
    keys_of_position,
    own,
    render,
    selected,
    sources,
)

EQUALITIES = (exp.EQ, exp.NEQ, exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ)
INEQUALITIES = (exp.GT, exp.GTE, exp.LT, exp.LTE)
PATTERNS = (exp.Like, exp.ILike, exp.Glob)
LITERAL = re.compile(r"'((?:[^']|'')*)'|(?<![\w.])([0-9]+(?:\.[0-9]+)?)")
RESPELLINGS = (exp.Lower, exp.Upper, exp.Trim, exp.Replace, exp.Collate, exp.Paren)
TESTED = "tested"


@dataclass(frozen=True)
class TextTest:
    """A gold's condition on one text column, as SQL in which the column is called `TESTED`."""

    sql: str
    equals: str | None = None
    """The constant, if the condition asks for that one value, however it is spelt."""


@dataclass
class QueryRequirements:
    tables: list[str] = field(default_factory=list)
    used: list[ColumnRef] = field(default_factory=list)
    """The columns read for more than joining."""
    joins: list[tuple[ColumnRef, ColumnRef]] = field(default_factory=list)
    compared: list[tuple[ColumnRef, ColumnRef]] = field(default_factory=list)
    equals: dict[ColumnRef, list[Value]] = field(default_factory=lambda: defaultdict(list))
    bounds: dict[ColumnRef, list[Value]] = field(default_factory=lambda: defaultdict(list))
    patterns: dict[ColumnRef, list[str]] = field(default_factory=lambda: defaultdict(list))
    formulas: dict[ColumnRef, list[Formula]] = field(default_factory=lambda: defaultdict(list))
    """The comparisons of a computed value, under each column that it is computed from."""
    text_tests: dict[ColumnRef, list[TextTest]] = field(default_factory=lambda: defaultdict(list))
    inside: dict[ColumnRef, list[InnerTest]] = field(default_factory=lambda: defaultdict(list))
    """For a column whose values have parts: the conditions that it stands in."""
    outputs: list[ColumnRef] = field(default_factory=list)
    """The columns whose values the result shows."""
    null_tested: list[ColumnRef] = field(default_factory=list)
    grouped: list[ColumnRef] = field(default_factory=list)
    window_keys: list[list[ColumnRef]] = field(default_factory=list)
    """The keys of windows that number their rows, where a tie would leave the order open."""
    ranked: list[ColumnRef] = field(default_factory=list)
    """The columns of which the gold takes the first few values, or the extreme one."""
    aggregated: list[ColumnRef] = field(default_factory=list)
    """The columns of tables whose rows the gold aggregates, so that several may match."""
    counts: list[int] = field(default_factory=list)
    """The numbers that a count of rows is compared with."""
    counted: list[str] = field(default_factory=list)
    """The tables whose rows a `count(*)` counts."""
    writes: bool = False
    """Whether the golds are writes, whose effect may turn on whether any row has children."""
    has_outer_join: bool = False
    seeks_absence: bool = False
    """Whether the gold has a NOT IN, a NOT EXISTS, an EXCEPT or a subquery that may count 0."""
    weighs_rows: bool = False
    """Whether the gold keeps only the first rows of a sort, or divides by a count of rows."""
    rows: int = 1
    """The largest LIMIT or rank."""
    most_rows: float = inf
    """That a gold's result can have on any data."""

    def shows(self, ref: ColumnRef) -> bool:
        """Whether more values in the column can make more different rows in the result."""
        return ref in self.outputs or ref in self.grouped

    def is_constrained(self, ref: ColumnRef) -> bool:
        kinds = self.equals, self.bounds, self.patterns, self.formulas, self.inside
        return any(ref in kind for kind in kinds)


def read_requirements(
    golds: Sequence[Node | str], visible: Visible, names: Names
) -> QueryRequirements:
    """A gold is given as its text only if it could not be parsed."""
    reader = _Reader(visible, names, QueryRequirements(), dict(names.views))
    for gold in golds:
        if isinstance(gold, str):
            reader.read_unparsed(gold)
        else:
            reader.read(gold)
            reader.read_outputs(gold)
            reader.read_functions(gold)
    found = reader.found
    found.tables = list(dict.fromkeys([*found.tables, *(used.table for used in found.used)]))
    found.used = list(dict.fromkeys(found.used))
    found.most_rows = max(map(_most_rows, golds), default=inf)
    return found


def _most_rows(gold: Node | str) -> float:
    if isinstance(gold, str):
        return inf
    if isinstance(gold, exp.Select) and not gold.args.get("group") and aggregates(gold):
        return 1
    limit = gold.args.get("limit")
    count = (
        limit.expression.to_py() if isinstance(limit, exp.Limit) and limit.expression.is_int else -1
    )
    return count if count >= 0 else inf


@dataclass
class _Reader:
    visible: Visible
    names: Names
    found: QueryRequirements
    unread_views: dict[str, Node]

    def read(self, tree: Node) -> None:
        joining: set[int] = set()
        for node in tree.dfs():
            if isinstance(node, exp.Table):
                self._table(node)
            elif isinstance(node, exp.Select):
                self._select(node)
            elif isinstance(node, exp.Limit | exp.Offset) and node.expression.is_int:
                self.found.rows += node.expression.to_py()
            elif isinstance(node, exp.Column) and id(node) not in joining:
                self.found.used += filter(None, [self.names.column_ref(node)])
                self._inside(node)
            self.found.seeks_absence |= _seeks_absence(node)
            for left, right in _operands(node):
                if self._join(node, left, right):
                    joining |= {id(left), id(right)}
                else:
                    self._compare(node, left, right)
                    self._compare(node, right, left)
                    self._formula(node, left, right)

    def read_outputs(self, tree: Node) -> None:
        for output in (output for select in branches(tree) for output in select.expressions):
            if output.is_star:
                self.found.outputs += self.found.used
            elif not isinstance(output.unalias(), exp.Count):
                self.found.outputs += self.names.column_refs(output)

    def read_functions(self, tree: Node) -> None:
        """Only the engine knows what one of the database's own functions reads."""
        if any(
            call.name.lower() in self.visible.schema.functions
            for call in tree.find_all(exp.Anonymous)
        ):
            for read in self.visible.columns_read(render(tree)):
                self.found.tables.append(read.table)
                self.found.used += [read] * bool(read.column)

    def read_unparsed(self, gold: str) -> None:
        """For a gold that cannot be parsed, SQLite names the columns, and any constant may fit."""
        self.found.seeks_absence = True
        constants = [
            number_in(number) if number else text.replace("''", "'")
            for text, number in LITERAL.findall(gold)
        ]
        for used in self.visible.columns_read(gold):
            self.found.tables.append(used.table)
            if used.column:
                self.found.used.append(used)
                for constant in constants:
                    self._bound_if_plausible(used, constant)

    def _table(self, node: exp.Table) -> None:
        behind = self.names.behind(node)
        if table := self.names.table(node):
            self.found.tables.append(table.name)
        elif behind is (view := self.unread_views.pop(node.name.lower(), None)) and view:
            self.read(view)

    def _select(self, select: exp.Select) -> None:
        partitions = [
            key for w in own(select, exp.Window) for key in w.args.get("partition_by", ())
        ]
        for key in (*group_keys(select), *partitions):
            self.found.grouped += self.names.column_refs(key)
        for window in own(select, exp.Window) if not group_keys(select) else ():
            keys = [self.names.column_ref(key) for key in keys_of_position(window)]
            if keys and all(keys):
                self.found.window_keys.append(list(dict.fromkeys(filter(None, keys))))
        takes_top = bool(select.args.get("order") and select.args.get("limit"))
        ranked = [selected(select, select.args["order"].expressions[0].this)] if takes_top else []
        # An extreme that is only a bound picks no row, so a tie there leaves nothing open.
        picks = select.parent and not isinstance(select.parent.parent, exp.LT | exp.GT)
        ranked += [f.this for f in own(select, exp.Min, exp.Max) if picks and f.this]
        self.found.ranked += filter(None, map(self.names.column_ref, ranked))
        takes_share = any(div.expression.find(exp.Count) for div in own(select, exp.Div))
        self.found.weighs_rows |= takes_top or takes_share
        items = sources(select)
        tables = [table for item in items if (table := self.names.table(item))]
        if select.is_star:
            self.found.used += [ColumnRef(t.name, column) for t in tables for column in t.names]
        if any(isinstance(f, exp.Count) and not f.find(exp.Column) for f in aggregates(select)):
            self.found.counted += [table.name for table in tables]
        if aggregates(select) and len(items) == 1:
            self.found.aggregated += [
                ColumnRef(t.name, column) for t in tables for column in t.names
            ]
        for join in select.args.get("joins") or ():
            self.found.has_outer_join |= bool(join.side)
            for name in join.args.get("using") or ():
                sides = [
                    ColumnRef(t.name, column.name)
                    for t in tables
                    if (column := t.column(name.name))
                ]
                self.found.joins += [(sides[0], side) for side in sides[1:]]

    def _inside(self, column: exp.Column) -> None:
        refs = self.names.column_refs(column) if self.visible.has_structures else ()
        refs = [ref for ref in refs if self.visible.column(ref).format.structure]
        if not refs or (test := condition_around(column)) is None:
            return
        constants: list[Value] = []
        for part in fixed_parts(test):
            constants += path_in(part) if isinstance(part, exp.JSONPath) else [self._evaluate(part)]
        for ref in refs:
            others = [other for other in self.names.column_refs(test) if other != ref]
            self.found.compared += [(ref, other) for other in others]
            is_alone = self._is_function_of_one_column(test, [ref, *others])
            if is_alone or constants:
                sql = _as_tested(test) if is_alone and not test.find(exp.Query) else ""
                self.found.inside[ref].append(InnerTest(tuple(constants), sql))

    def _join(self, node: Node, left: Node, right: Node) -> bool:
        if not isinstance(node, exp.EQ | exp.In | exp.Except | exp.Intersect):
            return False
        one, other = self.names.column_ref(left), self.names.column_ref(right)
        if one is None or other is None or one == other:
            return False
        self.found.joins.append((one, other))
        return not isinstance(node, exp.SetOperation)

    def _compare(self, node: Node, operand: Node, other: Node) -> None:
        direct, refs = self.names.column_ref(operand), self.names.column_refs(operand)
        if isinstance(other, exp.Null):
            self.found.null_tested += refs
        elif other.find(exp.Column, exp.Star):
            self.found.compared += [(a, b) for a in refs for b in self.names.column_refs(other)]
        elif (constant := self._evaluate(other)) is None or self._count(operand, constant):
            return
        elif self._text_test(node, operand, other, constant):
            self.found.equals[refs[0]].append(constant)
        elif isinstance(node, PATTERNS):
            for used in refs:
                self.found.patterns[used].append(str(constant))
        elif direct:
            exact = isinstance(node, (*EQUALITIES, exp.In, exp.Case))
            (self.found.equals if exact else self.found.bounds)[direct].append(constant)
            if not exact and self.visible.is_retyped(direct, constant):
                held = self.visible.rows(f"SELECT {self.visible.typed(direct, constant)}")
                self.found.bounds[direct] += [value for (value,) in held or () if value != constant]
        else:
            self._derived(operand, refs, constant)

    def _text_test(self, node: Node, operand: Node, other: Node, constant: Value) -> bool:
        """Record a condition on one text column, and say whether it asks for one value."""
        refs = self.names.column_refs(operand)
        origin = next((o for o in self.names.origins(operand) if isinstance(o, Node)), operand)
        if not (isinstance(constant, str) and self._is_function_of_one_column(origin, refs)):
            return False
        fmt = self.visible.column(refs[0]).format
        if fmt.kind is not Kind.TEXT or fmt.structure:
            return False
        is_equality = isinstance(node, (*EQUALITIES, exp.In, exp.Case))
        signs = ["="] if is_equality else [">=", "<="]
        if isinstance(node, PATTERNS):
            wildcards = "*?[" if isinstance(node, exp.Glob) else "%_"
            signs, is_equality = [node.key], set(constant).isdisjoint(wildcards)
        core = origin
        while isinstance(core, RESPELLINGS):
            core = core.this
        equals = constant if is_equality and isinstance(core, exp.Column) else None
        self.found.text_tests[refs[0]] += [
            TextTest(f"({_as_tested(origin)}) {sign} ({render(other)})", equals) for sign in signs
        ]
        return equals is not None

    def _is_function_of_one_column(self, node: Node, refs: list[ColumnRef]) -> bool:
        columns = own(node, exp.Column)
        return len(refs) == 1 and not aggregates(node) and all(map(self.names.column_ref, columns))

    def _count(self, operand: Node, constant: Value) -> bool:
        origins = [origin for origin in self.names.origins(operand) if isinstance(origin, Node)]
        if isinstance(constant, int) and origins:
            if isinstance(origins[0], exp.Count):
                self.found.counts.append(constant)
                return True
            if isinstance(origins[0], exp.Window) and not origins[0].this.find(exp.Column):
                self.found.rows = max(self.found.rows, constant)
                return True
        return False

    def _derived(self, operand: Node, refs: list[ColumnRef], constant: Value) -> None:
        origin = next((o for o in self.names.origins(operand) if isinstance(o, Node)), operand)
        aggregated = bool(aggregates(origin))
        for used in refs:
            if aggregated and len(refs) == 1:
                self.found.bounds[used].append(constant)
            else:
                self._bound_if_plausible(used, constant)

    def _formula(self, node: Node, left: Node, right: Node) -> None:
        is_pattern = isinstance(node, (*PATTERNS, exp.SetOperation))
        formula = None if is_pattern else formula_of(left, right, self.names)
        for ref in formula.refs if formula else ():
            self.found.formulas[ref] += filter(None, [formula])

    def _bound_if_plausible(self, used: ColumnRef, constant: Value) -> None:
        fmt, number = self.visible.column(used).format, number_in(constant)
        if fmt.kind.is_number:
            plausible = number is not None and fmt.low / 2 <= number <= fmt.high * 2
        else:
            plausible = isinstance(constant, str)
        if plausible:
            self.found.bounds[used].append(constant)

    def _evaluate(self, node: Node) -> Value:
        if node.is_string:
            return node.name
        rows = self.visible.rows(f"SELECT {render(node)}", CONSTANT_STEPS)
        return rows[0][0] if rows else None


def _seeks_absence(node: Node) -> bool:
    if isinstance(node, exp.Select):
        return is_scalar(node) and any(isinstance(f, exp.Count) for f in aggregates(node))
    is_negation = isinstance(node, exp.Not) and node.find(exp.Select) is not None
    return is_negation or isinstance(node, exp.Except)


def _as_tested(node: Node) -> str:
    """The SQL of an expression, with `TESTED` for every column in it."""
    bare = exp.column(TESTED, quoted=True)
    renamed = node.transform(lambda part: bare.copy() if isinstance(part, exp.Column) else part)
    return render(renamed, spent=True, dialect=dialect_of(node))


def _operands(node: Node) -> list[tuple[Node, Node]]:
    """The pairs of expressions that a node sets side by side."""
    if isinstance(node, (*EQUALITIES, *INEQUALITIES, *PATTERNS)):
        pairs = [(node.this, node.expression)]
    elif isinstance(node, exp.Between):
        pairs = [(node.this, node.args["low"]), (node.this, node.args["high"])]
    elif isinstance(node, exp.In):
        pairs = [(node.this, item) for item in (*node.expressions, node.args.get("query")) if item]
    elif isinstance(node, exp.Case) and node.this:
        pairs = [(node.this, branch.this) for branch in node.args["ifs"]]
    elif isinstance(node, exp.Except | exp.Intersect):
        pairs = [(node.left, node.right)]
    else:
        return []
    return [both for left, right in pairs for both in product(_values(left), _values(right))]


def _values(node: Node) -> list[Node]:
    """An expression, or the first output of each branch of a query."""
    while isinstance(node, exp.Paren | exp.Coalesce) and node.this.find(exp.Query):
        node = node.this
    selects = branches(node) if isinstance(node, exp.Query) else []
    return [select.expressions[0].unalias() for select in selects] or [node]
