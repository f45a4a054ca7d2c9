"""An agent that ignores the question, to show what a score of no skill is."""

from collections.abc import Sequence

from referee.engines.tokens import outermost, quote
from referee.formats.traces import Message
from sqlarena.client.llm.agent import Completion
from sqlarena.client.llm.prompts import fenced
from sqlarena.client.responses import Observation, PastStep

FIND_FIRST_TABLE = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' "
    "ORDER BY rowid LIMIT 1",
    "postgres": "SELECT schemaname, tablename FROM pg_tables "
    "WHERE schemaname !~ '^(pg_|information_)' ORDER BY 1, 2 LIMIT 1",
}


class FirstTable:
    """Answers `SELECT * FROM <first table> LIMIT 10`, and in a blind task looks for it first."""

    async def reply(
        self, task: Observation, messages: Sequence[Message], steps: Sequence[PastStep]
    ) -> Completion:
        return Completion(Message(role="assistant", content=fenced(_query(task, steps))))


def _query(task: Observation, steps: Sequence[PastStep]) -> str:
    if task.schema is None and not steps:
        return FIND_FIRST_TABLE[task.dialect]
    found = (".".join(map(quote, map(str, row))) for step in steps[:1] for row in step.rows)
    table = next(found, '""') if task.schema is None else _first_table(task.schema)
    return f"SELECT * FROM {table} LIMIT 10"


def _first_table(schema: str) -> str:
    """As the schema spells it, quotes included. SQLite stores no IF NOT EXISTS."""
    words = list(outermost(schema))
    for place, word in enumerate(words[:-1]):
        if word.text == "table":
            is_qualified = [each.text for each in words[place + 2 : place + 3]] == ["."]
            return schema[words[place + 1].start : words[place + 1 + 2 * is_qualified].end]
    return '""'
