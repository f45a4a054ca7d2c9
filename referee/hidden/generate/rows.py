"""Generating one table's rows: visible rows, with the columns that matter drawn anew."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count
from operator import itemgetter
from random import Random
from typing import Any, TypeVar

from referee.engines import ForeignKey, Value
from referee.facts.draft import Draft, Weight
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import normalized
from referee.hidden.generate.chance import QuickRandom
from referee.hidden.generate.plan import FixedRow, Lookup, Plan, TablePlan
from referee.hidden.generate.recipes import Recipe, grouping_columns
from referee.hidden.generate.value_pool import ValuePool

T = TypeVar("T")
Draw = Callable[[Record], None]
# Each key, with the function that reads it from a row and the values that rows already have.
Taken = list[tuple[tuple[str, ...], Callable[[Record], Any], set[object]]]

NULL_CHANCE = 0.15
REDRAWS = 8


@dataclass
class RowGenerator:
    plan: Plan
    table: TablePlan
    recipe: Recipe
    draft: Draft
    """It holds the tables that were made before this one."""
    sought: dict[str, list[Record]]
    """Their rows that the gold's conditions look for."""
    size: int
    _unseen: dict[str, Iterator[Value]] = field(default_factory=dict)

    @cached_property
    def rng(self) -> Random:
        """Seeding takes as long as a few rows, and a table that is kept draws nothing."""
        return QuickRandom(f"{self.recipe.seed} {self.table.name!r}")

    @cached_property
    def _draws(self) -> dict[str, Draw]:
        return {column: self._column_draw(column) for column in self.table.varied}

    def generate(self) -> list[Record]:
        if self.table.kept:
            return [dict(row) for row in self.table.profile.rows]
        draws = dict(self._draws)
        for fk in self.table.foreign_keys:
            if fk.parent in self.draft.rows:
                draws |= dict.fromkeys(fk.columns, self.foreign_key_draw(fk))
        planned: list[FixedRow | None] = [*self.table.fixed_rows]
        planned += [None] * (self.size - len(planned))
        unread = self._unread_keys(draws)
        taken: Taken = [(k, itemgetter(*k), set()) for k in self.table.keys if k not in unread]
        every_draw = list(dict.fromkeys(draws.values()))
        is_free = not (taken or self.table.fixed_rows)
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
            self._restore_ids(rows, self.table.lookup, set())
        self.rng.shuffle(rows)
        return rows

    def one_more(self, values: Record) -> Record | None:
        """A further row with these values, which a fact asks for. A visible key brings its row."""
        table, columns = self.table, self.table.profile.columns
        models = (columns[c].sample_rows.get(v) for c, v in values.items() if (c,) in table.keys)
        model = next(filter(None, models), None)
        row = dict(model or self.rng.choice(table.profile.templates))
        draws = {} if model and table.lookup else self._later_draws
        for draw in dict.fromkeys(d for column, d in draws.items() if column not in values):
            draw(row)
        row |= values
        taken = [each for each in self._taken if not {*each[0]} <= values.keys()]
        if not self._make_unique(row, values, draws, taken):
            return None
        if table.lookup and table.lookup.key not in values:
            ids = {other[table.lookup.key] for other in self.draft.rows[table.name]}
            self._restore_ids([row], table.lookup, ids)
        for key, read, seen in self._taken:
            if {*key} <= values.keys():
                seen.add(read(row))
        return row

    @cached_property
    def _later_draws(self) -> dict[str, Draw]:
        """Parents may have come and gone since the first rows were drawn."""
        to_parents = {fk: partial(self._to_any_parent, fk) for fk in self.table.foreign_keys}
        return self._draws | {c: draw for fk, draw in to_parents.items() for c in fk.columns}

    @cached_property
    def _taken(self) -> Taken:
        rows, reads = self.draft.rows[self.table.name], {k: itemgetter(*k) for k in self.table.keys}
        return [(key, read, set(map(read, rows)) - {None}) for key, read in reads.items()]

    def _to_any_parent(self, fk: ForeignKey, row: Record) -> None:
        parents = self.draft.rows.get(fk.parent)
        parent = self.rng.choice(parents) if parents else dict.fromkeys(fk.keys)
        row.update({child.column: self._spelt(fk, parent[key.column]) for child, key in fk.pairs})

    def _fixed_row(self, own: FixedRow, template: Record, draws: dict[str, Draw]) -> Record:
        row = dict(own.template or template)
        for draw in dict.fromkeys(d for column, d in draws.items() if column not in own.fixed):
            draw(row)
        for column in own.filled if not self.plan.requirements.has_outer_join else ():
            for _ in range(REDRAWS):
                if row[column] is None and column in draws:
                    draws[column](row)
        row |= own.fixed
        for column in own.fixed:
            self.draft.weigh(row, column, Weight.FIXED)
        return row

    def _unread_keys(self, draws: dict[str, Draw]) -> list[tuple[str, ...]]:
        """The unique columns whose values are not drawn, and bear on no other column."""
        table = self.table
        held = {*draws, *table.inherited, *(c for row in table.fixed_rows for c in row.fixed)}
        return [key for key in table.keys if len(key) == 1 and key[0] not in held]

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

    def _restore_ids(self, rows: list[Record], lookup: Lookup, used: set[Value]) -> None:
        """Give each visible name its visible id, and each new name an id that is new."""
        columns = self.table.profile.columns
        free = [row for row in rows if not self.draft.was_set(row, lookup.key)]
        used |= {row.fixed[lookup.key] for row in self.table.fixed_rows if lookup.key in row.fixed}
        new_ids = count(int(columns[lookup.key].format.high) + 1)
        for row in free:
            seen = columns[lookup.name].sample_rows.get(row[lookup.name])
            ids = chain([seen[lookup.key]] if seen else [], new_ids)
            row[lookup.key] = next(key for key in ids if key not in used)
            used.add(row[lookup.key])

    def foreign_key_draw(self, fk: ForeignKey) -> Draw:
        rng, table, key = self.rng, self.table, fk.keys[0]
        rows = [row for row in self.draft.rows[fk.parent] if None not in map(row.get, fk.keys)]
        rng.shuffle(rows)
        wanted = table.exact.get(fk.columns[0], ())
        matching = [row for row in rows if wanted and self._spelt(fk, row[key]) in wanted]
        matching = matching or self.sought[fk.parent]
        if self.plan.requirements.has_outer_join and self.recipe.is_sparse and matching:
            # An outer join shows only on a row that the gold looks for and that has no child.
            rows, matching = [row for row in rows if row is not matching[0]] or rows, matching[1:]
        left_alone = self._left_alone(fk, rows)
        if self.plan.tables[fk.parent].kept and fk.columns not in table.keys:
            rows = rows[: max(self.recipe.scale + 1, self.recipe.group_size + 3)]
        if fk.columns in table.keys:
            liked = set(map(id, matching))
            queue = sorted(rows, key=lambda row: rng.random() - 0.4 * (id(row) in liked))[::-1]
            matching = []
        else:
            queue = self._sized_groups(fk.columns[0], matching[:1] + rows)
            if not self.recipe.group_size:
                most = min(len(rows) // 3, 1 if self.recipe.is_broad else 3)
                rows = rows[: len(rows) - rng.randint(len(rows) > 2, most)]
                # A broad candidate leaves no more parents out by chance.
                queue = list(rows) if self.recipe.is_broad and 2 * len(rows) <= self.size else []
        nullable, reference = fk.columns[0] in table.nullable, table.foreign_keys[fk]
        pairs = list(zip(fk.columns, fk.keys, strict=True))

        def draw(row: Record) -> None:
            if left_alone and left_alone(row):
                return
            if not rows or (nullable and rng.random() < NULL_CHANCE):
                row.update(dict.fromkeys(fk.columns))
            elif not reference and rng.random() < NULL_CHANCE * 2:
                row.update({column: self._invent(column) for column in fk.columns})
            else:
                lean = matching and rng.random() < self.recipe.bias * 0.8
                chosen = queue.pop() if queue else rng.choice(matching if lean else rows)
                for column, source in pairs:
                    row[column] = chosen[source]
                if reference and reference.respelt:
                    row[fk.columns[0]] = self._spelt(fk, chosen[key])

        return draw

    def _spelt(self, fk: ForeignKey, key: Value) -> Value:
        """A parent's key as this table writes it."""
        reference = self.table.foreign_keys[fk]
        if not (reference and reference.respelt and isinstance(key, str)):
            return key
        return self.table.profile.columns[fk.columns[0]].format.text_form.applied(key)

    def _left_alone(self, fk: ForeignKey, parents: list[Record]) -> Callable[[Record], bool] | None:
        """A row keeps its visible parent on its first draw, if the gold reads neither."""
        ref = fk.pairs[0][0]
        watched = [
            *self.plan.requirements.used,
            *(end for pair in self.plan.requirements.joins for end in pair),
        ]
        if not self.plan.tables[fk.parent].kept or ref in watched:
            return None
        held = {_key(parent, fk.keys) for parent in parents}
        last: list[Record] = [{}]

        def is_left_alone(row: Record) -> bool:
            first, last[0] = last[0] is not row, row
            return first and _key(row, fk.columns) in held

        return is_left_alone

    def _templates(self, size: int) -> list[Record]:
        rows = self.table.profile.templates
        templates = self.rng.sample(rows, min(size, len(rows)))
        return templates + self.rng.choices(rows, k=size - len(templates))

    def _column_draw(self, column: str) -> Draw:
        rng, table = self.rng, self.table
        pool = ValuePool(self.plan, table, column, self.recipe, self.size, rng)
        sought, others = pool.sought(), pool.others()
        if (column,) in table.keys:
            queue, sought = _unique_values(sought, others, rng), []
        else:
            queue = self._sized_groups(column, [v for v in pool.exact if v in sought][:1] + others)
        queue = pool.balanced() or queue or pool.covering(sought, others)
        rng.shuffle(queue)
        nullable = column in table.nullable
        random, bias = rng.random, self.recipe.bias

        def draw(row: Record) -> None:
            if queue:
                value = queue.pop()
            else:
                values = sought if sought and random() < bias else others
                value = values[int(random() * len(values))]
            row[column] = None if nullable and random() < NULL_CHANCE else value

        return draw

    def _sized_groups(self, column: str, choices: list[T]) -> list[T]:
        """Values that make groups just under, at and just over the count the gold asks for."""
        group_size = self.recipe.group_size
        if not (group_size and choices) or column not in grouping_columns(self.plan, self.table):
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
        return grouping_columns(self.plan, self.table) if self.recipe.group_size else []

    def _redraw(
        self, row: Record, columns: list[str], draws: dict[str, Draw], attempt: int
    ) -> None:
        columns = [column for column in columns if column not in self._sized] or columns
        if not columns:
            return
        column = self.rng.choice(columns)
        is_inherited = column in self.table.inherited
        examples = self.table.profile.columns[column].format.examples
        is_closed = len(examples) == 2 or self.table.is_closed(column)
        # In a large candidate, the usual values of a key are soon all taken.
        is_spent = attempt > (5 if not self.recipe.extra_rows else 3 if len(columns) > 1 else 0)
        if column in draws and (is_inherited or (attempt < 2 and not is_spent)):
            draws[column](row)
        elif (len(columns) > 1 and attempt < 4) or (is_closed and (column,) not in self.table.keys):
            row[column] = self.rng.choice(examples)
        elif is_spent:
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
