"""What a table declares, as facts that do not depend on how it was written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import apsw

from referee.engines.result import Row, Value
from referee.engines.sqlite.clock import at_time
from referee.engines.sqlite.writes.definitions import (
    Phrase,
    after,
    bracketed,
    index_keys,
    items,
    phrase_of,
)
from referee.engines.sqlite.writes.formulas import Formulas
from referee.engines.tokens import literal, name_in, words

# The affinity, by SQLite's own rules: VARCHAR(20) and TEXT are one type. SQLite has no date and no
# truth value, so those count as what they are stored as.
_COLUMNS = """
    SELECT lower(name), CASE
        WHEN type LIKE '%int%' OR type LIKE 'bool%' THEN 'integer'
        WHEN type LIKE '%char%' OR type LIKE '%clob%' OR type LIKE '%text%'
            OR type LIKE 'date%' OR type LIKE 'time%' THEN 'text'
        WHEN type LIKE '%blob%' OR type = '' THEN 'any'
        ELSE 'number' END, pk, "notnull", dflt_value
    FROM pragma_table_xinfo({table}, '{schema}') WHERE hidden <> 1
"""
_FOREIGN_KEYS = """
    SELECT lower(group_concat("from", ', ') || ' to ' || "table" || '(' || group_concat(coalesce(
        "to", (SELECT name FROM pragma_table_info(f."table", '{schema}') WHERE pk = f.seq + 1), ''
    ), ', ') || ')' || replace(
        ', on delete ' || on_delete || ', on update ' || on_update, 'RESTRICT', 'NO ACTION'))
    FROM pragma_foreign_key_list({table}, '{schema}') AS f GROUP BY id
"""
_INDEXES = """
    SELECT name, origin, "unique", (SELECT sql FROM {schema}.sqlite_master WHERE name = i.name)
    FROM pragma_index_list({table}, '{schema}') AS i WHERE origin <> 'pk'
"""
_KEYS = "SELECT lower(name), lower(coll) FROM pragma_index_xinfo({table}, '{schema}') WHERE key"
_ANOTHER_TIME = "2031-07-19T13:47:29Z"
_CONSTRAINTS = {"primary": "unique", "unique": "unique", "null": "not null"}

Fact = tuple[str, str]


def is_random(default: Value) -> bool:
    return not {"random", "randomblob"}.isdisjoint(words(str(default)))


def _conflict_rules(item: Phrase) -> Iterator[str]:
    """`a UNIQUE ON CONFLICT REPLACE` and `UNIQUE (a) ON CONFLICT REPLACE` are one rule."""
    lower = [word.lower() for word in item]
    lower = lower[2:] if lower[0] == "constraint" else lower
    listed = items(tuple(lower)) if lower[0] in _CONSTRAINTS else [tuple(lower)]
    columns = ", ".join(sorted(name_in(column[0]) for column in listed))
    constraint = ""
    for word, following, action in zip(lower, lower[1:], lower[2:], strict=False):
        constraint = _CONSTRAINTS.get(word, constraint)
        if (word, following) == ("on", "conflict") and constraint and action != "abort":
            yield f"{constraint} {columns} {action}"


@dataclass(frozen=True)
class Declarations:
    """`sql` is the table's definition. `known` are those whose expressions it may spell anew."""

    query: Callable[[str], list[Row]]
    schema: str
    table: str
    sql: str
    known: Sequence[str]

    def of_columns(self) -> Iterator[Fact]:
        for name, kind, is_key, is_required, default in self._columns:
            yield "type", f"{name!s} {kind!s}"
            if is_key or is_required:
                yield "primary key" if is_key else "not null", str(name)
            if default is not None and (value := self._default(str(default))) is not None:
                yield "default", f"{name!s} {value!s}"
        yield from (("foreign key", str(key)) for (key,) in self._read(_FOREIGN_KEYS, self.table))
        definition = phrase_of(self.sql)
        checks = self._formulas.checks(bracketed(definition, "check"), self._known("check"))
        yield from (("check", check) for check in checks)
        for column in items(definition):
            name = name_in(column[0].lower())
            for formula in bracketed(column, "as"):
                yield "formula", f"{name} {self._formulas.spelling(formula, self._known('as'))}"
            collated = after(column, "collate")
            if collated and (collation := name_in(collated[0].lower())) != "binary":
                yield "collation", f"{name} {collation}"

    def of_behaviour(self) -> Iterator[Fact]:
        """What only a later write would show: how it is refused, and the time that it is given."""
        for name, *_, default in self._columns:
            if default is not None:
                with at_time(_ANOTHER_TIME):
                    later = self._default(str(default))
                if later != self._default(str(default)):
                    yield "default", f"{name!s} {later!s} at {_ANOTHER_TIME}"
        definition = phrase_of(self.sql)
        for item in items(definition):
            yield from (("conflict rule", rule) for rule in _conflict_rules(item))
        # An answer may add these unasked, since they refuse nothing that a question wants kept.
        asked = {word.lower() for phrase in self._phrases for word in phrase}
        for option in ("strict", "deferred"):
            if option in asked and option in map(str.lower, definition):
                yield "option", option

    def of_indexes(self, *, with_constraints: bool) -> Iterator[Fact]:
        """An index is known by its keys, since its name is free."""
        known = [phrase for phrase in self._phrases if "index" in map(str.lower, phrase[:3])]
        for name, origin, is_unique, sql in self._read(_INDEXES, self.table):
            if origin != "c" and not with_constraints:
                continue
            index = phrase_of(str(sql or ""))
            keys = list(self._keys(str(name), index, known))
            detail = f"unique {', '.join(sorted(keys))}" if is_unique else ", ".join(keys)
            if condition := after(index, "where"):
                conditions = [after(other, "where") for other in known]
                detail += f" where {self._formulas.spelling(condition, conditions, 'IS TRUE')}"
            yield "index", detail

    def _keys(self, name: str, index: Phrase, known: list[Phrase]) -> Iterator[str]:
        formulas = [key for other in known for key in index_keys(other)]
        for place, (column, collation) in enumerate(self._read(_KEYS, name)):
            key = column or self._formulas.spelling(index_keys(index)[place], formulas)
            match str(key).split():
                case ["lower" | "upper", "(", folded, ")"]:
                    key, collation = folded, "nocase"
            yield f"{key!s} {collation!s}".removesuffix(" binary")

    def _default(self, sql: str) -> Value:
        """By its value, so that FALSE is 0. A bare word is text."""
        if is_random(sql):
            return "random"
        try:
            [(value,)] = self.query(f"SELECT {sql}")
        except apsw.SQLError:
            return sql
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def _known(self, keyword: str) -> list[Phrase]:
        return [formula for phrase in self._phrases for formula in bracketed(phrase, keyword)]

    def _read(self, query: str, name: str) -> list[Row]:
        return self.query(query.format(table=literal(name), schema=self.schema))

    @cached_property
    def _phrases(self) -> list[Phrase]:
        return [phrase_of(sql) for sql in self.known]

    @cached_property
    def _columns(self) -> list[Row]:
        return self._read(_COLUMNS, self.table)

    @cached_property
    def _formulas(self) -> Formulas:
        types = {str(name): str(kind) for name, kind, *_ in self._columns}
        required = {str(name) for name, _, key, not_null, _ in self._columns if key or not_null}
        return Formulas(self.query, self.table, types, required)
