"""A query as the parts that decide its result: conditions, outputs, ranks and counted rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sqlglot import exp

from referee.engines import ColumnRef, Table, Value
from referee.engines.tokens import tokens
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import (
    Node,
    branches,
    enclosing,
    own,
    raw,
    render,
    selected,
    sources,
)
from referee.hidden.edits.conditions import Condition, conditions_in, value_of

_DEEPEST = 6
_MAY_NOT_PARSE = re.compile(r"--|/\*|;|\(\s*\(|[^ -~\n]")
_HAVE_SETTINGS = (
    *(exp.Predicate, exp.Limit, exp.Ordered, exp.Group, exp.Round, exp.Substring, exp.StrPosition),
    *(exp.TimeToStr, exp.DataTypeParam, exp.Replace, exp.GroupConcat, exp.DPipe, exp.Exists),
)
"""Their constants are positions, formats and separators, or belong to a condition."""


@dataclass(frozen=True)
class Reading:
    tree: Node
    names: Names

    @classmethod
    def of(cls, sql: str, names: Names) -> "Reading | None":
        """None for a query that the engine runs and the parser refuses."""
        if (tree := names.read(_plain(sql))) is None:
            return None
        cases = tree.find_all(exp.Case) if names.views or "case" in sql.lower() else ()
        for case in [case for case in cases if case.this]:
            for branch in case.args["ifs"]:
                branch.set("this", exp.EQ(this=case.this.copy(), expression=branch.this))
            case.set("this", None)
        return cls(tree, names)

    @cached_property
    def conditions(self) -> list[Condition]:
        return conditions_in(self.tree, self.names)

    @cached_property
    def value_conditions(self) -> list[Condition]:
        """Those that test a column against a constant or for NULL."""
        return [
            condition
            for condition in self.conditions
            if condition.columns and not condition.counts and not condition.has_subquery
            if condition.literals or condition.fixed or len(condition.operands) == 1
        ]

    @cached_property
    def selects(self) -> list[exp.Select]:
        """Those that read a table, the outermost first."""
        return [select for select in self.tree.find_all(exp.Select) if self.tables_of(select)]

    def tables_of(self, select: Node) -> dict[str, Table]:
        """By their aliases."""
        found = ((source.alias_or_name, self.names.table(source)) for source in sources(select))
        return {alias: table for alias, table in found if table}

    @cached_property
    def joins(self) -> list[tuple[ColumnRef, ColumnRef]]:
        """The pairs of columns that it matches rows by."""
        pairs = [condition.equated for condition in self.conditions if condition.equated]
        for select in self.selects:
            tables = list(self.tables_of(select).values())
            for join in select.args.get("joins") or ():
                right = self.names.table(join.this)
                shared = [name.name for name in join.args.get("using") or ()]
                for name in right.stored if right and join.method == "NATURAL" else shared:
                    refs = [ColumnRef(t.name, c.name) for t in tables if (c := t.column(name))]
                    pairs += pairwise(refs)
        return pairs

    @cached_property
    def outputs(self) -> list[ColumnRef]:
        """The columns whose values are in the result, as they are or computed with."""
        return self._shown(node for select in branches(self.tree) for node in _outputs(select))

    def ranks(self, with_last_order: bool) -> list[ColumnRef]:
        """The columns whose order decides which rows are in the result, or where."""
        return list(dict.fromkeys([*self._sort_keys(with_last_order), *self._compared]))

    @cached_property
    def sorted_by(self) -> list[ColumnRef]:
        """Those of its ranks that it only sorts by."""
        return [ref for ref in self._sort_keys(with_last_order=True) if ref not in self._compared]

    def _sort_keys(self, with_last_order: bool) -> list[ColumnRef]:
        keys: list[Node] = []
        for order in self.tree.find_all(exp.Order):
            holder = order.parent
            assert holder is not None
            is_last = holder is self.tree and with_last_order
            if is_last or holder.args.get("limit") or isinstance(holder, exp.Window):
                first = order.expressions[0].this
                keys.append(selected(holder, first) if isinstance(holder, exp.Select) else first)
        return self._shown(keys)

    @cached_property
    def _compared(self) -> list[ColumnRef]:
        """With other columns, or with a subquery's value."""
        keys: list[Node] = []
        values = set(self.value_conditions)
        for condition in self.conditions:
            if condition not in values and not condition.equated and not condition.counts:
                is_comparison = not isinstance(condition.test, exp.In | exp.Exists)
                keys += condition.operands if is_comparison else ()
        return self._shown(keys)

    @cached_property
    def counted(self) -> list[exp.Select]:
        """The queries whose rows it counts."""
        return [select for select in self.selects if own(select, exp.Count)]

    @cached_property
    def counted_columns(self) -> set[ColumnRef]:
        """Those that stand in a COUNT."""
        counts = self.tree.find_all(exp.Count)
        return {ref for count in counts for ref in self.names.column_refs(count)}

    @cached_property
    def excluded(self) -> list[exp.Select]:
        """The queries whose rows it rules others out by: under NOT IN, NOT EXISTS or EXCEPT."""

        def is_excluded(node: Node) -> bool:
            is_subtracted = isinstance(node.parent, exp.Except) and node.arg_key == "expression"
            return is_subtracted or isinstance(node, exp.Not)

        return [s for s in self.selects if any(map(is_excluded, (s, *enclosing(s))))]

    @cached_property
    def grouped(self) -> set[ColumnRef]:
        keys = (
            selected(group.parent, key)
            for group in self.tree.find_all(exp.Group)
            if group.parent
            for key in group.expressions
        )
        return {ref for key in keys for ref in self.names.column_refs(key)}

    @cached_property
    def tested(self) -> set[ColumnRef]:
        return {ref for condition in self.value_conditions for ref in condition.columns}

    @cached_property
    def computed_with(self) -> list[Value]:
        """The constants that it outputs or does arithmetic with."""
        found = self.tree.find_all(exp.Literal)
        return [value_of(node) for node in found if not isinstance(node.parent, _HAVE_SETTINGS)]

    def with_truths(self, truths: Mapping[Condition, bool]) -> str:
        """Its SQL, with each of these conditions always true or always false."""
        written = {c.node: raw("(1 = 1)" if truth else "(1 = 0)") for c, truth in truths.items()}
        return self.rewritten([(c.node, written[c.node]) for c in truths])

    def without(self, condition: Condition) -> str:
        return self.with_truths({condition: not condition.is_alternative})

    def loosened(self) -> str:
        """Its SQL, with its joins and none of its tests of a value."""
        return self.with_truths(dict.fromkeys(self.value_conditions, True))

    def reversed(self) -> str:
        """Its SQL, with the first key of each ORDER BY the other way."""
        return self._reversed

    @cached_property
    def _reversed(self) -> str:
        copy = self.tree.copy()
        for key in (order.expressions[0] for order in copy.find_all(exp.Order)):
            key.set("desc", not key.args.get("desc"))
            key.set("nulls_first", not key.args.get("nulls_first"))
        return render(copy, spent=True)

    def rewritten(self, changes: Iterable[tuple[Node, Node | None]]) -> str:
        """Its SQL, with each of these nodes replaced or removed."""
        replacements = {id(old): new for old, new in changes}
        copy = self.tree.copy()
        for old, twin in list(zip(self.tree.dfs(), copy.dfs(), strict=True)):
            if id(old) in replacements:
                new = replacements[id(old)]
                twin.replace(new and new.copy())
        return render(copy, spent=True)

    def _shown(self, nodes: Iterable[Node]) -> list[ColumnRef]:
        return list(dict.fromkeys(ref for node in nodes for ref in self._values_in(node, 0)))

    def _values_in(self, node: Node, depth: int) -> Iterator[ColumnRef]:
        """Not the columns that it only tests or counts."""
        if depth > _DEEPEST or isinstance(node, exp.Count | exp.Predicate):
            return
        if isinstance(node, exp.Query):
            inner = [output for select in branches(node) for output in _outputs(select)]
        elif isinstance(node, exp.Column):
            origins = self.names.origins(node)
            yield from (origin for origin in origins if isinstance(origin, ColumnRef))
            inner = [o for o in origins if not isinstance(o, ColumnRef) and o is not node]
        elif isinstance(node, exp.Star):
            inner = list(self._behind_star(node))
        else:
            inner = [node.this] if isinstance(node, exp.Window) else list(node.iter_expressions())
            depth -= 1
        for each in inner:
            yield from [each] if isinstance(each, ColumnRef) else self._values_in(each, depth + 1)

    def _behind_star(self, star: Node) -> Iterator[Node]:
        for source in sources(star.parent_select) if star.parent_select else ():
            behind = self.names.behind(source)
            if isinstance(behind, Table):
                yield from (ColumnRef(behind.name, name) for name in behind.stored)  # type: ignore[misc]
            elif behind:
                yield behind


def _outputs(select: Node) -> list[Node]:
    """Of the left side alone, where one query's rows are taken from another's."""
    if isinstance(select.parent, exp.Except) and select.arg_key == "expression":
        return []
    return [output.unalias() for output in select.expressions]


def _plain(sql: str) -> str:
    """Without comments and doubled brackets, which an engine may take and the parser not."""
    if not _MAY_NOT_PARSE.search(sql):
        return sql
    found = list(tokens(sql))
    texts = [sql[token.start : token.end] for token in found]
    opened: list[int] = []
    latest = (-2, -2)
    for place, token in enumerate(found):
        if token.text == "(":
            opened.append(place)
        elif token.text == ")" and opened:
            start = opened.pop()
            if latest == (start + 1, place - 1) and found[start - 1].text in ("(", "limit"):
                texts[start] = texts[place] = ""
            latest = start, place
    ends = [0, *(token.end for token in found)]
    return "".join(
        text if end == token.start else f" {text}"
        for text, token, end in zip(texts, found, ends, strict=False)
    )
