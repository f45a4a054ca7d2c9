"""Generated rows in a `Scratch`, held to their tables' own constraints."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from referee.engines.base import Staging
from referee.engines.postgres.database import Database
from referee.engines.postgres.scratch import Scratch, TypedRow, unique
from referee.engines.result import Result, Value
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK


class PostgresStaging(Staging):
    def __init__(self, database: Database, limits: Limits, *, constraints: bool) -> None:
        self.engine = database.engine
        self._scratch = Scratch(database.stored, limits)
        self._constraints = constraints
        self._rows: dict[str, list[TypedRow]] = {}

    def fill(self, table: str, rows: list[dict[str, Value]]) -> list[dict[str, Value]]:
        found = self._scratch.schema.tables[table]
        cells = [tuple(row[column] for column in found.stored) for row in rows]
        typed = self._scratch.typed(table, cells, strict=False)
        if self._constraints:
            kept = unique(found, [row if row and row.keeps_checks else None for row in typed])
            self._scratch.hold(table, kept.values())
            refused = self._scratch.excluded(table) if len(kept) > 1 else ()
            kept = {place: kept[place] for n, place in enumerate(kept) if n not in refused}
        else:
            kept = {place: row for place, row in enumerate(typed) if row}
        self._rows[table] = list(kept.values())
        self._scratch.hold(table, kept.values())
        return [rows[place] for place in kept]

    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        return self._scratch.run(
            sql, clock=clock, deadline=deadline, steps=steps, max_rows=max_rows, write=write
        )

    @contextmanager
    def backwards(self) -> Iterator[None]:
        forwards, self._scratch = self._scratch, self.opened(backwards=True)
        try:
            yield
        finally:
            self._scratch = forwards

    def opened(self, *, backwards: bool = False) -> Scratch:
        copy = self._scratch.copy()
        for table, rows in self._rows.items() if backwards else ():
            copy.hold(table, reversed(rows))
        return copy

    def content(self) -> bytes:
        return self._scratch.saved()

    def close(self) -> None:
        """It holds nothing in the server."""
