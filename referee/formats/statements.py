"""The little that readers need to know of the SQL in a file."""

import re
from itertools import combinations

from referee.engines.sqlite.grammar import is_terminated
from referee.engines.tokens import outermost, tokens
from referee.limits import Limits

_QUERY = re.compile(
    r"""(?:[\s(;]|--[^\n]*+|/\*.*?\*/)*+
    (?: (?:select|with|values|pragma)\b | begin\s*+(?:;|transaction|immediate)
      | (?:insert|replace)\s++(?:into|or)\s | delete\s++from\s | update\s.{1,200}?\sset\s
      | (?:create|drop|alter)\s++(?:\w++\s++)?(?:table|view|index)\s )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LONGEST_SPLIT = Limits().sql_bytes
_MOST_OPTIONAL_COLUMNS = 5


def looks_like_query(text: str) -> bool:
    """Or like the answer to a write task."""
    return _QUERY.match(text) is not None


def split_golds(text: str) -> tuple[str, ...]:
    """`SELECT 1;SELECT 2;` is two golds. A single statement stays exactly as it was written."""
    return tuple(dict.fromkeys(gold for each in _statements(text) for gold in _choices(each)))


def _choices(gold: str) -> list[str]:
    """In Defog's golds, `SELECT {a, b} … GROUP BY {}` allows a, b or both, in both places."""
    braces = [token for token in tokens(gold) if token.text in "{}"] if "{" in gold else []
    if [token.text for token in braces[:2]] != ["{", "}"] or len(gold) > _LONGEST_SPLIT:
        return [gold]
    start, end = braces[0].end, braces[1].start
    commas = [start + token.start for token in outermost(gold[start:end]) if token.text == ","]
    spans = zip([start - 1, *commas], [*commas, end], strict=True)
    columns = [gold[before + 1 : after].strip() for before, after in spans]
    if len(columns) > _MOST_OPTIONAL_COLUMNS:
        return [gold]
    subsets = (some for n in range(len(columns), 0, -1) for some in combinations(columns, n))
    pieces = [gold[: start - 1], *gold[end + 1 :].split("{}")]
    return [", ".join(subset).join(pieces) for subset in subsets]


def _statements(text: str) -> tuple[str, ...]:
    if ";" not in text.rstrip("; \n") or len(text) > _LONGEST_SPLIT or not looks_like_query(text):
        return (text,)
    starts = [0]
    for token in outermost(text):
        if token.text in ("select", "with") and is_terminated(text[starts[-1] : token.start]):
            starts.append(token.start)
    if len(starts) == 1:
        return (text,)
    golds = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
    return tuple(gold for written in golds if (gold := written.strip("; \t\n")))
