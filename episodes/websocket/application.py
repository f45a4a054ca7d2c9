"""The ASGI application for `/ws` and `/mcp` under every base URL."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from django.conf import settings

from episodes import metrics, origins
from episodes.protocols.environments import ENVIRONMENTS, root_protocol
from episodes.urls import RUN_PREFIX
from episodes.websocket.session import Frame, Session, error_frame

_PATH = re.compile(
    f"/(?:{RUN_PREFIX})?(?:envs/(?P<env>{'|'.join(ENVIRONMENTS)})/)?(?P<route>ws|mcp)/?"
)

NORMAL_CLOSURE, TRY_AGAIN_LATER = 1000, 1013


class Sockets:
    def __init__(self) -> None:
        self._open = 0

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await receive()
        path = _PATH.fullmatch(scope["path"])
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        # A browser lets any page open a socket, and read its replies. Closing now gives a 403.
        if path is None or origins.is_foreign(headers.get("origin", ""), headers.get("host", "")):
            await send({"type": "websocket.close"})
            return
        self._open += 1
        try:
            # The server raises an OSError on sending to a client that has gone.
            with metrics.SOCKETS.track_inprogress(), suppress(OSError):
                await send({"type": "websocket.accept"})
                await self._serve(path, scope, receive, send)
        finally:
            self._open -= 1

    async def _serve(self, path: re.Match[str], scope: Any, receive: Any, send: Any) -> None:
        if self._open > settings.MAX_SOCKETS:
            full = error_frame("CAPACITY_REACHED", "The server is full.", status=503, retry_after=1)
            await send({"type": "websocket.send", "text": _encode(full)})
            await send({"type": "websocket.close", "code": TRY_AGAIN_LATER})
            return
        session = Session(
            ENVIRONMENTS.get(path["env"]) or root_protocol(),
            path["run_key"],
            dict(scope["headers"]).get(b"authorization", b""),
            scope["client"][0] if scope.get("client") else "",
        )
        while await _answer_next(session, path["route"], receive, send):
            pass


async def _answer_next(session: Session, route: str, receive: Any, send: Any) -> bool:
    """Whether the socket is still open. Returning frees the frame, which may be large."""
    event = await receive()
    if event["type"] != "websocket.receive":
        return False
    text = event.get("text") or event.get("bytes") or ""
    frame: Frame | Sequence[Frame] | None
    if route == "mcp":
        frame = await session.answer_mcp(text)
    elif (frame := await session.answer(text)) is None:
        await send({"type": "websocket.close", "code": NORMAL_CLOSURE})
        return False
    if frame is not None:
        await send({"type": "websocket.send", "text": _encode(frame)})
    return True


def _encode(frame: Frame | Sequence[Frame]) -> str:
    """Observations are many. Other frames may quote any text, a lone surrogate included."""
    if isinstance(frame, dict) and frame.get("type") == "observation":
        return msgspec.json.encode(frame).decode()
    return json.dumps(frame)
