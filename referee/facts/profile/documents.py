"""New values for a column of JSON: its own documents recombined, or with one value changed."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import getitem
from random import Random
from typing import Any

from referee.engines import Value

Path = tuple[str | int, ...]
"""`$.tags[0]` is ("tags", 0)."""

CHANGE_CHANCE = 0.3
DEEPEST = 8
MODELS_MIXED = 6
"""If so many lists have one length, as points do, each item keeps its place."""
FLAG_OR_NUMBER = re.compile(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")


def is_document(value: Value) -> bool:
    try:
        return isinstance(value, str) and value[:1] in ("{", "[") and json.loads(value) is not None
    except (ValueError, RecursionError):
        return False


def recombined(texts: Sequence[str], rng: Random, respelt: Callable[[str], str]) -> str:
    """Each key is as in one of these documents, present or absent, whatever the other keys are."""

    def mixed(models: list[Any], depth: int) -> Any:
        model = rng.choice(models)
        alike = [other for other in models if type(other) is type(model)]
        if isinstance(model, dict) and depth < DEEPEST:
            keys = dict.fromkeys(key for other in alike for key in other)
            present = (key for key in keys if key in rng.choice(alike))
            return {key: mixed([o[key] for o in alike if key in o], depth + 1) for key in present}
        if isinstance(model, list) and depth < DEEPEST:
            if len(alike) >= MODELS_MIXED and {*map(len, alike)} == {len(model)} != {1}:
                return [mixed(list(items), depth + 1) for items in zip(*alike, strict=True)]
            items = [item for other in alike for item in other]
            size = max(min(map(len, alike)), len(model) + rng.choice((-1, 0, 0, 1))) if items else 0
            found = [mixed(items, depth + 1) for _ in range(size)]
            return [item for place, item in enumerate(found) if item not in found[:place]]
        if isinstance(model, bool):
            return rng.random() < 0.5
        if rng.random() >= CHANGE_CHANCE:
            return model
        if isinstance(model, int | float):
            return model + rng.randint(1, 9) if len(set(alike)) > 2 else model
        return respelt(model) if isinstance(model, str) and len(set(alike)) > 2 else model

    return _written(mixed(list(map(json.loads, texts)), 0), texts[0])


def _in_place_of(part: Any, value: Any) -> Any:
    """A flag stays `true` or `false`, and a number a number, though a query compares its text."""
    if isinstance(part, int | float) and isinstance(value, str) and FLAG_OR_NUMBER.fullmatch(value):
        value = json.loads(value)
    return bool(value) if isinstance(part, bool) and isinstance(value, int | float) else value


def with_value(text: str, path: Path, value: Value) -> str:
    def changed(part: Any, rest: Path) -> Any:
        if not rest:
            return _in_place_of(part, value)
        if isinstance(step := rest[0], str):
            part = part if isinstance(part, dict) else {}
            return part | {step: changed(part.get(step), rest[1:])}
        items = part if isinstance(part, list) else []
        step = max(step + len(items), 0) if step < 0 else step
        old = items[step] if step < len(items) else None
        return [*items[:step], changed(old, rest[1:]), *items[step + 1 :]]

    return text if isinstance(value, bytes) else _written(changed(json.loads(text), path), text)


def has_plain_value(text: Value, path: Path) -> bool:
    """Whether `with_value` would keep the document's shape."""
    try:
        return not isinstance(reduce(getitem, path, json.loads(str(text))), dict | list)
    except (LookupError, TypeError):
        return False


def paths_in(text: str) -> Iterator[Path]:
    """Of the values that hold no others."""
    pending: list[tuple[Path, Any]] = [((), json.loads(text))]
    while pending:
        path, part = pending.pop(0)
        if isinstance(part, dict | list):
            steps = part if isinstance(part, dict) else range(len(part[:1]))
            pending += [((*path, step), part[step]) for step in steps]
        else:
            yield path


def _written(document: Any, model: str) -> str:
    separators = (", ", ": ") if '": ' in model or '", ' in model else (",", ":")
    return json.dumps(document, ensure_ascii=model.isascii(), separators=separators)
