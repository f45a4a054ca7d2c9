"""Keeping, through an import, what its file cannot express.

A suite file can say everything, and is taken as it is. A sheet or a benchmark has no invariants,
and may have no column for hints, hidden databases or notes: for those the drafts' values stay.
"""

from collections.abc import Mapping
from itertools import compress

from msgspec.structs import replace

from referee.errors import InputError
from referee.spec import DatabaseSpec, SuiteSpec, TaskSpec
from referee.store import Store
from referee.tasks.intake.databases import column_keys
from tasks_app import files
from tasks_app.curation import browsing
from tasks_app.models import Database
from tasks_app.models.task import PLAIN_FIELDS


def merged(spec: SuiteSpec, drafts: Mapping[str, TaskSpec], staging: Store) -> list[TaskSpec]:
    """The tasks as the import would leave them. `drafts` are the suite's, by task id."""
    if spec.given is None:
        return [_with_hidden_in_order(task) for task in spec.tasks]
    kept = {*PLAIN_FIELDS, "expected_results"} - spec.given - {"question", "golds"}
    databases = _Databases(spec, drafts, staging)
    tasks = []
    for task in spec.tasks:
        draft = drafts.get(task.id)
        database = databases.for_visible(task.database, draft.database if draft else None)
        hidden = tuple(map(databases.for_hidden, task.hidden_databases))
        if draft and "hidden_databases" not in spec.given:
            databases.check_hidden(draft, database)
            hidden = draft.hidden_databases
        values = {name: getattr(draft, name) for name in kept} if draft else {}
        if values.get("kind") == "write":
            values["exact_gold"] = True
        tasks.append(replace(task, database=database, hidden_databases=hidden, **values))
    return [_with_hidden_in_order(task) for task in tasks]


def _with_hidden_in_order(spec: TaskSpec) -> TaskSpec:
    """A draft keeps them as a set, and must hash the same as the file it came from."""
    hidden = sorted(spec.hidden_databases, key=lambda database: database.sha256)
    return replace(spec, hidden_databases=tuple(hidden))


class _Databases:
    """Finds the stored database that one read from the file stands for."""

    def __init__(self, spec: SuiteSpec, drafts: Mapping[str, TaskSpec], staging: Store) -> None:
        self._staging = staging
        # A benchmark's predictions name its databases, and its fingerprint is cited. So only a
        # curator's own sheet takes over another name, or notes from outside the suite.
        self._is_sheet = spec.tasks_only and spec.source_length is None
        visible = [task.database for task in drafts.values()]
        hidden = [database for task in drafts.values() for database in task.hidden_databases]
        self._by_file = {database.sha256: database for database in (*hidden, *visible)}
        self._by_name = {database.name: database for database in visible}
        self._found: dict[tuple[str, str], DatabaseSpec] = {}

    def for_visible(self, read: DatabaseSpec, drafted: DatabaseSpec | None) -> DatabaseSpec:
        if drafted and drafted.sha256 == read.sha256:
            return self._same_file(read, drafted)
        if (read.sha256, read.name) not in self._found:
            self._found[read.sha256, read.name] = self._find(read, drafted)
        return self._found[read.sha256, read.name]

    def for_hidden(self, read: DatabaseSpec) -> DatabaseSpec:
        stored = self._stored(read)
        return self._same_file(read, stored) if stored else read

    def check_hidden(self, draft: TaskSpec, visible: DatabaseSpec) -> None:
        """Dropping them would let wrong answers pass, so the curator must ask for that."""
        if not draft.hidden_databases or draft.database.ddl == visible.ddl:
            return
        if odd := self._columns(draft.database) ^ self._columns(visible):
            raise InputError(
                f"The hand-written hidden databases of task {draft.id} no longer fit "
                f"{visible.name}: they differ in {min(odd)}. Remove them from the task, or "
                "give the sheet a column hidden_databases. Nothing was imported."
            )

    def _find(self, read: DatabaseSpec, drafted: DatabaseSpec | None) -> DatabaseSpec:
        if stored := self._stored(read):
            return self._same_file(read, stored)
        replaced = self._by_name.get(read.name) or (drafted if self._is_sheet else None)
        return self._new_file(read, replaced) if replaced else read

    def _stored(self, read: DatabaseSpec) -> DatabaseSpec | None:
        if read.sha256 in self._by_file or not self._is_sheet:
            return self._by_file.get(read.sha256)
        rows = [row.spec for row in Database.objects.filter(sha256=read.sha256).order_by("pk")]
        return min(rows, key=lambda row: (row != read, row.name != read.name), default=None)

    def _same_file(self, read: DatabaseSpec, stored: DatabaseSpec) -> DatabaseSpec:
        name = stored.name if self._is_sheet else read.name
        if not read.notes and not read.invariants and name == stored.name:
            return stored
        notes, invariants = stored.notes | read.notes, read.invariants or stored.invariants
        return replace(read, name=name, notes=notes, invariants=invariants)

    def _new_file(self, read: DatabaseSpec, replaced: DatabaseSpec) -> DatabaseSpec:
        """Notes stay where their column does, and invariants as long as they run."""
        notes, invariants = replaced.notes, replaced.invariants
        if read.ddl != replaced.ddl:
            files.link([read.sha256], self._staging)
            results = browsing.run(read.sha256, invariants, store=self._staging)
            invariants = tuple(compress(invariants, (not shown.error for shown in results)))
            columns = self._columns(read) if notes else set()
            notes = {column: note for column, note in notes.items() if column in columns}
        return replace(read, notes=notes | read.notes, invariants=read.invariants or invariants)

    def _columns(self, database: DatabaseSpec) -> set[str]:
        files.link([database.sha256], self._staging)
        with files.sandbox(self._staging) as sandbox:
            return set(column_keys(sandbox, database.sha256).values())
