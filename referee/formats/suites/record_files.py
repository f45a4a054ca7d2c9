"""A suite from a file with a task in each record: a sheet, a benchmark or any other data set."""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from msgspec.structs import replace

from referee.errors import InputError
from referee.formats import files
from referee.formats.columns import (
    AmbiguousColumn,
    Columns,
    check_columns,
    check_names,
    listing,
    spellings,
)
from referee.formats.records import NoHeader, Record, read_records
from referee.formats.statements import split_golds
from referee.formats.suites import layouts
from referee.formats.suites.database_files import MISSING, DatabaseFiles, NotFound, Sources
from referee.formats.suites.fields import TaskFields, check_new_id
from referee.formats.suites.spider2 import Spider2
from referee.formats.task_rows import OF_THE_DATABASE, data_set_of
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Skipped, SuiteSpec, TaskSpec

RECORDS_THAT_TELL_THE_LAYOUT = 1000
_GIVEN = "(given)"
"""In place of a name, for a database that is not looked for."""
OnRecord = Callable[[str, Any], None]
"""Is told of each task's id, with its record as the file has it."""

_OWN_IDS = ("question_id", "id")
_SPEC_FIELDS = {"gold_sql": "golds", "database_sql": "database"}


def read(
    path: Path,
    sandbox: Sandbox,
    *,
    kind: str,
    format: str,
    columns: Columns,
    sources: Sources,
    exact_golds: bool,
    on_record: OnRecord | None,
) -> SuiteSpec:
    """`kind` is the kind of file. `format` is the same, or the benchmark that the user named."""
    check_names(columns, layouts.FIELDS, "--column", kind="field")
    wanted = [spellings(field, columns) for field in ("id", "question", "gold_sql")]

    def is_header(names: list[str]) -> bool:
        return sum(not headings.isdisjoint(names) for headings in wanted) > 1

    with files.opened(path, files.MAX_FILE_BYTES) as file:
        rows = read_records(
            file, path.name, kind=kind, is_header=is_header, max_bytes=files.MAX_FILE_BYTES
        )
        try:
            first = list(islice(rows, RECORDS_THAT_TELL_THE_LAYOUT))
        except NoHeader as error:
            raise InputError(
                f"{error} One row must name the columns question and gold_sql. "
                "For other names, add --column question=NAME --column gold_sql=NAME."
            ) from None
        if not first:
            raise InputError(f"{path.name}: holds no task.")
        check_columns(columns, first, path.name)
        given = sources.given
        has_database = bool(given) and not (isinstance(given, Path) and given.is_dir())
        layout = (
            Spider2(path, columns)
            if Spider2.fits(first)
            else layouts.identify(first, path, columns, format=format, has_database=has_database)
        )
        has_ids = any(row.names and layout.column(row, "id") for row in first)
        databases = DatabaseFiles(path, sandbox, sources, is_sheet=layout.is_sheet)

        def is_exact(id: str) -> bool:
            return exact_golds or (id in sources.existing and sources.existing[id].exact_gold)

        reader = _Reader(path, layout, databases, is_exact, has_ids=has_ids)
        return reader.suite(chain(first, rows), on_record)


