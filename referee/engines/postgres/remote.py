"""Copying a database from a URL. Only pg_dump connects there, once, and it only reads."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

from referee.engines.postgres import programs
from referee.errors import InputError

_SCHEMES = ("postgresql://", "postgres://")
_QUERY = re.compile(r"\?(?=\w+=)")
_CONNECT_S = "15"


def is_url(place: object) -> bool:
    return isinstance(place, str) and place.startswith(_SCHEMES)


def name_in(url: str) -> str:
    """The name of the database."""
    address = _split(url)[0].partition("://")[2].partition("?")[0]
    return unquote(address.partition("/")[2]) or "postgres"


def without_password(url: str) -> str:
    return _split(url)[0]


def dump(url: str, script: Path) -> None:
    """The password is given through the environment, since anyone may read a command line."""
    address, password = _split(url)
    environment = {"PGCONNECT_TIMEOUT": _CONNECT_S, **os.environ}
    if password:
        environment["PGPASSWORD"] = password
    command = [programs.folder() / "pg_dump", *programs.DUMP_OPTIONS, f"--dbname={address}"]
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
