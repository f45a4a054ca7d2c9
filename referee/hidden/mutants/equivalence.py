"""Telling from keys and foreign keys alone that a change cannot alter a query's answer."""

from dataclasses import dataclass

from sqlglot import exp

from referee.engines import ColumnRef
from referee.facts.fact import Fact
from referee.facts.profile.visible import Visible
from referee.facts.templates.children import HasChild
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    conditions,
    conjuncts,
    group_keys,
    own,
    sources,
)

# A column of one FROM item: the item's alias and the column's name, in lower case.
SourceColumn = tuple[str, str]


@dataclass(frozen=True)
class Equivalence:
    visible: Visible
    names: Names
    facts: list[Fact]

    def source_column(self, node: Node) -> SourceColumn | None:
        source = self.names.source(node) if isinstance(node, exp.Column) else None
        return (source.alias_or_name.lower(), node.name.lower()) if source else None

    def equated(self, select: Node) -> list[tuple[SourceColumn | None, SourceColumn | None]]:
        """The sides of each equality that all rows meet. A constant is None."""
        return [
            (self.source_column(part.left), self.source_column(part.right))
            for part in conditions(select)
            if isinstance(part, exp.EQ)
            and all(
                self.source_column(side) or isinstance(side, exp.Literal) for side in part.flatten()
            )
        ]

    def decided(
        self, select: Node, known: list[Node], *, observed: bool = True
    ) -> set[SourceColumn]:
        """The columns that are fixed once these are. An item's whole row is its column `*`."""
        fixed: set[SourceColumn | None] = {None, *map(self.source_column, known)}
        equated, size = self.equated(select), 0
        picked = self._picked_out(select) if observed else set()
        while size < (size := len(fixed)):
            fixed.update(side for pair in equated if fixed.intersection(pair) for side in pair)
            for source in sources(select):
                alias = source.alias_or_name.lower()
                keys, columns = self._keys(source, observed)
                if alias in picked or any(
                    all((alias, column.lower()) in fixed for column in key) for key in keys
                ):
                    fixed.update((alias, column.lower()) for column in (*columns, "*"))
        return {source_column for source_column in fixed if source_column}

    def _picked_out(self, select: Node) -> set[str]:
        """The items of which a constant picks out one row, as it does on hidden databases too."""
        picked = set()
        for part in conditions(select):
            if isinstance(part, exp.EQ) and part.right.is_string:
                source_column, ref = self.source_column(part.left), self.names.column_ref(part.left)
                if source_column and ref and not aggregates(select):
                    equal = self.visible.among(ref.column, [part.right.name])
                    if len(self.visible.find(ref.table, equal, limit=2)) == 1:
                        picked.add(source_column[0])
        return picked

    def _keys(self, source: Node, observed: bool) -> tuple[list[tuple[str, ...]], list[str]]:
        behind = self.names.behind(source)
        if isinstance(behind, exp.Select):
            names = {out.unalias(): out.alias_or_name for out in behind.expressions}
            keys = group_keys(behind)
            is_keyed = (keys or aggregates(behind)) and all(key in names for key in keys)
            return [tuple(names[key] for key in keys)] if is_keyed else [], list(names.values())
        if not (table := self.names.table(source)):
            return [], []
        own = (fact for fact in self.facts if observed and fact.table == table.name)
        return [*table.keys, *(f.names for f in own if isinstance(f, Unique))], list(table.names)

    def identify_rows(self, select: Node, known: list[Node], *, observed: bool = True) -> bool:
        """Whether no two joined rows can agree on these expressions."""
        fixed = self.decided(select, known, observed=observed)
        return all((source.alias_or_name.lower(), "*") in fixed for source in sources(select))

    def rows_are_distinct(self, select: Node, *, observed: bool) -> bool:
        outputs = [output.unalias() for output in select.expressions]
        if keys := group_keys(select):
            fixed = self.decided(select, outputs, observed=observed)
            return all(key in outputs or self.source_column(key) in fixed for key in keys)
        limit = select.args.get("limit")
        if aggregates(select) or (isinstance(limit, exp.Limit) and limit.expression.name == "1"):
            return True
        return select.is_star or self.identify_rows(select, outputs, observed=observed)

    def may_be_null(self, node: Node) -> bool:
        ref, select = self.names.column_ref(node), node.parent_select
        joins = (select and select.args.get("joins")) or ()
        return not ref or self.visible.column(ref).nullable or any(j.side for j in joins)

    def rejects_nulls(self, join: exp.Join, aliases: set[str]) -> bool:
        """Whether a later condition throws away the rows that an outer join here would add."""
        select = join.parent
        assert select is not None
        later = [j for j in select.args["joins"][(join.index or 0) + 1 :] if not j.side]
        holders = [select.args.get("where"), *(j.args.get("on") for j in later)]
        return any(self._needs(part, aliases) for holder in holders for part in conjuncts(holder))

    def _needs(self, condition: Node, aliases: set[str]) -> bool:
        condition = condition.unnest()
        if isinstance(condition, exp.Or):
            return self._needs(condition.left, aliases) and self._needs(condition.right, aliases)
        if isinstance(condition, exp.Is) or condition.find(exp.Coalesce):
            return False
        return any(
            (self.source_column(c) or ("",))[0] in aliases for c in own(condition, exp.Column)
        )

    def always_finds(self, join: exp.Join, aliases: set[str]) -> bool:
        """Whether the join follows a foreign key, never NULL, to a parent among these items."""
        on = join.args.get("on")
        if not isinstance(on, exp.EQ):
            return False
        parent, child = on.left, on.right
        if (self.source_column(child) or ("",))[0] in aliases:
            parent, child = child, parent
        return self.is_foreign_key(self.names.column_ref(child), self.names.column_ref(parent))

    def is_foreign_key(self, child: ColumnRef | None, parent: ColumnRef | None) -> bool:
        if child is None or parent is None or self.visible.column(child).nullable:
            return False
        complete = (fact.foreign_key for fact in self.facts if type(fact) is HasChild)
        return any((child, parent) in fk.pairs for fk in self.visible.foreign_keys) or any(
            (parent, child) in fk.pairs for fk in complete
        )


def is_set_valued(query: Node) -> bool:
    """Whether the query's holder ignores repeated rows."""
    holder = query.parent
    if isinstance(holder, exp.SetOperation):
        return bool(holder.args.get("distinct")) or is_set_valued(holder)
    return isinstance(holder, exp.Exists) or (
        isinstance(holder, exp.Subquery) and not isinstance(holder.parent, exp.From | exp.Join)
    )
