"""Running queries on small databases, each given as its rows."""

from collections.abc import Sequence

from referee.engines import Database, QueryFailed, Row, Scratch
from referee.hidden.edits.rows import Rows


class Loader:
    """One scratch database, refilled with only the tables that differ from its present ones."""

    def __init__(self, visible: Database) -> None:
        self._scratch = visible.scratch()
        self._held: dict[str, Sequence[Row]] = {}

    def load(self, rows: Rows) -> Scratch | None:
        """None if the engine refuses the rows. Tables that `rows` lacks are emptied."""
        try:
            for table in {*rows, *self._held}:
                new, held = rows.get(table, ()), self._held.get(table, ())
                if new is not held and (new or held):
                    self._scratch.fill(table, new)
                    self._held[table] = new
        except QueryFailed:
            return None
        return self._scratch

    def close(self) -> None:
        self._scratch.close()
