"""Drawing a candidate's rows by a plan and a recipe, and having the facts mend them."""

from collections.abc import Iterable
from random import Random

from referee.engines import ColumnRef, ForeignKey, QueryFailed
from referee.engines.base import Staging
from referee.facts.draft import Draft, Weight
from referee.facts.mending import mend
from referee.facts.profile.sampling import Record
from referee.hidden.generate.chance import QuickRandom
from referee.hidden.generate.plan import Plan, TablePlan
from referee.hidden.generate.recipes import Recipe, sizes
from referee.hidden.generate.rows import RowGenerator

MOST_GROWTH = 4
"""Times the largest table that was drawn. Around a cycle, each new row may ask for another."""


class Filler:
    """One candidate's rows. Each table has its own seed, so later ones change no earlier one."""

    def __init__(self, plan: Plan, recipe: Recipe) -> None:
        self.plan, self.recipe = plan, recipe
        self._generators: dict[str, RowGenerator] = {}
        self._sought: dict[str, list[Record]] = {}
        weights = {
            (name, column): _weight(plan, table, column)
            for name, table in plan.tables.items()
            for column in (*table.varied, *table.inherited)
            if not table.kept
        }
        rng, read = QuickRandom(recipe.seed), plan.requirements.tables
        self.draft = Draft({}, rng, self._make_row, weights, read)

    def fill(self, staging: Staging, clock: str, *, whole: bool) -> bool:
        """Add the tables that the gold needs, or all that are left. True if the facts hold."""
        wanted, rows = sizes(self.plan, self.recipe, whole=whole), self.draft.rows
        new = [self.plan.tables[name] for name in wanted if name not in rows]
        deferred = []
        try:
            for table in new:
                deferred += [fk for fk in table.foreign_keys if fk.parent not in rows]
                size = wanted[table.name]
                generator = RowGenerator(
                    self.plan, table, self.recipe, self.draft, self._sought, size
                )
                self._generators[table.name] = generator
                rows[table.name] = staging.fill(table.name, generator.generate())
                self._sought[table.name] = self._rows_sought(table)
        except QueryFailed:
            return False
        for fk in deferred:
            self._link(fk)
        return mend(self.draft, self.plan.facts, staging, clock, new=[table.name for table in new])

    def _rows_sought(self, table: TablePlan) -> list[Record]:
        """The rows that the gold's conditions look for, which their children should often join."""
        sought = {column: set(values) for column, values in table.exact.items() if values}
        for fk in table.foreign_keys:
            if parents := self._sought.get(fk.parent):
                sought.setdefault(fk.columns[0], {row[fk.keys[0]] for row in parents})
        rows = self.draft.rows[table.name] if sought else ()
        return [row for row in rows if any(row[column] in sought[column] for column in sought)]

    def _link(self, fk: ForeignKey) -> None:
        """Fill a foreign key whose parents did not exist yet: the table's own, or a cycle's."""
        generator, rows = self._generators[fk.child], self.draft.rows[fk.child]
        if fk.child == fk.parent:
            _grow_tree(generator.table, fk, rows, generator.rng)
        else:
            draw = generator.foreign_key_draw(fk)
            for row in rows:
                draw(row)
        self.draft.changed.add(ColumnRef(fk.child, ""))

    def _make_row(self, name: str, values: Record) -> Record | None:
        """Where each row needs a parent of its own and none is free, that is made first."""
        generator, order = self._generators[name], list(self.plan.tables)
        largest = max(each.size for each in self._generators.values())
        if len(self.draft.rows[name]) > MOST_GROWTH * largest:
            return None
        if row := generator.one_more(values):
            return row
        fresh = dict(values)
        for fk in generator.table.foreign_keys:
            is_above = order.index(fk.parent) < order.index(name)
            if is_above and fk.columns[0] not in values and generator.table.is_bounded_by(fk):
                parent = self.draft.add(fk.parent, {})
                fresh |= {child.column: parent[key.column] for child, key in fk.pairs if parent}
        return generator.one_more(fresh) if fresh != values else None


def _weight(plan: Plan, table: TablePlan, column: str) -> Weight:
    pairs = (pair for pair in plan.requirements.compared if pair[0] != pair[1])
    is_compared = any((table.name, column) in pair for pair in pairs)
    is_tested = is_compared or table.exact.get(column) or table.boundary_values.get(column)
    return Weight.TESTED if is_tested else Weight.DRAWN


def _grow_tree(table: TablePlan, fk: ForeignKey, rows: Iterable[Record], rng: Random) -> None:
    """Each row's parent comes before it, so a recursive query ends."""
    column, key = fk.columns[0], fk.keys[0]
    roots = sum(row[column] in (None, row[key]) for row in table.profile.rows)
    wanted = table.exact.get(column, ())
    order = sorted(rows, key=lambda row: rng.random() - (row[key] in wanted))
    for place, row in enumerate(order):
        is_root = place == 0 or (roots > 1 and rng.random() < 0.15)
        if fk.columns in table.keys:
            parent = order[place - 1]
        else:
            parent = row if is_root else order[rng.randrange((place + 1) // 2 + (place > 1))]
        for name, source in zip(fk.columns, fk.keys, strict=True):
            row[name] = None if is_root and name in table.nullable else parent[source]
