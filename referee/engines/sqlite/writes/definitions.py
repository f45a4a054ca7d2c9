"""The parts of a CREATE or an ALTER that no pragma reports, read from its tokens."""

from collections.abc import Iterator

from referee.engines.tokens import tokens

Phrase = tuple[str, ...]
"""Tokens as they were written."""


def phrase_of(sql: str) -> Phrase:
    return tuple(sql[token.start : token.end] for token in tokens(sql))


def items(phrase: Phrase) -> list[Phrase]:
    """What the first bracket lists: a table's columns and constraints, or an index's keys."""
    found: list[list[str]] = [[]]
    for word, depth in _bracket(phrase):
        if word == "," and depth == 1:
            found.append([])
        else:
            found[-1].append(word)
    return [tuple(item) for item in found if item]


def bracketed(phrase: Phrase, keyword: str) -> list[Phrase]:
    """What stands in brackets after each use of a keyword, such as CHECK."""
    return [
        tuple(word for word, _ in _bracket(phrase[place:]))
        for place, word in enumerate(phrase)
        if word.lower() == keyword and phrase[place + 1 : place + 2] == ("(",)
    ]


def after(phrase: Phrase, keyword: str) -> Phrase:
    """All that follows a keyword's first use outside brackets."""
    depth = 0
    for place, word in enumerate(phrase):
        depth += (word == "(") - (word == ")")
        if depth == 0 and word.lower() == keyword:
            return phrase[place + 1 :]
    return ()


def index_keys(index: Phrase) -> list[Phrase]:
    """Without their collation and direction."""
    keys = (key[:-1] if key[-1].lower() in ("asc", "desc") else key for key in items(index))
    return [key[:-2] if len(after(key, "collate")) == 1 else key for key in keys]


def _bracket(phrase: Phrase) -> Iterator[tuple[str, int]]:
    depth = 0
    for word in phrase:
        if word == ")" and not (depth := depth - 1):
            return
        if depth:
            yield word, depth
        depth += word == "("
