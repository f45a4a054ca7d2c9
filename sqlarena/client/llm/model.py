"""A language model as an agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from msgspec import structs

from referee.formats.traces import Message, Usage
from sqlarena.client.llm.agent import Completion, CutOff, ModelError, NotAnswered
from sqlarena.client.llm.calls import calls_in
from sqlarena.client.responses import Observation, PastStep

if TYPE_CHECKING:
    from sqlarena.client.llm.chat import Chat

ANY_PROMPT = [Message(role="user", content="Reply with SELECT 1.")]
CUT_REPLY = "The reply was cut off at the token limit before it gave a query. Raise --max-tokens."
CUT_PROMPT = (
    "The endpoint seems to have cut the prompt: it counted fewer tokens than the prompt has words. "
    "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."
)


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    prompt: float
    completion: float
    cached: float | None = None

    def cost(self, usage: Usage) -> float | None:
        if usage.prompt_tokens is None or usage.completion_tokens is None:
            return None
        saving = 0 if self.cached is None else self.prompt - self.cached
        full = usage.prompt_tokens * self.prompt + usage.completion_tokens * self.completion
        return round((full - saving * (usage.cached_tokens or 0)) / 1e6, 9)


class ModelAgent:
    """With `grades_cut_off`, a reply counts as it stands though it or its prompt was cut."""

    def __init__(
        self, chat: "Chat", *, tools: bool, price: Price | None, grades_cut_off: bool
    ) -> None:
        self._chat, self._tools, self._price = chat, tools, price
        self._grades_cut_off = grades_cut_off
        self._first: tuple[Sequence[Message], Completion] | None = None
        self._replies = self._unread = self._cut_replies = 0

    async def check(self, messages: Sequence[Message], kind: str) -> None:
        """Raises unless the model answers. The answer is kept for its task, so none is wasted."""
        try:
            completion = await self._complete(messages)
        except NotAnswered:
            return
        self._is_readable(completion, kind)
        self._first = messages, completion

    async def reply(
        self, task: Observation, messages: Sequence[Message], steps: Sequence[PastStep]
    ) -> Completion:
        completion = await self._complete(messages)
        self._unread += not self._is_readable(completion, task.kind)
        self._replies += 1
        self._cut_replies += completion.is_cut_off
        cost = self._price.cost(completion.usage) if self._price else None
        return replace(completion, usage=structs.replace(completion.usage, cost=cost))

    def warnings(self) -> Iterator[str]:
        """What may have lowered the score."""
        if self._unread:
            yield (
                f"{self._unread:,} of {self._replies:,} replies could not be read: they had no "
                "query, or a tool call without one. The trace has them."
            )
        if self._cut_replies:
            yield (
                f"{self._cut_replies:,} of {self._replies:,} replies were cut off at the token "
                "limit, and graded as they stood. Raise --max-tokens."
            )

    def _is_readable(self, completion: Completion, kind: str) -> bool:
        """Raises `CutOff` where a limit on tokens hid the task, or the query."""
        calls = calls_in(completion.message, tools=self._tools, writes=kind == "write")
        queries = [call.sql for call in calls]
        if completion.is_cut_off and not any(queries) and not self._grades_cut_off:
            raise CutOff(CUT_REPLY)
        if completion.prompt_seems_cut and not self._grades_cut_off:
            raise CutOff(CUT_PROMPT)
        return all(queries)

    async def _complete(self, messages: Sequence[Message]) -> Completion:
        if self._first and self._first[0] == messages:
            (_, completion), self._first = self._first, None
            return completion
        try:
            return await self._chat.complete(messages)
        except ModelError as error:
            if not error.may_be_about_the_prompt or messages is ANY_PROMPT:
                raise
            # A bad key or setting gets the same statuses, and is refused for any prompt.
            await self._chat.complete(ANY_PROMPT)
            raise NotAnswered(str(error), error.status) from error
