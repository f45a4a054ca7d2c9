"""What a conversation needs of whoever plays, and how a player fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from referee.formats.traces import Message, Usage
from sqlarena.client.errors import ArenaError
from sqlarena.client.responses import Observation, PastStep


@dataclass(frozen=True)
class Completion:
    message: Message
    usage: Usage = Usage()  # noqa: RUF009
    is_cut_off: bool = False
    prompt_seems_cut: bool = False


class Agent(Protocol):
    async def reply(
        self, task: Observation, messages: Sequence[Message], steps: Sequence[PastStep]
    ) -> Completion:
        """It needs nothing from earlier calls, so any process can take up an episode."""


class ModelError(ArenaError):
    """The endpoint gave no completion. That says nothing of the model, and is never scored."""

    @property
    def transient(self) -> bool:
        return self.status is None or self.status >= 500 or super().transient

    @property
    def may_be_about_the_prompt(self) -> bool:
        """Together answers 403 to one that is too long, and OpenRouter to one that is flagged."""
        return self.status in (400, 403, 413, 422)


class EmptyReply(ModelError):
    """It has no text and no reason for ending, which may be an outage or this prompt's doing."""

    @property
    def may_be_about_the_prompt(self) -> bool:
        return True


class NotAnswered(ArenaError):
    """The agent has no answer to this task, as when its prompt is refused. Others can go on."""


class CutOff(NotAnswered):
    """A limit on tokens cut the prompt or the reply, and probably will on other tasks too."""
