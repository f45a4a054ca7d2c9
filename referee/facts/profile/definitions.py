"""What a schema's statements say of its own domains and functions, as pg_dump writes them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from referee.engines import Schema
from referee.engines.tokens import name_in, outermost, words

_DOMAIN = re.compile(r"CREATE DOMAIN (.+?) AS (.+?)(?= COLLATE| DEFAULT| NOT NULL|\n|$)")
_FUNCTION = re.compile(r"CREATE FUNCTION ([^(]+)\((.*?)\) RETURNS (.*)", re.DOTALL)
_BODY = re.compile(
    r"\bAS (\$\w*\$)(?P<quoted>.*)\1|\n +(?P<returned>RETURN .*)|\n +BEGIN ATOMIC(?P<listed>.*)END",
    re.DOTALL,
)
_STEPS = re.compile(
    r"""(?:(?:declare\s[^=]*?;\s*)?begin\s+)?
    (?:(?P<outputs>select\s[^;]*?)\sinto\s+(?P<variable>\w+)(?P<rest>\s[^;]*);\s*)?
    (?:return\b\s*(?:query\b\s*)?|(?=select\b|with\b))(?P<result>[^;]*)(?:;\s*(?:end\s*;?)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_REMARK = re.compile(r"('[^']*')|--.*")
_LONGEST_BODY = 4_000


@dataclass(frozen=True)
class Domain:
    base: str
    """The type that it restricts."""
    check: list[str]
    """The words of its CHECKs and of those of the domains that it restricts."""


@dataclass(frozen=True)
class Function:
    parameters: list[str]
    """The first word of each, which is its name if it has one."""
    query: str
    """What gives its result."""


def last_name(written: str) -> str:
    """Without its namespace and its quotes, in lower case."""
    return name_in(words(written)[-1]) if written else ""


def domains_in(schema: Schema) -> dict[str, Domain]:
    """By `last_name`."""
    found: dict[str, Domain] = {}
    for match in filter(None, map(_DOMAIN.match, schema.statements)):
        used, inner = words(match.string), found.get(last_name(match[2]), Domain(match[2], []))
        check = used[used.index("check") :] if "check" in used else []
        found[last_name(match[1])] = Domain(inner.base, [*check, *inner.check])
    return found


def base_type(type: str, domains: Mapping[str, Domain]) -> str:
    domain = domains.get(last_name(type)) if domains else None
    return domain.base if domain else type


def functions_in(schema: Schema) -> dict[str, Function]:
    """By `last_name`: those that are one query or expression, and have a name of their own."""
    matches = list(filter(None, map(_FUNCTION.match, schema.statements)))
    uses = Counter(last_name(match[1]) for match in matches)
    return {
        name: Function(_first_words(match[2]), query)
        for match in matches
        if uses[name := last_name(match[1])] == 1 and (query := _query_in(match[3]))
    }


def _first_words(listed: str) -> list[str]:
    used = [",", *(token.text for token in outermost(listed))]
    return [name_in(word) for before, word in pairwise(used) if before == ","]


def _query_in(definition: str) -> str:
    """`SELECT sum(x) INTO n FROM t; RETURN n + 1` gives `SELECT (SELECT sum(x) FROM t) + 1`."""
    if not (found := _BODY.search(definition[:_LONGEST_BODY])):
        return ""
    body = _REMARK.sub(r"\1", found["quoted"] or found["returned"] or found["listed"] or "")
    if not (steps := _STEPS.fullmatch(" ".join(body.split()))):
        return ""
    result = steps["result"]
    if steps["variable"]:
        pieces = re.split(rf"\b{steps['variable']}\b", result, flags=re.IGNORECASE)
        result = f"({steps['outputs']}{steps['rest']})".join(pieces)
    return result if words(result)[:1] in (["select"], ["with"]) else f"SELECT {result}"
