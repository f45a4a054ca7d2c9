"""Playing what is left of a run. The server holds all the state, so any stop can be resumed."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.agent import Agent, NotAnswered
from sqlarena.client.llm.model import CutOff
from sqlarena.client.responses import Begun, PastStep, Reply, Run
from sqlarena.client.transport.http import AsyncClient

NOT_FOUND, CONFLICT = 404, 409
# An agent that goes on exploring with its budget spent would otherwise never end its episode.
MAX_REFUSED_STEPS = 3
# When the first replies are all cut off, the rest would only cost more tokens.
MAX_CUT_OFF_AT_FIRST = 5


@dataclass(frozen=True)
class PlayedEpisode:
    """An episode that the agent has played as far as it will."""

    last: Reply
    steps: Sequence[PastStep]


class Runner:
    def __init__(
        self, client: AsyncClient, run: Run, agent: Agent, report: Callable[[PlayedEpisode], None]
    ) -> None:
        self._client, self._run, self._agent, self._report = client.inside(run), run, agent, report
        self._begun: dict[tuple[str, int], Begun] = {}
        self._waiting: deque[tuple[str, int]] = deque()
        self._answered = False
        self.not_answered: list[tuple[str, NotAnswered]] = []
        """By task id, why the agent had no answer. Those episodes are open."""

    async def play(self, concurrency: int) -> None:
        episodes = await self._client.begun(self._run.id)
        self._begun = {(episode.task_id, episode.sample): episode for episode in episodes}
        done = {key for key, episode in self._begun.items() if episode.done}
        self._waiting.extend(key for key in self._begun if key not in done)
        self._answered = bool(done)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(concurrency):
                    group.create_task(self._work())
        except ExceptionGroup as errors:
            # Not `except*`: before Python 3.11.4 it wraps what is raised in it in a new group.
            if all(isinstance(error, ArenaError) for error in errors.exceptions):
                raise errors.exceptions[0] from None
            raise

    async def _work(self) -> None:
        while episode := await self._next_episode():
            reply, past = episode
            try:
                self._report(await self._play(reply, past))
            except NotAnswered as error:
                self.not_answered.append((reply.observation.task_id, error))
                cut_off = sum(isinstance(cause, CutOff) for _, cause in self.not_answered)
                if not self._answered and cut_off >= MAX_CUT_OFF_AT_FIRST:
                    raise

    async def _next_episode(self) -> tuple[Reply, Sequence[PastStep]] | None:
        while True:
            key = self._waiting.popleft() if self._waiting else None
            try:
                if key is None:
                    return await self._client.reset(), ()
                reply = await self._client.reset(task=key[0], sample=key[1])
                return reply, await self._past(self._begun[key]) if key in self._begun else ()
            except ArenaError as error:
                if error.status != CONFLICT:
                    raise
                if key is None:
                    return None

    async def _past(self, begun: Begun) -> Sequence[PastStep]:
        try:
            return (await self._client.episode(begun.id)).steps
        except ArenaError as error:
            if error.status != NOT_FOUND:
                raise
            # A held-out suite shows no transcript, and an open episode of one has only explored.
            return ()

    async def _play(self, reply: Reply, past: Sequence[PastStep]) -> PlayedEpisode:
        task, steps, refusals = reply.observation, list(past), list[PastStep]()
        unrecorded: Counter[str] = Counter()
        while not reply.done and len(refusals) < MAX_REFUSED_STEPS:
            action = await self._agent.act(task, [*steps, *refusals])
            self._answered = True
            unrecorded.update(action.tokens)
            try:
                reply = await self._client.step(
                    action.sql,
                    explore=action.explore,
                    episode_id=reply.episode_id,
                    metadata=unrecorded,
                )
            except ArenaError as error:
                if error.status != CONFLICT or reply.observation.explorations_remaining:
                    raise
                refusals.append(PastStep(sql_query=action.sql, feedback=str(error)))
            else:
                steps.append(_past_step(action.sql, reply))
                unrecorded, refusals = Counter(), []
        return PlayedEpisode(reply, steps)


def _past_step(sql: str, reply: Reply) -> PastStep:
    seen = reply.observation
    return PastStep(
        sql_query=sql,
        verdict=seen.verdict,
        reward=seen.attempt_reward if seen.verdict else reply.reward,
        feedback=seen.feedback,
        columns=seen.columns,
        rows=seen.rows,
        rows_truncated=seen.rows_truncated,
        error=seen.error,
    )
