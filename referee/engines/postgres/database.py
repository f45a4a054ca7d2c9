"""An open PostgreSQL database, which runs one untrusted query at a time, within limits."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from math import inf
from typing import TypeVar

from referee.engines import base, cpu_time, engine_for
from referee.engines.postgres import clock as clocks
from referee.engines.postgres import script, trees
from referee.engines.postgres.failures import failure_of
from referee.engines.postgres.reader import Field, Reader
from referee.engines.postgres.session import Budget, Refused
from referee.engines.postgres.stored import PIVOT, Stored
from referee.engines.postgres.values import FRACTIONS, REAL, literal
from referee.engines.result import (
    Column,
    QueryFailed,
    Result,
    Row,
    forbidden,
    refuse_unless_text,
    timed_out,
)
from referee.engines.schema import Schema, Table
from referee.engines.tokens import constant_in, name_in, quote, words
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK
from referee.types import Verdict

_T = TypeVar("_T")
_QUERY_WORDS = (b"select", b"with", b"values", b"table", b"(")
_MAY_NAME_CATALOGUE = re.compile("pg_|information_schema", re.IGNORECASE)
_FIRST_USER_OID = 16384
_LEAST_S = 0.5
"""The time that any number of steps is worth, since planning alone may take some milliseconds."""
_S_A_STEP = 5e-8
_STEPS_A_ROW = 100
_RUN_ROWS = 25
_MOST_PIVOTED = 8
_SETTINGS_FOR = {
    "CREATE FUNCTION": "SET check_function_bodies = off;",
    "CREATE SCHEMA extensions": "SET search_path = public, extensions;",
}
"""What a script needs to load on another server. A function may name a table that comes later."""


class Database(base.Database):
    _is_scratch = False

    def __init__(self, stored: Stored, limits: Limits) -> None:
        self.stored = stored
        self._limits = limits
        self._settings: dict[str, str] = {}
        self._latest = ""
        self._reads_a_column = False
        self._budget = Budget()
        self._steps_left = inf

    @property
    def engine(self) -> base.Engine:
        return engine_for("postgres")

    @property
    def schema(self) -> Schema:
        return self.stored.schema

    def close(self) -> None:
        """Sessions belong to the process, and serve the next to open the same database."""

    def run(
        self,
        sql: str,
        *,
        clock: str = DEFAULT_CLOCK,
        deadline: float = inf,
        steps: float = inf,
        max_rows: int | None = None,
        limits: Limits | None = None,
        write: WriteRule | None = None,
    ) -> Result:
        if write:
            raise QueryFailed(Verdict.ERROR, "write tasks run on SQLite only, not on PostgreSQL")
        self._latest, self._reads_a_column = sql, False
        limits = limits or self._limits
        allowed_s = limits.ceiling_cpu_s if deadline == inf else deadline - cpu_time()
        allowed_s = min(allowed_s, _LEAST_S + steps * _S_A_STEP)
        most = limits.result_rows if max_rows is None else max_rows
        settings = self._settings_for(sql) | {"sqlarena.clock": clocks.setting(clock)}

        def work(reader: Reader) -> Result:
            self._budget = budget = Budget(allowed_s, limits.heap_bytes, is_charged=True)
            query = _admitted(reader, sql, clock, budget)
            # Asked first, since a query that takes much memory ends its session.
            relations = reader.relations
            fetched = reader.fetch(query, settings, budget, most, limits.result_bytes)
            if budget.cpu_s < 0:
                raise timed_out()
            if not fetched.fields:
                raise QueryFailed(Verdict.ERROR, "the statement has no result columns")
            columns = [self._column(relations, each, sql) for each in fetched.fields]
            known = self.stored.catalog.caseless
            caseless = tuple(n for n, c in enumerate(columns) if (c.table, c.origin) in known)
            return Result(columns, fetched.rows(), None, fetched.driver_digest, caseless)

        self._steps_left = 0
        result = self.stored.use(_explained(work, limits), scratch=self._is_scratch)
        # A count that depends on the result alone, so that a search ends at the same place.
        self._steps_left = steps - _STEPS_A_ROW * len(result.rows)
        return result

    def compiles(self, sql: str) -> bool:
        self._latest, self._reads_a_column = sql, False
        return _compiled(self.stored, sql, self._limits) is not None

    def program(self, sql: str) -> bytes | None:
        self._latest, self._reads_a_column = sql, False
        compiled = _compiled(self.stored, sql, self._limits)
        return compiled.program.encode() if compiled else None

    def tables_read(self, sql: str) -> frozenset[str]:
        named = self._named(sql)
        return frozenset(t.name.lower() for t, _ in named if t and not t.is_view)

    def reads_a_table(self, sql: str) -> bool:
        return self._reads_a_column or super().reads_a_table(sql)

    @property
    def reads(self) -> list[tuple[str, str]]:
        return [
            (table.name.lower(), column.lower())
            for table, columns in self._named(self._latest)
            if table
            for column in columns or [""]
        ]

    @property
    def saw_catalogue(self) -> bool:
        if not _MAY_NAME_CATALOGUE.search(self._latest):
            return False
        return any(not t for t, _ in self._named(self._latest))

    @property
    def steps_left(self) -> float:
        return self._steps_left

    @property
    def heap_used(self) -> int:
        return self._budget.heap_used

    def sample(self, table: str, most: int) -> list[Row]:
        found, limits = self.schema.tables[table], self._limits.ceilings
        columns = ", ".join(map(quote, found.stored))
        try:
            rows = self.run(
                f"SELECT {columns} FROM {found.sql_name} LIMIT {most + 1}", limits=limits
            ).rows
            if len(rows) <= most:
                return rows
            runs = max(1, most // _RUN_ROWS)
            numbered = f"SELECT *, row_number() OVER () - 1 AS sqlarena_row FROM {found.sql_name}"
            stride = f"(SELECT count(*) / {runs} FROM {found.sql_name})"
            spread = f"sqlarena_row % {stride} < {most // runs} LIMIT {most}"
            return self.run(
                f"SELECT {columns} FROM ({numbered}) t WHERE {spread}", limits=limits
            ).rows
        except QueryFailed:
            return []

    def dump(self) -> str:
        definitions = self.stored.definitions(constrained=False)
        lines = [
            setting
            for start, setting in _SETTINGS_FOR.items()
            if any(sql.startswith(start) for sql in definitions)
        ]
        lines += [f"{sql};" for sql in definitions]
        for table in self.schema.tables.values():
            rows = self.sample(table.name, self._limits.result_rows)
            lines += [_insert(table, row) for row in rows]
        return "\n".join(lines) + "\n"

    def scratch(self) -> base.Scratch:
        from referee.engines.postgres.scratch import Scratch

        return Scratch(self.stored, self._limits)

    def staging(self, limits: Limits, *, constraints: bool = True) -> base.Staging:
        from referee.engines.postgres.staging import PostgresStaging

        return PostgresStaging(self, limits, constraints=constraints)

    def _settings_for(self, sql: str) -> dict[str, str]:
        return self._settings

    def _named(self, sql: str) -> list[tuple[Table | None, list[str]]]:
        if not (compiled := _compiled(self.stored, sql, self._limits)):
            return []
        inner = (_compiled(self.stored, query, self._limits) for query in _pivoted(sql))
        return [*compiled.named, *(each for query in inner if query for each in query.named)]

    def _column(self, relations: dict[int, tuple[str, str]], field: Field, sql: str) -> Column:
        table = origin = None
        if field.relation >= _FIRST_USER_OID and field.number > 0:
            place = relations.get(field.relation, ("", ""))
            if source := self.stored.catalog.tables.get(place):
                self._reads_a_column |= not source.is_view
                table, origin = source.name, source.columns[field.number - 1].name
        is_single = field.type == REAL
        if field.type in FRACTIONS and origin is None and self.stored.reals:
            # The average of a `real` is a double, though no more than six of its digits are right.
            is_single = not self.stored.reals.isdisjoint(map(name_in, words(sql)))
        return Column(field.name, table, origin, is_single)


def _admitted(reader: Reader, sql: str, clock: str, budget: Budget) -> bytes:
    """The query as it is sent. Any other statement is only compiled, to tell what is wrong."""
    refuse_unless_text(sql)
    text = sql.encode()
    first = next((word for token in script.tokens(text) if (word := token[0]) != b";"), None)
    if first is None:
        raise QueryFailed(Verdict.ERROR, "there is no statement to run", False)
    if first.lower() in _QUERY_WORDS:
        return clocks.fixed(text, clock, partial(reader.parameter_types, budget=budget))
    try:
        reader.compiled(text, budget)
    except Refused as refusal:
        if refusal.is_syntax_error and not refusal.is_several_statements:
            raise
    raise forbidden()


def _explained(work: Callable[[Reader], _T], limits: Limits) -> Callable[[Reader], _T]:
    def explained(reader: Reader) -> _T:
        try:
            return work(reader)
        except Refused as refusal:
            raise failure_of(refusal, limits) from None

    return explained


@dataclass(frozen=True)
class _Compiled:
    named: list[tuple[Table | None, list[str]]]
    """The tables and views, each with the columns that are named. The catalogue's are None."""
    program: str


