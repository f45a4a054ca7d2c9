"""System checks that explain a bad setting."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from email.utils import parseaddr
from typing import Any

import msgspec
from django.conf import settings
from django.core import checks
from django.core.files.storage import storages

from episodes import rates
from episodes.protocols.environments import ENVIRONMENTS

_NAME = r"([\w.-]+|\[[0-9a-f:.]+\])"
_HOST = re.compile(rf"\*|{_NAME}", re.ASCII | re.IGNORECASE)
_ORIGIN = re.compile(rf"https?://(\*\.)?{_NAME}(:\d+)?", re.ASCII | re.IGNORECASE)

_POSITIVE = (
    "CACHE_BYTES",
    "DB_CONNECTIONS",
    "GRADERS",
    "MAX_BODY_BYTES",
    "MAX_SOCKETS",
    "MAX_UPLOAD_BYTES",
    "MAX_WAITING",
    "RUN_HOURS",
)


@checks.register()
def check_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    problems = [*_playing(), *_numbers(), *_addresses(), *_services()]
    return [checks.Error(problem, id="sqlarena.E001") for problem in problems]


def _playing() -> Iterator[str]:
    if settings.ROOT_ENV and settings.ROOT_ENV not in ENVIRONMENTS:
        yield f"SQLARENA_ROOT_ENV is {settings.ROOT_ENV!r}. Choose from {', '.join(ENVIRONMENTS)}."
    for name in ("ANONYMOUS_RATE", "TOKEN_RATE"):
        try:
            rates.parse(getattr(settings, name))
        except ValueError as error:
            yield f"SQLARENA_{name}: {error}"


def _numbers() -> Iterator[str]:
    for name in _POSITIVE:
        if getattr(settings, name) <= 0:
            yield f"SQLARENA_{name} must be more than 0."
    for name, limit in msgspec.structs.asdict(settings.LIMITS).items():
        if limit <= 0:
            yield f"SQLARENA_LIMIT_{name.upper()} must be more than 0."
    if settings.MAX_EXPLORATIONS < 0:
        yield "SQLARENA_MAX_EXPLORATIONS must be 0 or more."
    if settings.SECURE_HSTS_SECONDS < 0:
        yield "SQLARENA_HSTS_SECONDS must be 0 or more."


def _addresses() -> Iterator[str]:
    host = (_HOST.fullmatch, "a host name with no scheme or port, such as arena.example")
    origin = (_ORIGIN.fullmatch, "an origin with no path, such as https://arena.example")
    network = (_is_network, "an address or a network, such as 172.16.0.0/12")
    lists: dict[str, tuple[list[str], Callable[[str], object], str]] = {
        "ALLOWED_HOSTS": (settings.ALLOWED_HOSTS, *host),
        "CSRF_TRUSTED_ORIGINS": (settings.CSRF_TRUSTED_ORIGINS, *origin),
        "SQLARENA_FRAME_ANCESTORS": (settings.FRAME_ANCESTORS, *origin),
        "SQLARENA_TRUSTED_PROXIES": (settings.TRUSTED_PROXIES, *network),
    }
    for name, (items, is_valid, expected) in lists.items():
        yield from (f"{name}: {item!r} is not {expected}." for item in items if not is_valid(item))


def _services() -> Iterator[str]:
    if not settings.EMBEDDED and not settings.CELERY_BROKER_URL.startswith(("redis:", "rediss:")):
        yield "CELERY_BROKER_URL must name a Redis server, as in redis://localhost:6379/0."
    if settings.EMAIL_URL and "*" in settings.ALLOWED_HOSTS:
        yield "With EMAIL_URL, ALLOWED_HOSTS must name your hosts: reset links are built from them."
    if "@" not in parseaddr(settings.DEFAULT_FROM_EMAIL)[1]:
        yield f"DEFAULT_FROM_EMAIL: {settings.DEFAULT_FROM_EMAIL!r} is not an email address."
    try:
        storages["default"]
    except Exception as error:  # Any backend can be named, and each fails in its own way.
        yield f"SQLARENA_STORAGE: {error}"


def _is_network(text: str) -> bool:
    try:
        return text == "*" or bool(ipaddress.ip_network(text))
    except ValueError:
        return False
