"""A published suite, as the referee's writers take it."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from referee.errors import InputError
from referee.spec import DatabaseSpec, SuiteSpec, TaskSpec
from tasks_app import files
from tasks_app.models import Database, SuiteVersion
from tasks_app.models.suite import SCORING_SETTINGS
from tasks_app.snapshots import snapshot_of


def exportable(version: SuiteVersion) -> SuiteSpec:
    """Its databases are then in `files.local()`."""
    suite = version.suite
    if suite.held_out:
        raise InputError(f"{suite.slug} is held out, so it cannot be exported.")
    tasks = tuple(specs_of(version))
    for digest in {db.sha256 for task in tasks for db in (task.database, *task.hidden_databases)}:
        files.fetch(digest)
    return SuiteSpec(
        name=suite.name,
        description=suite.description,
        credit=suite.credit,
        tasks=tasks,
        **{name: getattr(version, name) for name in SCORING_SETTINGS},
    )


def as_a_sheet(suite: SuiteSpec) -> SuiteSpec:
    """A sheet finds a hidden database by its name. One that could mean another gets its digest."""

    @cache
    def files_named(name: str) -> set[str]:
        return set(Database.objects.filter(name=name).values_list("sha256", flat=True))

    def named(database: DatabaseSpec) -> DatabaseSpec:
        if files_named(database.name) == {database.sha256}:
            return database
        return replace(database, name=f"{database.name} ({database.sha256[:8]})")

    tasks = (
        replace(t, hidden_databases=tuple(map(named, t.hidden_databases))) for t in suite.tasks
    )
    return replace(suite, tasks=tuple(tasks))


def specs_of(version: SuiteVersion) -> Iterator[TaskSpec]:
    """Tasks on one database share its description, which is most of a task's size."""
    last: dict[str, DatabaseSpec] = {}
    for spec in (task.spec for task in snapshot_of(version.pk).tasks):
        if last.get(spec.database.sha256) != spec.database:
            last[spec.database.sha256] = spec.database
        yield replace(spec, database=last[spec.database.sha256])
