"""A benchmark's episodes, played in this process and kept in a trace file."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Any

from referee.formats.traces import Message, Usage
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.calls import Call
from sqlarena.client.llm.conversation import Conversation, Player
from sqlarena.client.llm.trace_file import TraceFile
from sqlarena.client.local import LocalEnvironment
from sqlarena.client.responses import Reply

CANNOT_BE_BUILT = 422


class FileArena:
    def __init__(
        self,
        environment: LocalEnvironment,
        file: TraceFile,
        settings: dict[str, Any],
        task_ids: Sequence[str],
        samples: int,
    ) -> None:
        self._environment, self._file, self._settings = environment, file, settings
        kept = {(outcome.task_id, outcome.sample) for outcome in file.outcomes}
        self._waiting = deque(key for key in product(task_ids, range(samples)) if key not in kept)
        self.total = len(task_ids) * samples
        self.done = self.total - len(self._waiting)
        self.skipped: dict[str, str] = {}
        """By task id, why it cannot be played. An import skips the same tasks."""
        # The environment takes one thread, and the loop stays free to time the model's replies.
        self._thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def next_episode(self, player: Player) -> Conversation | None:
        while self._waiting:
            task_id, sample = self._waiting.popleft()
            if task_id in self.skipped:
                continue
            try:
                reply = await self._call(partial(self._environment.reset, task=task_id))
            except ArenaError as error:
                if error.status != CANNOT_BE_BUILT:
                    raise
                self.skipped[task_id] = str(error)
            else:
                return Conversation(player, reply, sample, ())
        return None

    async def step(
        self, episode_id: str, call: Call, messages: Sequence[Message], usage: Usage
    ) -> Reply:
        step = self._environment.step
        return await self._call(
            partial(step, call.sql, explore=call.explore, episode_id=episode_id)
        )

    def keep(self, played: Conversation) -> None:
        self._file.add(played, self._settings)

    async def _call(self, call: Callable[[], Reply]) -> Reply:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)
