"""Generating one table's rows: visible rows, with the columns that matter drawn anew."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from operator import itemgetter
from random import Random
from typing import Any, TypeVar

from referee.engines import Value
from referee.facts.profile.values import Kind, normalized
from referee.hidden.generate.chance import QuickRandom
from referee.hidden.generate.plan import FixedRow, Lookup, Plan, TablePlan
from referee.hidden.generate.recipes import Recipe, family_sizes, grouping_columns
from referee.hidden.generate.value_pool import ValuePool
from referee.hidden.profile.families import Flag
from referee.hidden.profile.sampling import Record
from referee.hidden.profile.schema import ColumnRef, ForeignKey
from referee.hidden.profile.symmetry import Symmetry

T = TypeVar("T")
Draw = Callable[[Record], None]
# Each key, with the function that reads it from a row and the values that rows already have.
Taken = list[tuple[tuple[str, ...], Callable[[Record], Any], set[object]]]

NULL_CHANCE = 0.15
REDRAWS = 8


@dataclass
class GeneratedRows:
    rows: list[Record]
    matching: list[Record]
    """The rows that the gold's conditions look for, which their children should often join."""

    def having(self, flag: Flag) -> "GeneratedRows":
        """Only the rows with the flag, if there are any."""
        rows, matching = (
            [row for row in each if row[flag.column] == flag.value]
            for each in (self.rows, self.matching)
        )
        return GeneratedRows(rows, matching) if rows else self


