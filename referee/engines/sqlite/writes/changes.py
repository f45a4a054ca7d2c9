"""What a write changed, as rows that can be compared like any result.

The database after the write is `main`, and a copy from before it is attached as `before`. Two
writes count as leaving the same state when they give the same rows here. For
`UPDATE boat SET crew = 5 WHERE id = 1`:

    boat | row removed | {"crew": 4, "id": 1, "name": "Wren"}
    boat | row added   | {"crew": 5, "id": 1, "name": "Wren"}
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, product, repeat
from math import floor, log10
from string import ascii_lowercase, ascii_uppercase

from referee.engines.naming import is_named_after
from referee.engines.result import Row, Value
from referee.engines.sqlite.writes.declarations import Declarations, is_random
from referee.engines.tokens import literal, quote, words
from referee.engines.write_rule import ALL_COLUMNS, WriteRule

_SIGNIFICANT_DIGITS = 12
_LARGEST_OPERAND = 1000.0
"""So that one huge value does not blur the rest of its column."""
_DEEPEST_REFERENCE = 3
_PRIMARY_KEYS = """
    SELECT lower(t.name), lower(c.name)
    FROM main.sqlite_master AS t, pragma_table_info(t.name, 'main') AS c
    WHERE t.type = 'table' AND t.rootpage AND c.pk ORDER BY c.pk
"""
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)

_Record = dict[str, Value]
_Fact = tuple[str, str, str]


def lowered(name: str) -> str:
    """As SQLite's `lower` does it: `Équipe` keeps its capital."""
    return name.translate(_ASCII_LOWER)


def in_order(changes: Counter[Row]) -> Iterator[Row]:
    """By table, with what was removed before what was added."""
    for row in sorted(changes, key=lambda row: (row[0], "added" in str(row[1]), row)):
        yield from repeat(row, changes[row])


