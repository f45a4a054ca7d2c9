"""Deleting rows from a database for as long as it keeps some property and its own rules."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import apsw

from referee.engines.tokens import quote
from referee.hidden.examine.dump import rowid_of
from referee.hidden.generate.plan import Plan
from referee.hidden.generate.repair import restore_consistency
from referee.hidden.profile.schema import ForeignKey, Table
from referee.hidden.profile.totals import Total

MOST_TRIALS = 1_500
_PAGES_BEFORE_VACUUM = 200


@dataclass
class Shrinker:
    """`holds` says whether the database in `connection` is still of use."""

    connection: apsw.Connection
    plan: Plan
    holds: Callable[[], bool]

    def __post_init__(self) -> None:
        self._trials = 0
        tables = self.plan.tables.values()
        foreign_keys = [fk for table in tables for fk in table.foreign_keys if fk.always]
        # A parent that must have a child goes with its last one.
        covered = [fk for table in tables for fk in table.one_to_one]
        covered += [total.fk for total in self.plan.totals if total.covers]
        foreign_keys += [fk.reversed() for fk in covered]
        foreign_keys += [fk for table in tables for fk in self.plan.needs_of_parents(table)]
        # A database that was not generated may break a rule, and is then not held to it.
        self._foreign_keys = [fk for fk in foreign_keys if self._is_kept([fk], [])]
        self._totals = [total for total in self.plan.totals if self._is_kept([], [total])]

    def shrink(self) -> None:
        """Delta debugging (Zeller and Hildebrandt, 2002): whole tables first, single rows last."""
        tables = [plan.profile.table for plan in reversed(self.plan.tables.values())]
        for table in tables:
            self._try(table, 0, self._count(table))
        size = None
        while size != (size := sum(map(self._count, tables))):
            for table in reversed(tables):
                self._thin(table)

    def _thin(self, table: Table) -> None:
        chunk = self._count(table)
        while chunk := chunk // 2 + (chunk > 1 and chunk % 2):
            start = 0
            while start < self._count(table) and self._trials < MOST_TRIALS:
                start += 0 if self._try(table, start, chunk) else chunk
            chunk = min(chunk, self._count(table))

    def _try(self, table: Table, start: int, count: int) -> bool:
        """Delete `count` rows from position `start` on, and all that needs them, if it is safe."""
        if not count:
            return False
        self._trials += 1
        rowid, name = rowid_of(table), quote(table.name)
        key = rowid or ", ".join(map(quote, table.primary_key or table.types))
        rows = f"SELECT {key} FROM {name} ORDER BY {key} LIMIT {count} OFFSET {start}"
        before, is_done = self._count(table), False
        # Not a transaction, whose changes `holds` would not see in a serialized copy.
        saved = self.connection.serialize("main")
        with suppress(apsw.SQLError, apsw.ConstraintError, apsw.ReadOnlyError):
            self.connection.execute(f"DELETE FROM {name} WHERE ({key}) IN ({rows})")
            restore_consistency(self.connection, self._foreign_keys, self._totals)
            for index in map(quote, self.plan.visible.schema.text_indexes):
                self.connection.execute(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
            is_done = self._count(table) < before and self.holds()
        if not is_done:
            self.connection.deserialize("main", saved)
        elif self.connection.pragma("freelist_count") > _PAGES_BEFORE_VACUUM:
            # Each trial copies the database, free pages included.
            self.connection.execute("VACUUM")
        return is_done

    def _count(self, table: Table) -> int:
        return int(self.connection.execute(f"SELECT count(*) FROM {quote(table.name)}").get)

    def _is_kept(self, foreign_keys: list[ForeignKey], totals: list[Total]) -> bool:
        """Whether restoring these rules would change nothing."""
        queries = [f"SELECT count(*) FROM {quote(fk.child)}" for fk in foreign_keys]
        queries += [
            f"SELECT round(total({quote(total.ref.column)}), 4) FROM {quote(total.ref.table)}"
            for total in totals
        ]
        before = [self.connection.execute(sql).get for sql in queries]
        self.connection.execute("BEGIN")
        try:
            restore_consistency(self.connection, foreign_keys, totals)
            return before == [self.connection.execute(sql).get for sql in queries]
        except (apsw.SQLError, apsw.ConstraintError):
            return False
        finally:
            self.connection.execute("ROLLBACK")
