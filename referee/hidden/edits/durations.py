"""PostgreSQL's intervals as a scale."""

from referee.engines import Value, intervals
from referee.hidden.edits.values import Scale


class Durations(Scale):
    """In steps of the finest part that the real ones have. None is negative."""

    def __init__(self, values: list[Value]) -> None:
        super().__init__(values[0])
        self._step = intervals.step_of(values)

    def place(self, value: Value) -> int | None:
        length = intervals.length_of(value)
        return None if length is None else length // self._step

    def value(self, place: int) -> Value:
        return None if place < 0 else intervals.written(place * self._step)
