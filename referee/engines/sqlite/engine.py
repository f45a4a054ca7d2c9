"""SQLite as an `Engine`."""

from pathlib import Path

from referee.engines import tokens
from referee.engines.base import Database, Engine
from referee.engines.result import Value
from referee.engines.sqlite import database, intake
from referee.engines.sqlite.grammar import KEYWORDS
from referee.limits import Limits


class SQLite(Engine):
    dialect = "sqlite"
    sqlglot_dialect = "sqlite"
    keywords = KEYWORDS
    ignores_case = True
    header = b"SQLite format 3\0"

    def run_script(self, source: Path, draft: Path, schema_of: Path | None, limits: Limits) -> str:
        return intake.run_script(source, draft, schema_of, limits)

    def open(self, path: Path, limits: Limits) -> Database:
        return database.Database.open(path, limits)

    def load(self, content: bytes, limits: Limits) -> Database:
        return database.Database.load(content, limits)

    def literal(self, value: Value) -> str:
        return tokens.literal(value)


ENGINE = SQLite()
