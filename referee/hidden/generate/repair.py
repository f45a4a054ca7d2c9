"""Deleting rows until a candidate keeps its foreign keys, totals and a curator's invariants."""

import apsw

from referee.engines import Row
from referee.engines.tokens import quote
from referee.facts.profile.values import Kind
from referee.hidden.analysis.requirements import columns_read
from referee.hidden.generate.plan import Plan
from referee.hidden.profile.schema import ForeignKey, Table
from referee.hidden.profile.totals import Total

MOST_DELETIONS_TRIED = 300


def restore_consistency(
    connection: apsw.Connection, foreign_keys: list[ForeignKey], totals: list[Total]
) -> None:
    """Remove orphans, and theirs in turn; then add up what is left."""
    changes = -1
    while changes != (changes := connection.total_changes()):
        for fk in foreign_keys:
            spelt = "lower(trim({}))" if fk.respelt else "{}"
            columns, keys = (
                ", ".join(spelt.format(quote(name)) for name in part)
                for part in (fk.columns, fk.keys)
            )
            known = " AND ".join(f"{quote(column)} NOT NULL" for column in fk.columns)
            parents = f"SELECT {keys} FROM {quote(fk.parent)} WHERE {fk.among}"
            orphaned = f"{known} AND (({columns}) IN ({parents})) IS NOT TRUE"
            connection.execute(f"DELETE FROM {quote(fk.child)} WHERE {orphaned}")
    for total in totals:
        connection.execute(total.update)


def drop_unused_codes(connection: apsw.Connection, plan: Plan) -> None:
    """If every code of a lookup table is in use, an answer may read codes from either table."""
    foreign_keys = [fk for table in plan.tables.values() for fk in table.foreign_keys]
    for fk in foreign_keys:
        (child, parent), codes = fk.pairs[0], plan.tables[fk.parent]
        is_list = codes.kept and not codes.foreign_keys and not fk.respelt
        is_text = plan.visible.column(parent).format.kind is Kind.TEXT
        alone = sum(other.parent == fk.parent for other in foreign_keys) == 1
        if is_list and is_text and alone and plan.visible.share_found(parent, child) == 1:
            used = f"SELECT {quote(child.column)} FROM {quote(child.table)}"
            unused = f"({quote(parent.column)} IN ({used})) IS NOT TRUE"
            connection.execute(f"DELETE FROM {quote(parent.table)} WHERE {unused}")


def keep_invariants(
    connection: apsw.Connection, plan: Plan, foreign_keys: list[ForeignKey], totals: list[Total]
) -> bool:
    """Random rows nearly always break some rule, so discarding alone would leave nothing."""
    breaches = _breaches(connection, plan)
    if not breaches:
        return True
    broken = [sql for sql in plan.invariants if connection.execute(sql).fetchall()]
    ruled = {ref.table for sql in broken for ref in columns_read(plan.visible, sql)}
    tables = [plan.tables[name].profile.table for name in reversed(plan.needed) if name in ruled]
    deletions = [deletion for table in tables for deletion in _deletions(connection, table)]
    for sql, key in deletions[:MOST_DELETIONS_TRIED]:
        connection.execute("SAVEPOINT deletion")
        connection.execute(sql, key)
        if (left := _breaches(connection, plan)) < breaches:
            restore_consistency(connection, foreign_keys, totals)
            left = _breaches(connection, plan)
        if left >= breaches:
            connection.execute("ROLLBACK TO deletion")
        connection.execute("RELEASE deletion")
        if not (breaches := min(breaches, left)):
            return True
    return False


def _breaches(connection: apsw.Connection, plan: Plan) -> int:
    return sum(1 for sql in plan.invariants for _ in connection.execute(sql))


def _deletions(connection: apsw.Connection, table: Table) -> list[tuple[str, Row]]:
    columns = ", ".join(map(quote, table.primary_key or table.types))
    keys = connection.execute(f"SELECT {columns} FROM {quote(table.name)}").fetchall()
    marks = ", ".join("?" * len(table.primary_key or table.types))
    return [(f"DELETE FROM {quote(table.name)} WHERE ({columns}) IS ({marks})", k) for k in keys]
