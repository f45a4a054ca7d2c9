"""One answer against one gold, on a sample of real rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from math import isfinite

from referee.answer_key import Read
from referee.engines import ColumnRef, Database, Result, Row, Value
from referee.engines.tokens import constant_in, words
from referee.grading.listing import is_spelt
from referee.grading.question.task import PERCENT, QuestionTask, Variant, shows_nothing
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Joined, Rows
from referee.hidden.edits.sample import joined_rows
from referee.hidden.edits.values import number_in, shifted
from referee.hidden.examine.timer import SearchTimer
from referee.types import Ground
from referee.wording.mentions import Mentions

LARGER_SAMPLE = 25
HARMLESS = (0, "", "0")
"""The constants of guards."""
FACTORS = (0.001, 0.01, 1, 12, 24, 60, PERCENT, 365, 365.25, 1_000, 3_600, 60_000, 86_400, 1e6)
"""They count rows, or change a unit."""
MOST_JOINED = 20
_NOW = re.compile(r"CURRENT_(DATE|TIMESTAMP)|DATE(TIME)?\('now'\)", re.IGNORECASE)


@dataclass(frozen=True)
class Rejection:
    ground: Ground
    reason: str
    """One sentence. It may quote the gold."""
    rows: Rows
    """A database on which the answer and the gold differ."""


class Reaction(Enum):
    """What an answer does when the rows are edited."""

    UNTESTED = auto()
    """The edit makes no difference to the gold."""
    AGREES = auto()
    """It gives the gold's result, and gave the same before."""
    FOLLOWS = auto()
    IGNORES = auto()
    DIFFERS = auto()
    """Its result changes, though not to the gold's. It may be another reading of the question."""


