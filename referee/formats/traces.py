"""What an agent keeps of an episode: its messages, what they cost, and its settings.

Messages have the shape of OpenAI's chat API, on a server and in a trace file alike.
"""

import json
import re
from collections.abc import Iterable, Mapping
from math import floor, log10
from typing import Any, Literal, NotRequired, Self

from msgspec import Struct, structs
from typing_extensions import TypedDict

MAX_TRACE_BYTES = 256_000
"""What a server takes of a step's messages, and of a run's settings, as `encode` writes them."""
LEFT_OUT = "\n[… left out of the trace …]\n"
REMOVED = "(removed)"

_SHORTEST_TEXT = 200
_DEEPEST = 30
_SECRET_NAME = re.compile(
    r"(?<![a-z])(?:(?:api|access|auth|secret)?(?:key|token)|keys|auth|authorization|cookie)$"
    r"|secret|password|credential"
)
_SECRET_TEXT = re.compile(
    r"\b(?:sk-|hf_|gsk_|xai-|tgp_|AIza)[\w-]{20,}|\bBearer [\w.~+/=-]{16,}"
    r"|(?<=://)[^\s/@]{1,500}(?=@)|(?<=[?&])[\w-]{0,30}(?:key|token)=[^\s&]+"
)


class Function(TypedDict):
    name: str
    arguments: str
    """JSON, as the model wrote it."""


class ToolCall(TypedDict):
    id: str
    type: NotRequired[str]
    function: Function
    extra_content: NotRequired[Any]
    """Gemini's signature of its reasoning, which it wants back."""


class Message(TypedDict):
    """Reasoning keeps the name that its provider gave it, since it is sent back by that name."""

    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: NotRequired[str | None]
    reasoning_content: NotRequired[str | None]
    reasoning: NotRequired[str | None]
    reasoning_details: NotRequired[Any]
    tool_calls: NotRequired[list[ToolCall] | None]
    tool_call_id: NotRequired[str | None]


class Usage(Struct, frozen=True, kw_only=True):
    """What a model's replies took. A figure is None where nobody reported it."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    """Of the prompt tokens."""
    reasoning_tokens: int | None = None
    """Of the completion tokens."""
    latency_ms: int | None = None
    cost: float | None = None
    """In dollars."""

    @classmethod
    def total(cls, parts: Iterable[object]) -> Self:
        """The sum of any values that have these fields."""
        totals: dict[str, Any] = {}
        for part in parts:
            for name in cls.__struct_fields__:
                if (figure := getattr(part, name)) is not None:
                    totals[name] = round(totals.get(name, 0) + figure, 9)
        return cls(**totals)

    def reported(self) -> dict[str, int | float]:
        return {name: value for name, value in structs.asdict(self).items() if value is not None}


def dollars(cost: float) -> str:
    """To the cent, or to two digits if it is smaller: $12.30, $0.0041."""
    places = min(9, 1 - floor(log10(cost))) if 0 < cost < 1 else 2
    return f"${cost:,.{places}f}"


def reasoning_of(message: Message) -> str:
    return message.get("reasoning_content") or message.get("reasoning") or ""


def encode(value: object) -> str:
    """As ASCII, so that a NUL or half of a surrogate pair can be stored."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def within_limit(value: Any) -> Any:
    """With the middle of its longest texts left out, if it is too large. None if it still is."""
    fitted, length = value, MAX_TRACE_BYTES
    while len(encode(fitted)) > MAX_TRACE_BYTES:
        length = length * 3 // 4
        fitted = _shortened(value, length) if length > _SHORTEST_TEXT else None
    return fitted


def _shortened(value: Any, length: int) -> Any:
    match value:
        case dict():
            return {name: _shortened(item, length) for name, item in value.items()}
        case list():
            return [_shortened(item, length) for item in value]
        case str() if len(value) > length:
            return f"{value[: length // 2]}{LEFT_OUT}{value[-length // 2 :]}"
    return value


def without_keys(settings: Any, depth: int = 0) -> Any:
    """Settings as they may be stored: nothing that is named or written like a credential.

    >>> without_keys({"max_tokens": 9, "extra_body": {"api_key": "k"}})
    {'max_tokens': 9, 'extra_body': {'api_key': '(removed)'}}
    """
    if depth > _DEEPEST:
        return REMOVED
    match settings:
        case Mapping():
            return {
                name: REMOVED if _is_secret(name, value) else without_keys(value, depth + 1)
                for name, value in settings.items()
            }
        case list():
            return [without_keys(value, depth + 1) for value in settings]
        case str():
            return _SECRET_TEXT.sub(REMOVED, settings)
    return settings


def _is_secret(name: str, value: object) -> bool:
    """A tool's parameter may be named `key` too. Its description has a type."""
    if not value or (isinstance(value, Mapping) and "type" in value):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return bool(_SECRET_NAME.search(words))
