"""Building a candidate: the visible database's schema, filled by a plan and a recipe."""

from contextlib import closing, suppress
from functools import lru_cache, partial
from operator import itemgetter
from random import Random

import apsw

from referee.engines.sqlite.connection import connect
from referee.engines.tokens import quote
from referee.hidden.budget import step_limit
from referee.hidden.generate.plan import Plan, TablePlan
from referee.hidden.generate.recipes import Recipe, sizes
from referee.hidden.generate.repair import drop_unused_codes, keep_invariants, restore_consistency
from referee.hidden.generate.rows import GeneratedRows, RowGenerator
from referee.hidden.profile.sampling import Record
from referee.hidden.profile.schema import ForeignKey, Schema, Table

# Every table and index takes at least a page, and most hold only a few rows.
PAGE_BYTES = 512
CACHED_STATEMENTS = 100
FILL_STEPS = 20_000_000


def empty_database(schema: Schema, value_bytes: int) -> apsw.Connection:
    connection = _connect(value_bytes)
    connection.deserialize("main", _empty_file(schema.statements, schema.encoding, value_bytes))
    # A trigger stays in the schema, but rows are to arrive exactly as they were generated.
    connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
    connection.pragma("temp_store", "memory")
    return connection


@lru_cache(maxsize=32)
def _empty_file(statements: tuple[str, ...], encoding: str, value_bytes: int) -> bytes:
    with closing(_connect(value_bytes)) as connection:
        connection.pragma("page_size", PAGE_BYTES)
        connection.pragma("encoding", encoding)
        # A file has no page until something is written to it.
        connection.pragma("user_version", 0)
        with connection:
            for statement in statements:
                connection.execute(statement)
        return connection.serialize("main")


def _connect(value_bytes: int) -> apsw.Connection:
    flags = apsw.SQLITE_OPEN_READWRITE
    return connect(":memory:", flags, value_bytes, cached_statements=CACHED_STATEMENTS)


def fill(
    connection: apsw.Connection,
    plan: Plan,
    recipe: Recipe,
    *,
    whole: bool,
    made: dict[str, list[Record]] | None = None,
) -> bool:
    """Replace the rows of the tables that the gold needs, or of them all; say if that worked.

    Each table has its own seed, so those that the gold needs come out the same either way.
    `made` keeps each table's rows, for a later call with the same plan and recipe.
    """
    made = {} if made is None else made
    wanted = sizes(plan, recipe, whole=whole)
    tables = [plan.tables[name] for name in wanted]
    parents = {fk.parent for table in tables for fk in table.foreign_keys}
    generated: dict[str, GeneratedRows] = {}
    with connection, step_limit(connection, FILL_STEPS):
        deferred = []
        for table in tables:
            size = max(
                [len(generated[m.parent].rows) for m in table.one_to_one if m.parent in generated]
                or [0]
            )
            generator = partial(
                RowGenerator, plan, table, recipe, generated, size or wanted[table.name]
            )
            deferred += [(generator(), k) for k in table.foreign_keys if k.parent not in generated]
            if table.name not in made:
                made[table.name] = generator().generate()
            _store(connection, table.profile.table, made[table.name])
            rows = _stored(connection, table.profile.table) if table.name in parents else []
            generated[table.name] = GeneratedRows(rows, _matching(table, rows, generated))
        for child, fk in deferred:
            _fill_deferred(child, fk, generated)
            _store(connection, child.table.profile.table, generated[fk.child].rows)
        foreign_keys = [fk for table in tables for fk in table.foreign_keys if fk.always]
        totals = [total for total in plan.totals if total.fk.child in generated]
        needs = [fk for table in tables for fk in plan.needs_of_parents(table)]
        foreign_keys += needs
        if deferred or totals or needs or any(table.kept for table in tables):
            restore_consistency(connection, foreign_keys, totals)
    with step_limit(connection, FILL_STEPS):
        if not keep_invariants(connection, plan, foreign_keys, totals):
            return False
        if whole:
            drop_unused_codes(connection, plan)
        for index in map(quote, plan.visible.schema.text_indexes):
            with suppress(apsw.SQLError):
                connection.execute(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
    return True


def _store(connection: apsw.Connection, table: Table, rows: list[Record]) -> None:
    """Replace the table's rows with those of these that its constraints accept."""
    name, columns = quote(table.name), table.stored
    listed, marks = ", ".join(map(quote, columns)), ", ".join("?" * len(columns))
    insert = f"INSERT OR IGNORE INTO {name} ({listed}) VALUES ({marks})"
    cells = map(itemgetter(*columns), rows)
    values = list(cells if len(columns) > 1 else zip(cells))
    try:
        connection.execute(f"DELETE FROM {name}")
        connection.executemany(insert, values)
    except (apsw.ConstraintError, apsw.MismatchError, apsw.SQLError, apsw.ReadOnlyError):
        # OR IGNORE does not cover a wrong type, or an index on an expression that fails.
        with suppress(apsw.SQLError, apsw.ReadOnlyError):
            connection.execute(f"DELETE FROM {name}")
        for row in values:
            with suppress(apsw.ConstraintError, apsw.MismatchError, apsw.SQLError):
                connection.execute(insert, row)


def _stored(connection: apsw.Connection, table: Table) -> list[Record]:
    """The rows as the table holds them, for its children to refer to."""
    stored = table.rows_in(connection, table.types)
    return [dict(zip(table.types, row, strict=False)) for row in stored]


def _matching(
    table: TablePlan, rows: list[Record], generated: dict[str, GeneratedRows]
) -> list[Record]:
    sought = {column: set(values) for column, values in table.exact.items() if values}
    for fk in table.foreign_keys:
        if fk.parent in generated and generated[fk.parent].matching:
            keys = {row[fk.keys[0]] for row in generated[fk.parent].matching}
            sought.setdefault(fk.columns[0], keys)
    if not (sought and rows):
        return []
    return [row for row in rows if any(row[column] in sought[column] for column in sought)]


def _fill_deferred(
    generator: RowGenerator, fk: ForeignKey, generated: dict[str, GeneratedRows]
) -> None:
    """Fill a foreign key whose parents did not exist yet: the table's own rows, or a cycle's."""
    rows = generated[fk.child].rows
    if fk.child == fk.parent:
        _grow_tree(generator.table, fk, rows, generator.rng)
    else:
        draw = generator.foreign_key_draw(fk, generated[fk.parent])
        for row in rows:
            draw(row)


def _grow_tree(table: TablePlan, fk: ForeignKey, rows: list[Record], rng: Random) -> None:
    """Each row's parent comes before it, so a recursive query ends."""
    column, key = fk.columns[0], fk.keys[0]
    roots = sum(row[column] in (None, row[key]) for row in table.profile.rows)
    wanted = table.exact.get(column, ())
    order = sorted(rows, key=lambda row: rng.random() - (row[key] in wanted))
    for place, row in enumerate(order):
        is_root = place == 0 or (roots > 1 and rng.random() < 0.15)
        if fk.columns in table.keys:
            parent = order[place - 1]
        else:
            parent = row if is_root else order[rng.randrange((place + 1) // 2 + (place > 1))]
        for name, source in zip(fk.columns, fk.keys, strict=True):
            row[name] = None if is_root and name in table.nullable else parent[source]
