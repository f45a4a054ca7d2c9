"""JSON-RPC for three kinds of client: those that begin with `initialize`, those of the revision
2026-07-28, which may ask `server/discover`, and OpenEnv's, which makes a session first.
"""

import json
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from django.conf import settings

from episodes import rates
from episodes.api.failures import as_play_error
from episodes.mcp.tools import INSTRUCTIONS, TOOLS
from episodes.player import Player
from episodes.protocols.base import Protocol

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
TOOL_FAILED, HEADER_MISMATCH, UNSUPPORTED_VERSION = -32000, -32020, -32022
MAX_BATCH = 100

HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
STATELESS_VERSION = "2026-07-28"
VERSIONS = (STATELESS_VERSION, *HANDSHAKE_VERSIONS)
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
_SERVER_KEY = "io.modelcontextprotocol/serverInfo"
_ABOUT = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
_CACHING = {"cacheScope": "public", "ttlMs": 3_600_000}

Message = dict[str, Any]
Reply = Message | list[Message] | None
"""None for notifications, which get no reply."""
Check = Callable[[Message], None]
"""A transport's own check of a request. It raises `RpcError`."""


class RpcError(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}

    def reply(self, call_id: object = None) -> Message:
        return {"jsonrpc": "2.0", "id": call_id, "error": self.error}


def answer_text(
    player: Player, protocol: Protocol, text: str | bytes, check: Check | None = None
) -> Reply:
    try:
        sent = json.loads(text)
    except (ValueError, RecursionError):
        sent, replies = None, [RpcError(PARSE_ERROR, "The request is not JSON.").reply()]
    else:
        calls = sent if _is_batch(sent) else [sent]
        replies = list(filter(None, (answer(player, protocol, call, check) for call in calls)))
    # Small errors are free: clients probe a server with them, and have no token yet.
    failed = any("error" in reply or reply["result"].get("isError") for reply in replies)
    if failed and len(text) > rates.REFUSED_BYTES_PER_STEP:
        rates.charge_refusal(player, len(text))
    return (replies if _is_batch(sent) else replies[0]) if replies else None


def answer(
    player: Player, protocol: Protocol, call: object, check: Check | None = None
) -> Message | None:
    """None for a notification."""
    if not isinstance(call, dict) or call.get("jsonrpc") != "2.0":
        return RpcError(
            INVALID_REQUEST, 'Send an object with "jsonrpc": "2.0" and a method.'
        ).reply()
    call_id = call.get("id") if isinstance(call.get("id"), str | int) else None
    method, meta = call.get("method"), meta_of(call)
    if not isinstance(method, str):
        return RpcError(INVALID_REQUEST, "The request names no method.").reply(call_id)
    if method.startswith("notifications/"):
        return None
    try:
        if check:
            check(call)
        if VERSION_KEY in meta:
            check_version(meta[VERSION_KEY])
            if _CAPABILITIES_KEY not in meta:
                raise RpcError(INVALID_PARAMS, f"_meta lacks {_CAPABILITIES_KEY}.")
        result = _result(player, protocol, method, params_of(call))
    except RpcError as error:
        return error.reply(call_id)
    if VERSION_KEY in meta:
        result |= {"resultType": "complete", "_meta": {_SERVER_KEY: _server_info()}}
    return {"jsonrpc": "2.0", "id": call_id, "result": result}


def check_version(version: object) -> None:
    if version not in VERSIONS:
        message = "Unsupported protocol version"
        raise RpcError(UNSUPPORTED_VERSION, message, supported=VERSIONS, requested=str(version))


def params_of(call: Message) -> Message:
    return params if isinstance(params := call.get("params"), dict) else {}


def meta_of(call: Message) -> Message:
    return meta if isinstance(meta := params_of(call).get("_meta"), dict) else {}


def _is_batch(sent: object) -> bool:
    """The revision 2025-03-26 has batches."""
    return isinstance(sent, list) and 0 < len(sent) <= MAX_BATCH


def _result(player: Player, protocol: Protocol, method: str, params: Message) -> Message:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            return {"protocolVersion": version, "serverInfo": _server_info(), **_ABOUT}
        case "server/discover":
            return {"supportedVersions": VERSIONS, **_ABOUT, **_CACHING}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": [tool.listed() for tool in TOOLS.values()], **_CACHING}
        case "tools/call":
            return _call_tool(player, protocol, params)
        case "openenv/session/create":
            return {"session_id": str(uuid.uuid4())}
        case "openenv/session/close":
            if isinstance(session_id := params.get("session_id"), str) and session_id:
                return {"session_id": session_id, "closed": True}
            raise RpcError(INVALID_PARAMS, "Name the session_id to close.")
    raise RpcError(NO_SUCH_METHOD, "There is no such method.")


def _call_tool(player: Player, protocol: Protocol, params: Message) -> Message:
    """A refusal is a result, so that the model can read it and try again.

    OpenEnv's client, which sends a `session_id`, returns a result's `data`, and raises an
    exception only for an error of JSON-RPC.
    """
    name, is_openenv = params.get("name"), "session_id" in params
    if not isinstance(name, str) or name not in TOOLS:
        raise RpcError(INVALID_PARAMS, f"There is no such tool. Choose from {', '.join(TOOLS)}.")
    try:
        reply = TOOLS[name].call(player, protocol, params.get("arguments"))
    except Exception as error:
        if (refusal := as_play_error(error)) is None:
            raise
        if is_openenv:
            raise RpcError(TOOL_FAILED, refusal.message) from None
        return {"content": [_text(refusal.message)], "isError": True}
    text = json.dumps(reply, ensure_ascii=False)
    result = {"content": [_text(text)], "structuredContent": reply, "isError": False}
    return {**result, "data": reply} if is_openenv else result


def _text(text: str) -> Mapping[str, str]:
    return {"type": "text", "text": text}


def _server_info() -> Mapping[str, str]:
    return {"name": "sqlarena", "version": settings.VERSION}
