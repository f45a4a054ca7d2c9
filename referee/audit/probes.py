"""Likely mistakes that only running a part of a gold shows. They run in the sandbox's child.

Either may be what the question asks for, so publishing does not warn of them.
"""

from collections.abc import Callable, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from referee.engines import Engine, Row
from referee.engines.result import printable
from referee.tasks.result import GoldWarning

_Run = Callable[[exp.Select], list[Row]]
_ROW_IDS = {"sqlite": "rowid", "postgres": "ctid"}

MISSING_FIRST = GoldWarning(
    "missing-first",
    "The first row that a LIMIT keeps has no value to sort by. Leave out the rows without one.",
)


def probe(gold: str, engine: Engine, run: Callable[[str], list[Row]]) -> Iterator[GoldWarning]:
    """`run` gives no rows for a query that fails, as a part that refers to an outer one does."""
    dialect = engine.sqlglot_dialect
    try:
        selects = list(sqlglot.parse_one(gold, read=dialect).find_all(exp.Select))
    except (SqlglotError, RecursionError):
        return

    def rows(select: exp.Select) -> list[Row]:
        return run(select.sql(dialect))

    for select in selects:
        yield from _repeated_rows(select, _ROW_IDS[engine.dialect], rows)
        if _sorts_a_missing_value_first(select, rows):
            yield MISSING_FIRST


def _repeated_rows(select: exp.Select, row_id: str, run: _Run) -> Iterator[GoldWarning]:
    """`SELECT avg(b.crew) FROM boat b JOIN trip t …` counts a boat once for each of its trips."""
    if not select.args.get("joins") or select.args.get("group"):
        return
    for aggregate in select.find_all(exp.Count, exp.Sum, exp.Avg):
        tables = {column.table for column in aggregate.find_all(exp.Column)}
        is_own = aggregate.parent_select is select and not aggregate.find(exp.Distinct)
        if not is_own or len(tables) != 1 or not (table := tables.pop()):
            continue
        row = exp.column(row_id, exp.to_identifier(table, quoted=not table.isidentifier()))
        counts = exp.Count(this=row), exp.Count(this=exp.Distinct(expressions=[row.copy()]))
        counting = select.select(*counts, append=False)
        for clause in ("order", "limit", "having"):
            counting.set(clause, None)
        # A single row that repeats, such as one colour's, only serves to count the others.
        if any(joined != rows and rows != 1 for joined, rows in run(counting)):
            yield GoldWarning(
                "repeated-rows",
                f"A join repeats the rows of {printable(table)}, so"
                f" {printable(aggregate.sql()[:100])} counts some of them more than once.",
            )


def _sorts_a_missing_value_first(select: exp.Select, run: _Run) -> bool:
    if not ((order := select.args.get("order")) and select.args.get("limit")):
        return False
    first = run(select.select(order.expressions[0].this.copy()))[:1]
    return any(row[-1] is None for row in first)
