"""Agents' settings as text, alone or where two differ."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_LONGEST_LINE = 60


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    values: list[str | None]
    """For each agent. None where it has no such setting."""

    @property
    def is_long(self) -> bool:
        return any(len(value) > _LONGEST_LINE for value in self.values if value)


def listed(*agents: Mapping[str, Any]) -> list[Setting]:
    names = dict.fromkeys(name for settings in agents for name in settings)
    return [Setting(name, [_text(settings.get(name)) for settings in agents]) for name in names]


def differences(
    first: Mapping[str, Any] | None, second: Mapping[str, Any] | None
) -> list[Setting] | None:
    """None unless the reader may see both agents' settings."""
    if first is None or second is None:
        return None
    return [one for one in listed(first, second) if first.get(one.name) != second.get(one.name)]


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    line = json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=1) if len(line) > _LONGEST_LINE else line
