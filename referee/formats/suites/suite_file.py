"""The suite file: a folder with `suite.yaml`."""

from pathlib import Path

from msgspec.structs import replace

from referee.engines.urls import Url
from referee.errors import InputError
from referee.formats import files
from referee.formats.columns import check_names
from referee.formats.records import by_key_name
from referee.formats.suites import plain_yaml
from referee.formats.suites.fields import DatabaseFields, SuiteFields, TaskFields, check_new_id
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect, SuiteSpec, TaskSpec
from referee.tasks.intake import databases

VERSION = 1


def read(
    path: Path, sandbox: Sandbox, *, name: str, dialect: Dialect, is_upload: bool
) -> SuiteSpec:
    suite = _suite_fields(path, is_upload=is_upload)
    declared = _Declared(path, sandbox, suite, dialect, is_upload=is_upload)
    tasks = [_task_fields(task, number, path) for number, task in enumerate(suite.tasks, 1)]
    places: dict[str, str] = {}
    for place, task in tasks:
        check_new_id(task, place, places)
    return SuiteSpec(
        name=suite.name or name,
        tasks=tuple(_task(task, place, declared, suite.official) for place, task in tasks),
        **suite.model_dump(exclude={"name", "tasks", "databases"}),
    )


def _suite_fields(path: Path, *, is_upload: bool) -> SuiteFields:
    if is_upload and path.stat().st_size > files.MAX_TEXT_BYTES:
        raise InputError(
            f"{path.name}: larger than the limit of {files.MAX_TEXT_BYTES // 10**6} MB."
            + plain_yaml.TOO_LARGE
        )
    text = files.read_text(path, files.MAX_FILE_BYTES)
    written = plain_yaml.load(text, path.name, is_upload=is_upload)
    if isinstance(written, dict):
        written = by_key_name(written.items(), path.name)
        if written.pop("format", None) not in (None, f"{VERSION}", f"{VERSION}.0"):
            raise InputError(f"{path.name}: this version reads only `format: {VERSION}`.")
    return SuiteFields.read(written, path.name)


def _task_fields(written: object, number: int, path: Path) -> tuple[str, TaskFields]:
    place = f"{path.name}, task {number}"
    if isinstance(written, plain_yaml.Mapping):
        place = f"{path.name}, line {written.line}"
        if isinstance(label := written.get("id"), str) and label.isprintable():
            place += f" (task {label[:40]})"
    return place, TaskFields.read(written, place)


def _task(task: TaskFields, place: str, declared: "_Declared", official: str) -> TaskSpec:
    visible = declared.named(task.database, place)
    hidden = [
        declared.named(entry, place, schema_of=visible)
        if isinstance(entry, str)
        else declared.inline(entry, f"{place}, hidden database {number}", schema_of=visible)
        for number, entry in enumerate(task.hidden_databases, 1)
    ]
    return task.spec(visible, hidden, official=official)


class _Declared:
    """The suite's databases, each built once, when a task first needs it."""

    def __init__(
        self, path: Path, sandbox: Sandbox, suite: SuiteFields, dialect: Dialect, *, is_upload: bool
    ) -> None:
        self.dialect = dialect
        self.is_upload = is_upload
        self.path = path
        self.sandbox = sandbox
        self.fields = {
            name: self._fields(written, self._place(name))
            for name, written in suite.databases.items()
        }
        self.built: dict[tuple[str, str], DatabaseSpec] = {}

    def named(self, name: str, place: str, schema_of: DatabaseSpec | None = None) -> DatabaseSpec:
        check_names([name], self.fields, place, kind="database")
        key = name, schema_of.sha256 if schema_of else ""
        if key not in self.built:
            self.built[key] = self._build(self.fields[name], name, self._place(name), schema_of)
        return self.built[key]

    def inline(self, written: object, place: str, schema_of: DatabaseSpec) -> DatabaseSpec:
        name = f"{schema_of.name[:90]}-hidden"
        return self._build(self._fields(written, place), name, place, schema_of)

    def _place(self, name: str) -> str:
        return f"{self.path.name}, database {name}"

    def _fields(self, written: object, place: str) -> DatabaseFields:
        database = DatabaseFields.read(written, place)
        if bool(database.file) == bool(database.sql):
            raise InputError(f"{place}: give either `file` or `sql`.")
        if Url.of(database.file):
            if self.is_upload:
                raise InputError(f"{place}: an upload may not name a server. Give a pg_dump.")
            return database
        with files.at(place):
            if database.file and not files.is_file(files.inside(self.path.parent, database.file)):
                raise InputError(f"there is no file {database.file} in the suite's folder.")
        return database

    def _build(
        self, fields: DatabaseFields, name: str, place: str, schema_of: DatabaseSpec | None
    ) -> DatabaseSpec:
        dialect = fields.dialect or self.dialect
        if fields.file:
            path = Url.of(fields.file) or files.inside(self.path.parent, fields.file)
            with files.at(place):
                database = databases.add_file(
                    self.sandbox, path, name=name, schema_of=schema_of, dialect=dialect
                )
        else:
            # add_script names the database itself.
            with files.at(place.removesuffix(f", database {name}")):
                database = databases.add_script(
                    self.sandbox, fields.sql, name=name, schema_of=schema_of, dialect=dialect
                )
        notes = self._notes(database, fields.notes, place) if fields.notes else {}
        return replace(database, notes=notes, invariants=fields.invariants)

    def _notes(self, database: DatabaseSpec, notes: dict[str, str], place: str) -> dict[str, str]:
        columns = databases.column_keys(self.sandbox, database.sha256)
        check_names(map(str.lower, notes), columns, f"{place}, notes", kind="column")
        return {columns[key.lower()]: note for key, note in notes.items()}
