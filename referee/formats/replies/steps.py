"""A write that a reply gives in several pieces: which go on from others, and which revise them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from referee.engines.sqlite.grammar import split_statements
from referee.engines.tokens import name_in, outermost, words
from referee.formats.replies.grammar import explores

_REVISES = re.compile(
    r"\b(?:alternativ\w++|instead|rather|better|simpler|actually|wait|oops|sorry|wrong|mistake|"
    r"correct(?:ed|ion)|fixed|revised|equivalent\w*+|option|another (?:way|approach)|prefer|"
    r"final (?:answer|sql|query|version))\b|(?:^|[.!] )\W*+(?:or|no)\b|或者|更正",
    re.IGNORECASE | re.MULTILINE,
)
_GOES_ON = re.compile(
    r"\b(?:then|next|after\w*+|second\w*+|finally|lastly|step \d)\b|^\W*+(?:[2-9][.)]|and\b)|然后",
    re.IGNORECASE | re.MULTILINE,
)
_BEGINS_THE_NEXT = re.compile(r"\W*+(?:then|next|after\w*+|step \d|[2-9][.)])", re.IGNORECASE)
_QUOTES_THE_SCHEMA = re.compile(r"\b(?:given|assum\w++|schema|existing|already)\b", re.IGNORECASE)
_MAKES = re.compile(r"\b(?:creat\w++|make|add|new|need|first)\b", re.IGNORECASE)
_IS_AN_ASIDE = re.compile(
    r"\bto (?:undo|revert|reverse|roll back|test|try it)\b|\b(?:example|sample) (?:usage|data)\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"`{3,}+\w*+|</?\w++>|;")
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


def frames_a_transaction(sql: str) -> bool:
    return words(sql)[:1] in (["begin"], ["commit"])


def joined(text: str, pieces: list[tuple[int, str]]) -> str:
    """The last piece, after the earlier ones that it goes on from. Each comes with its position."""
    pieces = sorted(pieces)[-_MOST_PIECES:]
    steps: list[str] = []
    end = 0
    for position, sql in pieces:
        lead_in = _MARKUP.sub("", text[end:position][-500:]).strip()
        end = max(position, text.find(sql, position)) + len(sql)
        is_last = position == pieces[-1][0]
        if (steps and _IS_AN_ASIDE.search(lead_in)) or (_is_schema(sql, lead_in) and not is_last):
            continue
        if steps and (explores(sql) or explores(steps[-1]) or _revises(steps, sql, lead_in)):
            steps = []
        steps.append(sql)
    # A comment at the end of a piece would swallow the semicolon.
    return "".join(f"{s}\n;\n" if "--" in s else f"{s};\n" for s in steps[:-1]) + steps[-1]


def _is_schema(sql: str, lead_in: str) -> bool:
    """Whether the piece only quotes a table that is there: "Given this table:"."""
    sentence = lead_in.rpartition(". ")[2]
    is_quoted = _QUOTES_THE_SCHEMA.search(sentence) and not _MAKES.search(sentence)
    return bool(is_quoted) and words(sql)[:2] == ["create", "table"]


def _revises(steps: list[str], sql: str, lead_in: str) -> bool:
    """By its lead-in or, failing that, if it does the same to the same table."""
    earlier = [statement for step in steps for statement in split_statements(step)]
    own = list(split_statements(sql))
    if any(words(statement) in map(words, own) for statement in earlier):
        return True
    if _BEGINS_THE_NEXT.match(lead_in.rpartition("\n")[2]):
        return False
    if _REVISES.search(lead_in):
        return True
    is_another_row = not lead_in and "values" in words(sql)
    done = {action for statement in earlier for action in _actions(statement)}
    is_done = any(action in done for statement in own for action in _actions(statement))
    return is_done and not (is_another_row or _GOES_ON.search(lead_in))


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
