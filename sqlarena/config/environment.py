"""Reading settings from the environment, from `.env` and from the data folder."""

import io
import math
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream

T = TypeVar("T")

DEFAULTS: dict[str, object] = {}
"""Of each variable that has been read, for the manual."""

_TRUE = ("true", "yes", "on", "1", "y", "ok")
_FALSE = ("false", "no", "off", "0", "n")


def load_env_file(path: Path) -> None:
    """Adds the file's variables to the environment, where they are not set already."""
    if not path.is_file():
        return
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    values = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or "\0" in binding.original.string:
            # A binding starts with the blank lines before it. It is not quoted: it may be a secret.
            blank_lines = binding.original.string.partition(binding.original.string.strip())[0]
            line = binding.original.line + blank_lines.count("\n")
            raise ImproperlyConfigured(f"{path}, line {line}: write it as NAME=value.")
        if binding.key and binding.value is not None:
            values[binding.key] = binding.value
    for name, value in values.items():
        os.environ.setdefault(name, value)


def env(name: str, parse: Callable[[str], T], default: T) -> T:
    """An empty variable counts as unset, and one that `parse` refuses is named."""
    DEFAULTS.setdefault(name, default)
    text = os.environ.get(name, "").strip()
    try:
        return parse(text) if text else default
    except ValueError as error:
        raise ImproperlyConfigured(f"{name}: {error}") from error


def boolean(text: str) -> bool:
    if text.lower() not in (*_TRUE, *_FALSE):
        raise ValueError(f"{text!r} is neither true nor false.")
    return text.lower() in _TRUE


def integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a whole number. Write digits only.") from None


def number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise ValueError(f"{text!r} is not a number. Write it like 5 or 0.5.")


def comma_separated(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def env_list(name: str, default: Sequence[str] = ()) -> list[str]:
    return env(name, comma_separated, list(default))


def stored_secret(path: Path) -> str:
    """The secret key of a server that was given none. The first call makes it."""
    if not path.exists():
        # A temporary file has mode 0600, and linking it in lets only one racing process win.
        with NamedTemporaryFile("wb", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50).encode())
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text(encoding="utf-8")
