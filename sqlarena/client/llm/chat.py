"""A model behind an OpenAI-compatible `chat/completions` route.

`openai` is slow to import, so this module is imported only when a model is about to be called.
"""

import asyncio
import json
import os
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import openai
from msgspec import Struct

from referee.formats.traces import Function, Message, ToolCall, Usage, reasoning_of
from sqlarena.client.errors import NoReply
from sqlarena.client.llm.agent import Completion, EmptyReply, ModelError
from sqlarena.client.llm.providers import Endpoint
from sqlarena.client.transport.http import CONNECT_TIMEOUT_S, retry_after
from sqlarena.client.transport.sans_io import backoff

TIMEOUT_S = 600.0

_CUT_OFF = {"length", "max_tokens", "model_length"}
_BROKEN_OFF = {"error", "abort", "insufficient_system_resource"}
_NEW_LIMIT_FIELD = "max_completion_tokens"
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# A rate limit is counted by the minute. With these more, five retries wait 62 s and not 8.
_RATE_LIMIT_DOUBLINGS = 3
_WORD = re.compile(r"[A-Za-z]+|[0-9]+")
_SHORTEST_CONTEXT = 512


# The library's own types take any value, and what providers send is checked here.
class _Part(Struct):
    text: str = ""


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function = msgspec.field(default_factory=_Function)
    id: str | None = None
    extra_content: Any = None


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: Any = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Details(Struct):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Response(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Chat:
    def __init__(
        self, endpoint: Endpoint, model: str, *, retries: int, body: Mapping[str, Any]
    ) -> None:
        """`body` has the fields of each request beside the model and the messages."""
        self._endpoint, self._model, self._retries = endpoint, model, retries
        self._body = _with_limit_as(endpoint.limit_field, body)
        route = endpoint.url.path.rstrip("/").removesuffix("/chat/completions")
        self._client = openai.AsyncOpenAI(
            base_url=str(endpoint.url.copy_with(path=route or "/", query=None)),
            default_query=dict(endpoint.url.params),
            api_key=endpoint.key or "none",
            # The library gives up on a rate limit within seconds, and cannot see an error in a 200.
            max_retries=0,
            timeout=openai.Timeout(TIMEOUT_S, connect=CONNECT_TIMEOUT_S),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        self._headers = _headers(endpoint.key)

    async def aclose(self) -> None:
        await self._client.close()

    async def complete(self, messages: Sequence[Message]) -> Completion:
        failures = 0
        while True:
            body = self._body
            try:
                return await self._request(body, messages)
            except ModelError as error:
                if "max_tokens" in body and _NEW_LIMIT_FIELD in str(error):
                    # A reasoning model says so, behind whatever gateway it is.
                    self._body = _with_limit_as(_NEW_LIMIT_FIELD, body)
                    continue
                failures += 1
                is_rate_limit = error.status == 429 and error.retry_after is None
                more = _RATE_LIMIT_DOUBLINGS * is_rate_limit
                await asyncio.sleep(backoff(error, failures + more, self._retries + more).seconds)

    async def _request(self, body: Mapping[str, Any], messages: Sequence[Message]) -> Completion:
        create = self._client.chat.completions.with_raw_response.create
        began = time.monotonic()
        try:
            raw = await create(
                model=self._model,
                messages=[_as_sent(message) for message in messages],
                extra_body=body,
                extra_headers=self._headers,
            )
            response = raw.http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            no_reply = NoReply.because(cause, f"the model at {self._endpoint}")
            raise ModelError(str(no_reply)) from error
        text, latency_ms = response.text, round(1000 * (time.monotonic() - began))
        if status := _status_inside(text) if response.is_success else response.status_code:
            raise ModelError(self._said(str(status), text), status, retry_after(response.headers))
        try:
            completion = _completion(text, messages, latency_ms)
        except (ValueError, IndexError, RecursionError):
            raise ModelError(self._said("with no completion", text)) from None
        if completion is None:
            raise EmptyReply(self._said("with an empty reply", text))
        return completion

    def _said(self, what: str, text: str) -> str:
        key = self._endpoint.key
        body = " ".join((text.replace(key, "…") if key else text).split())
        return f"The model at {self._endpoint} answered {what} ({body[:500] or 'no body'})."


def _with_limit_as(field: str, body: Mapping[str, Any]) -> dict[str, Any]:
    return {field if name == "max_tokens" else name: value for name, value in body.items()}


def _headers(key: str) -> dict[str, str | openai.Omit]:
    """The library would send what the environment holds for OpenAI to any provider."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", *(h.partition(":")[0] for h in custom)]
    omitted = {name.strip(): openai.Omit() for name in names}
    return {**omitted, "Authorization": f"Bearer {key}" if key else openai.Omit()}


def _as_sent(message: Message) -> Any:
    """Providers want reasoning back between tool calls, and some refuse it anywhere else."""
    if message.get("tool_calls"):
        return message
    return {name: value for name, value in message.items() if name not in _REASONING_FIELDS}


def _status_inside(text: str) -> int | None:
    """OpenRouter reports a failure inside a 200, for the whole response or for its choice."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        data = json.loads(text)
        if error := data.get("error") or data["choices"][0].get("error"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    return None


def _completion(text: str, asked: Sequence[Message], latency_ms: int) -> Completion | None:
    """None for a reply that says nothing, and not why it ended."""
    # Half of a surrogate pair could not be sent back in the next request.
    encodable = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
    response = msgspec.json.decode(encodable, type=_Response)
    choice, counts = response.choices[0], response.usage or _Usage()
    if choice.finish_reason in _BROKEN_OFF:
        raise ValueError("the endpoint broke off")
    is_cut_off = choice.finish_reason in _CUT_OFF
    message = _message(choice.message, is_cut_off)
    if not (choice.finish_reason or message.get("tool_calls") or str(message["content"]).strip()):
        return None
    # Ollama cuts a long prompt without saying so. Only its count of tokens shows it.
    words = sum(len(_WORD.findall(message.get("content") or "")) for message in asked)
    seems_cut = _SHORTEST_CONTEXT <= (counts.prompt_tokens or 0) < words
    usage = Usage(
        prompt_tokens=counts.prompt_tokens,
        completion_tokens=counts.completion_tokens,
        cached_tokens=(counts.prompt_tokens_details or _Details()).cached_tokens,
        reasoning_tokens=(counts.completion_tokens_details or _Details()).reasoning_tokens,
        latency_ms=latency_ms,
    )
    return Completion(message, usage, is_cut_off, seems_cut)


def _message(sent: _Message, is_cut_off: bool) -> Message:
    content = sent.content or sent.refusal or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    fields: Any = {name: value for name in _REASONING_FIELDS if (value := getattr(sent, name))}
    message = Message(role="assistant", content=text)
    message.update(fields)
    if sent.tool_calls:
        message["tool_calls"] = [_tool_call(call) for call in sent.tool_calls]
    elif not text.strip() and not is_cut_off:
        # With a reasoning parser, vLLM takes the whole reply of a model that did not reason for it.
        return Message(role="assistant", content=reasoning_of(message))
    return message


def _tool_call(sent: _ToolCall) -> ToolCall:
    """Some servers send no id, or the arguments as an object."""
    arguments = sent.function.arguments
    function = Function(
        name=sent.function.name or "",
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
    )
    call = ToolCall(id=sent.id or secrets.token_hex(5)[:9], type="function", function=function)
    if sent.extra_content:
        call["extra_content"] = sent.extra_content
    return call
