"""What a language model is told. `sqlarena run` and the training adapters share these words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from referee.formats.traces import Message
from referee.rules.catalogues import SHOW_SCHEMA
from referee.rules.clock import clock_sentence
from referee.rules.observation import NO_EXPLORING
from referee.spec import ENGINE_NAMES
from referee.types import Cell
from sqlarena.client.errors import ArenaError
from sqlarena.client.responses import Observation, PastStep, Task

EXPLORE = "-- explore"
PLACEHOLDERS = ("schema", "question", "hint", "broken_query")
SHOWN_ROWS = 10
SHOWN_CHARACTERS = 2_000

SYSTEM = (
    "You write {engine} queries. Reply with one statement in a ```sql block. "
    "Return exactly the columns that are asked for, worked out from the tables."
)
SYSTEM_FOR_WRITES = (
    "You change SQLite databases. Reply with all of your statements in one ```sql block. "
    "Change exactly what is asked for. Foreign keys are on, and each try starts from the same data."
)
BLIND = "The schema is hidden. `{query}` shows it and costs no attempt."
MAY_EXPLORE = f"Any other query whose first line is `{EXPLORE}` is also run and not graded."
MAY_LOOK_FIRST = (
    f"To look at the data first, send a query whose first line is `{EXPLORE}`. "
    "It is run, is not graded and costs no attempt."
)

SYSTEM_WITH_TOOLS = (
    "You write {engine} queries. Call `explore` to look at the data, and `answer` to send one "
    "statement. Return exactly the columns that are asked for, worked out from the tables."
)
SYSTEM_FOR_WRITES_WITH_TOOLS = (
    "You change SQLite databases. Call `explore` to look at the data, and `answer` once with all "
    "of your statements. Change exactly what is asked for. Foreign keys are on, and each try "
    "starts from the same data."
)
NO_CALL = "That reply had no query. Call `answer` with one, or `explore` to look at the data."
LAST_TURN = "This is your last turn: send your answer."


def _tool(name: str, description: str, argument: str) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": {"sql_query": {"type": "string", "description": argument}},
        "required": ["sql_query"],
    }
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


TOOLS = [
    _tool(
        "explore",
        "Run a query and see its result. It is not graded and costs no attempt.",
        "One SELECT statement.",
    ),
    _tool(
        "answer",
        "Send a query as the answer to the question. It is graded and costs an attempt.",
        "One SELECT statement, or the statements of a change that is asked for.",
    ),
]


@dataclass(frozen=True)
class Prompter:
    """Writes a task's first messages, in our words or from the user's `template`."""

    template: str | None = None
    sample_values: Mapping[str, str] = field(default_factory=dict)
    """Lines to follow the schema, by task id."""
    tools: bool = False
    converses: bool = False
    """Whether the model gets a reply. A prompt for a single completion offers no exploring."""

    def __post_init__(self) -> None:
        if self.template is None:
            return
        for name in re.findall(r"\{(\w{1,30})\}", self.template):
            if name not in PLACEHOLDERS and (
                close := get_close_matches(name, PLACEHOLDERS, 1, 0.8)
            ):
                raise ArenaError(f"The template has {{{name}}}. Did you mean {{{close[0]}}}?")
        if "{question}" not in self.template:
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            raise ArenaError(f"The template has no {{question}}. It may use {known}.")

    def opening(self, task: Task | Observation) -> list[Message]:
        if self.template is not None:
            return [Message(role="user", content=self._filled(self.template, task))]
        text = self.describe(task)
        if not self.tools and _may_explore(task) and (task.schema is None or self.converses):
            text = f"{text}\n\n{MAY_EXPLORE if task.schema is None else MAY_LOOK_FIRST}"
        system = self.system(task.kind, task.dialect)
        return [Message(role="system", content=system), Message(role="user", content=text)]

    def system(self, kind: str, dialect: str = "sqlite") -> str:
        if kind == "write":
            return SYSTEM_FOR_WRITES_WITH_TOOLS if self.tools else SYSTEM_FOR_WRITES
        return (SYSTEM_WITH_TOOLS if self.tools else SYSTEM).format(engine=ENGINE_NAMES[dialect])

    def describe(self, task: Task | Observation) -> str:
        parts = [
            task.schema is not None and f"Schema:\n{self._schema(task)}",
            f"Question: {_question(task)}",
            task.broken_query and _to_repair(task.broken_query),
            task.hint and f"Hint: {task.hint}",
            task.schema is None and (_blind(task) if _may_explore(task) else NO_EXPLORING),
        ]
        return "\n\n".join(part for part in parts if part)

    def _schema(self, task: Task | Observation) -> str:
        if task.schema is None:
            return f"{_blind(task)} {MAY_EXPLORE}" if _may_explore(task) else NO_EXPLORING
        values = self.sample_values.get(task.id if isinstance(task, Task) else task.task_id)
        return f"{task.schema}\n\n-- Sample values\n{values}" if values else task.schema

    def _filled(self, template: str, task: Task | Observation) -> str:
        """Other braces are text, so a template can show JSON or `\\boxed{}`."""
        question = _question(task)
        if task.broken_query and "{broken_query}" not in template:
            question = f"{question}\n\n{_to_repair(task.broken_query)}"
        values = (self._schema(task), question, task.hint or "", task.broken_query or "")
        by_name = dict(zip(PLACEHOLDERS, values, strict=True))
        return re.sub(r"\{(\w+)\}", lambda found: by_name.get(found[1], found[0]), template)


def _question(task: Task | Observation) -> str:
    return f"{task.question}\n{clock_sentence(task.clock)}" if task.clock else task.question


def _blind(task: Task | Observation) -> str:
    return BLIND.format(query=SHOW_SCHEMA[task.dialect])


def _to_repair(sql: str) -> str:
    return f"The query to repair:\n{fenced(sql)}"


def _may_explore(task: Task | Observation) -> bool:
    return isinstance(task, Task) or task.explorations_remaining > 0


def outcome(step: Observation | PastStep) -> str:
    """An exploration's result is shown whole, since it may be the schema; an attempt's is cut."""
    if not step.columns:
        return step.feedback
    explored = step.verdict is None
    rows = step.rows if explored else step.rows[:SHOWN_ROWS]
    whole = table(step.columns, rows)
    shown = whole if explored else whole[:SHOWN_CHARACTERS]
    is_cut = step.rows_truncated or len(rows) < len(step.rows) or shown != whole
    return "\n".join([step.feedback, "", "Result:", shown, *(["(cut short)"] if is_cut else [])])


def table(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    lines = [" | ".join("NULL" if cell is None else str(cell) for cell in row) for row in rows]
    return "\n".join([" | ".join(columns), *(lines or ["(no rows)"])])


def fenced(sql: str) -> str:
    return f"```sql\n{sql}\n```"
