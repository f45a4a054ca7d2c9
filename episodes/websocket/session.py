"""What one socket's frames mean. One socket is one player."""

import asyncio
import json
import logging
import secrets
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from rest_framework.exceptions import AuthenticationFailed

from episodes import play, rates
from episodes.api.authentication import BearerToken
from episodes.api.failures import as_play_error
from episodes.connections import release_connection
from episodes.errors import Conflict, Invalid, PlayError, Unauthenticated, Unavailable
from episodes.mcp import rpc
from episodes.player import Player
from episodes.protocols.base import Protocol
from episodes.protocols.bodies import Addressed, parse

log = logging.getLogger(__name__)

T = TypeVar("T")
Frame = Mapping[str, Any]

# How long a user's role is trusted. Tokens and keys are checked for every frame: see `admission`.
REIDENTIFY_S = 30
_BAD_FRAME = ("INVALID_JSON", "UNKNOWN_TYPE", "VALIDATION_ERROR")
NO_EPISODE = (
    "This socket has no episode: send a reset first. If your client has just reconnected, "
    "reset again, or send the episode_id beside the action."
)

# A tool call keeps its thread until it is graded, which must not hold up the other frames.
_tool_threads = ThreadPoolExecutor(max_workers=256, thread_name_prefix="mcp")


class Session:
    def __init__(
        self, protocol: Protocol, run_key: str | None, header: bytes, address: str
    ) -> None:
        self._protocol, self._run_key = protocol, run_key
        self._header, self._address = header, address
        self._id = secrets.token_hex(16)
        self._player = Player(AnonymousUser(), address, socket=self._id)
        self._trusted_until = 0.0 if run_key or header else float("inf")
        self._episode: UUID | None = None

    async def answer(self, text: str | bytes) -> Frame | None:
        """None when the client says goodbye."""
        try:
            reply = await self._read(text)
            if reply and reply["type"] == "error" and reply["data"]["code"] in _BAD_FRAME:
                await self._charge_refusal(len(text))
        except Exception as error:
            return _refusal_frame(_as_refusal(error))
        return reply

    async def answer_mcp(self, text: str | bytes) -> rpc.Reply:
        """On a socket that speaks only JSON-RPC. None for a notification."""
        try:
            return await self._call(rpc.answer_text, text)
        except Exception as error:
            return rpc.RpcError(rpc.TOOL_FAILED, _as_refusal(error).message).reply()

    async def _read(self, text: str | bytes) -> Frame | None:
        try:
            frame = json.loads(text)
        except (ValueError, RecursionError) as error:
            return error_frame("INVALID_JSON", f"Invalid JSON: {error}")
        if not isinstance(frame, dict):
            return error_frame("VALIDATION_ERROR", "A frame is an object with a type.")
        try:
            return await self._dispatch(frame)
        except Invalid as error:
            return _refusal_frame(error)

    async def _call(
        self, answer: Callable[[Player, Protocol, T], rpc.Reply], message: T
    ) -> rpc.Reply:
        return await _in_thread(
            lambda: answer(self._identify(), self._protocol, message), executor=_tool_threads
        )

    async def _dispatch(self, frame: dict[str, Any]) -> Frame | None:
        data = frame.get("data")
        if "request_id" in frame and isinstance(data, dict | None):
            data = {"request_id": frame["request_id"], **(data or {})}
        match frame.get("type"):
            case "reset":
                reset = self._protocol.reset(data)
                return await self._observe(partial(play.begin_reset, await self._admit(), reset))
            case "step":
                body, to = parse(self._protocol.action_body, data), parse(Addressed, data)
                player = await self._admit()
                action = body.action(self._reference(to.episode_id), to.request_id)
                return await self._observe(partial(play.begin_step, player, action))
            case "state":
                reference = self._reference(parse(Addressed, data).episode_id)
                return {"type": "state", "data": await _in_thread(self._state, reference)}
            case "mcp":
                return {"type": "mcp", "data": await self._call(rpc.answer, frame.get("data"))}
            case "close":
                return None
        return error_frame("UNKNOWN_TYPE", "A frame's type is reset, step, state, mcp or close.")

    async def _observe(self, begin: Callable[[play.Deliver], None]) -> Frame:
        future: asyncio.Future[play.Outcome] = asyncio.get_running_loop().create_future()
        begin(partial(_deliver, future))
        outcome = await future
        if isinstance(outcome, PlayError):
            if isinstance(outcome, Unauthenticated) or self._run_key:
                self._trusted_until = 0.0  # So that a revoked socket spends no more of the rate.
            return _refusal_frame(outcome)
        self._episode = outcome.episode.pk
        return {"type": "observation", "data": self._protocol.reply(outcome)}

    def _state(self, reference: play.Reference) -> Mapping[str, Any]:
        return self._protocol.state(play.state(self._identify(), reference))

    def _reference(self, episode_id: str | None) -> play.Reference:
        if episode_id is None and self._episode is None:
            raise Conflict(NO_EPISODE)
        return play.Reference(episode_id, self._episode)

    async def _admit(self) -> Player:
        if rates.rate_of(player := await self._recent_player()):
            await _in_thread(rates.charge, player)
        return player

    async def _charge_refusal(self, size: int) -> None:
        if rates.rate_of(player := await self._recent_player()):
            await _in_thread(rates.charge_refusal, player, size)

    async def _recent_player(self) -> Player:
        if time.monotonic() > self._trusted_until:
            self._player = await _in_thread(self._identify)
            self._trusted_until = time.monotonic() + REIDENTIFY_S
        return self._player

    def _identify(self) -> Player:
        if self._run_key:
            return Player.in_run(self._run_key, self._id)
        scheme, _, token = self._header.partition(b" ")
        if scheme.lower() != b"bearer":
            return self._player
        try:
            user, stored = BearerToken().authenticate_credentials(token.strip())
        except AuthenticationFailed as error:
            raise Unauthenticated(str(error)) from None
        return Player(user, self._address, socket=self._id, token=stored.pk)


def error_frame(code: str, message: str, **more: object) -> Frame:
    return {"type": "error", "data": {"message": message, "code": code, **more}}


def _as_refusal(error: Exception) -> PlayError:
    if refusal := as_play_error(error):
        return refusal
    log.error("A socket's frame failed", exc_info=error)
    return Unavailable("The server had a fault.")


def _refusal_frame(error: PlayError) -> Frame:
    more = {"status": error.status, "retry_after": error.retry_after}
    if isinstance(error.detail, str):
        return error_frame("EXECUTION_ERROR", error.message, **more)
    return error_frame("VALIDATION_ERROR", error.message, errors=error.detail, **more)


def _deliver(future: asyncio.Future[play.Outcome], outcome: play.Outcome) -> None:
    # At shutdown the future may be cancelled and its loop closed.
    with suppress(RuntimeError):
        future.get_loop().call_soon_threadsafe(_resolve, future, outcome)


def _resolve(future: asyncio.Future[play.Outcome], outcome: play.Outcome) -> None:
    if not future.done():
        future.set_result(outcome)


async def _in_thread(
    function: Callable[..., T], *args: object, executor: Executor | None = None
) -> T:
    def call() -> T:
        try:
            return function(*args)
        finally:
            release_connection()

    # Not asyncio.to_thread, which would share this task's context, and so its connections.
    return await asyncio.get_running_loop().run_in_executor(executor, call)
