"""Copying a database from a URL. Only pg_dump connects there, once, and it only reads."""

import os
import subprocess
from pathlib import Path

from referee.engines.postgres import programs
from referee.engines.urls import Url
from referee.errors import InputError

_CONNECT_S = "15"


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
