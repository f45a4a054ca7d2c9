"""The address of a database on a server, which may be given in place of a file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote

_SCHEMES = ("postgresql://", "postgres://")
_QUERY = re.compile(r"\?(?=\w+=)")


@dataclass(frozen=True)
class Url:
    """A database on a server. It prints without its password."""

    address: str
    password: str = field(repr=False, compare=False)

    @classmethod
    def of(cls, place: object) -> Self | None:
        """None for anything but the text of such a URL."""
        is_url = isinstance(place, str) and place.startswith(_SCHEMES)
        return cls(*_split(str(place))) if is_url else None

    def __str__(self) -> str:
        return self.address

    @property
    def name(self) -> str:
        """The database's."""
        path = self.address.partition("://")[2].partition("?")[0].partition("/")[2]
        return unquote(path) or "postgres"


def url_or_path(place: str) -> Url | Path:
    """What a command's argument names."""
    return Url.of(place) or Path(place)


def _split(url: str) -> tuple[str, str]:
    """The URL without its password, and the password, which may hold an unescaped `@` or `/`."""
    scheme, _, rest = url.partition("://")
    head, *query = _QUERY.split(rest, maxsplit=1)
    login, _, address = head.rpartition("@")
    user, _, password = login.partition(":")
    options = query[0].split("&") if query else []
    kept = [option for option in options if not option.startswith(("password=", "sslpassword="))]
    given = [option.partition("=")[2] for option in options if option.startswith("password=")]
    shown = f"{scheme}://{user}{'@' * bool(user)}{address}{'?' * bool(kept)}{'&'.join(kept)}"
    return shown, unquote(given[-1] if given else password)
