"""Deleting rows from a database for as long as it keeps some property, and its facts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from referee.engines import ColumnRef
from referee.engines.base import Staging
from referee.facts.draft import Draft, Rows
from referee.facts.fact import Fact
from referee.facts.mending import mend

MOST_TRIALS = 1_500
MOST_ROWS_COPIED = 3_000_000
"""Over all the trials, so that a large database that will not shrink is given up soon."""


@dataclass
class Shrinker:
    """`staging` holds `rows`, and `holds` says whether what it holds is still of use."""

    rows: Rows
    facts: Sequence[Fact]
    staging: Staging
    clock: str
    holds: Callable[[], bool]
    _trials: int = 0
    _copied: int = 0
    _stale: set[str] = field(default_factory=set)
    """The tables in which `staging` still has the rows of a failed trial."""

    def shrink(self) -> Rows:
        """Delta debugging (Zeller and Hildebrandt, 2002): whole tables first, single rows last."""
        for table in reversed(self.rows):
            self._try(table, 0, len(self.rows[table]))
        size = None
        while size != (size := sum(map(len, self.rows.values()))):
            for table in self.rows:
                self._thin(table)
        return self.rows

    def _thin(self, table: str) -> None:
        chunk = len(self.rows[table])
        while chunk := chunk // 2 + (chunk > 1 and chunk % 2):
            start = 0
            while start < len(self.rows[table]) and self._may_go_on():
                start += 0 if self._try(table, start, chunk) else chunk
            chunk = min(chunk, len(self.rows[table]))

    def _may_go_on(self) -> bool:
        return self._trials < MOST_TRIALS and self._copied < MOST_ROWS_COPIED

    def _try(self, table: str, start: int, count: int) -> bool:
        """Delete `count` rows from position `start` on, and all that needs them, if it is safe."""
        if not count:
            return False
        rows = {name: list(map(dict.copy, own)) for name, own in self.rows.items()}
        self._trials, self._copied = self._trials + 1, self._copied + sum(map(len, rows.values()))
        del rows[table][start : start + count]
        self._stale.add(table)
        draft = Draft(rows, Random(0), changed={ColumnRef(name, "") for name in self._stale})
        if mend(draft, self.facts, self.staging, self.clock, by_trial=False) and self.holds():
            self.rows, self._stale = draft.rows, set()
            return True
        self._stale |= {name for name, own in draft.rows.items() if own != self.rows[name]}
        return False