@lru_cache(maxsize=256)
def _compiled(stored: Stored, sql: str, limits: Limits) -> _Compiled | None:
    def work(reader: Reader) -> _Compiled:
        budget = Budget(limits.cpu_s, limits.heap_bytes)
        tree = reader.compiled(_admitted(reader, sql, DEFAULT_CLOCK, budget), budget)
        named: list[tuple[Table | None, list[str]]] = []
        opaque = [name_in(name) for name, after in pairwise(words(sql)) if after == "("]
        for oid, numbers in trees.relations_named(tree).items():
            place = reader.relations.get(oid, ("", ""))
            table = stored.catalog.tables.get(place)
            columns = enumerate(table.columns if table else (), 1)
            names = [c.name for n, c in columns if not numbers.isdisjoint((0, n))]
            named.append((source := stored.catalog.sources.get(place), names))
            opaque += [place[1].lower()] if source and source.is_view else []
        return _Compiled([*named, *stored.read_behind(opaque)], trees.without_spelling(tree))

    try:
        return stored.use(_explained(work, limits))
    except QueryFailed:
        return None


def _pivoted(sql: str) -> list[str]:
    """The queries that it gives to `crosstab` as strings."""
    if PIVOT not in sql.lower():
        return []
    texts = (constant_in(word) for word in words(engine_for("postgres").plain(sql)))
    return [text for text in texts if isinstance(text, str) and " " in text][:_MOST_PIVOTED]


def _insert(table: Table, row: Row) -> str:
    listed = f" ({', '.join(map(quote, table.stored))})" * (len(table.stored) < len(table.columns))
    return f"INSERT INTO {table.sql_name}{listed} VALUES ({', '.join(map(literal, row))});"
