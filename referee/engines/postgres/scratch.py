"""A stored database's tables with other rows, which only this object's queries see.

The rows are held here as JSON, and sent to a session when a query needs them: see `stored`. Saved,
they are a small file that names the database whose tables they fill.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import json

from referee.engines import POSTGRES_HEADER, base
from referee.engines.postgres.database import Database
from referee.engines.postgres.stored import Stored, opened, stored_at
from referee.engines.postgres.values import as_text
from referee.engines.result import QueryFailed, Row
from referee.engines.schema import Table
from referee.engines.tokens import name_in, quote, words
from referee.limits import Limits
from referee.types import Verdict

_SAVED = POSTGRES_HEADER + b"-- Rows for the tables of "
_MOST_REMEMBERED = 20_000


class TypedRow(NamedTuple):
    """A row as its table would hold it: a number rounded to its scale, a date in its one form."""

    values: Row
    encoded: str
    keeps_checks: bool


class Scratch(Database, base.Scratch):
    _is_scratch = True

    def __init__(self, stored: Stored, limits: Limits, rows: Mapping[str, str] = {}) -> None:
        super().__init__(stored, limits)
        self._settings = {name: rows.get(name, "[]") for name in stored.settings.values()}

    def fill(self, table: str, rows: Iterable[Row]) -> None:
        typed = self.typed(table, list(rows), strict=True)
        kept = unique(self.schema.tables[table], typed)
        if len(kept) < len(typed):
            raise QueryFailed(Verdict.ERROR, f"the rows of {table} break one of its keys")
        self.hold(table, kept.values())

    def hold(self, table: str, rows: Iterable[TypedRow]) -> None:
        self._settings[self.stored.settings[table]] = _as_setting(row.encoded for row in rows)

    def typed(self, table: str, rows: Sequence[Row], *, strict: bool) -> list[TypedRow | None]:
        """A row that the types refuse is None, or with `strict` raises `QueryFailed`."""
        known = _known_rows(self.stored, table)
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        untried = [[row for row in dict.fromkeys(rows) if row not in known]]
        while untried:
            if some := untried.pop():
                try:
                    known.update(zip(some, self._ask(table, some), strict=True))
                except QueryFailed:
                    if strict:
                        raise
                    half = len(some) // 2
                    untried += [some[:half], some[half:]] if half else []
        return list(map(known.get, rows))

    def excluded(self, table: str) -> set[int]:
        """The places of the rows that one of the table's `Exclusion`s refuses after an earlier."""
        queries = _exclusion_queries(self.stored, table)
        results = (self.run(sql, limits=self._limits.ceilings) for sql in queries)
        return {int(str(place)) for result in results for (place,) in result.rows}

    def copy(self) -> Self:
        return type(self)(self.stored, self._limits, self._settings)

    def saved(self) -> bytes:
        filled = {name: rows for name, rows in self._settings.items() if rows != "[]"}
        return b"%b%b\n%b" % (_SAVED, self.stored.path.name.encode(), json.encode(filled))

    def _settings_for(self, sql: str) -> dict[str, str]:
        """A view knows no ONLY, so a table that is read with it is given just its own rows."""
        heirs = self.stored.catalog.heirs
        if not heirs or "only" not in (used := words(sql)):
            return self._settings
        settings, names = dict(self._settings), self.stored.settings
        for table, children in heirs.items():
            if _follows_only(table, used):
                theirs = {
                    tuple(row[child.stored.index(name)] for name in table.stored)
                    for child in children
                    for row in json.decode(self._settings[names[child.name]])
                }
                rows = json.decode(self._settings[names[table.name]])
                own = [row for row in rows if tuple(row) not in theirs]
                settings[names[table.name]] = json.encode(own).decode()
        return settings

    def _ask(self, table: str, rows: Sequence[Row]) -> list[TypedRow]:
        try:
            encoded = [json.encode([as_text(value) for value in row]).decode() for row in rows]
        except UnicodeError:
            raise QueryFailed(Verdict.ERROR, "a value is not text") from None
        trial = self.copy()
        trial._settings[self.stored.settings[table]] = _as_setting(encoded)
        found = trial.run(_typing_query(self.stored, table), limits=self._limits.ceilings).rows
        pairs = zip(found, encoded, strict=True)
        return [TypedRow(row[2:], text, bool(row[0])) for row, text in pairs]


def unique(table: Table, rows: Sequence[TypedRow | None]) -> dict[int, TypedRow]:
    """By their places, the rows that keep the table's keys. A view has no index to do this."""
    kept = {place: row for place, row in enumerate(rows) if row}
    for key in (key for key in table.keys if set(key) <= set(table.stored)):
        columns, seen = [table.stored.index(column) for column in key], set()
        for place, row in list(kept.items()):
            value = tuple([row.values[column] for column in columns])
            if key == table.primary_key if None in value else value in seen:
                del kept[place]
            seen.add(value)
    return kept


def is_saved(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SAVED)) == _SAVED


def open_saved(path: Path, limits: Limits) -> Scratch:
    """The database that it names must be in the same store."""
    digest, rows = _parts(path.read_bytes())
    scratch = Scratch(stored_at(path.parent.parent / digest[:2] / digest), limits, rows)
    scratch.stored.use(lambda _: None, scratch=True)
    return scratch


def load_saved(content: bytes, limits: Limits) -> Scratch:
    """The database that it names must have been opened."""
    digest, rows = _parts(content)
    return Scratch(opened(digest), limits, rows)


def _follows_only(table: Table, used: list[str]) -> bool:
    after = (used[place + 1 : place + 4] for place, word in enumerate(used) if word == "only")
    named = (some[-1] if some[1:2] == ["."] else some[0] for some in after if some)
    return table.name.removeprefix(f"{table.namespace}.").lower() in map(name_in, named)


def _parts(content: bytes) -> tuple[str, dict[str, str]]:
    digest, _, rows = content.removeprefix(_SAVED).partition(b"\n")
    return digest.decode(), json.decode(rows, type=dict[str, str])


def _as_setting(rows: Iterable[str]) -> str:
    return f"[{','.join(rows)}]"


@lru_cache(maxsize=256)
def _known_rows(stored: Stored, table: str) -> dict[Row, TypedRow]:
    """Most fills change few rows, and the server is asked only about those."""
    return {}


@lru_cache(maxsize=256)
def _typing_query(stored: Stored, name: str) -> str:
    """The whole row is made too, since a generated column may fail."""
    catalog = stored.catalog
    relation = catalog.relation(name)
    columns = "".join(f", {quote(column)}" for column in catalog.table(relation).stored)
    return f"SELECT {relation.check}, length((t.*)::text){columns} FROM {relation.qualified} t"


@lru_cache(maxsize=256)
def _exclusion_queries(stored: Stored, name: str) -> list[str]:
    relation, queries = stored.catalog.relation(name), []
    for rule in relation.exclusions:
        terms = "".join(f", {term} AS t{n}" for n, term in enumerate(rule.terms))
        tests = "".join(f" AND a.t{n} {sign} b.t{n}" for n, sign in enumerate(rule.operators))
        rows = f"SELECT row_number() OVER () - 1 AS place, {rule.where} AS counts{terms}"
        queries.append(
            f"WITH r AS ({rows} FROM {relation.qualified}) SELECT place FROM r b WHERE counts AND "
            f"EXISTS (SELECT FROM r a WHERE a.counts AND a.place < b.place{tests})"
        )
    return queries
