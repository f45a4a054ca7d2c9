"""Finding the database that a row names."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from referee.engines.urls import Url
from referee.errors import InputError
from referee.formats.database_folders import DatabaseFolder
from referee.tasks.intake.databases import suffixes
from referee.tasks.intake.file_versions import FileVersion
from referee.tasks.intake.user_databases import Source
from sqlarena.rewards.rows import Place

_SCRIPT = re.compile(r"\bcreate\s+(?:\w+\s+)?table\s", re.IGNORECASE)
_listed = lru_cache(maxsize=64)(DatabaseFolder)


def find_database(place: Place, folder: Path | None, dialect: str) -> Source:
    """A file wins over the row's script, which may be shortened for the prompt."""
    if _SCRIPT.search(place.database):
        return place.database
    if url := Url.of(place.database):
        return url
    for path in _paths(place, folder, suffixes(dialect)) if place.database else ():
        if file := FileVersion.of(path):
            return file
    if _SCRIPT.search(place.script):
        return place.script
    if not (name := (place.database or place.script)[:200]):
        raise InputError("the row names no database.")
    if folder is None:
        raise InputError(f"there is no file {name}. Give Reward the folder of the databases.")
    file_name = name + suffixes(dialect)[0]
    raise InputError(f"{folder} has no {name}/{file_name} or {file_name}.")


def _paths(place: Place, folder: Path | None, endings: tuple[str, ...]) -> Iterator[str]:
    name = place.database
    if folder and not name.startswith("/"):
        for file in _listed(folder).files(name, place.data_set, endings):
            yield f"{folder}/{file.removeprefix('./')}"
        yield f"{folder}/{name}"
    if place.folder:
        yield from (f"{place.folder}/{name}{suffix}" for suffix in endings)
    yield os.path.expanduser(name)  # noqa: PTH111
