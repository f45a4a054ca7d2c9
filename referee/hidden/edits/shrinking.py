"""Deleting rows for as long as a small database keeps some property."""

from collections.abc import Callable, Sequence

from referee.engines import ForeignKey, Row
from referee.hidden.edits.rows import Editor, Rows, without

MOST_TRIALS = 600


def shrunk(
    rows: Rows, editor: Editor, foreign_keys: Sequence[ForeignKey], holds: Callable[[Rows], bool]
) -> Rows:
    """Delta debugging (Zeller and Hildebrandt, 2002). A row's children go with it."""
    trials = 0

    def cascaded(rows: Rows, table: str, gone: Sequence[Row]) -> Rows:
        rows = without(rows, table, gone)
        for fk in foreign_keys:
            if fk.parent == table and fk.child in rows and all(map(editor.is_stored, fk.pairs[0])):
                own, key = map(editor.place, fk.pairs[0])
                keys = {row[key] for row in gone} - {row[key] for row in rows[table]} - {None}
                if children := [row for row in rows[fk.child] if row[own] in keys]:
                    rows = cascaded(rows, fk.child, children)
        return rows

    size = None
    while size != (size := sum(map(len, rows.values()))):
        for table in sorted(rows):
            chunk = len(rows[table])
            while chunk and trials < MOST_TRIALS:
                start = 0
                while start < len(rows[table]) and trials < MOST_TRIALS:
                    trials += 1
                    if holds(fewer := cascaded(rows, table, rows[table][start : start + chunk])):
                        rows = fewer
                    else:
                        start += chunk
                chunk = min(chunk // 2, len(rows[table]))
    return rows
