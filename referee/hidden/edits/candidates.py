"""The values worth trying in a column for one condition, in the column's own format.

This is where the kinds of value differ: numbers, texts, dates, intervals, and values with parts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from referee.engines import Value
from referee.engines.structure import Structure
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.durations import Durations
from referee.hidden.edits.values import PackedDates, Scale, number_in, shifted, suggested_by

REAL_VALUES = 24
MOST_CONSTANTS = 12
_YEARS = frozenset(range(1800, 2100))
_UNLIKE = "Qq"
_MOST_INSIDE = 80


@dataclass(frozen=True, eq=False)
class Candidates:
    condition: Condition
    constants: Sequence[Value]
    held: Sequence[Value]
    """The column's values in the rows that are edited."""
    real: Sequence[Value]
    """Its values from all over the real table."""
    strict_type: str
    """Its type, where the engine enforces one."""
    year: int
    """The clock's."""
    structure: Structure | None

    @cached_property
    def scale(self) -> Scale | None:
        values = [self._model, *self.real[:REAL_VALUES]]
        if self.are_intervals:
            return Durations(values)
        fractions = [*self.constants, 0.5] if isinstance(self._model, float) else []
        return PackedDates.of(values) or Scale.of([*values, *fractions])

    @property
    def near(self) -> list[Value]:
        """Those that are held, then other real ones, then invented ones."""
        return [*self.held, *self.real[:: 1 + len(self.real) // REAL_VALUES], *self._suggested()]

    @cached_property
    def far(self) -> list[Value]:
        if not (scale := self.scale):
            return [f"{self._model}".swapcase(), "A", "z"] if isinstance(self._model, str) else []
        places = [p for p in map(scale.place, [self._model, *self.constants]) if p is not None]
        return scale.far_from(places)

    def is_plausible(self, value: Value) -> bool:
        """No thirteenth month, and no '100' where a number is compared with '30' as text."""
        if isinstance(self.scale, PackedDates):
            return self.scale.place(value) is not None
        if not (self._are_compared_as_text and (number := number_in(value)) is not None):
            return value is not None
        bounds = [(n, str(c)) for c in self.constants if (n := number_in(c)) is not None]
        return all((number < n) == (str(value) < text) for n, text in bounds)

    def holds_a_constant(self, value: Value) -> bool:
        """As 'Brig 2' and ' BRIG' hold 'Brig'. An answer may fairly take them for it."""
        return isinstance(value, str) and any(text in value.casefold() for text in self._texts)

    @property
    def are_times(self) -> bool:
        """Dates, or years."""
        scale, numbers = self.scale, map(number_in, (self._model, *self.constants))
        is_year = all(number in _YEARS for number in numbers)
        return is_year or isinstance(scale, PackedDates) or bool(scale and scale.steps_a_day)

    @property
    def are_intervals(self) -> bool:
        return self.strict_type.startswith("interval") and not self.structure

    @cached_property
    def _are_compared_as_text(self) -> bool:
        condition = self.condition
        return condition.is_bare and bool(condition.bounds) and isinstance(self._model, str)

    @cached_property
    def _model(self) -> Value:
        values = self.held or self.real or self.constants
        return values[0] if values else None

    @cached_property
    def _texts(self) -> list[str]:
        texts = (c.strip("% ").casefold() for c in self.constants if isinstance(c, str))
        return [] if self.scale else list(filter(None, texts))

    def _suggested(self) -> Iterator[Value]:
        constants = [*self.constants[:MOST_CONSTANTS], *self.condition.literals[:MOST_CONSTANTS]]
        if self.structure:
            models = [*self.held, *self.real] or [self._model]
            near = self.structure.around(list(dict.fromkeys(constants)), models)
            yield from islice(near, _MOST_INSIDE)
            return
        for constant in dict.fromkeys(constants):
            if isinstance(self.scale, PackedDates):
                yield from self.scale.starting_with(constant)
            elif constant is not None:
                for value in suggested_by(constant, self._model, constants, self.year):
                    yield value
                    is_number = isinstance(value, int | float) or self.scale
                    yield from (shifted(value, -1), shifted(value, 1)) if is_number else ()
        yield shifted(self._model, 1)
        if self._texts and (self.condition.is_bare or all(map(self.holds_a_constant, self.real))):
            yield _UNLIKE
