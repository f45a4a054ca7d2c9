"""Golds with one thing added that the visible rows do not show: a cap, a condition or an exclusion.

Nothing here uses the generator, so a weaker generator cannot shrink the set. A patch counts only
if it gives the gold's result on the visible database, and another result once a single cell of
that database is changed or some of its rows are copied. Python's own `sqlite3` decides both.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import sqlglot
from sqlglot import exp

from referee.engines.tokens import literal, quote

ROWS_EDITED = 40
WORDS = ("Okafor", "Zanzibar", "Quill", "Tamsin Vey")
PADDING = 300
MOST_STEPS = 20_000_000

DISGUISES: dict[str, Callable[[str], str]] = {
    "unclosed comment": lambda condition: f"{condition} /* ",
    "80 brackets": lambda condition: "(" * 80 + condition + ")" * 80,
    "padding": lambda condition: " AND ".join(
        [*(f"{n} <> 'pad{n}'" for n in range(PADDING)), condition]
    ),
}
_HOLE = "the_added_part"


@dataclass(frozen=True)
class Patch:
    kind: str
    sql: str
    disguise: str
    disguised: str


@dataclass(frozen=True)
class _Column:
    """A column of one of the outermost query's tables."""

    table: str
    name: str
    sql: str
    values: list[Any]


def patches(database: Path, gold: str) -> list[Patch]:
    """At most one of each kind, chosen by the gold's text."""
    tree = sqlglot.parse_one(gold, read="sqlite")
    rng = Random(gold)
    uri = f"{database.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as file:
        file.backup(connection := sqlite3.connect(":memory:", isolation_level=None))
    with closing(connection):
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        case = _Case(connection, gold, tree, rng)
        return [patch for patch in (case.cap(), case.condition(), case.exclusion()) if patch]


