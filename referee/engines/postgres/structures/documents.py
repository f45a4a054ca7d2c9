"""Values with named parts: JSON, `hstore` and composite types."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from referee.engines.postgres.structures.changes import Changes
from referee.engines.result import Value
from referee.engines.structure import MOST_MODELS, MOST_STARTS, Structure

_QUOTED = r'"((?:[^"\\]|\\.|"")*+)"'
_PAIR = re.compile(rf'(?:{_QUOTED}|([^\s",=>]++))\s*=>\s*(?:{_QUOTED}|([^\s",=>]++))')
_FIELD = re.compile(rf"[(,](?:{_QUOTED}|([^,()]*+))")
_ESCAPE = re.compile(r'[\\"](.)')


@dataclass(frozen=True)
class Documents(Structure):
    """JSON. A subclass reads and writes another type as if it were a JSON object."""

    def admits(self, value: Value) -> bool:
        return self._read(value) is not None

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        known = [each for each in map(self._read, models[:MOST_MODELS]) if each is not None]
        parts = [(self._read(constant) or constant) for constant in constants]
        changes = Changes(parts, known)
        for model in changes.likeliest(MOST_STARTS):
            yield from map(self._written, changes.of(model))

    def _read(self, value: Value) -> Any:
        try:
            return json.loads(value) if isinstance(value, str) and value[:1] in "{[" else None
        except (ValueError, RecursionError):
            return None

    def _written(self, document: Any) -> str:
        return json.dumps(document, sort_keys=True, ensure_ascii=False)


@dataclass(frozen=True)
class _Flat(Documents):
    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        """Each part is as in one of two models."""
        one, other = (self._read(rng.choice(models)) or {} for _ in range(2))
        return self._written({k: rng.choice((v, other.get(k, v))) for k, v in one.items()})


@dataclass(frozen=True)
class Pairs(_Flat):
    """An `hstore`."""

    def _read(self, value: Value) -> Any:
        pairs = _PAIR.finditer(value) if isinstance(value, str) else ()
        found = {_part(p[1], p[2]): _part(p[3], p[4], "NULL") for p in pairs}
        return found if found or value == "" else None

    def _written(self, document: Any) -> str:
        def quoted(part: Any) -> str:
            return "NULL" if part is None else '"' + re.sub(r'["\\]', r"\\\g<0>", str(part)) + '"'

        keys = sorted(document, key=lambda key: (len(key.encode()), key))
        return ", ".join(f"{quoted(key)}=>{quoted(document[key])}" for key in keys)


@dataclass(frozen=True)
class Records(_Flat):
    """A composite type."""

    fields: tuple[str, ...]

    def _read(self, value: Value) -> Any:
        is_record = isinstance(value, str) and value[:1] + value[-1:] == "()"
        found = list(_FIELD.finditer(str(value))) if is_record else []
        parts = [_part(field[1], field[2], "") for field in found]
        return (
            dict(zip(self.fields, parts, strict=True)) if len(parts) == len(self.fields) else None
        )

    def _written(self, document: Any) -> str:
        def quoted(part: Any) -> str:
            if part is None or re.fullmatch(r'[^\s"\\(),]+', str(part)):
                return "" if part is None else str(part)
            return '"' + re.sub(r'["\\]', r"\g<0>\g<0>", part) + '"'

        return f"({','.join(quoted(document.get(field)) for field in self.fields)})"


def _part(quoted: str | None, bare: str | None, null: str | None = None) -> str | None:
    return _ESCAPE.sub(r"\1", quoted) if quoted is not None else None if bare == null else bare
