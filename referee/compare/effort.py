"""A bound on searching. Mapping columns is as hard as graph isomorphism, so one is needed."""

_BASE = 6_000_000
_PER_CELL = 40


class Effort:
    """Work left, in units of about one cell hashed. Counted, not timed, so a verdict repeats."""

    def __init__(self, cells: int) -> None:
        self._left = _BASE + _PER_CELL * cells

    def spend(self, units: int) -> bool:
        """Whether the work can be afforded."""
        self._left -= units
        return self._left >= 0
