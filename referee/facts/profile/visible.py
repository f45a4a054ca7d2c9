"""A visible database's schema, sampled rows and foreign keys. All of its tasks share one."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from pathlib import Path
from typing import Self

from referee.engines import ColumnRef, Database, Row, Value, open_database
from referee.engines.tokens import quote
from referee.facts.profile.definitions import domains_in, functions_in, last_name
from referee.facts.profile.foreign_keys import KeyGuesser
from referee.facts.profile.sampling import SEARCH_STEPS, Record, find, rows_within, sample
from referee.facts.profile.tables import NUMBERING, Column, TableProfile
from referee.facts.profile.typed_examples import accepted_examples
from referee.facts.profile.values import Kind, normalized
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK

MOST_DATES = 4
VALUES_LOOKED_UP = 200
MOST_MEASURES = 12
_LIMITS = Limits(value_bytes=1_000_000_000)


class Visible:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.schema = database.schema
        self.literal = database.engine.literal
        self.clock = DEFAULT_CLOCK
        self._domains, self.functions = domains_in(self.schema), functions_in(self.schema)
        self.tables = {
            name: TableProfile.of(table, *sample(database, table), self._domains)
            for name, table in self.schema.tables.items()
            if table.columns
        }
        if database.engine.checks_types:
            self._give_examples()
        columns = (column for table in self.tables.values() for column in table.columns.values())
        self.has_structures = any(column.format.structure for column in columns)
        self._shares: dict[tuple[ColumnRef, ColumnRef], float] = {}
        self._sizes: dict[str, int] = {}
        self.guesser = KeyGuesser(self.tables, self.share_found)
        self.foreign_keys = tuple(self.guesser.with_guesses(self.schema.foreign_keys))
        """The declared ones, and the joins that always find a parent without being declared."""
        self._joining = {ref for fk in self.foreign_keys for pair in fk.pairs for ref in pair}

    def _give_examples(self) -> None:
        """To each empty column whose type refuses its usual ones, or finds no parts in them."""
        found: dict[str, list[Value]] = {}
        for table, profile in list(self.tables.items()):
            for declared in profile.table.columns:
                ref = ColumnRef(table, declared.name)
                if self.column(ref).sample_rows or declared.choices:
                    continue
                accepts, usual = partial(self._accepts, ref), self.column(ref).format
                domain = self._domains.get(last_name(declared.type))
                check = domain.check if domain else []
                fits = (all if check else any)(map(accepts, usual.examples))
                if fits and (usual.structure or not declared.structure):
                    continue
                if declared.type not in found:
                    found[declared.type] = accepted_examples(declared, check, accepts)
                if examples := found[declared.type]:
                    self.tables[table] = self.tables[table].assuming(ref.column, examples)
                if check or not examples:
                    self.tables[table] = self.tables[table].listing(ref.column, examples or [None])

    def _accepts(self, ref: ColumnRef, value: Value) -> bool:
        return self.rows(f"SELECT {self.typed(ref, value)}") is not None

    def for_task(self, clock: str, examples: Mapping[ColumnRef, Sequence[Value]]) -> Self:
        """The same with a task's clock, and with values for some empty columns to imitate."""
        seen = copy(self)
        seen.clock, seen.tables = clock, dict(self.tables)
        seen.guesser = KeyGuesser(seen.tables, self.share_found)
        for ref, values in examples.items():
            seen.tables[ref.table] = seen.tables[ref.table].assuming(ref.column, values)
        return seen

    def column(self, ref: ColumnRef) -> Column:
        return self.tables[ref.table].columns[ref.column]

    def source(self, table: str) -> str:
        """A table's name as a query writes it."""
        return self.schema.tables[table].sql_name

    def dates(self, table: str) -> list[ColumnRef]:
        """The table's first few columns of dates."""
        return [ColumnRef(table, name) for name in self.of_kind(table, Kind.DATE)[:MOST_DATES]]

    def of_kind(self, table: str, *kinds: Kind) -> list[str]:
        """The table's stored columns that hold values of these kinds."""
        profile = self.tables[table]
        columns = ((name, profile.columns[name]) for name in profile.table.stored)
        return [name for name, c in columns if c.sample_rows and c.format.kind in kinds]

    def is_joined(self, table: str, name: str) -> bool:
        """Whether a column is its table's key, or at either end of a foreign key."""
        return name == self.tables[table].key or (table, name) in self._joining

    def measures(self, table: str, *, constant_too: bool = False) -> list[str]:
        """The table's first few numbers that are no keys or codes."""
        profile = self.tables[table]
        return [
            name
            for name in self.of_kind(table, Kind.INTEGER, Kind.REAL)
            if not self.is_joined(table, name)
            if not NUMBERING.search(name)
            if constant_too or len(profile.columns[name].sample_rows) > 1
        ][:MOST_MEASURES]

    def size(self, table: str) -> int:
        """How many rows a table has, or at least has if counting them is too slow."""
        if table not in self._sizes:
            profile = self.tables[table]
            counted = not profile.whole and self.rows(f"SELECT count(*) FROM {self.source(table)}")
            self._sizes[table] = int(str(counted[0][0])) if counted else len(profile.rows)
        return self._sizes[table]

    def typed(self, ref: ColumnRef, value: Value) -> str:
        """A value as SQL, of the type that it would have in a column."""
        column = self.schema.tables[ref.table].column(ref.column)
        return self.database.engine.typed(self.literal(value), column)

    def is_retyped(self, ref: ColumnRef, constant: Value) -> bool:
        """Whether the engine reads a text as the column's type, as it does '9:30' as a time."""
        column = self.schema.tables[ref.table].column(ref.column)
        is_typed = column and column.kind != "text" and self.database.engine.checks_types
        return bool(is_typed) and isinstance(constant, str)

    def rows(self, sql: str, steps: float = SEARCH_STEPS) -> list[Row] | None:
        """All the rows of a query, or None if it fails or runs out of steps."""
        return rows_within(self.database, sql, steps, self.clock)

    def find(self, table: str, condition: str, *, limit: int) -> list[Record]:
        """The first rows that meet a condition; none if the search would take too long."""
        return find(self.database, self.schema.tables[table], condition, limit=limit)

    def among(self, column: str, values: Iterable[Value]) -> str:
        """The condition that a column holds one of these values."""
        return f"{quote(column)} IN ({', '.join(map(self.literal, values)) or 'NULL'})"

    def compiles(self, sql: str) -> bool:
        return self.database.compiles(sql)

    def columns_read(self, sql: str) -> list[ColumnRef]:
        """As the engine reports them. A table read for its rows alone has an empty column name."""
        found = []
        for name, lowered in sorted(self.database.reads) if self.compiles(sql) else ():
            if table := self.schema.table(name):
                column = table.column(lowered)
                found.append(ColumnRef(table.name, column.name if column else ""))
        return found

    def share_found(self, child: ColumnRef, parent: ColumnRef) -> float:
        """How many of the child's values the parent holds, ignoring padding and letter case."""
        if (child, parent) not in self._shares:
            self._shares[child, parent] = self._find_share(child, parent)
        return self._shares[child, parent]

    def _find_share(self, child: ColumnRef, parent: ColumnRef) -> float:
        values = list(self.column(child).sample_rows)
        if not values:
            return 1.0
        if self.tables[parent.table].whole:
            held = self.column(parent).format.spellings if self.column(parent).sample_rows else {}
            return sum(normalized(value) in held for value in values) / len(values)
        values = values[:VALUES_LOOKED_UP]
        keys = f"SELECT DISTINCT {quote(parent.column)} FROM {self.source(parent.table)}"
        found = self.rows(f"{keys} WHERE {self.among(parent.column, values)}")
        # Where looking is too slow, keeping the join is the choice that is fair to answers.
        return 1.0 if found is None else len(found) / len(values)


@lru_cache(maxsize=32)
def open_visible(path: Path) -> Visible:
    """Safe to keep, since a stored file is named by its content."""
    return Visible(open_database(path, _LIMITS))
