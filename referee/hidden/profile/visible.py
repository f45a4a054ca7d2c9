"""A visible database as the generator knows it. One is shared by all the tasks that use it."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations
from pathlib import Path

import apsw

from referee.engines.sqlite.connection import connect
from referee.engines.sqlite.extensions import stand_in_for_collations
from referee.engines.tokens import quote
from referee.facts.profile.values import Kind, normalized
from referee.hidden.budget import rows_within
from referee.hidden.profile.families import Family, find_family
from referee.hidden.profile.sampling import SEARCH_STEPS
from referee.hidden.profile.schema import ColumnRef, ForeignKey, Schema, read_schema
from referee.hidden.profile.symmetry import Symmetry, find_symmetry
from referee.hidden.profile.tables import Column, TableProfile, profile_table
from referee.hidden.profile.totals import Total, find_totals

LARGEST_VALUE = 1_000_000_000
VALUES_LOOKED_UP = 200
CONVINCING_CODES = 4
MOST_PAIRED = 6


@dataclass(frozen=True)
class Visible:
    connection: apsw.Connection
    schema: Schema
    tables: dict[str, TableProfile]
    _observed_keys: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    _shares: dict[tuple[ColumnRef, ColumnRef], float] = field(default_factory=dict)

    def column(self, ref: ColumnRef) -> Column:
        return self.tables[ref.table].columns[ref.column]

    @cached_property
    def foreign_keys(self) -> tuple[ForeignKey, ...]:
        """The foreign keys, and the joins that always find a parent without being declared."""
        foreign_keys = [self._with_copies(fk) for fk in self.schema.foreign_keys]
        refs = [ColumnRef(t, name) for t, table in self.tables.items() for name in table.columns]
        keys = [ref for ref in refs if self.column(ref).unique]
        for child in refs:
            taken = any(
                child.column in dict(k.carried) for k in foreign_keys if k.child == child.table
            )
            if not taken and (parent := self._parent(child, keys, foreign_keys)):
                fk = ForeignKey(child.table, (child.column,), parent.table, (parent.column,))
                foreign_keys.append(self._with_copies(fk))
        return tuple(foreign_keys)

    @cached_property
    def totals(self) -> tuple[Total, ...]:
        return tuple(
            total
            for fk in self.foreign_keys
            for total in find_totals(fk, self.tables[fk.child], self.tables[fk.parent])
        )

    @cached_property
    def families(self) -> dict[ForeignKey, Family]:
        return {
            fk: find_family(self.connection, fk, self.tables[fk.child], self.tables[fk.parent])
            for fk in self.foreign_keys
        }

    @cached_property
    def symmetries(self) -> dict[str, Symmetry]:
        found = (
            find_symmetry(
                self.connection, profile, [k for k in self.foreign_keys if k.child == name]
            )
            for name, profile in self.tables.items()
        )
        return {symmetry.table.name: symmetry for symmetry in found if symmetry}

    def observed_keys(self, name: str) -> list[tuple[str, ...]]:
        """The sets of columns that never repeat, among those where that is unlikely to be luck."""
        if name not in self._observed_keys:
            self._observed_keys[name] = self._find_keys(name)
        return self._observed_keys[name]

    def _find_keys(self, name: str) -> list[tuple[str, ...]]:
        profile = self.tables[name]
        foreign_keys = [fk.columns for fk in self.foreign_keys if fk.child == name]
        pairs = [one + other for one, other in combinations(foreign_keys[:MOST_PAIRED], 2)]
        return [
            *((column,) for column, profiled in profile.columns.items() if profiled.unique),
            *profile.name_pairs,
            *filter(profile.has_only_stray_repeats, foreign_keys),
            *filter(profile.is_key if len(pairs) == 1 else profile.hardly_repeats, pairs),
            *filter(profile.is_key, [tuple(profile.columns)]),
        ]

    def compiles(self, sql: str) -> bool:
        try:
            self.connection.execute(sql, explain=2).fetchall()
        except apsw.Error:
            return False
        return True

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
        column, marks = quote(parent.column), ", ".join("?" * len(values))
        sql = f"SELECT DISTINCT {column} FROM {quote(parent.table)} WHERE {column} IN ({marks})"
        found = rows_within(self.connection, sql, values, steps=SEARCH_STEPS)
        # Where looking is too slow, keeping the join is the choice that is fair to answers.
        return 1.0 if found is None else len(found) / len(values)

    def _with_copies(self, fk: ForeignKey) -> ForeignKey:
        child, parents = self.tables[fk.child], self.column(fk.pairs[0][1]).sample_rows
        keys = ((row, row[fk.columns[0]]) for row in child.rows)
        joined = [(row, parents[key]) for row, key in keys if key in parents]
        if len(fk.columns) > 1 or fk.child == fk.parent or len(joined) < CONVINCING_CODES:
            return fk
        inherited = {
            c
            for other in self.schema.foreign_keys
            if other.child == fk.child
            for c in other.columns
        }
        copies = {
            column: source
            for column, profiled in child.columns.items()
            if column not in inherited
            and len(profiled.sample_rows) > 1
            and (column,) not in child.table.keys
            for source in self.tables[fk.parent].columns
            if source not in fk.keys and all(row[column] == of[source] for row, of in joined)
        }
        return replace(fk, copies=tuple(copies.items()))

    def _parent(
        self, child: ColumnRef, keys: list[ColumnRef], foreign_keys: list[ForeignKey]
    ) -> ColumnRef | None:
        children_of_child = {c for fk in foreign_keys for c, parent in fk.pairs if parent == child}
        rated = [
            (rating, key)
            for key in keys
            if key != child
            and key not in children_of_child
            and (rating := self._join_likelihood(child, key))
        ]
        rated.sort(key=lambda pair: -pair[0])
        return next((key for _, key in rated if self.share_found(child, key) == 1), None)

    def _join_likelihood(self, child: ColumnRef, key: ColumnRef) -> int:
        """How strongly names and formats suggest a join. Small numbers alone fit any id."""
        own, other = self.column(child), self.column(key)
        if own.format.kind.is_number != other.format.kind.is_number and own.sample_rows:
            return 0
        name, key_name, entity = _stem(child.column), _stem(key.column), _stem(key.table)
        table = self.tables[key.table].table
        is_id = table.primary_key == (key.column,) or key_name in ("id", entity + "id")
        is_own_id = self.tables[child.table].table.primary_key == (child.column,)
        if child.table == key.table:
            return int(is_id and name.endswith("id") and own.nullable and bool(own.sample_rows))
        if is_id and (name == entity or name.endswith((entity + "id", entity + key_name))):
            return 4
        if is_own_id or not own.sample_rows:
            return 0
        if is_id and name == key_name != "id":
            return 3
        if is_id and name.endswith("id") and len(name) > 4 and name[:-2] in entity:
            return 2
        is_code = own.format.kind is Kind.TEXT and len(own.sample_rows) >= CONVINCING_CODES
        return int(is_code and not own.unique and self.tables[key.table].whole)


@lru_cache(maxsize=32)
def open_visible(path: Path) -> Visible:
    """Safe to keep, since a stored file is named by its content."""
    uri = f"{path.absolute().as_uri()}?immutable=1"
    connection = connect(uri, apsw.SQLITE_OPEN_READONLY, LARGEST_VALUE)
    connection.pragma("temp_store", "memory")
    stand_in_for_collations(connection)
    return read_visible(connection)


def read_visible(connection: apsw.Connection) -> Visible:
    schema = read_schema(connection)
    tables = {name: profile_table(connection, table) for name, table in schema.tables.items()}
    return Visible(connection, schema, tables)


@lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    """A name without its separators, letter case and English plural."""
    return re.sub(r"ies$", "y", re.sub(r"[\W_]", "", name.lower())).removesuffix("s")
