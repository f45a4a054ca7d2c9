"""The changes to a document on which a test with some constants may turn.

For `doc -> 'crew' ->> 'size' > 5`, the constant 'size' is a key of the documents and 5 is not. So
that key gets 5, 6 and 4. A part keeps its sort, and no key is removed that every document has.
Lists that all have one length keep it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import Any

from referee.engines.arrays import items_in, matching
from referee.engines.postgres.structures.lists import CONVINCING_MODELS

Path = tuple[str, ...]
"""The keys that lead to a part. Lists on the way are passed through."""

_STEP = re.compile(r'\.(\w+)|\."([^"]*)"')
_JSON_PATH_VALUE = re.compile(r'(?<!\.)"([^"]*)"|(?<![\w\[])(-?\d+(?:\.\d+)?)|\b(true|false)\b')
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,15})?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DEEPEST = 8
_MOST_CONSTANTS = 12
_MOST_CHANGES = 60
_LONGEST_LIST = 200
_LARGEST = 1e300
_MOST_PLACES = 3
_GONE = object()


class Changes:
    """A constant is a key, a value, a path, a list of keys, or a part of a document."""

    def __init__(self, constants: Sequence[Any], models: Sequence[Any]) -> None:
        self._models = models
        self._held: dict[Path, list[Any]] = defaultdict(list)
        for model in models:
            for path, part in _parts(model):
                self._held[path].append(part)
        self._pieces = [c for c in constants if isinstance(c, dict | list)][:_MOST_CONSTANTS]
        words = [word for constant in constants for word in _words(constant)][:_MOST_CONSTANTS]
        keys = {path[-1] for path in self._held if path}
        self._values = [word for word in dict.fromkeys(words) if word not in keys]
        named = [path for path in self._held if path and path[-1] in words]
        self._named = [p for p in named if not any(o[: len(p)] == p != o for o in named)]

    def likeliest(self, most: int) -> list[Any]:
        """The first models, and then the first that have a key which is named."""
        named = (m for m in self._models if any(path in self._named for path, _ in _parts(m)))
        return [*self._models[: most // 2], *islice(named, most // 2)]

    def of(self, model: Any) -> Iterator[Any]:
        return islice((each for each in self._of(model) if each != model), _MOST_CHANGES)

    def _of(self, model: Any) -> Iterator[Any]:
        for piece in self._pieces:
            yield _merged(model, piece)
        for path in self._named or list(self._held):
            for new in self._others(path):
                yield _changed(model, path, new)
                if (at_end := _changed(model, path, new, -1)) != _changed(model, path, new):
                    yield at_end
        for path in self._named or [()]:
            yield from (_changed(model, path, new) for new in self._with_new_keys(path))
        for path in self._named:
            if self._is_optional(path):
                yield _changed(model, path, lambda _: _GONE)
                yield _changed(model, path, _always(self._held[path][0]))

    def _others(self, path: Path) -> Iterator[Callable[[Any], Any]]:
        """Ways to give a part another value, or a list another item or length."""
        held = self._held[path]
        plain = [part for part in held if not isinstance(part, dict | list | None)]
        lists = [part for part in held if isinstance(part, list)]
        sizes = set(map(len, lists))
        may_grow = lists and (len(sizes) > 1 or len(set(map(str, lists))) < CONVINCING_MODELS)
        for value in self._values:
            for new in _like(value, plain) if plain else ():
                if not lists:
                    yield _always(new)
                elif may_grow:
                    yield from (_with_item(new), _without_item(new))
                places = range(min(max(sizes, default=0), _MOST_PLACES))
                yield from (_with_item_at(place, new) for place in places)
            if may_grow and type(value) is int and 0 < value < _LONGEST_LIST:
                yield from (_of_length(value + more) for more in (0, 1))
        if plain and not lists and path in self._named and isinstance(plain[0], bool):
            yield from map(_always, (True, False))

    def _with_new_keys(self, path: Path) -> Iterator[Callable[[Any], Any]]:
        """A word that is no key of any document may be one that the test looks for."""
        has_keys = any(isinstance(part, dict) for part in self._held[path])
        for key in self._values if has_keys else ():
            others = [value for value in self._values if value != key]
            for value in (others or [1]) if isinstance(key, str) else ():
                for new in _like(value, [value]):
                    yield _with_key(key, new)

    def _is_optional(self, path: Path) -> bool:
        holders = Counter(path[-1] in h for h in self._held[path[:-1]] if isinstance(h, dict))
        return len(holders) == 2


def _words(constant: Any) -> list[Any]:
    """Its keys and values."""
    if isinstance(constant, dict | list):
        parts = list(_parts(constant))
        plain = (part for _, part in parts if not isinstance(part, dict | list | None))
        return [*(path[-1] for path, _ in parts if path), *plain]
    if not isinstance(constant, str):
        return [constant] if _number(constant) is not None else []
    if not constant.startswith(("$.", "$[", "$ ")):
        return items_in(constant) or [constant]
    values = (
        flag == "true" if flag else _number(number) if number else text
        for text, number, flag in _JSON_PATH_VALUE.findall(constant)
    )
    return [*(plain or quoted for plain, quoted in _STEP.findall(constant)), *values]


def _like(value: Any, held: Sequence[Any]) -> list[Any]:
    """The value and its neighbours, in the form of these parts. None if it is of another sort."""
    model, number = held[0], _number(value)
    if isinstance(model, bool):
        return [value in (True, "true")] if value in (True, False, "true", "false") else []
    if None not in (numbers := list(map(_number, held))):
        if number is None:
            return []
        number = round(number) if all(isinstance(n, int) for n in numbers) else number
        least = min([1, *(n for n in numbers if n is not None)])
        near = [n for n in map(_number, (number, number + 1, number - 1)) if n is not None]
        return [str(n) if isinstance(model, str) else n for n in near if n >= least]
    if not isinstance(value, str) or not isinstance(model, str):
        return []
    if not all(_DAY.match(str(part)) for part in held):
        return [matching(value)] if matching(value) else []
    with suppress(ValueError, OverflowError):
        day = date.fromisoformat(value[:10])
        return [f"{day + timedelta(days)}{model[10:]}" for days in (0, 1, -1)]
    return []


def _number(value: Any) -> float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < _LARGEST:
        return None
    return int(value) if value == int(value) else round(value, 9)


def _parts(part: Any, path: Path = (), depth: int = 0) -> Iterator[tuple[Path, Any]]:
    """A list and its items have the same path."""
    yield path, part
    if depth < _DEEPEST and isinstance(part, dict):
        for key, inner in part.items():
            yield from _parts(inner, (*path, key), depth + 1)
    elif depth < _DEEPEST and isinstance(part, list):
        for item in part:
            yield from _parts(item, path, depth + 1)


def _changed(part: Any, path: Path, change: Callable[[Any], Any], place: int = 0) -> Any:
    """On the way, only one item of a list is changed."""
    if not path:
        return change(part)
    if isinstance(part, list) and part:
        items = list(part)
        items[place] = _changed(part[place], path, change, place)
        return items
    if not isinstance(part, dict) or (len(path) > 1 and path[0] not in part):
        return part
    inner = _changed(part.get(path[0]), path[1:], change, place)
    others = {key: value for key, value in part.items() if key != path[0]}
    return others if inner is _GONE else part if inner is None else others | {path[0]: inner}


def _merged(part: Any, piece: Any) -> Any:
    """The part, made to contain the piece."""
    if isinstance(part, dict) and isinstance(piece, dict):
        return part | {key: _merged(part.get(key), inner) for key, inner in piece.items()}
    if isinstance(part, list) and isinstance(piece, list):
        new = (_merged(part[0], item) if part else item for item in piece if item not in part)
        return [*new, *part]
    is_alike = type(part) is type(piece) or {type(part), type(piece)} == {int, float}
    return piece if is_alike or part is None else part


def _always(new: Any) -> Callable[[Any], Any]:
    return lambda _: new


def _with_key(key: str, new: Any) -> Callable[[Any], Any]:
    return lambda part: _changed(part, (key,), _always(new))


def _with_item(new: Any) -> Callable[[Any], Any]:
    return lambda part: [new, *part] if isinstance(part, list) and new not in part else part


def _with_item_at(place: int, new: Any) -> Callable[[Any], Any]:
    def change(part: Any) -> Any:
        fits = isinstance(part, list) and place < len(part) and new not in part
        return [*part[:place], new, *part[place + 1 :]] if fits else part

    return change


def _without_item(old: Any) -> Callable[[Any], Any]:
    return lambda part: ([i for i in part if i != old] or part) if isinstance(part, list) else part


def _of_length(length: int) -> Callable[[Any], Any]:
    def change(part: Any) -> Any:
        if not (isinstance(part, list) and part):
            return part
        more = (f"{part[0]}{n}" if isinstance(part[0], str) else part[0] for n in range(length))
        return [*part, *more][:length]

    return change
