"""One gold with its question and its real rows: what all the answers to a task share."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

from msgspec.structs import replace

from referee.answer_key import AnswerKey, GoldKey, Read
from referee.compare import Expected, matches
from referee.compare.gold import Gold
from referee.engines import ColumnRef, Database, QueryFailed, Result, Row, Value
from referee.engines.tokens import words
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import Node, render
from referee.hidden.edits.conditions import Condition, value_of
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Editor, Joined, Rows
from referee.hidden.edits.running import Loader
from referee.hidden.edits.sample import RealRows, Sample
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import number_in
from referee.limits import Limits
from referee.wording.mentions import words_of
from referee.wording.statement import Statement

SMALL_STEPS = 20_000_000
"""For one query on a few rows."""
VISIBLE_STEPS = 100_000_000
PERCENT = 100
_SHARES = frozenset({"percent", "percentage", "pct", "share", "ratio", str(PERCENT)})
_NEAR_THE_WHOLE = 75
_T = TypeVar("_T")


@dataclass(eq=False)
class Variant:
    """A small database. It remembers what the gold gives on it, and the variants made from it."""

    rows: Rows
    _known: dict[Hashable, Any] = field(default_factory=dict)

    def remembered(self, name: Hashable, work_out: Callable[[], _T]) -> _T:
        if name not in self._known:
            self._known[name] = work_out()
        known: _T = self._known[name]
        return known


@dataclass(eq=False)
class QuestionTask:
    key: AnswerKey
    gold: GoldKey
    real: RealRows
    loader: Loader
    limits: Limits
    whole: Variant = field(default_factory=lambda: Variant({}))
    """Stands for the visible database, and remembers the samples that were taken from it."""

    @property
    def names(self) -> Names:
        return self.real.names

    @cached_property
    def statement(self) -> Statement:
        assert self.key.wording is not None
        return Statement(self.key.wording.question, self.key.wording.hint)

    @cached_property
    def reading(self) -> Reading | None:
        return self.real.reading(self.gold.sql)

    @cached_property
    def editor(self) -> Editor:
        return self.editor_with(self.reading.joins if self.reading else ())

    def editor_with(self, joins: Iterable[tuple[ColumnRef, ColumnRef]]) -> Editor:
        """One that takes these joins for keys, beside the foreign keys."""
        declared = (pair for fk in self.real.foreign_keys for pair in fk.pairs)
        return Editor(self.real.schema, [*declared, *joins])

    def real_values(self, ref: ColumnRef) -> list[Value]:
        """The column's different values in a spread of the real rows, without NULL."""
        return self.editor.values({ref.table: self.real.spread(ref.table)}, ref)

    @cached_property
    def gold_reads(self) -> frozenset[ColumnRef]:
        self.real.visible.compiles(self.gold.sql)
        return self.columns(self.real.visible.reads)

    def columns(self, reads: Iterable[Read]) -> frozenset[ColumnRef]:
        """As the schema spells them."""
        tables = ((self.real.schema.table(table), name) for table, name in reads)
        found = ((table, table.column(name)) for table, name in tables if table)
        return frozenset(ColumnRef(table.name, column.name) for table, column in found if column)

    @cached_property
    def gold_words(self) -> frozenset[str]:
        return frozenset(words(self.gold.sql))

    @property
    def on_visible(self) -> Expected:
        return self.gold.expected[0]

    def run(self, database: Database, sql: str) -> Result | None:
        """None if it fails or runs out of steps."""
        steps = VISIBLE_STEPS if database is self.real.visible else SMALL_STEPS
        try:
            return database.run(sql, clock=self.key.clock, steps=steps, limits=self.limits)
        except QueryFailed:
            return None

    def rows_of(self, database: Database, sql: str) -> list[Row] | None:
        result = self.run(database, sql)
        return result.rows if result else None

    def result(self, variant: Variant, sql: str = "") -> Result | None:
        """Of the gold, or of a query made from it."""

        def run() -> Result | None:
            database = self.loader.load(variant.rows)
            return self.run(database, sql or self.gold.sql) if database else None

        return variant.remembered(sql, run)

    def has_answer(self, variant: Variant) -> bool:
        result = self.result(variant)
        return result is not None and not shows_nothing(result.rows)

    def allows(self, variant: Variant, result: Result | None, sql: str = "") -> bool:
        """Whether the gold, or a query made from it, could as well have given this result."""
        own = self.result(variant, sql)
        if own is None or result is None:
            return False
        if self.are_same(own, result):
            return True
        if not self._as_gold(sql or self.gold.sql).may_tie:
            return False
        expected = self.expected(variant, sql)
        return bool(expected.ties) and matches(expected, result, self.key.comparison)

    def expected(self, variant: Variant, sql: str = "") -> Expected:
        """For a query that runs there."""

        def with_ties() -> Expected:
            own, database = self.result(variant, sql), self.loader.load(variant.rows)
            assert own is not None and database is not None
            gold = self._as_gold(sql or self.gold.sql)
            return gold.allowing(own, database, clock=self.key.clock, steps=SMALL_STEPS)

        return variant.remembered(("ties", sql), with_ties)

    def allows_on_real_rows(self, sql: str, result: Result, *, ordered: bool) -> bool:
        """Whether a query made from the gold could give this result on the visible database."""
        visible, gold = self.real.visible, Gold(sql, ordered, ignores_duplicates=True)
        if (own := self.run(visible, sql)) is None:
            return False
        allowed = gold.allowing(own, visible, clock=self.key.clock, steps=VISIBLE_STEPS)
        return matches(allowed, result, self.key.comparison)

    def _as_gold(self, sql: str) -> Gold:
        ordered = self.on_visible.ordered
        made = partial(Gold, sql, ordered, ignores_duplicates=True)
        return self.whole.remembered(("gold", sql), made)

    def are_same(self, one: Result | None, other: Result | None) -> bool:
        """Repeats do not count. No row, NULL and 0 are all one way to say that nothing is there."""
        if one is None or other is None:
            return False
        if one.rows == other.rows or (shows_nothing(one.rows) and shows_nothing(other.rows)):
            return True
        as_visible = Expected(len(one.columns), one.rows, self.on_visible.ordered)
        return matches(replace(as_visible, ignores_duplicates=True), other, self.key.comparison)

    def constants(self, nodes: Sequence[Node], run: Callable[..., list[Row] | None]) -> list[Value]:
        """The values of expressions that no row decides."""
        found: list[Value] = []
        for node in nodes:
            if node.key in ("literal", "boolean"):
                found.append(value_of(node))
            elif node.key == "neg" and node.this.is_number and node.this.key == "literal":
                found.append(value_of(node.this))
            elif node.key != "null" and (origin := self.names.origins(node)[0]):
                assert not isinstance(origin, ColumnRef)
                found += (
                    row[0] for row in run(self.real.visible, f"SELECT {render(origin)}") or ()
                )
        return found

    def sides(
        self, condition: Condition, rows: Rows, run: Callable[..., list[Row] | None]
    ) -> Sides | None:
        """For the first of its columns whose value can turn the condition."""

        def ask(rows: Rows, sql: str) -> list[Row] | None:
            database = self.loader.load(rows)
            return run(database, sql) if database else None

        constants, real = self.constants(condition.fixed, run), self.real
        for ref in filter(self.editor.is_stored, condition.columns):
            values = self.real_values(ref)
            year, engine = int(self.key.clock[:4]), real.visible.engine
            sides = Sides(condition, ref, constants, rows, values, self.editor, engine, year, ask)
            if len(set(sides.truths.values())) == 2:
                return sides
        return None

    def sample(
        self, query: Reading | None, tables: Set[str], own: Set[str], scale: int = 1
    ) -> Sample:
        """Rows of `tables` for a query that reads only its `own`."""
        sample = Sample(self.real, self.editor, tables, self.rows_of)
        if query:
            sample.add(query, scale, self.rows_of)
        sample.add_children(tables - own)
        return sample

    def grown(self, rows: Rows, joined: Joined, fresh: Set[ColumnRef], copies: int) -> Rows:
        """With copies of some joined rows, and their parents. See `Editor.copies`."""
        new = self.editor.copies(rows, joined, fresh, copies)
        return self.real.with_parents(rows, new, self.editor, self.rows_of)

    def settles(self, condition: Condition) -> bool:
        """Whether the wording has each of the condition's bounds just as the gold has it."""
        bounds = [(sign, self.constants([node], self.rows_of)) for sign, node in condition.bounds]
        return bool(bounds) and all(
            len(values) == 1 and self.statement.settles(sign, values[0]) for sign, values in bounds
        )

    def wholes(self, condition: Condition) -> tuple[int, ...]:
        """The most that it may be, if it seems to test a share, or a score out of 100."""
        if condition.counts or any(map(self.editor.is_key, condition.columns)):
            return ()
        tested = (render(node) for node in condition.operands if node not in condition.fixed)
        names = words_of(" ".join([*tested, *(ref.column for ref in condition.columns)]))
        if not _SHARES.isdisjoint(names) or self.statement.has_percentage:
            return 1, PERCENT
        numbers = [
            number_in(value) or 0
            for ref in filter(self.editor.is_stored, condition.columns)
            for value in self.real_values(ref)
        ]
        return (PERCENT,) if _NEAR_THE_WHOLE <= max(numbers, default=0) <= PERCENT else ()

    def kept_keys(self, query: Reading, copied: str = "") -> set[ColumnRef]:
        """The keys of the other tables' rows that the query picks by a condition."""
        tables = {ref.table for ref in query.tested} - {copied}
        own = (
            ColumnRef(t, name) for t in tables for name in self.real.schema.tables[t].primary_key
        )
        return {each for ref in (*own, *query.tested) for each in self.editor.linked(ref)}

    def finest(self, tables: Iterable[str]) -> list[str]:
        """Those that are no other's parent: a join has one row for each of theirs."""
        names = list(dict.fromkeys(tables))
        links = (fk for fk in self.real.foreign_keys if fk.child in names)
        parents = {fk.parent for fk in links if fk.parent != fk.child}
        return [name for name in names if name not in parents] or names

    def broken_invariants(self, variant: Variant) -> set[str] | None:
        """Those of the curator's. None if that is unknown."""
        assert self.key.wording is not None
        found = {sql: self.result(variant, sql) for sql in self.key.wording.invariants}
        if None in found.values():
            return None
        return {sql for sql, result in found.items() if result and result.rows}


def shows_nothing(rows: Sequence[Row]) -> bool:
    """No rows, or only 0 and NULL: nearly any query can give that."""
    return not any(cell not in (None, 0) for row in rows for cell in row)
