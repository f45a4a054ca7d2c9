"""Results of builds with their files, several to one file in the shared storage."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from io import BytesIO

import msgspec
from django.conf import settings

from referee.errors import PlatformError
from referee.limits import Limits
from referee.spec import Skipped
from referee.store import Store
from referee.tasks.result import BuildResult
from tasks_app.files import storage

Result = BuildResult | Skipped


class _Bundle(msgspec.Struct, frozen=True):
    """The results are by content hash."""

    built: dict[str, BuildResult]
    skipped: dict[str, Skipped]
    files: list[bytes]
    limits: Limits
    """Under others, a task that was skipped might be built."""


def save(folder: str, results: Mapping[str, Result], staging: Store) -> str:
    """Returns the bundle's name, which is its checksum."""
    built = {digest: each for digest, each in results.items() if isinstance(each, BuildResult)}
    skipped = {digest: each for digest, each in results.items() if isinstance(each, Skipped)}
    made = {file for result in built.values() for file in (result.key, *result.hidden)}
    bundle = _Bundle(built, skipped, list(map(staging.read, made)), settings.LIMITS)
    content = msgspec.msgpack.encode(bundle)
    name = hashlib.sha256(content).hexdigest()
    storage.save(f"{folder}/{name}", BytesIO(content))
    return name


def load(folder: str, staging: Store, *, besides: Collection[str]) -> dict[str, Result]:
    """What the folder's undamaged bundles hold. Their files are then in `staging`."""
    results: dict[str, Result] = {}
    for name in set(storage.listing(folder)[1]).difference(besides):
        with suppress(PlatformError, msgspec.DecodeError):
            content = storage.read(f"{folder}/{name}")
            if hashlib.sha256(content).hexdigest() == name:
                bundle = msgspec.msgpack.decode(content, type=_Bundle)
                for file in bundle.files:
                    staging.put(file)
                results |= bundle.built
                if bundle.limits == settings.LIMITS:
                    results |= bundle.skipped
    return results
