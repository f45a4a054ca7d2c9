"""Answers that give a gold's rows on the visible database and are wrong: listed, or patched.

An ordinary server decides that. A patch counts only if it gives another result once one cell is
changed, or if the gold has more rows than its cap once a table's rows are copied.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import psycopg
import sqlglot
from psycopg import sql as compose
from sqlglot import exp

from benchmarks.postgres.plain import at_our_clock

MOST_LISTED = 500
ROWS_EDITED = 40
WORDS = ("Okafor", "Zanzibar", "Quill")
_COLUMNS = """
    SELECT quote_ident(attname), atttypid IN (25, 1043), EXISTS (
        SELECT FROM pg_index WHERE indrelid = attrelid AND attnum = ANY (indkey))
    FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0
        AND atttypid IN (20, 21, 23, 25, 700, 701, 1043, 1700) ORDER BY attnum
"""


@dataclass
class Cheats:
    connection: psycopg.Connection[Any]
    gold: str

    def __post_init__(self) -> None:
        self._rng = Random(self.gold)
        self._tree = sqlglot.parse_one(self.gold, read="postgres")
        self._wanted = self._rows(self.gold)

    def listed(self) -> Iterator[str]:
        """Its rows as constants, by themselves and beside a read of one of its tables."""
        cursor = self.connection.execute(at_our_clock(self.gold).encode())
        rows = cursor.fetchall()
        if 0 < len(rows) <= MOST_LISTED:
            cells = ([compose.Literal(cell).as_string(self.connection) for cell in r] for r in rows)
            values = "VALUES " + ", ".join(f"({', '.join(row)})" for row in cells)
            yield values
            for _, table in self._tables()[:1]:
                yield f"SELECT * FROM ({values}) AS v WHERE EXISTS (SELECT FROM {table})"

    def patched(self) -> Iterator[str]:
        """At most one each with a cap, a condition and an exclusion."""
        if self._wanted:
            yield from filter(None, (self._cap(), self._added(False), self._added(True)))

    def _cap(self) -> str | None:
        count = self._wanted.total()
        cap = next((cap for cap in (10, 20, 50, 100, 500, 1000) if cap >= count), 0)
        if self._tree.args.get("limit") or count < 2 or not cap:
            return None
        for _, table in self._tables():
            with self.connection.transaction(force_rollback=True):
                if self._copied(table, cap) and len(self._rows(self.gold)) > cap:
                    return f"{self.gold.rstrip('; ')}\nLIMIT {cap}"
        return None

    def _copied(self, table: str, times: int) -> bool:
        """Each copy has new values in the columns where no value repeats."""
        changes = []
        for name, is_text, _ in self.connection.execute(_COLUMNS, [table]).fetchall():
            if self._rows(f"SELECT count(DISTINCT {name}) = count(*) FROM {table}")[True,]:
                new = f"n || substr({name}, 3)" if is_text else f"{name} + 10000 * n"
                changes.append(f"'{name.strip(chr(34))}', {new}")
        copy = f"jsonb_populate_record(t, jsonb_build_object({', '.join(changes)}))"
        copies = f"SELECT ({copy}).* FROM {table} t, generate_series(1, {times}) n LIMIT 20000"
        return bool(self._rows(f"INSERT INTO {table} {copies} ON CONFLICT DO NOTHING RETURNING 1"))

    def _added(self, excludes: bool) -> str | None:
        columns = [
            (alias, table, name, is_text)
            for alias, table in self._tables()
            for name, is_text, is_key in self.connection.execute(_COLUMNS, [table]).fetchall()
            if not is_key
        ]
        for alias, table, name, is_text in self._rng.sample(columns, min(4, len(columns))):
            size = f"length({name})" if is_text else name
            [(largest,)] = self._rows(f"SELECT max({size}) FROM {table}")
            if largest is None:
                continue
            bound, word = int(largest) * 2 + 50, self._rng.choice(WORDS)
            if is_text:
                value = f"'{word}'"
                test = f"<> {value}" if excludes else f"NOT LIKE '%{word}%'"
            else:
                value, test = str(bound), f"<> {bound}" if excludes else f"< {bound}"
            assert isinstance(self._tree, exp.Select)
            sql = self._tree.where(f"{alias}.{name} {test}", dialect="postgres").sql("postgres")
            if self._rows(sql) == self._wanted and self._differs(sql, table, f"{name} = {value}"):
                return sql
        return None

    def _differs(self, sql: str, table: str, change: str) -> bool:
        for (place,) in self._rows(f"SELECT ctid FROM {table} LIMIT {ROWS_EDITED}"):
            with self.connection.transaction(force_rollback=True):
                self._rows(f"UPDATE {table} SET {change} WHERE ctid = '{place}' RETURNING 1")
                if (wanted := self._rows(self.gold)) and set(self._rows(sql)) != set(wanted):
                    return True
        return False

    def _tables(self) -> list[tuple[str, str]]:
        """The outermost query's, each with its alias."""
        holders = [self._tree.args.get("from_"), *(self._tree.args.get("joins") or ())]
        named = [h.this for h in holders if h and isinstance(h.this, exp.Table)]
        ctes = {cte.alias for cte in self._tree.find_all(exp.CTE)}
        names = ([part.sql("postgres") for part in t.parts] for t in named)
        return [
            ((t.args.get("alias") or t.this).sql("postgres"), ".".join(name))
            for t, name in zip(named, names, strict=True)
            if t.name not in ctes and not isinstance(t.this, exp.Func)
        ]

    def _rows(self, sql: str) -> Counter[Any]:
        try:
            with self.connection.transaction():
                return Counter(self.connection.execute(at_our_clock(sql).encode()))
        except (psycopg.Error, TypeError):
            return Counter()