@dataclass
class RowGenerator:
    plan: Plan
    table: TablePlan
    recipe: Recipe
    parents: dict[str, GeneratedRows]
    size: int
    _unseen: dict[str, Iterator[Value]] = field(default_factory=dict)

    @cached_property
    def rng(self) -> Random:
        """Seeding takes as long as a few rows, and a table that is kept draws nothing."""
        return QuickRandom(f"{self.recipe.seed} {self.table.name!r}")

    def generate(self) -> list[Record]:
        if self.table.kept:
            return [dict(row) for row in self.table.profile.rows]
        draws = {column: self._column_draw(column) for column in self.table.varied}
        for fk in self.table.foreign_keys:
            if fk.parent in self.parents:
                draws |= dict.fromkeys(
                    dict(fk.carried), self.foreign_key_draw(fk, self.parents[fk.parent])
                )
        planned: list[FixedRow | None] = [*self.table.fixed_rows]
        planned += [None] * (self.size - len(planned))
        unread = self._unread_keys(draws)
        taken: Taken = [(k, itemgetter(*k), set()) for k in self.table.keys if k not in unread]
        every_draw = list(dict.fromkeys(draws.values()))
        is_free = not (taken or self.table.fixed_rows or self.table.chronology)
        rows = []
        for own, template in zip(planned, self._templates(len(planned)), strict=True):
            if own:
                row = self._fixed_row(own, template, draws)
            else:
                row = dict(template)
                for draw in every_draw:
                    draw(row)
            if is_free or self._make_unique(row, own.fixed if own else {}, draws, taken):
                rows.append(row)
        for (column,) in unread:
            rows = self._without_repeats(rows, column)
        if self.table.lookup:
            self._restore_ids(rows, self.table.lookup)
        for fk, family in self.table.families.items():
            if family.one_child:
                self._flag_one_child(rows, fk.columns[0], family.one_child)
        if self.table.symmetry:
            rows = self._both_ways(rows, self.table.symmetry)
        self.rng.shuffle(rows)
        return rows

    def _flag_one_child(self, rows: list[Record], column: str, flag: Flag) -> None:
        """Of each parent's children, the first with the flag keeps it, or else the first."""
        parents: set[Value] = set()
        for row in sorted(rows, key=lambda row: row[flag.column] != flag.value):
            if row[column] not in parents:
                row[flag.column] = flag.value
            elif row[flag.column] == flag.value:
                row[flag.column] = flag.other
            parents.add(row[column])

    def _both_ways(self, rows: list[Record], symmetry: Symmetry) -> list[Record]:
        """Each row with its reverse, unless one of the two would repeat a key."""
        kept: list[Record] = []
        seen: set[object] = set()
        for row in rows:
            both = [row] if (reverse := symmetry.reversed(row)) == row else [row, reverse]
            values = {(key, _key(each, key)) for key in self.table.keys for each in both}
            if seen.isdisjoint(values):
                seen.update(values)
                kept += both
        return kept

    def _fixed_row(self, own: FixedRow, template: Record, draws: dict[str, Draw]) -> Record:
        row = dict(own.template or template)
        for draw in dict.fromkeys(d for column, d in draws.items() if column not in own.fixed):
            draw(row)
        for column in own.filled if not self.plan.requirements.has_outer_join else ():
            for _ in range(REDRAWS):
                if row[column] is None and column in draws:
                    draws[column](row)
        return row | own.fixed

    def _unread_keys(self, draws: dict[str, Draw]) -> list[tuple[str, ...]]:
        """The unique columns whose values are not drawn, and bear on no other column."""
        table = self.table
        held = {*draws, *table.inherited, *(c for row in table.fixed_rows for c in row.fixed)}
        return [
            key
            for key in table.keys
            if len(key) == 1 and key[0] not in held
            if table.profile.columns[key[0]].format.kind is not Kind.DATE
        ]

    def _without_repeats(self, rows: list[Record], column: str) -> list[Record]:
        """A repeated value is replaced by a new one. If there is none, its row is dropped."""
        unseen = self.table.profile.columns[column].unseen_values()
        seen: set[Value] = set()
        kept = []
        for row in rows:
            if row[column] in seen:
                row[column] = next((value for value in unseen if value not in seen), row[column])
            if row[column] not in seen:
                kept.append(row)
            if row[column] is not None:
                seen.add(row[column])
        return kept

    def _restore_ids(self, rows: list[Record], lookup: Lookup) -> None:
        """Give each visible name its visible id, and each new name an id that is new."""
        columns = self.table.profile.columns
        used = {row.fixed[lookup.key] for row in self.table.fixed_rows if lookup.key in row.fixed}
        free = [row for row in rows if row[lookup.key] not in used]
        new_ids = count(int(columns[lookup.key].format.high) + 1)
        for row in free:
            seen = columns[lookup.name].sample_rows.get(row[lookup.name])
            ids = chain([seen[lookup.key]] if seen else [], new_ids)
            row[lookup.key] = next(key for key in ids if key not in used)
            used.add(row[lookup.key])

    def foreign_key_draw(self, fk: ForeignKey, parent: GeneratedRows) -> Draw:
        rng, table = self.rng, self.table
        if fk in table.families and (flag := table.families[fk].every_parent):
            parent = parent.having(flag)
        rows = parent.rows
        for key in fk.keys:
            rows = [row for row in rows if row[key] is not None]
        rng.shuffle(rows)
        wanted = table.exact.get(fk.columns[0], ())
        matching = [row for row in rows if wanted and self._spelt(fk, row[fk.keys[0]]) in wanted]
        if matching or not self._may_fail_guards(fk):
            matching = matching or parent.matching
        else:
            passes = self.plan.visible.column(fk.pairs[0][0]).passes_guards
            rows = [row for row in rows if passes(row[fk.keys[0]])]
            matching = [row for row in parent.matching if passes(row[fk.keys[0]])]
        if self.plan.requirements.has_outer_join and self.recipe.is_sparse and matching:
            # An outer join shows only on a row that the gold looks for and that has no child.
            rows, matching = [row for row in rows if row is not matching[0]] or rows, matching[1:]
        left_alone = self._left_alone(fk, rows)
        if self.plan.tables[fk.parent].kept and fk.columns not in table.keys:
            rows = rows[: max(self.recipe.scale + 1, self.recipe.group_size + 3)]
        childless: dict[int, Record] = {}
        if fk.columns in table.keys:
            liked = set(map(id, matching))
            queue = sorted(rows, key=lambda row: rng.random() - 0.4 * (id(row) in liked))[::-1]
            matching = []
        else:
            queue = self._sized_groups(fk.columns[0], matching[:1] + rows)
            sizes = family_sizes(self.plan, fk)
            queue += [row for row, size in zip(rows, sizes, strict=False) for _ in range(size)]
            if any(total.fk == fk and total.covers for total in self.plan.totals):
                queue = [*queue, *rows]
            elif fk in self.plan.complete(table):
                childless = {id(row): row for row in rows}
            elif not self.recipe.group_size:
                rows = rows[: len(rows) - rng.randint(len(rows) > 2, min(len(rows) // 3, 3))]
        nullable = fk.columns[0] in table.nullable and fk not in table.one_to_one
        twins = [o.columns for o in table.foreign_keys if o.parent == fk.parent and o != fk]
        apart = [columns for columns in twins if self._never_equal(columns, fk.columns)]
        rows_left = count(self.size, -1)

        def draw(row: Record) -> None:
            # Only the last rows go to the childless, so that other families still differ in size.
            if childless and next(rows_left) <= len(childless) and not queue:
                queue.append(childless.popitem()[1])
            if left_alone and left_alone(row):
                return
            if not rows or (nullable and rng.random() < NULL_CHANCE):
                row.update(dict.fromkeys(fk.columns))
            elif not fk.always and rng.random() < NULL_CHANCE * 2:
                row.update({column: self._invent(column) for column in fk.columns})
            else:
                lean = matching and rng.random() < self.recipe.bias * 0.8
                chosen = queue.pop() if queue else rng.choice(matching if lean else rows)
                if apart and any(_key(row, columns) == _key(chosen, fk.keys) for columns in apart):
                    others = [other for other in parent.rows if other is not chosen] or rows
                    chosen = rng.choice(others)
                childless.pop(id(chosen), None)
                for column, source in fk.carried:
                    row[column] = chosen[source]
                if fk.respelt:
                    row[fk.columns[0]] = self._spelt(fk, chosen[fk.keys[0]])

        return draw

    def _may_fail_guards(self, fk: ForeignKey) -> bool:
        """Whether a parent may have a key, such as 0 or '', to which no visible child refers."""
        child, parent = map(self.plan.visible.column, fk.pairs[0])
        has_zero = parent.format.kind.is_number and parent.format.low <= 0
        named = (row.fixed.get(fk.keys[0], 1) for row in self.plan.tables[fk.parent].fixed_rows)
        is_odd = has_zero or "" in parent.sample_rows
        # A row that the gold names needs its children, whatever its key.
        return bool(child.sample_rows) and is_odd and all(map(child.passes_guards, named))

    def _spelt(self, fk: ForeignKey, key: Value) -> Value:
        """A parent's key as this table writes it."""
        if not (fk.respelt and isinstance(key, str)):
            return key
        return self.table.profile.columns[fk.columns[0]].format.text_form.applied(key)

    def _left_alone(self, fk: ForeignKey, parents: list[Record]) -> Callable[[Record], bool] | None:
        """A row keeps its visible parent on its first draw, if the gold reads neither."""
        ref = fk.pairs[0][0]
        watched = [
            *self.plan.requirements.used,
            *(end for pair in self.plan.requirements.joins for end in pair),
        ]
        if not self.plan.tables[fk.parent].kept or ref in watched or fk.copies:
            return None
        held = {_key(parent, fk.keys) for parent in parents}
        last: list[Record] = [{}]

        def is_left_alone(row: Record) -> bool:
            first, last[0] = last[0] is not row, row
            return first and _key(row, fk.columns) in held

        return is_left_alone

    def _never_equal(self, one: tuple[str, ...], other: tuple[str, ...]) -> bool:
        """Nobody is their own friend, and no flight lands where it left."""
        pair = ColumnRef(self.table.name, one[0]), ColumnRef(self.table.name, other[0])
        asked = pair in self.plan.requirements.joins or pair[::-1] in self.plan.requirements.joins
        return not asked and self.table.profile.always_differ(one[0], other[0])

    def _templates(self, size: int) -> list[Record]:
        rows = self.table.profile.templates
        if self.recipe.is_tight and any(t.fk.child == self.table.name for t in self.plan.totals):
            # Equal terms let totals tie.
            return [self.rng.choice(rows)] * size
        templates = self.rng.sample(rows, min(size, len(rows)))
        return templates + self.rng.choices(rows, k=size - len(templates))

    def _column_draw(self, column: str) -> Draw:
        rng, table = self.rng, self.table
        profiled = table.profile.columns[column]
        pool = ValuePool(self.plan, table, column, self.recipe, self.size, rng)
        sought, others = pool.sought(), pool.others()
        if (column,) in table.keys:
            queue, sought = _unique_values(sought, others, rng), []
        else:
            queue = self._sized_groups(column, [v for v in pool.exact if v in sought][:1] + others)
        queue = pool.balanced() or queue or pool.covering(sought, others)
        rng.shuffle(queue)
        nullable, held = column in table.nullable, {*table.inherited, *table.exact}
        companions = [other for other in table.profile.companions[column] if other not in held]
        random, bias = rng.random, self.recipe.bias

        def draw(row: Record) -> None:
            if queue:
                value = queue.pop()
            else:
                values = sought if sought and random() < bias else others
                value = values[int(random() * len(values))]
            row[column] = None if nullable and random() < NULL_CHANCE else value
            if companions and (sample_row := profiled.sample_rows.get(row[column])):
                row.update({other: sample_row[other] for other in companions})

        return draw

    def _sized_groups(self, column: str, choices: list[T]) -> list[T]:
        """Values that make groups just under, at and just over the count the gold asks for."""
        group_size = self.recipe.group_size
        if not group_size or column not in grouping_columns(self.plan, self.table):
            return []
        counts = [group_size, group_size + 1, group_size - 1]
        self.rng.shuffle(counts)
        queue = [choice for choice, n in zip(choices, counts, strict=False) for _ in range(n)]
        queue += self.rng.choices(choices[3:] or choices[-1:], k=max(self.size - len(queue), 0))
        self.rng.shuffle(queue)
        return queue

    def _invent(self, column: str, room: int = 0) -> Value:
        return self.table.profile.columns[column].format.invent(self.rng, self.size * 2 + room)

    def _make_unique(
        self, row: Record, fixed: Record, draws: dict[str, Draw], taken: Taken
    ) -> bool:
        """Redraw until the row repeats no key and no reserved value; say whether that worked."""
        table = self.table
        for attempt in range(REDRAWS):
            if table.chronology:
                held = [*fixed, *table.inherited]
                table.chronology.restore(
                    row, [*table.exact, *table.boundary_values], held, self.rng
                )
            clashes = []
            for key, read, seen in taken:
                if read(row) in seen:
                    clashes.append(key)
            if not clashes and table.fixed_rows and (reserved := self._reserved_in(row, fixed)):
                clashes = [reserved]
            if not clashes:
                for key, read, seen in taken:
                    if (values := read(row)) is not None and (len(key) == 1 or None not in values):
                        seen.add(values)
                return True
            for clash in clashes:
                self._redraw(row, [c for c in clash if c not in fixed], draws, attempt)
            row |= fixed
        return False

    def _reserved_in(self, row: Record, fixed: Record) -> tuple[str, ...] | None:
        """The columns in which a row holds what only a fixed row may."""
        for columns, values in self._reserved:
            for column, value in zip(columns, values, strict=True):
                if normalized(row[column]) != value:
                    break
            else:
                if not all(column in fixed for column in columns):
                    return columns
        return None

    @cached_property
    def _reserved(self) -> list[tuple[tuple[str, ...], list[Value]]]:
        return [
            (columns, [normalized(row.fixed[column]) for column in columns])
            for row in self.table.fixed_rows
            for columns in row.exclusive
        ]

    @cached_property
    def _sized(self) -> list[str]:
        """The columns whose repeats were counted out, and so are the last to be redrawn."""
        grouping = grouping_columns(self.plan, self.table) if self.recipe.group_size else []
        summed = [fk.columns[0] for fk in self.table.foreign_keys if family_sizes(self.plan, fk)]
        return grouping + summed

    def _redraw(
        self, row: Record, columns: list[str], draws: dict[str, Draw], attempt: int
    ) -> None:
        columns = [column for column in columns if column not in self._sized] or columns
        if not columns:
            return
        column = self.rng.choice(columns)
        is_inherited = column in self.table.inherited
        examples = self.table.profile.columns[column].format.examples
        is_closed = len(examples) == 2 or self.table.profile.is_scale(column)
        if column in draws and (is_inherited or attempt < 2):
            draws[column](row)
        elif (len(columns) > 1 and attempt < 4) or (is_closed and (column,) not in self.table.keys):
            row[column] = self.rng.choice(examples)
        elif self.recipe.extra_rows and attempt > 3:
            unseen = self._unseen.setdefault(
                column, self.table.profile.columns[column].unseen_values()
            )
            row[column] = next(unseen, row[column])
        else:
            row[column] = self._invent(column, room=attempt * 10)


def _unique_values(sought: list[Value], others: list[Value], rng: Random) -> list[Value]:
    """Values for a unique column, in which each sought value can stand only once."""
    sought = list(dict.fromkeys(sought))
    chosen = rng.sample(sought, min(len(sought), round(len(others) * 0.7)))
    return list(dict.fromkeys([*chosen, *others]))[: len(others)]


def _key(row: Record, columns: tuple[str, ...]) -> tuple[Value, ...]:
    return tuple([row[column] for column in columns])