@dataclass(eq=False)
class Case:
    task: QuestionTask
    sql: str
    on_visible: Result
    named: Sequence[Read]
    timer: SearchTimer
    lists: Callable[[], bool]
    """Whether its result is written in it."""
    has_stand_in: bool = False
    """Whether it has been found to read something else in place of one of the gold's parts."""
    _results: dict[tuple[Variant, str], Result | None] = field(default_factory=dict)

    @cached_property
    def reading(self) -> Reading | None:
        return self.task.real.reading(self.sql)

    @cached_property
    def reads(self) -> frozenset[ColumnRef]:
        """The columns that the answer names."""
        return self.task.columns(self.named)

    @cached_property
    def tables(self) -> frozenset[str]:
        """The tables that it reads."""
        real, names = self.task.real, {table for table, _ in self.named}
        if {"using", "natural"} & {*self.words}:
            names |= real.visible.tables_read(self.sql)
        return frozenset(table.name for name in names if (table := real.schema.table(name)))

    @cached_property
    def words(self) -> list[str]:
        return words(self.sql)

    @cached_property
    def sample(self) -> Variant:
        """Real rows on which both queries have an answer, if any can be found."""
        task = self.task
        tables = self.tables | self.gold_tables
        variant = task.whole.remembered(tables, lambda: self._gold_sample(tables))
        if self.agrees(variant) or all(map(task.real.is_small, tables)) or not self.reading:
            return variant
        for scale in (1, LARGER_SAMPLE):
            sample = task.sample(task.reading, tables, self.gold_tables, scale)
            sample.add(self.reading, scale, self.rows_of)
            if self.has_answer(variant := Variant(sample.rows())):
                break
        return variant

    @cached_property
    def gold_tables(self) -> frozenset[str]:
        schema = self.task.real.schema
        return frozenset(t.name for name in self.task.gold.tables if (t := schema.table(name)))

    def result(self, variant: Variant, sql: str = "") -> Result | None:
        """Of the answer, or of a query made from it."""
        if (variant, sql) not in self._results:
            database = self.task.loader.load(variant.rows)
            self._results[variant, sql] = self.run(database, sql or self.sql) if database else None
        return self._results[variant, sql]

    def run(self, database: Database, sql: str) -> Result | None:
        """For any SQL that has part of the answer in it. Raises `TooSlow`."""
        self.timer.check()
        with self.timer.running_the_answer():
            return self.task.run(database, sql)

    def rows_of(self, database: Database, sql: str) -> list[Row] | None:
        result = self.run(database, sql)
        return result.rows if result else None

    def agrees(self, variant: Variant, sql: str = "") -> bool:
        return self.task.allows(variant, self.result(variant, sql))

    def differs(self, variant: Variant) -> bool:
        """Not the opposite of `agrees` where the gold fails."""
        return self.task.result(variant) is not None and not self.agrees(variant)

    def has_answer(self, variant: Variant) -> bool:
        result = self.result(variant)
        return result is not None and not shows_nothing(result.rows)

    def reaction(
        self, base: Variant, edited: Variant, mistake: Callable[[], str] | None = None
    ) -> Reaction:
        """`mistake` gives the gold as it would be if it took no notice of the edit."""
        task = self.task
        if task.result(edited) is None:
            return Reaction.UNTESTED
        is_moved = not task.allows(edited, task.result(base))
        if not is_moved and (not mistake or task.allows(edited, task.result(edited, mistake()))):
            return Reaction.UNTESTED
        if self.agrees(edited):
            is_unmoved = task.are_same(self.result(base), self.result(edited))
            return Reaction.AGREES if is_unmoved else Reaction.FOLLOWS
        if not self.has_answer(base) and self.looks_up:
            return Reaction.IGNORES
        if self._gives_its_default(edited):
            return Reaction.AGREES
        result = self.result(edited)
        if is_moved and self.has_answer(base) and task.are_same(self.result(base), result):
            return Reaction.IGNORES
        if not (mistake and result and self.agrees(base)):
            return Reaction.DIFFERS
        gold, mistaken = task.result(edited), task.result(edited, mistake())
        # An answer with a second mistake may keep only some of the rows that the first lets in.
        kept = {*result.rows} if gold and not gold.rows else set()
        keeps_some = mistaken and len(kept) > 2 and kept <= {*mistaken.rows}
        is_mistaken = keeps_some or task.allows(edited, result, mistake())
        return Reaction.IGNORES if is_mistaken else Reaction.DIFFERS

    def depends_on(self, base: Variant, ref: ColumnRef) -> bool:
        """Whether other values in a column change its result. In dead code they do not."""
        editor = self.task.editor
        if not (self.has_answer(base) and editor.is_stored(ref)) or editor.is_unique(ref):
            return True
        held, spread = editor.values(base.rows, ref), self.task.real.spread(ref.table)
        values = sorted(
            {*held, *self.task.real_values(ref)},
            key=lambda v: (number_in(v) or 0, str(v)),
        )
        mirrored = dict(zip(values, reversed(values), strict=True))
        edits = [editor.changed(base.rows, ref, mirrored.get)]
        edits += (editor.filled(base.rows, ref, v) for v in (*values[:1], *values[-1:], *held[:3]))
        if any(row[editor.place(ref)] is None for row in spread):
            edits.append(editor.filled(base.rows, ref, None))
        edits.append(
            editor.changed(base.rows, ref, lambda v: None if v is None else shifted(v, 500))
        )
        return not all(
            self.task.are_same(self.result(base), self.result(Variant(e))) for e in edits
        )

    def joined(self, variant: Variant, query: Reading, number: int = 0) -> list[Joined]:
        """The rows there that one of a query's SELECTs joins and keeps."""
        database = self.task.loader.load(variant.rows)
        if not database or number >= len(query.selects):
            return []
        return joined_rows(database, query, query.selects[number], MOST_JOINED, self.rows_of)

    def is_given(self, constant: Value) -> bool:
        """Whether the question, the hint or the gold has the constant, in any spelling."""
        task = self.task
        if constant is None or constant in HARMLESS or constant in self._gold_constants:
            return True
        return task.statement.mentions(constant) or self._gold_mentions.has(constant)

    def added_constants(self, condition: Condition) -> list[Value]:
        """Those that nothing gives. A bound may be one off, as `>= 6` is for "more than 5"."""
        constants = self.task.constants(condition.fixed, self.rows_of) or condition.literals
        added = [constant for constant in constants if not self.is_given(constant)]
        if not condition.bounds:
            return added
        gold = self.task.reading
        near = [c for each in (gold.conditions if gold else ()) for c in each.literals]
        given = Mentions(" ".join(map(str, [*near, *self.task.statement.bound_numbers])))
        guards = self._guards(condition) if added else []
        return [c for c in added if c not in guards and not any(map(given.has, _neighbours(c)))]

    def _guards(self, condition: Condition) -> list[Value]:
        """`>= 1` is `> 0`, no share is above the whole, and nothing recorded is in the future."""
        ends = {">=": (1,), "<=": self.task.wholes(condition)}
        return [
            value
            for sign, node in condition.bounds
            for value in self.task.constants([node], self.rows_of)
            if value in ends.get(sign, ()) or (sign[0] == "<" and _NOW.fullmatch(render(node)))
        ]

    @cached_property
    def may_add_constants(self) -> bool:
        """Told from its tokens, so that most answers need not be parsed."""
        known = self.task.gold_words
        new = [word for word in self.words if word not in known]
        return any(not self.is_given(_constant(word, self._names)) for word in new)

    @cached_property
    def spells_its_result(self) -> bool:
        return is_spelt(self.on_visible, self.words)

    @cached_property
    def looks_up(self) -> bool:
        """Whether it tests for a value, or outputs one, that nothing gives."""
        return self.looks_up_beside(lambda _: False)

    def looks_up_beside(self, is_fair: Callable[[Condition], bool]) -> bool:
        """The same, leaving some of its conditions aside."""
        if not self.may_add_constants:
            return False
        if self.reading is None:
            return True
        tested = (c for c in self.reading.conditions if not c.equated)
        cells = {cell for row in self.on_visible.rows for cell in row}
        used = [c for c in self.reading.computed_with if not isinstance(c, str) or c in cells]
        is_computed = all(self.is_given(constant) or constant in FACTORS for constant in used)
        return not is_computed or any(self.added_constants(c) and not is_fair(c) for c in tested)

    @cached_property
    def _names(self) -> frozenset[str]:
        named = {name.lower() for ref in self.reads for name in ref}
        pairs = zip(self.words, self.words[1:], strict=False)
        return frozenset(named | {word[1:-1].lower() for before, word in pairs if before == "as"})

    @cached_property
    def _gold_constants(self) -> frozenset[Value]:
        return frozenset(_constant(word, frozenset()) for word in self.task.gold_words)

    @cached_property
    def _gold_mentions(self) -> Mentions:
        return Mentions(" ".join(str(each) for each in self._gold_constants if each is not None))

    def _gives_its_default(self, edited: Variant) -> bool:
        """As `iif(count(*) > 0, 'yes', 'no')` does, rightly, where the gold has no row."""
        if self.task.has_answer(edited) or not self.has_answer(edited) or self.looks_up:
            return False
        return self.task.are_same(self.result(edited), self.result(Variant({})))

    def _gold_sample(self, tables: frozenset[str]) -> Variant:
        task = self.task
        for scale in (1, LARGER_SAMPLE):
            self.timer.check()
            sample = task.sample(task.reading, tables, self.gold_tables, scale)
            result = task.result(variant := Variant(sample.rows()))
            if sample.is_whole or (result and not shows_nothing(result.rows)):
                break
        return variant


def _constant(word: str, names: frozenset[str]) -> Value:
    """SQLite reads a double-quoted word that names nothing as text."""
    if word[0] == '"':
        return None if word[1:-1].lower() in names else word[1:-1]
    return word if word[:2] == "x'" else constant_in(word)


def _neighbours(constant: Value) -> Iterator[Value]:
    text = str(constant)
    if isinstance(constant, int | float) and isfinite(constant):
        yield from (constant - 1, constant + 1, int(constant))
    elif text[:4].isdecimal():
        yield from (int(text[:4]) - 1, int(text[:4]) + 1)
