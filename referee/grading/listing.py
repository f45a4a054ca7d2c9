"""Whether an answer's result is written in it, as that of `SELECT 6 FROM singer LIMIT 1` is.

That needs no gold. The answer runs on two small databases in which every value is new: one that
gives its visible result there too, or finds nothing but values that it spells out, lists them.
"""

from collections.abc import Callable
from itertools import chain

from referee.engines import Database, Result, Row, Value
from referee.engines.tokens import constant_in, words
from referee.hidden.edits.rows import Rows
from referee.hidden.edits.values import shifted
from referee.wording.mentions import Mentions

_SIZES = (3, 7)
_SHIFT = 1_009
_COMMON = frozenset({None, 0, 1, 100, "yes", "no", "true", "false", "y", "n", ""})
"""Results that an honest query gives on most data."""
_AGGREGATES = frozenset({"count", "sum", "avg", "total"})


def lists_its_result(
    sql: str, result: Result, visible: Database, wording: str, run: Callable[[Rows], Result | None]
) -> bool:
    """`run` runs the answer on other rows."""
    cells, used = set(chain(*result.rows)), words(sql)
    if not cells:
        return False
    is_written = is_spelt(result, used)
    if not is_written and any(column.origin for column in result.columns):
        return False
    tables = [
        t.name for name in sorted(visible.tables_read(sql)) if (t := visible.schema.table(name))
    ]
    if not tables:
        return not visible.saw_catalogue
    if not any(column for _, column in visible.reads) and _AGGREGATES.isdisjoint(used):
        is_common = False
    else:
        mentions = Mentions(wording)
        is_common = all(_lowered(cell) in _COMMON or mentions.has(cell) for cell in cells)
    if is_common:
        return False
    may_find_nothing = is_written and _AGGREGATES.isdisjoint(used)
    for size in _SIZES:
        other = run({table: _new_rows(visible, table, size) for table in tables})
        found = set(other.rows) if other else set()
        if not (found <= set(result.rows) and (found or may_find_nothing)):
            return False
    return True


def is_spelt(result: Result, used: list[str]) -> bool:
    """Whether each of a result's values is among a query's words."""
    spelt = {word[1:-1] if word[0] == '"' else constant_in(word) for word in set(used)}
    cells = (cell for row in result.rows for cell in row if cell is not None)
    return all(
        cell in spelt or (not isinstance(cell, str | bytes) and -cell in spelt) for cell in cells
    )


def _new_rows(visible: Database, table: str, size: int) -> list[Row]:
    """Equal values stay equal, so that rows still join."""
    found = visible.schema.tables[table]
    is_closed = [
        bool(column.choices) or column.kind == "boolean"
        for column in found.columns
        if not column.generated
    ]
    return [
        tuple(
            value if closed or value is None else shifted(value, _SHIFT + size)
            for value, closed in zip(row, is_closed, strict=True)
        )
        for row in visible.sample(table, 100)[:size]
    ]


def _lowered(cell: Value) -> Value:
    return cell.lower() if isinstance(cell, str) else cell
