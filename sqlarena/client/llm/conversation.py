"""One episode: the agent replies, its queries are sent, and their results go back to it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec import structs

from referee.formats.replies.grammar import explores
from referee.formats.traces import Message, Usage
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm import prompts
from sqlarena.client.llm.agent import Agent
from sqlarena.client.llm.calls import Call, calls_in
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.responses import PastStep, Reply

CONFLICT = 409
# An agent that goes on exploring with its budget spent would otherwise never end its episode.
MAX_IDLE_TURNS = 3
NOT_RUN = "This call was not run: the episode had ended."


class Stepper(Protocol):
    async def step(
        self, episode_id: str, call: Call, messages: Sequence[Message], usage: Usage
    ) -> Reply:
        """`messages` and `usage` are those since the episode's last step."""


@dataclass(frozen=True)
class Player:
    agent: Agent
    prompter: Prompter
    max_turns: int | None = None


class Conversation:
    def __init__(self, player: Player, reset: Reply, sample: int, past: Sequence[PastStep]) -> None:
        """`past` has the steps that an earlier process took in this episode."""
        self._player, self._task = player, reset.observation
        self.last, self.sample, self.steps = reset, sample, list(past)
        self.messages: list[Message] = []
        self._calls: deque[Call] = deque()
        self._unsent_usage: list[Usage] = []
        self._sent = 0
        if past and all(step.messages for step in past):
            self._go_on_from_trace()
        else:
            self.messages = opening_and_steps(player.prompter.opening(self._task), past)

    @property
    def usage(self) -> Usage:
        return Usage.total([*self.steps, *self._unsent_usage])

    @property
    def turns(self) -> int:
        return sum(message["role"] == "assistant" for message in self.messages)

    async def play(self, arena: Stepper) -> None:
        limit, idle_turns = self._player.max_turns, 0
        await self._run_calls(arena)
        while not self.last.done and idle_turns < MAX_IDLE_TURNS:
            if limit and self.turns >= limit:
                break
            if limit and self.turns == limit - 1:
                told = self.messages[-1]
                told["content"] = f"{told['content']}\n\n{prompts.LAST_TURN}"
            completion = await self._player.agent.reply(self._task, self.messages, self.steps)
            self.messages.append(completion.message)
            self._unsent_usage.append(completion.usage)
            self._calls.extend(self._calls_in(completion.message))
            idle_turns = 0 if await self._run_calls(arena) else idle_turns + 1
        if self._unsent_usage:
            await self._close(arena)

    async def _close(self, arena: Stepper) -> None:
        """Only a step carries replies and their cost to a server, so an empty one is sent.

        It is an attempt only where there is none whose place it would take.
        """
        has_answered = any(step.verdict for step in self.steps)
        if not has_answered or self.last.observation.explorations_remaining:
            await self._step(arena, Call(explore=has_answered))

    async def _run_calls(self, arena: Stepper) -> bool:
        """In the order given. Whether any of them was a step."""
        before = len(self.steps)
        while self._calls:
            call = self._calls.popleft()
            told = NOT_RUN if self.last.done else call.problem or await self._outcome(arena, call)
            # A tool call always has its result. Feedback that nobody will read is no message.
            if call.id or not self.last.done:
                self.messages.append(call.result(told))
        return len(self.steps) > before

    async def _outcome(self, arena: Stepper, call: Call) -> str:
        try:
            is_step = await self._step(arena, call)
        except ArenaError as error:
            if error.status != CONFLICT or self.last.observation.explorations_remaining:
                raise
            return str(error)
        return self._told(self.steps[-1]) if is_step else self.last.observation.feedback

    async def _step(self, arena: Stepper, call: Call) -> bool:
        """False if it was refused in an ordinary reply, which spends nothing."""
        before, usage = self.last.observation, Usage.total(self._unsent_usage)
        self.last = await arena.step(self.last.episode_id, call, self.messages[self._sent :], usage)
        seen = self.last.observation
        if (seen.attempts_remaining, seen.explorations_remaining) == (
            before.attempts_remaining,
            before.explorations_remaining,
        ):
            return False
        self.steps.append(
            PastStep(
                sql_query=call.sql,
                verdict=seen.verdict,
                reward=seen.attempt_reward if seen.verdict else self.last.reward,
                feedback=seen.feedback,
                columns=seen.columns,
                rows=seen.rows,
                rows_truncated=seen.rows_truncated,
                error=seen.error,
                **structs.asdict(usage),
            )
        )
        self._sent, self._unsent_usage = len(self.messages), []
        return True

    def _told(self, step: PastStep) -> str:
        if self._player.prompter.tools and not self.last.done:
            left = self.last.observation.attempts_remaining
            return f"{prompts.outcome(step)}\n\nAttempts left: {left}."
        return prompts.outcome(step)

    def _calls_in(self, message: Message) -> list[Call]:
        tools = self._player.prompter.tools
        return calls_in(message, tools=tools, writes=self._task.kind == "write")

    def _go_on_from_trace(self) -> None:
        """The trace ends just before the last step's result, and other calls may follow it."""
        self.messages = [message for step in self.steps for message in step.messages or ()]
        self._sent = len(self.messages)
        replies = [at for at, sent in enumerate(self.messages) if sent["role"] == "assistant"]
        for at in replies[-1:]:
            self._calls.extend(self._calls_in(self.messages[at])[self._sent - at - 1 :])
        taken = self._calls.popleft() if self._calls else Call()
        self.messages.append(taken.result(self._told(self.steps[-1])))


def opening_and_steps(opening: Sequence[Message], steps: Sequence[PastStep]) -> list[Message]:
    """The conversation that steps with no trace stand for."""
    messages = list(opening)
    for step in steps:
        sql = step.sql_query
        marked = sql if step.verdict or explores(sql) else f"{prompts.EXPLORE}\n{sql}"
        messages.append(Message(role="assistant", content=prompts.fenced(marked)))
        messages.append(Message(role="user", content=prompts.outcome(step)))
    return messages
