"""Finding the databases that a file of records names, and storing each once."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from referee.engines.urls import Url
from referee.errors import InputError
from referee.formats import files
from referee.formats.database_folders import DatabaseFolder, files_in
from referee.formats.suites import descriptions
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect, TaskSpec
from referee.tasks.intake import databases

MISSING = "its database is missing"


@dataclass(frozen=True)
class Sources:
    """Where databases may come from, besides the file's own folder."""

    given: Path | Url | DatabaseSpec | None = None
    """The one database of every task, or a folder of databases."""
    existing: Mapping[str, TaskSpec] = field(default_factory=dict)
    """The tasks of the suite that the file is imported to, by id."""
    stored: Mapping[str, DatabaseSpec] = field(default_factory=dict)
    """The server's other databases, by name."""
    outer_folder: Path | None = None
    """The folder above the file's, where that may be searched."""
    on_file: Callable[[DatabaseSpec, Path], None] | None = None
    dialect: Dialect = "sqlite"


class NotFound(InputError):
    """No file has the name, so a stored database may stand in."""


class DatabaseFiles:
    def __init__(self, path: Path, sandbox: Sandbox, sources: Sources, *, is_sheet: bool) -> None:
        self._sandbox = sandbox
        self._sources = sources
        self._is_sheet = is_sheet
        self._dialect = sources.dialect
        self._by_dialect = {sources.dialect: self}
        self._loaded: dict[tuple[str, ...], DatabaseSpec | InputError] = {}
        self.problems: list[str] = []
        given = sources.given
        self._given_folder = given if isinstance(given, Path) and given.is_dir() else None
        self._beside = beside = DatabaseFolder(path.parent, beside=path.stem)
        self._folder = DatabaseFolder(self._given_folder) if self._given_folder else beside
        self._outer = sources.outer_folder and DatabaseFolder(sources.outer_folder)
        if isinstance(given, Path | Url) and not self._given_folder:
            name = given.stem if isinstance(given, Path) else given.name
            given = databases.add_file(sandbox, given, name=name[:100], dialect=sources.dialect)
        self.only = given if isinstance(given, DatabaseSpec) else None
        """The database of every task, if one was given."""

    def in_dialect(self, dialect: Dialect | None) -> "DatabaseFiles":
        """For a record that gives its own. What is stored is shared with this one."""
        if dialect is None:
            return self
        if dialect not in self._by_dialect:
            self._by_dialect[dialect] = other = copy(self)
            other._dialect = dialect
        return self._by_dialect[dialect]

    def named(self, name: str, *, task_id: str, data_set: str = "") -> DatabaseSpec:
        task = self._existing(task_id)
        return self._file_or_stored(name, data_set, [task.database] if task else [])

    def hidden(self, names: Sequence[str], *, task_id: str) -> Iterator[DatabaseSpec]:
        task = self._existing(task_id)
        # A task's written databases may all have one name, so each is used once.
        unused = list(task.hidden_databases) if task else []
        for name in names:
            yield (database := self._file_or_stored(name, "", unused))
            if database in unused:
                unused.remove(database)

    def scripted(self, sql: str) -> DatabaseSpec:
        digest = hashlib.sha256(sql.encode("utf-8", "surrogatepass")).hexdigest()
        name = f"script-{digest[:12]}"
        add = partial(databases.add_script, name=name, dialect=self._dialect)
        return self._once(("", digest), lambda: add(self._sandbox, sql))

    @property
    def own_folders(self) -> list[str]:
        """The folders of databases beside the file."""
        return self._beside.homes

    def _existing(self, task_id: str) -> TaskSpec | None:
        return self._sources.existing.get(task_id) if self._is_sheet else None

    def _file_or_stored(self, name: str, data_set: str, own: list[DatabaseSpec]) -> DatabaseSpec:
        try:
            file = self._once((name, data_set), lambda: self._load(name, data_set))
        except NotFound:
            if stored := self._stored(name, own):
                return stored
            raise
        # An exported file has the same content, but not the notes and the invariants.
        stored = None if file.notes else self._stored(name, own)
        return stored if stored and stored.sha256 == file.sha256 else file

    def _stored(self, name: str, own: list[DatabaseSpec]) -> DatabaseSpec | None:
        found = [database for database in own if database.name == name][:1]
        if len(found := found or self._in_suite.get(name, [])) == 1:
            return found[0]
        return self._sources.stored.get(name) if self._is_sheet and not found else None

    @cached_property
    def _in_suite(self) -> dict[str, list[DatabaseSpec]]:
        by_name: dict[str, list[DatabaseSpec]] = {}
        for task in self._sources.existing.values() if self._is_sheet else ():
            for database in (task.database, *task.hidden_databases):
                if database not in (namesakes := by_name.setdefault(database.name, [])):
                    namesakes.append(database)
        return by_name

    def _once(self, key: tuple[str, ...], load: Callable[[], DatabaseSpec]) -> DatabaseSpec:
        key = (*key, self._dialect)
        if key not in self._loaded:
            try:
                self._loaded[key] = load()
            except InputError as error:
                self._loaded[key] = error
        if isinstance(outcome := self._loaded[key], InputError):
            raise outcome.with_traceback(None)
        return outcome

    def _load(self, name: str, data_set: str) -> DatabaseSpec:
        for root, relative in self._places(name, data_set) if "\0" not in name else ():
            if files.is_file(path := files.inside(root, relative)):
                return self._add(path, root, name)
        if self._is_sheet:
            raise NotFound(
                f"there is no database file {name[:100]!r} (.sqlite, .db or .sql) beside the "
                "sheet. Put it there, zipping the two for an upload."
            )
        home = self._given_folder or next(iter(self.own_folders), "database")
        file = name + databases.suffixes(self._dialect)[0]
        raise NotFound(f"{MISSING}: there is no {home}/{name}/{file}.")

    def _add(self, path: Path, root: Path, name: str) -> DatabaseSpec:
        has_own_folder = path.parent != root and path.parent.name == name
        stored_name = name if has_own_folder or not self._is_sheet else Path(name).stem
        database = databases.add_file(self._sandbox, path, name=stored_name, dialect=self._dialect)
        if has_own_folder:
            notes, problems = descriptions.read(path.parent, root, database, self._sandbox)
            database = replace(database, notes=notes)
            self.problems += problems
        if self._sources.on_file:
            self._sources.on_file(database, path)
        return database

    def _places(self, name: str, data_set: str) -> Iterator[tuple[Path, str]]:
        """Paths to try, the likeliest first, each with the folder that it must stay inside."""
        folder, outer, suffixes = self._folder, self._outer, databases.suffixes(self._dialect)
        if self._is_sheet:
            yield from ((folder.path, name + suffix) for suffix in ("", *suffixes))
        yield from ((folder.path, file) for file in folder.files(name, data_set, suffixes))
        if outer and Path(name).name == name and "\\" not in name:
            yield from ((outer.path, file) for file in files_in(outer.homes, name, suffixes))
        yield folder.path, name
