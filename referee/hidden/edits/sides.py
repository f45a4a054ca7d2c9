"""The values on either side of a condition.

For `crew > 5`, and real rows with crews of 2, 4 and 9: it holds for 9 and fails for 4 and 2, and it
turns between 5 and 6. The engine itself evaluates the condition, on copies of one row, so casts,
collations and date arithmetic all mean what they mean in the query.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

from referee.engines import ColumnRef, Engine, Row, Value
from referee.engines.tokens import quote
from referee.facts.profile.definitions import base_type, domains_in
from referee.facts.profile.documents import has_plain_value, is_document, with_value
from referee.hidden.analysis.formulas import path_in
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.candidates import Candidates
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.rows import Editor, Rows
from referee.hidden.edits.values import Scale, number_in, shifted

_PROBES = 16
"""How many values between two sides are tried at once."""
_MOST_TURNS = 2
_MOST_DOCUMENTS = 4
_FOUR_YEARS = 1_461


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
    def candidates(self) -> Candidates:
        schema, is_strict = self.editor.schema, self.engine.checks_types
        column = schema.tables[self.ref.table].column(self.ref.column)
        kind = base_type(column.type, domains_in(schema)) if column and is_strict else ""
        held = self.editor.values(self.rows, self.ref)
        structure = column.structure if column else None
        return Candidates(
            self.condition, self.constants, held, self.real_values, kind, self.year, structure
        )

    @cached_property
    def truths(self) -> dict[Value, bool]:
        """For the values in `rows`, then other real ones, then invented ones."""
        known = self._evaluated(self.candidates.near)
        if len(set(known.values())) < 2:
            known |= self._evaluated(self.candidates.far) or {}
        if len(set(known.values())) < 2 and not self._column_is_required:
            known |= self._evaluated([None])
        return known

    def holding(self, truth: bool) -> list[Value]:
        return [value for value, holds in self.truths.items() if holds == truth]

    def plainly(self, truth: bool) -> list[Value]:
        """Values on that side, the farthest from a bound first, so that its wording is no issue."""
        values, scale = self.holding(truth), self.candidates.scale
        if not (self.condition.bounds and scale):
            real, is_alike = set(self.real_values), self.candidates.holds_a_constant
            return sorted(values, key=lambda value: (is_alike(value), value not in real))
        places = [p for p in map(scale.place, self.holding(not truth)) if p is not None]
        far = [
            value for value, holds in self._evaluated(self.candidates.far).items() if holds == truth
        ]

        def distance(value: Value) -> int:
            place = scale.place(value)
            return 0 if place is None else min((abs(place - p) for p in places), default=0)

        return sorted(values, key=distance, reverse=True)[:1] + far if far or values else []

    @cached_property
    def turns(self) -> list[tuple[Value, Value]]:
        """Each pair of neighbouring values between which the condition turns, the lower first."""
        if not (scale := self.candidates.scale):
            return []
        known = self.truths | self._evaluated(self.candidates.far)
        placed = {p: holds for v, holds in known.items() if (p := scale.place(v)) is not None}
        gaps = [(a, b) for a, b in pairwise(sorted(placed)) if placed[a] != placed[b]]
        return [self._narrowed(scale, *gap, placed[gap[0]]) for gap in gaps[:_MOST_TURNS]]

    def beyond_both_ends(self) -> list[Value]:
        """Where it holds only between two turns: a value well below them, and one well above."""
        scale = self.candidates.scale
        if not scale or len(self.turns) != _MOST_TURNS or self.holds_for(self.turns[0][0]):
            return []
        step, ends = scale.steps_a_day or 1, (self.turns[0][0], self.turns[1][1])
        low, high = (scale.place(end) or 0 for end in ends)
        values = scale.value(low - 2 * step), scale.value(high + 2 * step)
        return [value for value in values if self.holds_for(value) is False]

    def in_other_years(self) -> list[Value]:
        """The days on which it just holds, four years away, where it does not."""
        scale = self.candidates.scale
        if not (scale and scale.steps_a_day):
            return []
        days = (day for turn in self.turns for day in turn if self.holds_for(day))
        moved = (shifted(day, by) for day in days for by in (-_FOUR_YEARS, _FOUR_YEARS))
        return [day for day in moved if self.holds_for(day) is False]

    def documents_at_bounds(self) -> list[Value]:
        """For a bound on a number inside JSON. One of several may meet the query's other tests."""
        path = path_in(self.condition.test)
        numbers = [n for n in map(number_in, self.constants) if n is not None] if path else []
        models = filter(is_document, self.holding(True)[:_MOST_DOCUMENTS])
        cases = product((m for m in models if has_plain_value(m, path)), numbers, (0, -1, 1))
        return [with_value(str(model), path, n + step) for model, n, step in cases]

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

    @property
    def _column_is_required(self) -> bool:
        column = self.editor.schema.tables[self.ref.table].column(self.ref.column)
        return bool(column and (column.not_null or column.primary_key))

    def _evaluated(self, values: Iterable[Value]) -> dict[Value, bool]:
        """The values that the column's type or checks refuse are left out."""
        wanted = list(dict.fromkeys(values))
        if wanted != [None]:
            wanted = list(filter(self.candidates.is_plausible, wanted))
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
