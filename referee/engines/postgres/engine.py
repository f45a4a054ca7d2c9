"""PostgreSQL as an `Engine`."""

from collections.abc import Sequence
from pathlib import Path

from referee.engines import POSTGRES_HEADER
from referee.engines.base import Database, Engine
from referee.engines.postgres import script, values
from referee.engines.postgres.keywords import KEYWORDS
from referee.engines.result import Value
from referee.engines.schema import TableColumn
from referee.limits import Limits


class Postgres(Engine):
    """The driver takes a tenth of a second to import, so only a process that runs SQL does."""

    dialect = "postgres"
    sqlglot_dialect = "postgres"
    keywords = KEYWORDS
    ignores_case = False
    header = POSTGRES_HEADER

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

    def exported(self, column: Sequence[str]) -> Sequence[str]:
        return values.exported(column)

    def literal(self, value: Value) -> str:
        return values.literal(value)


ENGINE = Postgres()
