"""What a player sends. Each is made with a request id, so sending it twice is safe."""

import secrets
from typing import Any, Protocol, TypedDict

from msgspec import Struct, field, structs

from referee.rules.episode import Rewards


def new_request_id() -> str:
    # Not `random`: trainers seed it, and two workers would then send the same ids.
    return secrets.token_hex(16)


class Request(Protocol):
    def body(self) -> dict[str, Any]: ...


class Choice(TypedDict, total=False):
    """The keywords of `reset`, beside the suite and the task."""

    difficulty: str | None
    split: str | None
    index: int | None
    seed: int | None
    blind: bool | None
    sample: int | None
    rewards: Rewards | None


class Declaration(TypedDict, total=False):
    """The keywords of `create_run`. What is left out takes the server's default."""

    ranked: bool
    samples: int | None
    max_attempts: int | None
    explore: bool
    hints: bool
    split: str | None
    limit: int | None
    predictions: bool
    organisation: str | None
    url: str | None
    notes: str | None
    settings: dict[str, Any] | None


class Correction(TypedDict, total=False):
    """The keywords of `correct_run`."""

    model: str
    organisation: str
    url: str
    notes: str


class Reset(Struct, frozen=True):
    suite: str | None = None
    task: str | None = None
    difficulty: str | None = None
    split: str | None = None
    index: int | None = None
    seed: int | None = None
    blind: bool | None = None
    sample: int | None = None
    request_id: str = field(default_factory=new_request_id)
    rewards: Rewards | None = None

    def body(self) -> dict[str, Any]:
        return {name: value for name, value in structs.asdict(self).items() if value is not None}


class Step(Struct, frozen=True):
    episode_id: str
    sql_query: str
    explore: bool = False
    metadata: dict[str, Any] | None = None
    request_id: str = field(default_factory=new_request_id)

    def body(self) -> dict[str, Any]:
        action = {"sql_query": self.sql_query, "explore": self.explore, "metadata": self.metadata}
        return {"episode_id": self.episode_id, "action": action, "request_id": self.request_id}


class Answer(Struct, frozen=True):
    suite: str
    task: str
    sql_query: str
    request_id: str = field(default_factory=new_request_id)

    def body(self) -> dict[str, Any]:
        return structs.asdict(self)
