"""What Streamable HTTP adds to a message: headers that repeat parts of it, and a status."""

from base64 import b64encode
from collections.abc import Mapping

from episodes.mcp import rpc

_STATUSES = {rpc.HEADER_MISMATCH: 400, rpc.UNSUPPORTED_VERSION: 400}
_STATELESS_STATUSES = {
    **_STATUSES,
    **dict.fromkeys((rpc.PARSE_ERROR, rpc.INVALID_REQUEST, rpc.INVALID_PARAMS), 400),
    rpc.NO_SUCH_METHOD: 404,
}


def check(headers: Mapping[str, str], call: rpc.Message) -> None:
    """Raises `RpcError`. The revisions with a handshake may leave any header out."""
    params, version = rpc.params_of(call), headers.get("MCP-Protocol-Version")
    stated = rpc.meta_of(call).get(rpc.VERSION_KEY)
    is_stateless = stated is not None or version == rpc.STATELESS_VERSION
    if stated is None and version is not None:
        rpc.check_version(version)
    mirrored = {"Mcp-Method": call["method"]}
    if call["method"] == "tools/call":
        mirrored["Mcp-Name"] = params.get("name")
    if is_stateless:
        mirrored = {"MCP-Protocol-Version": stated, **mirrored}
    for name, value in mirrored.items():
        encoded = f"=?base64?{b64encode(str(value).encode(errors='replace')).decode()}?="
        if (is_stateless or name in headers) and headers.get(name) not in (value or "", encoded):
            raise rpc.RpcError(rpc.HEADER_MISMATCH, f"The {name} header must agree with the body.")
        if name == "MCP-Protocol-Version":
            rpc.check_version(stated)


def status_of(headers: Mapping[str, str], reply: rpc.Reply) -> int:
    """To a client of the earlier revisions, a 404 would mean that its session has ended."""
    if reply is None:
        return 202
    if isinstance(reply, list) or "error" not in reply:
        return 200
    is_stateless = headers.get("MCP-Protocol-Version") == rpc.STATELESS_VERSION
    return (_STATELESS_STATUSES if is_stateless else _STATUSES).get(reply["error"]["code"], 200)
