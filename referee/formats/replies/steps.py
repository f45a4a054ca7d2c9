"""A write that a reply gives in several pieces: which go on from others, and which revise them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from referee.engines.tokens import name_in, outermost, split_statements, words
from referee.formats.replies.grammar import explores

_REVISES = re.compile(
    r"\b(?:alternativ\w++|instead|rather|better|simpler|actually|wait|oops|wrong|mistake|"
    r"correct(?:ed|ion)|fixed|revised|equivalent\w*+|option|another (?:way|approach)|prefer|"
    r"final (?:answer|sql|query|version))\b|(?:^|[.!] )\W*+(?:or|no)\b|或者|更正",
    re.IGNORECASE | re.MULTILINE,
)
_GOES_ON = re.compile(
    r"\b(?:then|next|after\w*+|second\w*+|finally|lastly|step \d)\b|^\W*+(?:[2-9][.)]|and\b)|然后",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTES_THE_SCHEMA = re.compile(r"\b(?:given|assum\w++|schema|existing|already)\b", re.IGNORECASE)
_UNDOES = re.compile(r"\bto (?:undo|revert|reverse|roll back)\b", re.IGNORECASE)
_NOT_THE_TARGET = frozenset(
    {
        *("or", "abort", "fail", "ignore", "replace", "rollback", "into", "from", "if", "not"),
        *("exists", "temp", "temporary", "unique", "table", "view", "index", "main", "."),
    }
)
_VERBS = {"replace": "insert"} | {
    verb: verb for verb in ("insert", "update", "delete", "create", "drop", "alter")
}
_MOST_PIECES = 20


def joined(text: str, pieces: list[tuple[int, str]]) -> str:
    """The last piece, after the earlier ones that it goes on from. Each comes with its position."""
    steps: list[str] = []
    end = 0
    for position, sql in sorted(pieces)[-_MOST_PIECES:]:
        lead_in, end = text[end:position][-500:], position + len(sql)
        if steps and _UNDOES.search(lead_in):
            continue
        if explores(sql) or _REVISES.search(lead_in) or _repeats(steps, sql, lead_in):
            steps = []
        is_schema = words(sql)[:2] == ["create", "table"] and _QUOTES_THE_SCHEMA.search(
            lead_in.rpartition(". ")[2]
        )
        if is_schema and "create" not in lead_in.lower() and position < max(pieces)[0]:
            continue
        steps = [*(step for step in steps if not explores(step)), sql]
    # A comment at the end of a piece would swallow the semicolon.
    return "".join(f"{s}\n;\n" if "--" in s else f"{s};\n" for s in steps[:-1]) + steps[-1]


def _repeats(steps: list[str], sql: str, lead_in: str) -> bool:
    """A piece that does the same to the same table is a revision, unless it is called the next."""
    earlier = [statement for step in steps for statement in split_statements(step)]
    own = list(split_statements(sql))
    if any(words(statement) in map(words, own) for statement in earlier):
        return True
    done = {action for statement in earlier for action in _actions(statement)}
    is_done = any(action in done for statement in own for action in _actions(statement))
    return is_done and not _GOES_ON.search(lead_in)


def _actions(statement: str) -> Iterator[tuple[str, ...]]:
    """`UPDATE boat SET crew = 1, tons = 2` updates `boat.crew` and `boat.tons`."""
    outer = [name_in(token.text) for token in outermost(statement)]
    start = next((place for place, word in enumerate(outer) if word in _VERBS), len(outer))
    verb = "".join(outer[start : start + 1])
    target, *rest = [word for word in outer[start + 1 :] if word not in _NOT_THE_TARGET] or [""]
    if verb == "update":
        assignments = rest[: rest.index("where")] if "where" in rest else rest
        yield from ((verb, target, name) for name, sign in pairwise(assignments) if sign == "=")
    elif verb == "alter":
        yield verb, target, *[word for word in rest if word != "column"][:2]
    elif verb:
        yield _VERBS[verb], target
