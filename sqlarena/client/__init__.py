"""Playing SQLArena from Python, on a server or in this process. Nothing here imports Django.

`requests` and `responses` hold the values that are sent and received, and `transport` carries
them. `local` plays with no server, `training` has the adapters for trainers, `llm` plays with a
language model, and `cli` has the commands.
"""

from typing import TYPE_CHECKING

from referee.late_imports import from_modules
from referee.types import Verdict
from sqlarena.client.errors import ArenaError
from sqlarena.client.requests import Answer, Reset, Step
from sqlarena.client.responses import (
    Begun,
    Coverage,
    DifficultyScore,
    Episode,
    Example,
    Grade,
    JoinedEntry,
    Metadata,
    Observation,
    PassAtK,
    PastStep,
    Reply,
    Run,
    RunProgress,
    Score,
    State,
    Suite,
    Task,
)

if TYPE_CHECKING:
    from sqlarena.client.local import LocalEnvironment
    from sqlarena.client.transport.http import AsyncClient, Client
    from sqlarena.client.transport.sockets import AsyncSocket, Socket
else:
    __getattr__ = from_modules(__name__, "transport.http", "transport.sockets", "local")

__all__ = [
    "Answer",
    "ArenaError",
    "AsyncClient",
    "AsyncSocket",
    "Begun",
    "Client",
    "Coverage",
    "DifficultyScore",
    "Episode",
    "Example",
    "Grade",
    "JoinedEntry",
    "LocalEnvironment",
    "Metadata",
    "Observation",
    "PassAtK",
    "PastStep",
    "Reply",
    "Reset",
    "Run",
    "RunProgress",
    "Score",
    "Socket",
    "State",
    "Step",
    "Suite",
    "Task",
    "Verdict",
]
