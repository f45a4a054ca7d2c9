"""Copying a database from a URL. Only pg_dump connects there, once, and it only reads."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from referee.engines.postgres import programs
from referee.errors import InputError

_SCHEMES = ("postgresql://", "postgres://")
_QUERY = re.compile(r"\?(?=\w+=)")
_CONNECT_S = "15"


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


def dump(url: Url, script: Path) -> None:
    """The password is given through the environment, since anyone may read a command line."""
    environment = {"PGCONNECT_TIMEOUT": _CONNECT_S, **os.environ}
    if url.password:
        environment["PGPASSWORD"] = url.password
    command: list[str | Path] = [
        programs.folder() / "pg_dump",
        *programs.DUMP_OPTIONS,
        f"--dbname={url}",
    ]
    with script.open("wb") as file:
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, env=environment)
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").replace("pg_dump: ", "").split())
        if "version mismatch" in said:
            said += f". Install that version, and set {programs.SETTING} to its folder."
        raise InputError(f"it cannot be copied: {said.removeprefix('error: ')}")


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
