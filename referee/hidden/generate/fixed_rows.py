"""The rows that are in all of a task's candidates, with the values that they keep there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

from referee.engines import ColumnRef, Value
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.named_rows import (
    MOST_PAIRS,
    NamedRow,
    key_columns,
    outputs_key,
    rows_with,
)
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.generate.plan import FixedRow, Lookup

CONVINCING_ROWS = 20


@dataclass(frozen=True)
class RowFixer:
    """Plans the fixed rows of one table. `named` are the named rows of all tables."""

    visible: Visible
    requirements: QueryRequirements
    relaxation: Relaxation
    named: Sequence[NamedRow]
    table: str

    def rows(
        self, exact: dict[str, list[Value]], inherited: set[str], keys: Sequence[tuple[str, ...]]
    ) -> tuple[FixedRow, ...]:
        if self.relaxation is Relaxation.ALL:
            return ()
        rows: list[FixedRow] = []
        for column, constants in exact.items():
            for value in constants if column not in inherited else ():
                found = rows_with(self.visible, self.table, {column: value})
                if (column,) in keys or (len(found) == 1 and self._stays_single(column, value)):
                    row = self._row_for(rows, found[0] if found else None, {column: value})
                    row.exclusive.append((column,))
        for row in rows:
            self._combine(row)
        for key in (key for key in keys if len(key) > 1 and {*key} <= exact.keys()):
            # `year = 2008 AND name = 'Monaco'` is one race.
            for both in islice(product(*(exact[column] for column in key)), MOST_PAIRS):
                values = dict(zip(key, both, strict=True))
                if len(found := rows_with(self.visible, self.table, values)) == 1:
                    self._row_for(rows, found[0], values)
        for named in self.named:
            self._keep_key(rows, named)
        return tuple(rows)

    def lookup(self) -> Lookup | None:
        """None where an id would stand for a result: the gold shows ids, or searches the names."""
        visible, requirements = self.visible, self.requirements
        profile, keys = visible.tables[self.table], key_columns(visible, self.table)
        others = [column for column in profile.columns if column not in keys]
        is_joined = any(
            fk.parent == self.table and fk.child in requirements.tables
            for fk in visible.foreign_keys
        )
        if (
            self.relaxation >= Relaxation.NAMES
            or not is_joined
            or not len(keys) == len(others) == 1
        ):
            return None
        name, key = ColumnRef(self.table, others[0]), ColumnRef(self.table, keys[0])
        kinds = [visible.column(ref).format.kind for ref in (name, key)]
        searches = requirements.patterns, requirements.bounds, requirements.formulas
        is_list = kinds == [Kind.TEXT, Kind.INTEGER] and visible.column(name).unique
        if (
            not is_list
            or any(fk.child == self.table for fk in visible.foreign_keys)
            or any(ref in kind for kind in searches for ref in (name, key))
            or outputs_key(visible, requirements, key)
        ):
            return None
        return Lookup(name.column, key.column)

    def _stays_single(self, column: str, value: Value) -> bool:
        if ColumnRef(self.table, column) in self.requirements.aggregated:
            return False
        is_name = any(n.table == self.table and n.name == {column: value} for n in self.named)
        return is_name or self.relaxation < Relaxation.COLUMNS

    def _row_for(self, rows: list[FixedRow], template: Record | None, values: Record) -> FixedRow:
        """Constants that pick out the same visible row still do."""
        for row in rows:
            is_free = all(row.fixed.get(column, value) == value for column, value in values.items())
            if is_free and (row.template == template or self.relaxation >= Relaxation.NAMES):
                row.fixed.update(values)
                return row
        rows.append(FixedRow(template, dict(values), []))
        return rows[-1]

    def _combine(self, row: FixedRow) -> None:
        """Let other rows share some of a row's constants, so that each condition counts.

        Where the only cat is also the only pet aged 3, `kind = 'cat' AND age = 3` still picks out
        one row, but there are other cats, and other pets aged 3.
        """
        if len(row.fixed) > 1:
            row.exclusive[:] = [(column,) for column in row.fixed if self._is_surely_unique(column)]
            if not row.exclusive:
                row.exclusive.append(tuple(row.fixed))

    def _is_surely_unique(self, column: str) -> bool:
        profile = self.visible.tables[self.table]
        return (
            (column,) in profile.table.keys
            or column in key_columns(self.visible, self.table)
            or profile.is_called_a_name(column)
            or (profile.names_rows(column) and len(profile.rows) >= CONVINCING_ROWS)
        )

    def _keep_key(self, rows: list[FixedRow], named: NamedRow) -> None:
        if named.table == self.table:
            row = self._row_for(rows, named.row, named.name)
            # Two spellings of one name make two rows of one visible row. The first has its key.
            if row is next(other for other in rows if other.template == named.row):
                row.fixed.update(named.key | named.aliases)
                row.exclusive.extend((column,) for column in named.aliases)
            # A question about a named row assumes that the row has what it asks for.
            row.filled.extend(
                column
                for column, value in named.row.items()
                if value is not None
                and ColumnRef(self.table, column) not in self.requirements.null_tested
            )
            if len(named.name) > 1:
                row.exclusive.append(tuple(named.name))
        # A key that the named row takes from a parent must be in that parent too.
        for fk in self.visible.foreign_keys:
            if (fk.child, fk.parent) == (named.table, self.table) and {*fk.columns} <= {*named.key}:
                key = {parent.column: named.key[child.column] for child, parent in fk.pairs}
                found = rows_with(self.visible, self.table, key)
                self._row_for(rows, found[0] if found else None, key)
