"""Rewrites of a gold that rely on what the visible rows show. Every one must be graded correct.

Each fact is checked here by a query on the visible database, not taken from the generator.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from sqlglot import exp

from referee.engines import Row, Table
from referee.engines.tokens import literal, quote
from referee.hidden.analysis.syntax import Node, aggregates, raw, render, sources
from referee.hidden.analysis.task import TaskAnalysis

SHARE_OF_DISTINCT_NAMES = 0.98


def fair_additions(analysis: TaskAnalysis) -> dict[str, str]:
    """The rewrites that apply to this gold, by name."""
    found = {}
    for change in CHANGES:
        for tree in analysis.trees[:1]:
            change(gold := _Gold(analysis, tree.copy(), Random(analysis.task.golds[0])))
            if (sql := render(gold.tree)) != render(tree):
                found[change.__name__] = sql
    return found


@dataclass(frozen=True)
class _Gold:
    analysis: TaskAnalysis
    tree: Node
    rng: Random

    def rows(self, sql: str) -> list[Row]:
        return self.analysis.visible.database.run(sql).rows

    def holds(self, table: Table, condition: str) -> bool:
        """Whether the table has rows, and every one meets the condition."""
        return self.rows(f"SELECT min(({condition}) IS TRUE) FROM {quote(table.name)}") == [(1,)]

    def tables(self) -> Iterator[tuple[str, Table]]:
        """The outermost query's tables with their aliases, unless an outer join can pad them."""
        if isinstance(self.tree, exp.Select) and not any(
            join.side for join in self.tree.args.get("joins") or ()
        ):
            for source in sources(self.tree):
                if table := self.analysis.names.table(source):
                    yield quote(source.alias_or_name), table

    def guard(self, test: str, storage: str = "typeof({0}) <> 'null'") -> None:
        """Add a test of one column that is true of all its visible rows."""
        guards = [
            f"{alias}.{column} {test}"
            for alias, table in self.tables()
            for column in map(quote, table.names)
            if self.holds(table, f"{column} {test} AND {storage.format(column)}")
        ]
        if guards and isinstance(self.tree, exp.Select):
            self.tree.where(raw(self.rng.choice(guards)), copy=False)


def looked_up_keys(gold: _Gold) -> None:
    """`gender = 'Female'` becomes `gender.id = 2`, unless the gold outputs that id."""
    shown = {value for row in gold.analysis.answers[0].rows for value in row}
    for equality in list(gold.tree.find_all(exp.EQ)):
        column, constant = equality.this, equality.expression
        if not (isinstance(column, exp.Column) and constant.is_string):
            continue
        source = gold.analysis.names.source(column)
        table = gold.analysis.names.table(source)
        if not (source and table and len(table.primary_key) == 1):
            continue
        name, key, rest = quote(column.name), quote(table.primary_key[0]), quote(table.name)
        keys = gold.rows(f"SELECT {key} FROM {rest} WHERE {name} = {render(constant)}")
        share = f"count(DISTINCT {name}) >= {SHARE_OF_DISTINCT_NAMES} * count({name})"
        is_name = gold.rows(f"SELECT {share} FROM {rest}") == [(1,)] and constant.name[:1].isalpha()
        if is_name and len(keys) == 1 and keys[0][0] not in shown:
            equality.replace(raw(f"{quote(source.alias_or_name)}.{key} = {literal(keys[0][0])}"))


def not_null(gold: _Gold) -> None:
    gold.guard("IS NOT NULL")


def not_empty(gold: _Gold) -> None:
    gold.guard("<> ''", "typeof({0}) = 'text'")


def positive(gold: _Gold) -> None:
    gold.guard("> 0", "typeof({0}) IN ('integer', 'real')")


def matching_join(gold: _Gold) -> None:
    """A join to a parent that every visible row has."""
    tables = list(gold.tables())
    if not tables or gold.tree.is_star:
        return
    for fk in gold.analysis.visible.schema.foreign_keys:
        parent, column, key = quote(fk.parent), quote(fk.columns[0]), quote(fk.keys[0])
        is_key = fk.keys in gold.analysis.visible.schema.tables[fk.parent].keys
        for alias, table in tables if is_key and len(fk.keys) == 1 else ():
            if table.name == fk.child and gold.holds(
                table, f"{column} IN (SELECT {key} FROM {parent})"
            ):
                joined = raw(f"(SELECT {key} AS added_key FROM {parent})")
                on = raw(f"added_key = {alias}.{column}")
                gold.tree.append("joins", exp.Join(this=joined, on=on))
                return


def tie_breaker(gold: _Gold) -> None:
    """A last sort key, where rows are neither grouped nor made distinct."""
    tree, order = gold.tree, gold.tree.args.get("order")
    if order and not (aggregates(tree) or tree.args.get("group") or tree.args.get("distinct")):
        for alias, table in list(gold.tables())[:1]:
            order.append("expressions", raw(f"{alias}.{quote(table.names[0])} DESC"))


CHANGES: tuple[Callable[[_Gold], None], ...] = (
    looked_up_keys,
    not_null,
    not_empty,
    positive,
    matching_join,
    tie_breaker,
)
