"""Values made of words: the lexemes of a `tsvector`, and the labels of an `ltree`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from referee.engines.result import Value
from referee.engines.structure import MOST_STARTS, Structure, TextIndex

_LEXEME = re.compile(r"'((?:[^']|'')++)'(:[\d,A-D]++)?")
_VECTOR = re.compile(rf"(?:{_LEXEME.pattern} ?)*+")
_PATH = re.compile(r"\w+(\.\w+)*")
_MOST_WORDS = 8


@dataclass(frozen=True)
class Lexemes(TextIndex):
    def admits(self, value: Value) -> bool:
        return isinstance(value, str) and _VECTOR.fullmatch(value) is not None

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """With all the lexemes of a `tsquery`, in either order, then all but one, or only one."""
        sought = list(dict.fromkeys(word for each in constants for word in _lexemes(each)))
        sought = sought[:_MOST_WORDS]
        some = [sought, sought[::-1], *([w for w in sought if w != word] for word in sought)]
        for model in map(_lexemes, models[:MOST_STARTS] if sought else ()):
            rest = {word: places for word, places in model.items() if word not in sought}
            start = 1 + max(map(_first_place, rest.values()), default=0)
            for words in (*some, *([word] for word in sought)):
                new = {word: f":{place}" for place, word in enumerate(words, start)}
                yield from filter(None, [_vector(rest | new)])

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        both = _lexemes(rng.choice(models)) | _lexemes(rng.choice(models))
        kept = rng.sample(list(both), (2 * len(both) + 2) // 3)
        return _vector({word: both[word] for word in kept})

    def formulas(self, texts: Sequence[str]) -> list[str]:
        joined = f"concat_ws(' ', {', '.join(texts)})"
        return [f"to_tsvector('{language}', {joined})" for language in ("english", "simple")]

    def differs(self, one: str, other: str) -> str:
        return f"strip({one}) <> strip({other})"

    def text_of(self, value: Value) -> str:
        lexemes = _lexemes(value)
        return " ".join(sorted(lexemes, key=lambda word: _first_place(lexemes[word])))


@dataclass(frozen=True)
class Paths(Structure):
    def admits(self, value: Value) -> bool:
        return isinstance(value, str) and _PATH.fullmatch(value) is not None

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """Models that start with a constant's labels or end with them, or have so many."""
        for labels in (str(model).split(".") for model in models[:MOST_STARTS]):
            for constant in constants:
                if isinstance(constant, str) and (sought := re.findall(r"\w+", constant)):
                    yield ".".join([*sought, *labels[len(sought) :]])
                    yield ".".join([*labels[: -len(sought)], *sought])
                elif isinstance(constant, int) and 0 < constant < 10 * _MOST_WORDS:
                    longer = [*labels, *(f"{labels[-1]}{n}" for n in range(constant))]
                    yield from (".".join(longer[:size]) for size in (constant, constant + 1))


def _lexemes(text: Value) -> dict[str, str]:
    """Each with its places, as they are written."""
    return dict(_LEXEME.findall(text)) if isinstance(text, str) else {}


def _first_place(places: str) -> int:
    return int(found[0]) if (found := re.search(r"\d{1,5}", places)) else 0


def _vector(lexemes: Mapping[str, str]) -> str:
    return " ".join(f"'{word}'{lexemes[word]}" for word in sorted(lexemes))
