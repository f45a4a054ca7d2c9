"""The values on either side of a condition.

For `crew > 5`, and real rows with crews of 2, 4 and 9: it holds for 9 and fails for 4 and 2, and it
turns between 5 and 6. The engine itself evaluates the condition, on copies of one row, so casts,
collations and date arithmetic all mean what they mean in the query.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

from referee.engines import ColumnRef, Engine, Row, Value, arrays
from referee.engines.tokens import quote
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.durations import Durations
from referee.hidden.edits.rows import Editor, Rows
from referee.hidden.edits.values import (
    PackedDates,
    Scale,
    number_in,
    shifted,
    suggested_by,
    with_numbers_near,
)

REAL_VALUES = 24
MOST_CONSTANTS = 12
_PROBES = 16
"""How many values between two sides are tried at once."""
_MOST_TURNS = 2
_MOST_DOCUMENTS = 4
_FOUR_YEARS = 1_461
_YEARS = frozenset(range(1800, 2100))


@dataclass(frozen=True, eq=False)
class Sides:
    """`ask` runs a query on some rows, and gives None if it fails."""

    condition: Condition
    ref: ColumnRef
    constants: Sequence[Value]
    rows: Rows
    real_values: Sequence[Value]
    editor: Editor
    engine: Engine
    year: int
    ask: Callable[[Rows, str], list[Row] | None]

    @cached_property
    def truths(self) -> dict[Value, bool]:
        """For the values in `rows`, then other real ones, then invented ones."""
        held = self.editor.values(self.rows, self.ref)
        real = self.real_values[:: 1 + len(self.real_values) // REAL_VALUES]
        known = self._evaluated(dict.fromkeys([*held, *real, *self._suggested]))
        if len(set(known.values())) < 2:
            known |= self._evaluated(self._far) or {}
        if len(set(known.values())) < 2 and not self._column_is_required:
            known |= self._evaluated([None])
        return known

    def holding(self, truth: bool) -> list[Value]:
        return [value for value, holds in self.truths.items() if holds == truth]

    def plainly(self, truth: bool) -> list[Value]:
        """Values on that side, the farthest from a bound first, so that its wording is no issue."""
        values, scale = self.holding(truth), self._scale
        if not (self.condition.bounds and scale):
            real = set(self.real_values)
            return sorted(values, key=lambda value: value not in real)
        places = [p for p in map(scale.place, self.holding(not truth)) if p is not None]
        far = [value for value, holds in self._evaluated(self._far).items() if holds == truth]

        def distance(value: Value) -> int:
            place = scale.place(value)
            return 0 if place is None else min((abs(place - p) for p in places), default=0)

        return sorted(values, key=distance, reverse=True)[:1] + far if far or values else []

    @cached_property
    def turns(self) -> list[tuple[Value, Value]]:
        """Each pair of neighbouring values between which the condition turns, the lower first."""
        if not (scale := self._scale):
            return []
        known = self.truths | self._evaluated(self._far)
        placed = {p: holds for v, holds in known.items() if (p := scale.place(v)) is not None}
        gaps = [(a, b) for a, b in pairwise(sorted(placed)) if placed[a] != placed[b]]
        return [self._narrowed(scale, *gap, placed[gap[0]]) for gap in gaps[:_MOST_TURNS]]

    def beyond_both_ends(self) -> list[Value]:
        """Where it holds only between two turns: a value well below them, and one well above."""
        scale = self._scale
        if not scale or len(self.turns) != _MOST_TURNS or self.holds_for(self.turns[0][0]):
            return []
        step, ends = scale.steps_a_day or 1, (self.turns[0][0], self.turns[1][1])
        low, high = (scale.place(end) or 0 for end in ends)
        values = scale.value(low - 2 * step), scale.value(high + 2 * step)
        return [value for value in values if self.holds_for(value) is False]

    def in_other_years(self) -> list[Value]:
        """The days on which it just holds, four years away, where it does not."""
        scale = self._scale
        if not (scale and scale.steps_a_day):
            return []
        days = (day for turn in self.turns for day in turn if self.holds_for(day))
        moved = (shifted(day, by) for day in days for by in (-_FOUR_YEARS, _FOUR_YEARS))
        return [day for day in moved if self.holds_for(day) is False]

    def documents_at_bounds(self) -> list[Value]:
        """For a bound on a number inside JSON. One of several may meet the query's other tests."""
        paths = [str(text) for text in self.condition.literals if str(text).startswith("$.")]
        numbers = [n for n in map(number_in, self.constants) if n is not None] if paths else []
        path = max(paths, key=len, default="")
        pairs = product(self.holding(True)[:_MOST_DOCUMENTS], numbers)
        return [each for model, n in pairs for each in with_numbers_near(model, path, n)]

    @property
    def is_about_time(self) -> bool:
        """Whether the column holds dates, or years."""
        scale, numbers = self._scale, map(number_in, (self._model, *self.constants))
        is_year = all(number in _YEARS for number in numbers)
        return is_year or isinstance(scale, PackedDates) or bool(scale and scale.steps_a_day)

    @property
    def is_of_intervals(self) -> bool:
        return self._type.startswith("interval") and not self._type.endswith("[]")

    def aligned(self) -> Rows:
        """The rows, with the value that was tried in each of the condition's other columns."""
        rows = self.rows
        for ref, value in self._others.items():
            if not self.editor.is_key(ref):
                rows = self.editor.filled(rows, ref, value)
        return rows

    def holds_for(self, value: Value) -> bool | None:
        return self.truths[value] if value in self.truths else self._evaluated([value]).get(value)

    def _narrowed(self, scale: Scale, low: int, high: int, at_low: bool) -> tuple[Value, Value]:
        while high - low > 1:
            between = {low + 1, high - 1, *range(low, high, 1 + (high - low) // _PROBES)}
            places = sorted(between - {low, high})
            truths = self._evaluated(map(scale.value, places))
            turned = [place for place in places if truths.get(scale.value(place)) != at_low]
            high = turned[0] if turned else high
            low = max((place for place in places if place < high), default=low)
        return scale.value(low), scale.value(high)

    @cached_property
    def _model(self) -> Value:
        values = self.editor.values(self.rows, self.ref) or self.real_values or self.constants
        return values[0] if values else None

    @cached_property
    def _scale(self) -> Scale | None:
        values = [self._model, *self.real_values[:REAL_VALUES]]
        if self.is_of_intervals:
            return Durations(values)
        return PackedDates.of(values) or Scale.of([*values, *self._numbers])

    @property
    def _numbers(self) -> list[Value]:
        is_fractional = isinstance(self._model, float)
        return [*self.constants, 0.5] if is_fractional else []

    @property
    def _suggested(self) -> Iterator[Value]:
        constants = [*self.constants[:MOST_CONSTANTS], *self.condition.literals[:MOST_CONSTANTS]]
        for constant in dict.fromkeys(constants):
            if isinstance(self._scale, PackedDates):
                yield from self._scale.starting_with(constant)
            elif self._type.endswith("[]"):
                yield from arrays.around(constant, self.editor.values(self.rows, self.ref))
            elif constant is not None:
                for value in suggested_by(constant, self._model, constants, self.year):
                    yield value
                    is_number = isinstance(value, int | float) or self._scale
                    yield from (shifted(value, -1), shifted(value, 1)) if is_number else ()
        yield shifted(self._model, 1)

    @cached_property
    def _far(self) -> list[Value]:
        if not (scale := self._scale):
            return [f"{self._model}".swapcase(), "A", "z"] if isinstance(self._model, str) else []
        places = [p for p in map(scale.place, [self._model, *self.constants]) if p is not None]
        return scale.far_from(places)

    def _is_plausible(self, value: Value) -> bool:
        """No thirteenth month, and no '100' where a number is compared with '30' as text."""
        if isinstance(self._scale, PackedDates):
            return self._scale.place(value) is not None
        if not (self._is_compared_as_text and (number := number_in(value)) is not None):
            return value is not None
        bounds = [(n, str(c)) for c in self.constants if (n := number_in(c)) is not None]
        return all((number < n) == (str(value) < text) for n, text in bounds)

    @cached_property
    def _is_compared_as_text(self) -> bool:
        is_bare = any(map(self.condition.names.column_ref, self.condition.operands))
        return is_bare and bool(self.condition.bounds) and isinstance(self._model, str)

    @property
    def _type(self) -> str:
        column = self.editor.schema.tables[self.ref.table].column(self.ref.column)
        return column.type if column and self.engine.dialect == "postgres" else ""

    @property
    def _column_is_required(self) -> bool:
        column = self.editor.schema.tables[self.ref.table].column(self.ref.column)
        return bool(column and (column.not_null or column.primary_key))

    def _evaluated(self, values: Iterable[Value]) -> dict[Value, bool]:
        """The values that the column's type or checks refuse are left out."""
        wanted = list(dict.fromkeys(values))
        wanted = wanted if wanted == [None] else list(filter(self._is_plausible, wanted))
        if not (wanted and self._sql and self._template):
            return {}
        table, place = self.ref.table, self.editor.place(self.ref)
        copies = self.editor.copies({}, [(table, self._template)], set(), len(wanted))
        pairs = zip(copies, wanted, strict=False)
        rows = [(*row[:place], value, *row[place + 1 :]) for (_, row), value in pairs]
        if (found := self.ask({table: rows}, self._sql)) is not None:
            truths = {value: bool(holds) for value, holds in found}
            return {value: truths[value] for value in wanted if value in truths}
        half = len(wanted) // 2
        return self._evaluated(wanted[:half]) | self._evaluated(wanted[half:]) if half else {}

    @cached_property
    def _template(self) -> Row | None:
        """A row in which the condition's other columns have values."""
        places = [self.editor.place(r) for r in self._stored if r.table == self.ref.table]
        rows = self.rows.get(self.ref.table, ())
        return max(rows, key=lambda row: sum(row[p] is not None for p in places), default=None)

    @property
    def _stored(self) -> list[ColumnRef]:
        return list(filter(self.editor.is_stored, self.condition.columns))

    def _typed(self, ref: ColumnRef, value: Value) -> str:
        column = self.editor.schema.tables[ref.table].column(ref.column)
        return self.engine.typed(self.engine.literal(value), column)

    @cached_property
    def _others(self) -> dict[ColumnRef, Value]:
        def value(ref: ColumnRef) -> Value:
            if ref.table == self.ref.table and self._template:
                return self._template[self.editor.place(ref)]
            return next(iter(self.editor.values(self.rows, ref)), None)

        return {ref: value(ref) for ref in self._stored if ref != self.ref}

    @cached_property
    def _sql(self) -> str:
        others = {ref: self._typed(ref, value) for ref, value in self._others.items()}
        if (test := self.condition.of_one_row(self.ref, others)) is None:
            return ""
        truth = f"CASE WHEN {render(test, spent=True)} THEN 1 ELSE 0 END"
        source = self.editor.schema.tables[self.ref.table].sql_name
        allowed = " AND ".join(f"{check} IS NOT FALSE" for check in self.editor.checks(self.ref))
        return f"SELECT {quote(self.ref.column)}, {truth} FROM {source} WHERE {allowed or '1 = 1'}"
