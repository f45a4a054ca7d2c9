"""Changes that no row shows, each as a row of `changes`."""

from collections.abc import Callable, Collection, Iterator

from referee.engines.result import Row
from referee.engines.sqlite.grammar import split_statements
from referee.engines.tokens import literal, name_in, quote, words

_Query = Callable[[str], list[Row]]
_REMOVING = frozenset({"delete", "update", "replace", "drop"})
_TABLES = "SELECT lower(name) FROM {}.sqlite_master WHERE type = 'table' AND rootpage"
_CASCADES = """
    SELECT lower(k."table"), lower(t.name)
    FROM before.sqlite_master AS t, pragma_foreign_key_list(t.name, 'before') AS k
    WHERE t.type = 'table' AND t.rootpage
        AND (k.on_delete, k.on_update) <> ('NO ACTION', 'NO ACTION')
    UNION SELECT lower(r.tbl_name), lower(t.name)
    FROM before.sqlite_master AS r, before.sqlite_master AS t
    WHERE r.type = 'trigger' AND t.type = 'table' AND instr(lower(r.sql), lower(t.name))
"""


def emptied_tables(
    query: _Query, sql: str, overwritten: set[str], gold_words: Collection[str]
) -> list[Row]:
    """An UPDATE or a DELETE of an empty table that no gold reaches: on other data it would show."""
    others = overwritten.difference(gold_words, ("sqlite_master", "sqlite_sequence"))
    others &= _tables(query, "before") & _tables(query, "main") if others else others
    empty = {table for table in others if _is_empty(query, "before", table)}
    if empty and not _REMOVING.isdisjoint(gold_words):
        empty -= _reached(query, set(gold_words), _cleared(sql))
    return [(table, "table written", "it has no rows in this database") for table in empty]


def moved_counters(query: _Query) -> Iterator[Row]:
    """The AUTOINCREMENT tables whose next key an edit of `sqlite_sequence` has changed."""
    counted = "SELECT name FROM main.sqlite_master WHERE sql LIKE '%autoincrement%' AND rootpage"
    had_counters = "sqlite_sequence" in _tables(query, "before")
    for (name,) in query(f"{counted} AND type = 'table'"):
        table = str(name)
        new = _next_key(query, table, "main")
        if new != _next_key(query, table, "before" if had_counters else None):
            yield table.lower(), "next key set", str(new)


def _next_key(query: _Query, table: str, counters: str | None) -> object:
    last = f"SELECT max(rowid) AS id FROM main.{quote(table)} UNION ALL SELECT 0"
    if counters:
        own = f"name = {literal(table)}"
        last += f" UNION ALL SELECT CAST(seq AS INT) FROM {counters}.sqlite_sequence WHERE {own}"
    [(key,)] = query(f"SELECT max(id) + 1 FROM ({last})")
    return key


def _tables(query: _Query, schema: str) -> set[str]:
    return {str(name) for (name,) in query(_TABLES.format(schema))}


def _is_empty(query: _Query, schema: str, table: str) -> bool:
    return not query(f"SELECT 1 FROM {schema}.{quote(table)} LIMIT 1")


def _cleared(sql: str) -> set[str]:
    """The tables of any DELETE with no WHERE."""
    statements = map(words, split_statements(sql))
    return {name_in(s[-1]) for s in statements if s[0] == "delete" and "where" not in s}


def _reached(query: _Query, tables: set[str], cleared: set[str]) -> set[str]:
    """With those to which their cascades and triggers lead. Only an emptied parent clears one."""
    present = _tables(query, "main")
    links = [
        (start, str(end))
        for start, end in query(_CASCADES)
        if end not in cleared or start not in present or _is_empty(query, "main", str(start))
    ]
    while further := {end for start, end in links if start in tables} - tables:
        tables |= further
    return tables
