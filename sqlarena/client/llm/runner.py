"""Playing the episodes that are left, several at once, on a server or with none."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.agent import CutOff, NotAnswered
from sqlarena.client.llm.conversation import Conversation, Player, Stepper

# When the first replies are all cut off, the rest would only cost more tokens.
MAX_CUT_OFF_AT_FIRST = 5


class Arena(Stepper, Protocol):
    """Where episodes are played and kept."""

    done: int
    """How many of them had ended before this process began."""
    total: int

    async def next_episode(self, player: Player) -> Conversation | None: ...

    def keep(self, played: Conversation) -> None:
        """Called once the agent has played an episode as far as it will."""


@dataclass
class Runner:
    arena: Arena
    player: Player
    report: Callable[[Conversation], None]
    not_answered: list[tuple[Conversation, NotAnswered]] = field(default_factory=list)
    """The episodes in which the agent had no answer, and why. They have not been kept."""
    _has_answered: bool = False

    async def play(self, concurrency: int) -> None:
        self._has_answered = bool(self.arena.done)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(concurrency):
                    group.create_task(self._work())
        except ExceptionGroup as errors:
            # Not `except*`: before Python 3.11.4 it wraps what is raised in it in a new group.
            if all(isinstance(error, ArenaError | OSError) for error in errors.exceptions):
                raise errors.exceptions[0] from None
            raise

    async def _work(self) -> None:
        while conversation := await self.arena.next_episode(self.player):
            try:
                await conversation.play(self.arena)
            except NotAnswered as error:
                self._has_answered |= bool(conversation.steps)
                self.not_answered.append((conversation, error))
                cut_off = sum(isinstance(cause, CutOff) for _, cause in self.not_answered)
                if not self._has_answered and cut_off >= MAX_CUT_OFF_AT_FIRST:
                    raise
            else:
                self._has_answered = True
                self.arena.keep(conversation)
                self.report(conversation)
