"""Tracing each column of a query to the table that it comes from."""

from dataclasses import dataclass

from sqlglot import exp

from referee.engines import ColumnRef, Schema, Table, TableColumn
from referee.hidden.analysis.syntax import (
    Node,
    branches,
    enclosing,
    engine_of,
    in_dialect,
    own,
    parse,
    selected,
    sources,
)

DEEPEST_TRACE = 12
ROWID_NAMES = ("rowid", "oid", "_rowid_")
DOUBLE_QUOTED = "double_quoted"
"""In the `meta` of a string that was written as a name would be."""


@dataclass(frozen=True)
class Names:
    """Resolves the names in a query against a schema."""

    schema: Schema
    views: dict[str, Node]
    dialect: str
    """As sqlglot calls it."""

    @classmethod
    def of(cls, schema: Schema, dialect: str = "sqlite") -> "Names":
        parsed = {name: parse(view.sql, dialect) for name, view in schema.views.items()}
        return cls(schema, {name: tree for name, tree in parsed.items() if tree}, dialect)

    def read(self, sql: str) -> Node | None:
        """The query's tree, with its views as CTEs, and double-quoted strings told from names."""
        if (tree := parse(sql, self.dialect)) is None:
            return None
        if self.views:
            self._unfold_views(tree)
        may_quote = engine_of(self.dialect).quotes_strings and (
            self.views or any(mark in sql for mark in '"`[')
        )
        for column in list(tree.find_all(exp.Column)) if may_quote else ():
            quoted = not column.table and column.this.args.get("quoted")
            if quoted and not self.source(column) and not _is_alias(column):
                column.replace(exp.Literal.string(column.name)).meta[DOUBLE_QUOTED] = True
        return tree

    def _unfold_views(self, tree: Node) -> None:
        """Not if the query's own CTEs would hide a name from a view's body."""
        own_ctes = [cte.alias.lower() for cte in tree.find_all(exp.CTE)]
        if any(name in self.views or self.schema.table(name) for name in own_ctes):
            return
        ctes: dict[str, exp.CTE] = {}
        unread = [tree]
        while unread:
            for table in list(unread.pop().find_all(exp.Table)):
                name = self._key(table)
                if (view := self.views.get(name)) is None:
                    continue
                table.set("db", None)
                if name not in ctes:
                    columns = [exp.to_identifier(c, quoted=True) for c in _column_list(view)]
                    alias = exp.TableAlias(this=table.this.copy(), columns=columns)
                    ctes[name] = exp.CTE(this=view.copy(), alias=alias)
                    unread.append(ctes[name].this)
        if ctes:
            clause = tree.args.get("with_") or exp.With()
            clause.set("expressions", [*reversed(ctes.values()), *clause.expressions])
            tree.set("with_", clause)

    def _key(self, table: exp.Table) -> str:
        """Its name in lower case, with its namespace if another namespace has that name too."""
        qualified = f"{table.db}.{table.name}".lower()
        is_shared = table.db and (qualified in self.views or self.schema.table(qualified))
        return qualified if is_shared else table.name.lower()

    def behind(self, source: Node) -> Table | Node | None:
        """The table or the query that a FROM item stands for."""
        source = source.this if isinstance(source, exp.Lateral) else source
        if not isinstance(source, exp.Table):
            return source.unnest() if isinstance(source, exp.Subquery) else None
        name = self._key(source)
        for holder in () if source.db else enclosing(source):
            for cte in holder.ctes if isinstance(holder, exp.Query) else ():
                if cte.alias.lower() == name:
                    query: Node = cte.this
                    return query
        return self.schema.table(name) or self.views.get(name)

    def table(self, source: Node | None) -> Table | None:
        behind = source and self.behind(source)
        return behind if isinstance(behind, Table) else None

    def source(self, column: exp.Column, depth: int = 0) -> Node | None:
        """The FROM item that supplies a column."""
        for select in enclosing(column):
            for source in sources(select) if isinstance(select, exp.Select) else ():
                if column.table:
                    if source.alias_or_name.lower() == column.table.lower():
                        return source
                elif self.supplied(source, column.name, depth):
                    return source
        return None

    def supplied(self, source: Node, name: str, depth: int = 0) -> list[ColumnRef | Node]:
        """What a FROM item gives under a name: a column, or an expression for each branch."""
        behind = self.behind(source)
        if isinstance(behind, Table):
            column = behind.column(name) or _rowid(behind, name)
            return [ColumnRef(behind.name, column.name)] if column else []
        if depth > DEEPEST_TRACE:
            return []
        if behind is None:
            return list(filter(None, [self._first_item(source, name.lower())]))
        renamed = [alias.lower() for alias in _column_list(behind)]
        selects = branches(behind)
        outputs = [output.alias_or_name.lower() for s in selects[:1] for output in s.expressions]
        if name.lower() in (renamed or outputs):
            place = (renamed or outputs).index(name.lower())
            given = (e.unalias() for select in selects for e in select.expressions[place:][:1])
            return [self._first_item(output) or output for output in given]
        inner = sources(selects[0]) if "*" in outputs else []
        return [found for item in inner for found in self.supplied(item, name, depth + 1)][:1]

    def _first_item(self, holder: Node, name: str = "") -> Node | None:
        """Where a function lists the items of a value, the first stands for them all."""
        item = engine_of(self.dialect).first_item(holder, name)
        return item and in_dialect(item, self.dialect)

    def origins(self, node: Node, depth: int = 0) -> list[ColumnRef | Node]:
        """A column followed through aliases, subqueries and views, to tables or expressions."""
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if not isinstance(node, exp.Column) or depth > DEEPEST_TRACE:
            return [node]
        if source := self.source(node):
            found = self.supplied(source, node.name)
        else:
            aliased = node.parent_select and selected(node.parent_select, node)
            found = [aliased] if aliased and aliased is not node else []
        return [
            origin
            for item in found
            for origin in ([item] if isinstance(item, ColumnRef) else self.origins(item, depth + 3))
        ]

    def column_ref(self, node: Node) -> ColumnRef | None:
        """The table column that an expression is, if it is nothing more."""
        return next(
            (origin for origin in self.origins(node) if isinstance(origin, ColumnRef)), None
        )

    def column_refs(self, node: Node, depth: int = 0) -> list[ColumnRef]:
        """The table columns that an expression is computed from."""
        found: list[ColumnRef] = []
        for column in own(node, exp.Column) if depth < 4 else ():
            for origin in self.origins(column):
                found += (
                    [origin]
                    if isinstance(origin, ColumnRef)
                    else self.column_refs(origin, depth + 1)
                )
        return list(dict.fromkeys(found))


def _rowid(table: Table, name: str) -> TableColumn | None:
    """The INTEGER PRIMARY KEY, if the name is one of SQLite's for a row's number."""
    keys = [column for column in table.columns if column.primary_key]
    is_alias = table.has_rowid and [key.type.upper() for key in keys] == ["INTEGER"]
    return keys[0] if is_alias and name.lower() in ROWID_NAMES else None


def _column_list(query: Node) -> list[str]:
    holder = query.parent
    if isinstance(holder, exp.Create):
        return [column.name for column in holder.this.expressions]
    if holder and isinstance(holder.parent, exp.Lateral):
        holder = holder.parent
    return (
        holder.alias_column_names
        if isinstance(holder, exp.CTE | exp.Subquery | exp.Lateral)
        else []
    )


def _is_alias(column: exp.Column) -> bool:
    root = column.root()
    names = [alias.alias for alias in root.find_all(exp.Alias)]
    names += [name.name for alias in root.find_all(exp.TableAlias) for name in alias.columns]
    return column.name.lower() in (name.lower() for name in names)