@dataclass
class Changes:
    """`query` runs a SELECT within the limits. `written` has the tables that were touched."""

    query: Callable[[str], list[Row]]
    rule: WriteRule
    written: set[str]
    changes_schema: bool
    _scales: dict[tuple[str, str], float] = field(default_factory=dict)

    def counts(self) -> Counter[Row]:
        found: Counter[Row] = Counter()
        if self.changes_schema:
            before, after = (set(self._facts(schema)) for schema in ("before", "main"))
            for verb, facts in (("removed", before - after), ("added", after - before)):
                found.update((name, f"{kind} {verb}", detail) for name, kind, detail in facts)
        for table, records in self._records.items():
            net: Counter[str] = Counter()
            for record, count in records:
                is_masked = count > 0 or table in self.rule.refilled
                shown = self._masked(table, record) if is_masked else self._plain(table, record)
                net[json.dumps(shown, ensure_ascii=False, sort_keys=True)] += count
            for detail, count in net.items():
                found[table, "row added" if count > 0 else "row removed", detail] += abs(count)
        return found

    def keys(self) -> dict[str, list[str]]:
        """Each table's primary key."""
        found: dict[str, list[str]] = {}
        for table, column in self.query(_PRIMARY_KEYS):
            found.setdefault(str(table), []).append(str(column))
        return found

    @cached_property
    def _records(self) -> dict[str, list[tuple[_Record, int]]]:
        """Each table's differing rows, with how many more of each there are now.

        A new or changed view stands for its rows.
        """
        before, after = self._objects["before"], self._objects["main"]
        records = {}
        for name, (kind, _) in after.items():
            if kind != "view" and (name in self.written or name not in before):
                is_old = name in before and before[name][0] != "view"
                records[name] = self._difference(name, is_old)
            elif name in self._new_views:
                records[name] = self._difference(name, is_old=False)
        return records

    @cached_property
    def _new_views(self) -> list[str]:
        """Those that were made, or defined in other words."""
        if not self.changes_schema:
            return []
        before = {name: words(str(sql)) for name, (_, sql) in self._objects["before"].items()}
        views = (
            (name, sql) for name, (kind, sql) in self._objects["main"].items() if kind == "view"
        )
        return [name for name, sql in views if before.get(name) != words(str(sql))]

    def _difference(self, name: str, is_old: bool) -> list[tuple[_Record, int]]:
        columns = self._columns("main", name)
        old = self._columns("before", name) if is_old else []

        def side(schema: str, present: Iterable[str], sign: int) -> str:
            values = (quote(column) if column in present else "NULL" for column in columns)
            named = ", ".join(f"{value} COLLATE BINARY AS c{n}" for n, value in enumerate(values))
            return f"SELECT {named}, {sign} AS sign FROM {schema}.{quote(name)}"

        sides = [side("main", columns, 1), *[side("before", old, -1)] * is_old]
        keys = ", ".join(f"c{n}" for n in range(len(columns)))
        both = " UNION ALL ".join(sides)
        rows = self.query(
            f"SELECT {keys}, sum(sign) FROM ({both}) GROUP BY {keys} HAVING sum(sign)"
        )
        return [(dict(zip(columns, row, strict=False)), int(str(row[-1]))) for row in rows]

    def _masked(self, table: str, record: _Record, depth: int = 0) -> dict[str, object]:
        """A value that SQLite chose becomes "new", and a reference to it becomes its row."""
        shown = self._plain(table, record)
        for column, new in self._new_rows.get(table, {}).items():
            if record[column] in new or table in self.rule.refilled:
                shown[column] = "new"
        for column, parent, key in self._references.get(table, ()):
            if (row := self._new_rows[parent][key].get(record[column])) is not None:
                is_deep = depth == _DEEPEST_REFERENCE
                shown[column] = "new" if is_deep else self._masked(parent, row, depth + 1)
        return shown

    @cached_property
    def _new_rows(self) -> dict[str, dict[str, dict[Value, _Record]]]:
        """For each table, and each column that SQLite fills: the new rows by their values there."""
        found: dict[str, dict[str, dict[Value, _Record]]] = {}
        for table, records in self._records.items():
            added = [record for record, count in records if count > 0]
            for key in self._left_to_sqlite(table) if records else ():
                old = {record[key] for record, count in records if count < 0}
                old = set() if table in self.rule.refilled else old
                found.setdefault(table, {})[key] = {r[key]: r for r in added if r[key] not in old}
        return found

    @cached_property
    def _references(self) -> dict[str, list[tuple[str, str, str]]]:
        """For each changed table, its columns that refer to one of `_new_rows`' columns."""
        changed = [table for table, records in self._records.items() if records and self._new_rows]
        return {table: list(self._references_of(table)) for table in changed}

    def _references_of(self, table: str) -> Iterator[tuple[str, str, str]]:
        """By a foreign key or, for a column that has none, by its name."""
        source = f"pragma_foreign_key_list({literal(table)}, 'main')"
        rows = self.query(f'SELECT lower("from"), lower("table"), lower("to") FROM {source}')
        declared = {column: (parent, key) for column, parent, key in rows}
        for column, (parent, keys) in product(self._columns("main", table), self._new_rows.items()):
            for key in keys:
                if column in declared:
                    refers = declared[column] == (parent, key) or (
                        declared[column] == (parent, None) and key in self._primary_key(parent)
                    )
                else:
                    refers = parent != table and is_named_after(column, parent, key)
                if refers:
                    yield column, parent, key

    def _left_to_sqlite(self, table: str) -> list[str]:
        """An integer key and the columns with a random default, unless a gold gives them values."""
        if self.rule.given is None:
            return []
        given = self.rule.given.get(table)
        # A table that is renamed or copied brings its keys along.
        if (given is None and table not in self._objects["before"]) or ALL_COLUMNS in (given or ()):
            return []
        source = f"pragma_table_info({literal(table)}, 'main')"
        rows = self.query(f"SELECT lower(name), dflt_value FROM {source} WHERE dflt_value NOT NULL")
        found = [str(column) for column, default in rows if is_random(default)]
        if list((key := self._primary_key(table)).values()) == ["integer"]:
            found += key
        return [column for column in found if column not in (given or ())]

    def _primary_key(self, table: str) -> dict[str, Value]:
        """Its columns, with their declared types."""
        source = f"pragma_table_info({literal(table)}, 'main')"
        rows = self.query(f"SELECT lower(name), lower(type) FROM {source} WHERE pk")
        return {str(column): kind for column, kind in rows}

    def _plain(self, table: str, record: _Record) -> dict[str, object]:
        return {column: self._value(table, column, value) for column, value in record.items()}

    def _value(self, table: str, column: str, value: Value) -> object:
        """Two ways to compute one float must give one text, and 2.0 is 2."""
        if isinstance(value, bytes):
            return {"hex": value.hex()}
        if not isinstance(value, float):
            return value
        if not value.is_integer():
            is_small = abs(value) < _LARGEST_OPERAND and not self.rule.is_from_generator_2
            scale = self._scale(table, column) if is_small else 0
            if abs(value) < scale:
                value = round(value, _SIGNIFICANT_DIGITS - 1 - floor(log10(scale)))
            else:
                value = float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
        value = value if self.rule.decimals is None else round(value, self.rule.decimals)
        return int(value) if value.is_integer() else value

    def _scale(self, table: str, column: str) -> float:
        """The size of a column's old values. `0.3 - 0.1 - 0.2` is only as exact as they are."""
        if (table, column) not in self._scales:
            largest: Value = None
            if column in self._columns("before", table):
                name, source = quote(column), f"before.{quote(table)}"
                is_number = f"typeof({name}) IN ('integer', 'real')"
                query = f"SELECT max(abs(1.0 * {name})) FROM {source} WHERE {is_number}"
                [(largest,)] = self.query(query)
            self._scales[table, column] = min(float(largest or 1), _LARGEST_OPERAND)
        return self._scales[table, column]

    @cached_property
    def _objects(self) -> dict[str, dict[str, tuple[Value, Value]]]:
        return {schema: self._objects_in(schema) for schema in ("before", "main")}

    def _objects_in(self, schema: str) -> dict[str, tuple[Value, Value]]:
        """Tables and views, but not those that SQLite keeps for itself."""
        rows = self.query(
            f"SELECT lower(s.name), s.type, s.sql FROM {schema}.sqlite_master AS s"
            f" JOIN pragma_table_list AS t ON t.name = s.name AND t.schema = '{schema}'"
            " WHERE s.type IN ('table', 'view') AND t.type <> 'shadow'"
            " AND s.name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY 1"
        )
        return {str(name): (kind, sql) for name, kind, sql in rows}

    def _columns(self, schema: str, name: str) -> list[str]:
        source = f"pragma_table_xinfo({literal(name)}, '{schema}')"
        rows = self.query(f"SELECT lower(name) FROM {source} WHERE hidden <> 1")
        return [str(column) for (column,) in rows]

    def _facts(self, schema: str) -> Iterator[_Fact]:
        """What a schema declares of the tables and views whose definitions have changed."""
        old = self._definitions["before"]
        for name, (kind, sql) in self._objects[schema].items():
            if old.get(name) == self._definitions["main"].get(name):
                continue
            yield name, str(kind), ""
            for other, own_name, _ in self._definitions[schema][name]:
                if other == "trigger":
                    yield name, "trigger", str(own_name)
                elif other == "index" and lowered(str(own_name)) in self.rule.index_names:
                    yield name, "index name", lowered(str(own_name))
            if kind != "view" or (schema == "main" and name in self._new_views):
                yield from ((name, "column", column) for column in self._columns(schema, name))
            if kind != "view":
                earlier = sorted(str(sql) for *_, sql in old.get(name, ()))
                known = [*earlier, *self.rule.definitions]
                table = Declarations(self.query, schema, name, str(sql), known)
                is_declared = name in old or name not in self.rule.copied
                facts = table.of_indexes(with_constraints=is_declared)
                if is_declared:
                    later = () if self.rule.is_from_generator_2 else table.of_behaviour()
                    facts = chain(facts, table.of_columns(), later)
                yield from ((name, *fact) for fact in facts)

    @cached_property
    def _definitions(self) -> dict[str, dict[Value, set[Row]]]:
        """Of each table and view, with those of its indexes and triggers."""
        found: dict[str, dict[Value, set[Row]]] = {"before": {}, "main": {}}
        for schema, tables in found.items():
            query = f"SELECT lower(tbl_name), type, name, sql FROM {schema}.sqlite_master"
            for row in self.query(query):
                tables.setdefault(row[0], set()).add(row[1:])
        return found
