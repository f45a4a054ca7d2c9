"""Whose fault a server's error is, and which verdict it earns.

The codes are those of postgresql.org/docs/current/errcodes-appendix.html.
"""

import re

from referee.engines.postgres.session import Refused, SessionLost
from referee.engines.result import QueryFailed, forbidden
from referee.errors import PlatformError
from referee.limits import Limits
from referee.types import Verdict

_OUT_OF_MEMORY = "53200"
_TOO_LARGE = {
    "53400": "the query needs too much temporary space",
    "54000": "a value is too large",
    "54001": "the query nests too deeply",
}
_INTERRUPTED = ("57014", "40P01", "58P01")
"""The last is a file that is gone, with the cluster's folder."""
_OUR_FAULTS = ("53", "58", "XX001", "XX002")
_REQUEST = re.compile(r"(?:of size|by) (\d+)")


def failure_of(refusal: Refused, limits: Limits) -> QueryFailed:
    """Raises `PlatformError` if the fault is not the statement's."""
    state, message = refusal.state, str(refusal)
    if state in ("42501", "25006"):
        return forbidden()
    if state in _TOO_LARGE:
        return QueryFailed(Verdict.TOO_LARGE, _TOO_LARGE[state])
    request = _REQUEST.search(refusal.detail) if state == _OUT_OF_MEMORY else None
    if message.startswith("invalid memory alloc") or (
        request and int(request[1]) > limits.heap_bytes
    ):
        return QueryFailed(Verdict.TOO_LARGE, "the query needs too much memory")
    if state in _INTERRUPTED:
        raise SessionLost(f"PostgreSQL was interrupted: {message}")
    if state.startswith(_OUR_FAULTS):
        raise PlatformError(f"PostgreSQL failed: {message}")
    if state in ("08P01", "42P18"):
        return QueryFailed(Verdict.ERROR, "parameters are not supported: write the value")
    if refusal.is_several_statements:
        return QueryFailed(Verdict.ERROR, "send one statement at a time", False)
    hinted = f"{message}. {refusal.hint.removesuffix('.')}" if refusal.hint else message
    return QueryFailed(Verdict.ERROR, hinted, parses=not refusal.is_syntax_error)
