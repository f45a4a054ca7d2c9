"""A JSON Lines file with a line for each episode, in the shape of a run's download."""

import fcntl
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from referee.formats.traces import Usage, encode
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.conversation import Conversation
from sqlarena.client.responses import PastStep

_LINE_START = b'{"task_id":'
_STEP_FIELDS = [name for name in PastStep.__struct_fields__ if name not in ("failure", "messages")]


class EpisodeResult(Struct, frozen=True):
    """What is needed of a line to go on with its file, and to score it."""

    task_id: str
    sample: int
    question: str
    solved: bool
    best_reward: float
    usage: Usage


class _Line(EpisodeResult, frozen=True):
    settings: dict[str, Any]


class TraceFile:
    """Each line is written as its episode ends, so a stop loses only those being played."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.outcomes: list[EpisodeResult] = []
        self.settings: dict[str, Any] | None = None
        """Those of the first line."""

    def __enter__(self) -> Self:
        self._file = self.path.open("a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for line in self._read():
                self.settings = self.settings or line.settings
                self.outcomes.append(msgspec.convert(line, EpisodeResult, from_attributes=True))
        except BaseException as error:
            self._file.close()
            if isinstance(error, BlockingIOError):
                raise ArenaError(f"{self.path} is being written by another run.") from None
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        with self._file:
            if not self._file.tell():
                self.path.unlink(missing_ok=True)

    def add(self, played: Conversation, settings: dict[str, Any]) -> None:
        line = _line(played, settings)
        self._file.write(f"{encode(line)}\n".encode())
        self._file.flush()
        self.outcomes.append(msgspec.convert(line, EpisodeResult))

    def _read(self) -> Iterator[_Line]:
        self._file.seek(0)
        for number, text in enumerate(self._file, 1):
            if text.isspace():
                continue
            try:
                yield msgspec.convert(json.loads(text), _Line)
            except ValueError as error:
                if not _was_cut(text, error):
                    raise ArenaError(
                        f"{self.path}, line {number}: this is not a trace that `sqlarena run` "
                        "wrote. Name another file with --out."
                    ) from None
                self._file.truncate(self._file.seek(-len(text), 2))
            else:
                if not text.endswith(b"\n"):
                    self._file.write(b"\n")


def _was_cut(text: bytes, error: ValueError) -> bool:
    """Whether it is the start of a last line of ours, whose writer was killed."""
    is_ours = text.startswith(_LINE_START) or _LINE_START.startswith(text)
    return is_ours and isinstance(error, json.JSONDecodeError) and not text.endswith(b"\n")


def _line(played: Conversation, settings: dict[str, Any]) -> dict[str, Any]:
    seen = played.last.observation
    answers = [step.sql_query for step in played.steps if step.verdict]
    return {
        "task_id": seen.task_id,
        "sample": played.sample,
        "difficulty": seen.difficulty,
        "kind": seen.kind,
        "question": seen.question,
        "sql": answers[-1] if answers else "",
        "solved": bool(seen.solved),
        "best_reward": played.last.metadata.best_reward,
        "usage": played.usage.reported(),
        "messages": played.messages,
        "steps": [{name: getattr(step, name) for name in _STEP_FIELDS} for step in played.steps],
        "settings": settings,
    }
