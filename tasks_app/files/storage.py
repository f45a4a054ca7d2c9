"""Django's storage, which all machines share. Any fault of its backend is a PlatformError."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.signals import setting_changed
from django.dispatch import receiver

from referee.errors import PlatformError
from referee.store import Store


@cache
def is_local() -> bool:
    """Whether the storage is this machine's own folder of files."""
    return (
        isinstance(default_storage, FileSystemStorage)
        and Path(default_storage.location).resolve() == settings.FILES_DIR.resolve()
    )


@receiver(setting_changed)
def _forget_settings(**signal: Any) -> None:
    is_local.cache_clear()


def name_of(digest: str) -> str:
    """The storage is laid out as a `Store` is."""
    return digest if exists(digest) else f"{digest[:2]}/{digest}"


def holds(digest: str) -> bool:
    """Whether the storage has this file, undamaged. It is read whole."""
    if not exists(name := name_of(digest)):
        return False
    found = hashlib.sha256()
    with _reaching(name), default_storage.open(name) as file:
        for chunk in file.chunks():
            found.update(chunk)
    return found.hexdigest() == digest


def exists(name: str) -> bool:
    with _reaching(name):
        return default_storage.exists(name)


def save(name: str, content: IO[Any]) -> None:
    """Replaces any file of that name."""
    with _reaching(name):
        default_storage.delete(name)
        saved = default_storage.save(name, content if isinstance(content, File) else File(content))
        if saved != name:
            # Another process stored it meanwhile, and the backend chose a free name for ours.
            default_storage.delete(saved)


def download(name: str, path: Path) -> None:
    with _reaching(name), default_storage.open(name) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def delete(name: str) -> None:
    with _reaching(name):
        default_storage.delete(name)


def delete_folder(folder: str) -> None:
    folders, names = listing(folder)
    for inner in folders:
        delete_folder(f"{folder}/{inner}")
    for name in names:
        delete(f"{folder}/{name}")
    with suppress(PlatformError):
        delete(folder)


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The names of the folders and of the files in it."""
    with _reaching(folder), suppress(FileNotFoundError):
        return default_storage.listdir(folder)
    return [], []


def sync(digests: Collection[str]) -> None:
    """Django does not sync what it writes to a folder. Other backends do before they answer."""
    if isinstance(default_storage, FileSystemStorage):
        Store(Path(default_storage.location)).sync(digests)


@contextmanager
def _reaching(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Each backend raises its own library's errors.
        raise PlatformError(f"The storage fails on {name}: {error}") from error
