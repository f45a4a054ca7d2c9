"""The little that readers need to know of the SQL in a file."""

import re

import apsw

from referee.engines.tokens import outermost
from referee.limits import Limits

_QUERY = re.compile(
    r"""(?:[\s(;]|--[^\n]*+|/\*.*?\*/)*+
    (?: (?:select|with|values|pragma)\b | begin\s*+(?:;|transaction|immediate)
      | (?:insert|replace)\s++(?:into|or)\s | delete\s++from\s | update\s.{1,200}?\sset\s
      | (?:create|drop|alter)\s++(?:\w++\s++)?(?:table|view|index)\s )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LONGEST_SPLIT = Limits().sql_bytes


def looks_like_query(text: str) -> bool:
    """Or like the answer to a write task."""
    return _QUERY.match(text) is not None


def split_golds(text: str) -> tuple[str, ...]:
    """`SELECT 1;SELECT 2;` is two golds. A single statement stays exactly as it was written."""
    if ";" not in text.rstrip("; \n") or len(text) > _LONGEST_SPLIT or not looks_like_query(text):
        return (text,)
    starts = [0]
    for token in outermost(text):
        if token.text in ("select", "with") and apsw.complete(text[starts[-1] : token.start]):
            starts.append(token.start)
    if len(starts) == 1:
        return (text,)
    golds = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
    return tuple(gold for written in golds if (gold := written.strip("; \t\n")))
