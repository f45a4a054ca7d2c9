"""Reading played episodes from a trace file or a run's download."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from referee.errors import InputError
from referee.formats.records import Record
from referee.formats.records.json_files import line_records
from referee.formats.traces import LEFT_OUT, Message, encode
from sqlarena.client.llm.conversation import opening_and_steps
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.responses import PastStep, Task


class _Line(Struct, frozen=True):
    task_id: str
    question: str
    solved: bool
    steps: list[PastStep]
    kind: str = "read"
    messages: list[Message] | None = None
    settings: dict[str, Any] | None = None
    blind: bool = False
    schema: str | None = None
    hint: str | None = None
    broken_query: str | None = None
    clock: str | None = None
    dialect: str = "sqlite"


@dataclass(frozen=True)
class PlayedEpisode:
    task_id: str
    kind: str
    solved: bool
    attempts: list[PastStep]
    messages: list[Message]
    """Up to the model's last reply."""
    tools: list[Any] | None

    @property
    def prompt(self) -> list[Message]:
        roles = [message["role"] for message in self.messages]
        return self.messages[: roles.index("assistant")]

    @property
    def completion(self) -> list[Message]:
        return self.messages[len(self.prompt) :]

    @property
    def is_whole(self) -> bool:
        """A server keeps only the ends of a very long message."""
        return encode(LEFT_OUT)[1:-1] not in encode(self.messages)


def read_episodes(path: Path) -> Iterator[PlayedEpisode]:
    """Those that have an attempt."""
    with path.open("rb") as file:
        for record in line_records(file, str(path)):
            line = _line(record)
            if attempts := [step for step in line.steps if step.verdict]:
                messages, tools = _conversation(line, record.place)
                yield PlayedEpisode(line.task_id, line.kind, line.solved, attempts, messages, tools)


def _line(record: Record) -> _Line:
    try:
        return msgspec.convert(record.written, _Line)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{record.place}: not an episode ({error}). Give a file that `sqlarena run` wrote, or "
            "a run's download."
        ) from None


def _conversation(line: _Line, place: str) -> tuple[list[Message], list[Any] | None]:
    messages = line.messages or []
    replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    if replies and replies[0] > 0:
        tools = (line.settings or {}).get("tools")
        return messages[: replies[-1] + 1], tools if isinstance(tools, list) else None
    return _from_steps(line, place), None


def _from_steps(line: _Line, place: str) -> list[Message]:
    """With no trace, the conversation is that of `sqlarena run` with these queries as replies."""
    if line.schema is None and not line.blind:
        raise InputError(f"{place}: has no messages and no schema. Download the run again.")
    task = Task(
        id=line.task_id,
        question=line.question,
        difficulty="",
        split="",
        tags=(),
        database="",
        max_attempts=0,
        blind=line.blind,
        hint=line.hint,
        schema=line.schema,
        broken_query=line.broken_query,
        kind=line.kind,
        clock=line.clock,
        dialect=line.dialect,
    )
    explored = any(step.verdict is None for step in line.steps)
    return opening_and_steps(Prompter(converses=explored).opening(task), line.steps)[:-1]
