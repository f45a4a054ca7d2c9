"""Moving files between a staging store, this machine's store and the shared storage."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from referee.answer_key import databases_of
from referee.limits import Limits
from referee.sandbox import Sandbox, SandboxPool
from referee.store import DamagedFile, Store
from tasks_app.files import disk_space, storage

_store_in = lru_cache(maxsize=4)(Store)


def local() -> Store:
    """One for each process, since it remembers which files it has checked."""
    return _store_in(settings.FILES_DIR)


def sandbox(store: Store | None = None) -> Sandbox:
    return Sandbox(store or local(), settings.LIMITS)


def pool(purpose: str, processes: int) -> SandboxPool:
    """Sandboxes that last, with their databases open. Each purpose has its own."""
    return _pool(purpose, processes, local(), settings.LIMITS)


@lru_cache(maxsize=8)
def _pool(purpose: str, processes: int, store: Store, limits: Limits) -> SandboxPool:
    return SandboxPool(store, limits, processes)


@contextmanager
def staging() -> Iterator[Store]:
    """A store for work that may fail. Whatever is not passed to `persist` is deleted with it."""
    with local().scratch() as folder:
        yield Store(Path(folder))


def persist(digests: Iterable[str], source: Store) -> None:
    """Store these files durably, in place of any copy that is missing or damaged."""
    store, wanted = local(), set(digests)
    for digest in wanted:
        if not store.has(digest):
            store.move_in(source.check(digest))
    store.sync(wanted)
    if storage.is_local():
        return
    for digest in wanted:
        if not storage.holds(digest):
            with store.check(digest).open("rb") as file:
                storage.save(storage.name_of(digest), file)
    storage.sync(wanted)


def is_sound(digest: str) -> bool:
    """Whether the copy that all machines read is there and undamaged."""
    return local().has(digest) if storage.is_local() else storage.holds(digest)


def fetch(digest: str) -> Path:
    """The path of a checked local copy. Raises a PlatformError that names the file."""
    return _fetch(digest, local(), is_cache=not storage.is_local())


def fetch_key(key: str) -> None:
    """Fetch all that grading against this answer key will read."""
    store, is_cache = local(), not storage.is_local()
    _fetch(key, store, is_cache)
    for digest in _databases_of(key):
        _fetch(digest, store, is_cache)


def _fetch(digest: str, store: Store, is_cache: bool) -> Path:
    try:
        path = store.check(digest)
    except DamagedFile as error:
        if is_cache:
            return _download(digest, store)
        raise DamagedFile(f"{error} `sqlarena check_store` lists all such files.") from error
    if is_cache:
        disk_space.note_use(path)
    return path


def _download(digest: str, store: Store) -> Path:
    with staging() as downloads:
        draft = downloads.folder / "draft"
        storage.download(storage.name_of(digest), draft)
        disk_space.make_room(store, draft.stat().st_size)
        if downloads.move_in(draft) != digest:
            raise DamagedFile(f"The file {digest} in SQLARENA_STORAGE is damaged.")
        store.move_in(downloads.path(digest))
    return store.path(digest)


def link(digests: Iterable[str], store: Store) -> None:
    """Make stored files readable in a staging store, without copying them."""
    for digest in digests:
        if not (path := store.path(digest)).exists():
            path.parent.mkdir(exist_ok=True)
            path.hardlink_to(fetch(digest))


@lru_cache(maxsize=16_384)
def _databases_of(key: str) -> tuple[str, ...]:
    return databases_of(local(), key)
