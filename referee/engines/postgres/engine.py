"""PostgreSQL as an `Engine`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from referee.engines import POSTGRES_HEADER
from referee.engines.base import Database, Engine
from referee.engines.postgres import script, values
from referee.engines.postgres.keywords import KEYWORDS
from referee.engines.result import Value
from referee.engines.schema import TableColumn
from referee.engines.spellings import Spellings
from referee.engines.tokens import outermost
from referee.limits import Limits

if TYPE_CHECKING:
    from sqlglot.expressions import Expr


class Postgres(Engine):
    """The driver and sqlglot are slow to import, so only a process that needs them does."""

    dialect = "postgres"
    sqlglot_dialect = "postgres"
    keywords = KEYWORDS
    ignores_case = False
    header = POSTGRES_HEADER
    suffixes = (".sql",)
    checks_types = True
    allows_bare_columns = False
    quotes_strings = False
    runs_writes = False
    spellings = Spellings(
        year="to_char({}::date, 'YYYY')",
        year_and_month="to_char({}::date, 'YYYY-MM')",
        month="to_char({}::date, 'MM')",
        day="{}::date",
        days_between="({last} - {first})",
        days_later="{}::date + {}",
        seconds="extract(epoch FROM CAST(substr(CAST({} AS TEXT), 1, 19) AS TIMESTAMP))",
        rounded="ROUND(CAST({} AS numeric), 2)",
        like="ILIKE",
        position="strpos",
    )

    def run_script(self, source: Path, draft: Path, schema_of: Path | None, limits: Limits) -> str:
        from referee.engines.postgres import intake

        return intake.run_script(source, draft, schema_of, limits)

    def open(self, path: Path, limits: Limits) -> Database:
        from referee.engines.postgres import database, scratch, stored

        if scratch.is_saved(path):
            return scratch.open_saved(path, limits)
        found = stored.stored_at(path)
        # Loading and connecting are done now, while no query's time is running.
        found.use(lambda _: found.catalog)
        return database.Database(found, limits)

    def load(self, content: bytes, limits: Limits) -> Database:
        from referee.engines.postgres import scratch

        return scratch.load_saved(content, limits)

    def typed(self, value: str, column: TableColumn | None) -> str:
        return f"CAST({value} AS {column.type})" if column else value

    def plain(self, sql: str) -> str:
        return script.plain(sql.encode(errors="surrogateescape")).decode(errors="surrogateescape")

    def for_parser(self, sql: str) -> str:
        from referee.engines.postgres import forms

        return forms.parseable(sql)

    def in_common_forms(self, tree: "Expr") -> "Expr":
        from referee.engines.postgres import forms

        return forms.in_common_forms(tree)

    def first_item(self, holder: "Expr", name: str = "") -> "Expr | None":
        from referee.engines.postgres import items

        return items.first_item(holder, name)

    def tie_breakers(self, query: str, width: int) -> Iterator[tuple[str, list[str]]]:
        yield query, [str(column + 1) for column in range(width)]
        # `json` cannot be sorted. A row gets the same random number in every run.
        for before, token in pairwise(outermost(query)):
            if token.text == "from" and before.text != "distinct":
                yield f"{query[: token.start]}, random() {query[token.start :]}", [str(width + 1)]

    def exported(self, column: Sequence[str]) -> Sequence[str]:
        return values.exported(column)

    def literal(self, value: Value) -> str:
        return values.literal(value)


ENGINE = Postgres()
