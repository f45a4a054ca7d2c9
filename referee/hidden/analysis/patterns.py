"""Values that match a LIKE or GLOB pattern, and values that would if its ends were open."""

import re
from collections.abc import Iterator
from random import Random

from referee.engines import Value
from referee.facts.profile.values import Format, Kind, normalized, number_in, outline

WILDCARDS = re.compile(r"[%*]")
MODELS = 4
LONGEST_MODEL = 40


def around(pattern: str, fmt: Format, rng: Random) -> list[Value]:
    """A pattern is written over the column's own values where it fits, as a year in a code does."""
    if fmt.is_rigid or any(map(str.isdigit, pattern)):
        models = rng.sample(fmt.examples, min(MODELS, len(fmt.examples)))
        if fitted := [value for model in models for value in _fitted(pattern, model, fmt, rng)]:
            return fitted
    return _spliced(pattern, fmt, rng) if fmt.kind is Kind.TEXT else []


def _fitted(pattern: str, model: Value, fmt: Format, rng: Random) -> list[Value]:
    """Two that match and one that nearly does, if the model has room for them."""
    text = str(model)
    if isinstance(model, bytes) or len(text) > LONGEST_MODEL:
        return []
    hits: list[Value] = []
    misses: list[Value] = []
    for written, matches in _placements(pattern, text):
        if outline(written) == outline(text):
            value = written if isinstance(model, str) else number_in(written)
            if fmt.admits(value) and str(value) == written:
                (hits if matches else misses).append(value)
    if not hits:
        return []
    return rng.choices(hits, k=2) + rng.sample(misses, min(1, len(misses)))


def _placements(pattern: str, text: str) -> Iterator[tuple[str, bool]]:
    """The text with the pattern written at each place, and whether the pattern's ends allow it."""
    parts = WILDCARDS.split(pattern.strip("%*"))
    opens, closes = pattern[:1] in ("%", "*"), pattern[-1:] in ("%", "*")
    for gap in range(len(text) if len(parts) > 1 else 1):
        core = ("_" * gap).join(parts)
        for start in range(len(text) - len(core) + 1):
            end = start + len(core)
            over = "".join(
                old if new in "_?" else new for old, new in zip(text[start:end], core, strict=True)
            )
            matches = (opens or start == 0) and (closes or end == len(text))
            yield text[:start] + over + text[end:], matches


def _spliced(pattern: str, fmt: Format, rng: Random) -> list[Value]:
    def word() -> str:
        return rng.choice(str(rng.choice(fmt.examples)).split() or ["a"])

    core = pattern.strip("%*").replace("_", rng.choice("aeo"))
    core = WILDCARDS.sub(lambda _: word(), core)
    if core == pattern:
        return [core] * 3 if normalized(core) not in fmt.spellings else []
    gap = " " if len(core) > 2 and core.isalpha() else ""
    start = word() if core[:1].isalnum() else word().partition(core[:1] or " ")[0]
    before, after = f"{start}{gap}{core}", f"{core}{gap}{word().lower()}"
    opens, closes = pattern[0] in "%*", pattern[-1] in "%*"
    # A word can stand anywhere; an ending such as "@example.org" is part of a format.
    loose = core.replace(" ", "").isalpha()
    return [*[before] * (opens * 2 or loose), *[after] * (closes * 2 or loose)]
