"""Finding the installed PostgreSQL."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from referee.errors import EngineMissing

SETTING = "SQLARENA_POSTGRES_BIN"
VARIABLES = (SETTING, "PATH")
OLDEST = 14
DUMP_OPTIONS = (
    "--encoding=UTF8",
    "--no-owner",
    "--no-privileges",
    "--no-password",
    "--no-publications",
    "--no-subscriptions",
    "--no-security-labels",
    "--no-tablespaces",
    "--no-blobs",
)
_NEEDED = ("initdb", "postgres", "pg_dump")
_PACKAGED = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "usr/local/pgsql/bin")


def find() -> Path | None:
    """The folder of the programs: the one that is set, on the PATH, or the newest packaged."""
    if sys.platform != "linux":
        return None
    return _find(*map(os.environ.get, VARIABLES))


def folder() -> Path:
    """Raises `EngineMissing`, which says what to install."""
    if found := find():
        return found
    if sys.platform != "linux":
        raise EngineMissing("PostgreSQL tasks are graded on Linux only. Use the Docker image.")
    if given := os.environ.get(SETTING):
        raise EngineMissing(
            f"{SETTING} is {given}, which does not hold {', '.join(_NEEDED)}. Install PostgreSQL "
            f"{OLDEST} or later (apt install postgresql), and correct or unset it."
        )
    raise EngineMissing(
        f"PostgreSQL tasks need PostgreSQL {OLDEST} or later. Install it (apt install postgresql), "
        f"or set {SETTING} to the folder that holds initdb."
    )


@cache
def version(programs: Path) -> str:
    """Such as 15.4. Raises `EngineMissing` if it is too old."""
    said = subprocess.run([programs / "postgres", "--version"], capture_output=True, text=True)
    number = re.search(r"(\d+)[.\w]*", said.stdout)
    if not number or int(number[1]) < OLDEST:
        raise EngineMissing(f"{programs} does not hold PostgreSQL {OLDEST} or later. Install it.")
    return number[0]


@cache
def _find(given: str | None, path: str | None) -> Path | None:
    if given:
        folders = [Path(given).absolute()]
    else:
        on_path = shutil.which("initdb", path=path)
        packaged = [found for pattern in _PACKAGED for found in Path("/").glob(pattern)]
        packaged.sort(key=lambda found: [*map(int, re.findall(r"\d+", str(found)))], reverse=True)
        folders = [Path(on_path).resolve().parent, *packaged] if on_path else packaged
    return next((f for f in folders if all(os.access(f / n, os.X_OK) for n in _NEEDED)), None)
