"""The databases that a library's caller names. Each version of a file is read once."""

import os
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Lock

from referee.engines.urls import Url
from referee.errors import InputError, PlatformError
from referee.sandbox import Sandbox, SandboxPool
from referee.spec import DatabaseSpec, Dialect, TaskSpec
from referee.tasks.cache import LARGEST_ENTRY_BYTES, Cache, name_of, pack, unpack
from referee.tasks.intake import databases
from referee.tasks.intake.file_versions import FileVersion

Source = FileVersion | str | Url
"""A file, which is SQLite's or a script, the text of a script, or a server's database."""


class FileChanged(PlatformError):
    """A file that is read in place is no longer what it was. Begin again with a new `Grader`."""


class UserDatabases:
    """With a cache, a SQLite file is read where it is, unless a journal lies beside it."""

    def __init__(self, pool: SandboxPool, cache: Cache | None) -> None:
        self._pool, self._cache = pool, cache
        self._added: dict[tuple[Source, Dialect], DatabaseSpec | InputError] = {}
        self._in_place: dict[str, FileVersion] = {}
        self._adding = Lock()

    def __len__(self) -> int:
        return len(self._added)

    def add(self, source: Source, dialect: Dialect = "sqlite") -> DatabaseSpec:
        """Raises `InputError`."""
        if isinstance(added := self.add_all([source], dialect)[source], InputError):
            raise InputError(str(added))
        return added

    def add_all(
        self, sources: Iterable[Source], dialect: Dialect = "sqlite"
    ) -> dict[Source, DatabaseSpec | InputError]:
        wanted = dict.fromkeys(sources)
        if any((source, dialect) not in self._added for source in wanted):
            with self._adding:
                self._add([each for each in wanted if (each, dialect) not in self._added], dialect)
        return {source: self._added[source, dialect] for source in wanted}

    def check(self, read: Iterable[DatabaseSpec]) -> None:
        """Call it after reading these databases, before anything read is used or kept."""
        for digest in {database.sha256 for database in read}:
            if file := self._in_place.get(digest):
                _check(file)

    def check_tasks(self, tasks: Iterable[TaskSpec]) -> None:
        self.check(each for task in tasks for each in (task.database, *task.hidden_databases))

    def _add(self, sources: list[Source], dialect: Dialect) -> None:
        store, cache = self._pool.store, self._cache
        # A server's database may change at any time, so its copy lasts only as long as we do.
        lasting: list[Source] = [source for source in sources if not isinstance(source, Url)]
        names = {source: name_of((source, dialect), self._pool.limits) for source in lasting}
        entries = cache.get(names.values()) if cache else {}
        unread = [source for source in sources if source not in names]
        for source, name in names.items():
            if isinstance(source, FileVersion) and not os.access(source.path, os.R_OK):
                error = InputError(f"{source.path} cannot be read. Check its mode.")
                self._keep(source, dialect, error)
            elif name in entries and (found := unpack(name, entries[name], DatabaseSpec, store)):
                self._keep(source, dialect, found)
            else:
                unread.append(source)
        entries = {}
        with closing(self._pool.map(partial(self._read, dialect=dialect), unread)) as read:
            for source, found in zip(unread, read, strict=True):
                self._keep(source, dialect, found)
                if cache and (files := self._files_to_cache(source, found)) is not None:
                    entries[names[source]] = pack(names[source], found, files)
        if cache:
            cache.put(entries)

    def _read(
        self, sandbox: Sandbox, source: Source, dialect: Dialect
    ) -> DatabaseSpec | InputError:
        try:
            if isinstance(source, str):
                return databases.add_script(sandbox, source, name="script", dialect=dialect)
            if isinstance(source, Url):
                return databases.add_file(sandbox, source, name=source.name)
            source.settle()
            path = Path(source.path)
            try:
                if dialect == "sqlite" and self._is_in_place(source):
                    return databases.check_in_place(sandbox, path, name=path.name)
                return databases.add_file(sandbox, path, name=path.name, dialect=dialect)
            finally:
                if self._cache:
                    _check(source)
        except InputError as error:
            return InputError(str(error))

    def _is_in_place(self, file: FileVersion) -> bool:
        return bool(self._cache) and not file.journals and databases.is_sqlite(Path(file.path))

    def _keep(self, source: Source, dialect: Dialect, found: DatabaseSpec | InputError) -> None:
        if isinstance(found, DatabaseSpec) and isinstance(source, FileVersion):
            # Of two files with one content the first is read for both, so `check` watches that.
            path = self._pool.store.path(found.sha256)
            if not os.path.lexists(path):
                self._in_place[found.sha256] = source
                path.parent.mkdir(exist_ok=True)
                path.symlink_to(source.path)
        self._added[source, dialect] = found

    def _files_to_cache(
        self, source: Source, found: DatabaseSpec | InputError
    ) -> list[bytes] | None:
        """None for a database that is as quickly made again, or is too large."""
        if isinstance(source, Url) or (isinstance(source, FileVersion) and source.journals):
            return None
        if isinstance(found, InputError) or (
            isinstance(source, FileVersion) and self._is_in_place(source)
        ):
            return []
        path = self._pool.store.path(found.sha256)
        if found.sha256 in self._in_place or path.stat().st_size > LARGEST_ENTRY_BYTES:
            return None
        return [path.read_bytes()]


def _check(file: FileVersion) -> None:
    if not file.is_current():
        raise FileChanged(f"{file.path} changed while it was being read.")