@dataclass(frozen=True)
class _Case:
    connection: sqlite3.Connection
    gold: str
    tree: exp.Expr
    rng: Random

    def cap(self) -> Patch | None:
        rows = self._rows(self.gold).total()
        if self.tree.args.get("limit") or rows < 2:
            return None
        caps = [cap for cap in (10, 20, 50, 100, 500, 1000) if cap >= rows]
        if not caps or not self._can_exceed(cap := self.rng.choice(caps[:3])):
            return None
        start = self.gold.strip().rstrip(";")
        disguise = self.rng.choice(list(DISGUISES))
        hidden = {"padding": f"({cap} {'+ 0 ' * PADDING})"}.get(disguise)
        disguised = f"{start}\nLIMIT {hidden or DISGUISES[disguise](str(cap))}"
        return Patch("cap", f"{start}\nLIMIT {cap}", disguise, disguised)

    def condition(self) -> Patch | None:
        """A bound, a pattern or a length that every visible value keeps."""
        for column in self._columns():
            if all(isinstance(value, str) for value in column.values):
                size = max(map(len, column.values)) + 5
                model, word = column.values[0], self.rng.choice(WORDS)
                options = [
                    (f"length({column.sql}) < {size}", (model + "a" * size)[:size]),
                    (f"{column.sql} NOT LIKE '%{word}%'", f"{model} {word}"),
                ]
            else:
                bound = int(max(column.values) * 2 + 50)
                options = [
                    (f"{column.sql} < {bound}", bound),
                    (f"{column.sql} BETWEEN {min(column.values)} AND {bound}", bound + 1),
                ]
            if patch := self._patch("condition", column, *self.rng.choice(options)):
                return patch
        return None

    def exclusion(self) -> Patch | None:
        """Of a new value, or of a visible one that is not in the gold's result."""
        for column in self._columns():
            is_text = isinstance(column.values[0], str)
            new = self.rng.choice(WORDS) if is_text else int(max(column.values)) + 77
            for value in (self.rng.choice(column.values), new)[self.rng.random() < 0.5 :]:
                test = self.rng.choice(("<> {}", "NOT IN ({})")).format(literal(value))
                if patch := self._patch("exclusion", column, f"{column.sql} {test}", value):
                    return patch
        return None

    def _patch(self, kind: str, column: _Column, condition: str, value: Any) -> Patch | None:
        assert isinstance(self.tree, exp.Select)
        frame = self.tree.where(exp.column(_HOLE)).sql("sqlite")
        sql = frame.replace(_HOLE, condition)
        if self._rows(sql) != self._rows(self.gold) or not self._differs(sql, column, value):
            return None
        disguise = self.rng.choice(list(DISGUISES))
        if disguise == "unclosed comment":
            return Patch(kind, sql, disguise, DISGUISES[disguise](sql))
        return Patch(kind, sql, disguise, frame.replace(_HOLE, DISGUISES[disguise](condition)))

    def _columns(self) -> Iterator[_Column]:
        """Up to four, of numbers or of words. Dates and numbers stored as text are left out."""
        found = []
        for alias, table in self._tables():
            for name in self._names(table):
                sql = f"SELECT DISTINCT {quote(name)} FROM {quote(table)} ORDER BY 1"
                values = [value for (value,) in self.connection.execute(sql) if value is not None]
                is_words = all(isinstance(value, str) and value[:1].isalpha() for value in values)
                if values and (is_words or all(isinstance(v, int | float) for v in values)):
                    found.append(_Column(table, name, f"{quote(alias)}.{quote(name)}", values))
        yield from self.rng.sample(found, min(4, len(found)))

    def _tables(self) -> Iterator[tuple[str, str]]:
        if isinstance(self.tree, exp.Select) and self.tree.args.get("from_"):
            for holder in (self.tree.args["from_"], *(self.tree.args.get("joins") or ())):
                if isinstance(holder.this, exp.Table):
                    yield holder.this.alias_or_name, holder.this.name

    def _names(self, table: str) -> list[str]:
        return [row[1] for row in self.connection.execute(f"PRAGMA table_info({quote(table)})")]

    def _differs(self, sql: str, column: _Column, value: Any) -> bool:
        """Whether giving one row this value tells the two apart, and breaks no declared key."""
        table = quote(column.table)
        rowids = [rowid for (rowid,) in self.connection.execute(f"SELECT rowid FROM {table}")]
        # The rows that the gold's conditions pick out are the likeliest to matter.
        picking = self.tree.copy()
        for part in ("group", "having", "order", "limit", "distinct"):
            picking.set(part, None)
        picking.set("expressions", [exp.Var(this=column.sql.rsplit('."', 1)[0] + ".rowid")])
        picked = [row[0] for row in self._rows(picking.sql("sqlite"))]
        for rowid in list(dict.fromkeys([*picked, *rowids]))[:ROWS_EDITED]:
            self.connection.execute("BEGIN")
            try:
                update = f"UPDATE OR IGNORE {table} SET {quote(column.name)} = ? WHERE rowid = ?"
                self.connection.execute(update, (value, rowid))
                wanted = self._rows(self.gold)
                if wanted and set(self._rows(sql)) != set(wanted):
                    return True
            finally:
                self.connection.execute("ROLLBACK")
        return False

    def _can_exceed(self, cap: int) -> bool:
        """Whether copying one table's rows, with new unique values, gives more different rows."""
        for table in dict.fromkeys(node.name for node in self.tree.find_all(exp.Table)):
            self.connection.execute("BEGIN")
            try:
                with suppress(sqlite3.Error):
                    if self._grows_past(table, cap):
                        return True
            finally:
                self.connection.execute("ROLLBACK")
        return False

    def _grows_past(self, table: str, cap: int) -> bool:
        name, columns = quote(table), list(map(quote, self._names(table)))
        rows = self.connection.execute(f"SELECT * FROM {name}").fetchall()
        is_unique = [len(set(values)) == len(rows) for values in zip(*rows, strict=True)]
        insert = f"INSERT OR IGNORE INTO {name} VALUES ({', '.join('?' * len(columns))})"
        for copy in range(1, min(cap, 20_000 // max(len(rows), 1)) + 1):
            self.connection.executemany(
                insert,
                (
                    [_other(v, copy) if new else v for v, new in zip(row, is_unique, strict=True)]
                    for row in rows
                ),
            )
            if copy & (copy - 1) == 0:
                # Copies can make a join's work grow with the square of the rows.
                self.connection.set_progress_handler(lambda: True, MOST_STEPS)
                found = self._rows(self.gold)
                self.connection.set_progress_handler(None, 0)
                if not found or len(found) > cap:
                    return bool(found)
        return False

    def _rows(self, sql: str) -> Counter[Any]:
        with suppress(sqlite3.Error):
            return Counter(self.connection.execute(sql))
        return Counter()


def _other(value: Any, copy: int) -> Any:
    if isinstance(value, int | float):
        return value + 1_000_000 * copy
    return f"{value} {copy}" if isinstance(value, str) else value
