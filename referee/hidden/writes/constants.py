"""The constants that a statement stores, and what candidates need for them.

For `INSERT INTO boat(name, port_id) VALUES ('Auk', 2) ON CONFLICT(name) DO NOTHING`: port 2, which
keeps its name, and a boat called Auk.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from referee.engines import ColumnRef, Table
from referee.engines.tokens import literal, quote
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.named_rows import NamedRow
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.analysis.syntax import Node, render

MEETS_CONFLICTS = ("IGNORE", "REPLACE")
_MOST_ROWS = 20
_FEW_ROWS = 12


@dataclass(frozen=True)
class Constants:
    statement: Node
    visible: Visible
    table: Table
    columns: list[str]
    rows: list[dict[str, Node]]
    """For each row that is written, the columns that get a constant."""

    @classmethod
    def of(cls, statement: Node, visible: Visible) -> Self | None:
        """None unless it inserts into, or updates, a table of the visible database."""
        if not isinstance(statement, exp.Insert | exp.Update):
            return None
        target, source = statement.this, statement.args.get("expression")
        if not (table := visible.schema.table(target.find(exp.Table).name)):
            return None
        names = [name.name for name in target.expressions] or table.stored
        rows = [source.selects] if isinstance(source, exp.Query) else []
        if isinstance(source, exp.Values):
            rows = [row.expressions for row in source.expressions[:_MOST_ROWS]]
        if isinstance(statement, exp.Update):
            names = [assignment.this.name for assignment in statement.expressions]
            rows = [[assignment.expression for assignment in statement.expressions]]
        columns = [_spelt(table, name) for name in names]
        values = (zip(columns, (value.unalias() for value in row), strict=False) for row in rows)
        constants: list[dict[str, Node]] = [
            {column: value for column, value in row if isinstance(value, exp.Literal)}
            for row in values
        ]
        return cls(statement, visible, table, columns, constants)

    @property
    def key(self) -> tuple[str, ...]:
        """The columns on which an upsert of constants may meet a row."""
        conflict, alternative = map(self.statement.args.get, ("conflict", "alternative"))
        is_upsert = conflict or alternative in MEETS_CONFLICTS
        if not (is_upsert and isinstance(self.statement.args.get("expression"), exp.Values)):
            return ()
        named = (conflict and conflict.args.get("conflict_keys")) or ()
        target = tuple(_spelt(self.table, key.unnest().this.name) for key in named)
        keys = [target] if target else self.table.keys
        return next((key for key in keys if all({*key} <= {*row} for row in self.rows)), ())

    def queries(self) -> Iterator[str]:
        """For the parents that the rows refer to, and the rows that an upsert would meet."""
        for row in self.rows:
            for fk in self.visible.foreign_keys:
                if fk.child == self.table.name and {*fk.columns} <= {*row}:
                    key = {parent.column: row[child.column] for child, parent in fk.pairs}
                    yield _select("1", fk.parent, key)
            if self.key:
                yield self._meeting(row)

    def absences(self) -> Iterator[str]:
        """Queries for rows that no candidate may hold, so that some test the insertion.

        Those are the small ones. A key of several columns may have too few values for any to be
        large, so there it is those in which the row has an odd place or, if rows have no places,
        the small ones again, provided that the visible database tests the update.
        """
        is_small = f"(SELECT count(*) FROM {quote(self.table.name)}) <= {_FEW_ROWS}"
        for meeting in map(self._meeting, self.rows if self.key else ()):
            if len(self.key) > 1 and self.table.has_rowid:
                yield f"{meeting} AND _rowid_ % 2"
            elif len(self.key) == 1 or self.visible.rows(meeting):
                yield f"{meeting} AND {is_small}"

    def namesakes(self, wanted: QueryRequirements) -> Iterator[str]:
        """Queries for older rows with a new row's text, by which an answer may find that row."""
        for row in self.rows if isinstance(self.statement, exp.Insert) else ():
            for column, value in row.items():
                is_free = not wanted.is_constrained(ColumnRef(self.table.name, column))
                if value.is_string and is_free:
                    yield _select("1", self.table.name, {column: value})

    def only_conflicts(self) -> Node:
        """The upsert without those of its rows that meet none."""
        statement = self.statement.copy()
        keys = f"SELECT {', '.join(map(quote, self.key))} FROM {quote(self.table.name)}"
        own = ", ".join(f"column{self.columns.index(column) + 1}" for column in self.key)
        meets = f"({own}) IN ({keys})"
        rows = exp.select("*").from_(exp.Subquery(this=statement.expression))
        statement.set("expression", rows.where(meets, dialect="sqlite"))
        return statement

    def _meeting(self, row: dict[str, Node]) -> str:
        key = {column: row[column] for column in self.key}
        return _select(", ".join(map(quote, self.columns)), self.table.name, key)


def sharing_the_name(named: NamedRow) -> str:
    """A query for the rows after the first that have a named row's name."""
    name: dict[str, Node] = {c: exp.Var(this=literal(value)) for c, value in named.name.items()}
    return f"SELECT 1 FROM ({_select('1', named.table, name)} LIMIT -1 OFFSET 1)"


def _select(outputs: str, table: str, values: dict[str, Node]) -> str:
    tests = (f"{quote(column)} = {render(value)}" for column, value in values.items())
    return f"SELECT {outputs} FROM {quote(table)} WHERE {' AND '.join(tests)}"


def _spelt(table: Table, name: str) -> str:
    column = table.column(name)
    return column.name if column else name
