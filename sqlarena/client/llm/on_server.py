"""A run's episodes. The server holds all the state, so any stop can be resumed."""

from collections import deque
from collections.abc import Sequence

from referee.formats.traces import Message, Usage, within_limit
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.calls import Call
from sqlarena.client.llm.conversation import CONFLICT, Conversation, Player
from sqlarena.client.responses import Begun, PastStep, Reply, Run
from sqlarena.client.transport.http import AsyncClient

NOT_FOUND = 404


class ServerArena:
    def __init__(self, client: AsyncClient, run: Run, begun: Sequence[Begun]) -> None:
        self._client = client.inside(run)
        self._open = deque(episode for episode in begun if not episode.done)
        self.done, self.total = len(begun) - len(self._open), run.progress.total

    async def next_episode(self, player: Player) -> Conversation | None:
        while True:
            begun = self._open.popleft() if self._open else None
            try:
                reply = await self._client.reset(
                    task=begun.task_id if begun else None, sample=begun.sample if begun else None
                )
            except ArenaError as error:
                if error.status != CONFLICT:
                    raise
                if begun is None:
                    return None
            else:
                past = await self._past(begun) if begun else ()
                return Conversation(player, reply, reply.metadata.sample, past)

    async def step(
        self, episode_id: str, call: Call, messages: Sequence[Message], usage: Usage
    ) -> Reply:
        metadata = {**usage.reported(), "trace": within_limit(list(messages))}
        return await self._client.step(
            call.sql, explore=call.explore, episode_id=episode_id, metadata=metadata
        )

    def keep(self, played: Conversation) -> None:
        """Each step has taken its part of the trace to the server."""

    async def _past(self, begun: Begun) -> Sequence[PastStep]:
        try:
            return (await self._client.episode(begun.id)).steps
        except ArenaError as error:
            if error.status != NOT_FOUND:
                raise
            # A held-out suite shows no transcript, and an open episode of one has only explored.
            return ()