class _Reader:
    def __init__(
        self,
        path: Path,
        layout: layouts.DataSet,
        databases: DatabaseFiles,
        is_exact: Callable[[str], bool],
        *,
        has_ids: bool,
    ) -> None:
        self._path = path
        self._layout = layout
        self._databases = databases
        self._is_exact = is_exact
        self._has_ids = has_ids
        self._given = {"id", *(field for field, value in layout.defaults.items() if value)}
        self._id_places: dict[str, str] = {}
        self._database_names: set[str] = set()

    def suite(self, rows: Iterable[Record], on_record: OnRecord | None) -> SuiteSpec:
        outcomes, own_ids = [], []
        for position, row in enumerate(rows):
            outcomes.append(self._task(row, position))
            if on_record and isinstance(outcomes[-1], TaskSpec):
                on_record(outcomes[-1].id, row.written)
            own_ids.append(self._own_id(row))
        are_positions = all(id in ("", str(position)) for position, id in enumerate(own_ids))
        tasks = tuple(outcome for outcome in outcomes if isinstance(outcome, TaskSpec))
        skipped = tuple(outcome for outcome in outcomes if isinstance(outcome, Skipped))
        self._check_one_database()
        if not tasks:
            # Most of a data set's databases may be absent, and the fault be in those that are not.
            present = next((each for each in skipped if MISSING not in each.reason), skipped[0])
            raise InputError(
                f"{self._path.name}: none of its {len(outcomes):,} questions can be used. "
                f"{'The first' if present is skipped[0] else 'One of them'}: {present.reason}"
            )
        given = {_SPEC_FIELDS.get(field, field) for field in self._given} | {
            "database",
            "exact_gold",
        }
        if any(task.database.notes for task in tasks):
            given.add("notes")
        suite = SuiteSpec(
            name=self._path.stem[:100],
            tasks=tasks,
            source_length=None if self._has_ids else len(outcomes),
            source_ids=() if are_positions and not self._has_ids else tuple(own_ids),
            skipped=skipped,
            tasks_only=True,
            notes=(*self._layout.notes.values(), *self._databases.problems),
            given=frozenset(given),
        )
        return self._as_benchmark(suite) if self._layout.official else suite

    def _own_id(self, row: Record) -> str:
        try:
            names = [self._layout.column(row, "id")] if self._has_ids else _OWN_IDS
        except InputError:
            return ""
        return next((str(id).strip() for name in names if (id := row.get(name)) is not None), "")

    def _as_benchmark(self, suite: SuiteSpec) -> SuiteSpec:
        official = self._layout.official
        suite = replace(
            suite,
            max_attempts=1,
            official=official,
            tasks_only=False,
            given=frozenset({"official", *(suite.given or ())}),
        )
        # KaggleDBQA and EHRSQL borrow Spider's keys and its rule, but not its folders.
        if not self._databases.own_folders:
            return suite
        benchmark = layouts.BENCHMARKS[official]
        name = f"{benchmark.title} {self._path.stem.removeprefix('spider2-').replace('_', ' ')}"
        return replace(suite, name=name[:100], credit=benchmark.credit)

    def _task(self, row: Record, position: int) -> TaskSpec | Skipped:
        if self._layout.official:
            row = Record(f"{self._path.name}, question {position}", row.written, row.header)
        try:
            written = self._layout.written(row)
            own = {name: written.pop(name) for name in OF_THE_DATABASE if name in written}
            self._given.update(written)
            script = written.pop("database_sql", None)
            task = self._fields(written, row.place, position, has_script=bool(script))
        except InputError as error:
            if self._layout.is_sheet or isinstance(error, AmbiguousColumn):
                raise
            own_id = self._own_id(row)[:100] or f"record {position + 1}"
            label = own_id if self._has_ids else str(position)
            return Skipped(self._layout.label(row) or label, str(error))
        if self._has_ids:
            check_new_id(task, row.place, self._id_places)
        try:
            databases = self._databases.in_dialect(own.get("dialect"))
            database = self._database(task, script, row, databases)
            if "invariants" in own:
                database = replace(database, invariants=own["invariants"])
            hidden = databases.hidden(list(map(str, task.hidden_databases)), task_id=task.id)
            return task.spec(
                database, hidden, official=self._layout.official, exact_gold=self._is_exact(task.id)
            )
        except InputError as error:
            return Skipped(
                task.id, str(error) if self._layout.official else f"{row.place}: {error}"
            )

    def _fields(
        self, written: dict[str, Any], place: str, position: int, *, has_script: bool
    ) -> TaskFields:
        filled = {field: value for field, value in written.items() if value not in (None, "")}
        if self._databases.only and "database" in filled:
            self._database_names.add(normalize("NFC", str(filled["database"]).strip().lower()))
        if self._databases.only or (has_script and not self._may_be_named(filled)):
            filled["database"] = _GIVEN
        elif "database" not in filled:
            raise InputError(
                f"{place}: the task has no database. Give one for the whole sheet, "
                "or name its file in a `database` column."
            )
        if not self._has_ids:
            filled["id"] = position
        task = TaskFields.read(self._layout.defaults | filled, place)
        if isinstance(filled.get("gold_sql"), str) and task.kind == "read":
            golds = split_golds(task.gold_sql[0])
            return task.model_copy(update={"gold_sql": golds}) if len(golds) > 1 else task
        return task

    def _database(
        self, task: TaskFields, script: object, row: Record, databases: DatabaseFiles
    ) -> DatabaseSpec:
        if databases.only:
            return databases.only
        if script and task.database == _GIVEN:
            return databases.scripted(str(script))
        try:
            return databases.named(
                task.database, task_id=task.id, data_set=data_set_of(row.written)
            )
        except NotFound as error:
            if not script:
                raise
            self._layout.notes.setdefault(
                "database_sql", f"{row.place}: {error} Such tasks use their own scripts."
            )
            return databases.scripted(str(script))

    def _may_be_named(self, filled: dict[str, Any]) -> bool:
        """A script beside a database's name is often shortened, and only for the prompt."""
        chosen = self._layout.columns
        return "database" in filled and ("database" in chosen or not chosen.get("database_sql"))

    def _check_one_database(self) -> None:
        # BIRD's dump for PostgreSQL has the tables of all its databases in one.
        only = self._databases.only
        if only and only.dialect == "postgres" and self._layout.official:
            return
        if len(names := sorted(self._database_names)) > 1:
            raise InputError(
                f"{self._path.name}: its tasks name {len(names)} databases ({listing(names)}), but "
                "one was given. Give the folder that holds them, or put their files beside it."
            )
