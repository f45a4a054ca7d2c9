"""The job that makes a Database of an uploaded SQLite file or SQL script."""

from functools import partial
from itertools import chain, count

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from msgspec.structs import replace

from referee.errors import InputError
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect, Skipped, TaskSpec
from referee.store import Store
from referee.tasks.intake import databases
from tasks_app import files, queries
from tasks_app.curation import browsing, history
from tasks_app.jobs import publish_drafts, runner, uploads
from tasks_app.jobs.registry import JobKind, JobOutcome, admin_page
from tasks_app.jobs.uploads import Upload
from tasks_app.models import Database, Job, Task
from tasks_app.progress import Report
from tasks_app.publishing.new_builds import build

KIND = "add_database"


class JobArguments(msgspec.Struct, frozen=True):
    name: str
    source: Upload | str
    """A file, or a script that was typed."""
    hidden_in: int | None = None
    """The task that gains it as a hidden database."""
    dialect: Dialect = "sqlite"

    @property
    def uploads(self) -> list[Upload]:
        return [self.source] if isinstance(self.source, Upload) else []


def arguments_of(job: Job) -> JobArguments:
    return msgspec.convert(job.arguments, JobArguments)


def start(arguments: JobArguments, by: User) -> Job:
    return runner.start(
        KIND, f"Add the database {arguments.name}", msgspec.to_builtins(arguments), by
    )


def hidden_name(task: Task) -> str:
    return _free_name(f"{task.slug[:85]}-hidden")


def _free_name(name: str) -> str:
    """A sheet names a task's hidden databases, so each needs a name of its own."""
    taken = set(Database.objects.filter(name__startswith=name[:92]).values_list("name", flat=True))
    names = chain([name], (f"{name[:92]}-{number}" for number in count(2)))
    return next(free for free in names if free not in taken)


def add_database(job: Job, report: Report) -> dict[str, int]:
    return {"database": add(arguments_of(job), job.created_by).pk}


def add(arguments: JobArguments, by: User | None) -> Database:
    task = Task.objects.filter(pk=arguments.hidden_in).first() if arguments.hidden_in else None
    with files.staging() as staging:
        try:
            spec = _read(arguments, task, staging)
            if task:
                _check_builds(task.spec, spec, staging)
        except InputError:
            uploads.discard(arguments.uploads)
            raise
        size = staging.path(spec.sha256).stat().st_size
        files.persist([spec.sha256], staging)
    with transaction.atomic():
        if task:
            queries.lock("hidden databases' names")
            spec = replace(spec, name=_free_name(spec.name))
        database = _stored(spec, size, by)
        if task:
            with history.recording(task, by, "Added a hidden database") as exists:
                if not exists:
                    raise InputError(f"The task {task} was deleted. Nothing was added.")
                task.hidden_databases.add(database)
    uploads.discard(arguments.uploads)
    return database


def _stored(spec: DatabaseSpec, size: int, by: User | None) -> Database:
    """The same file is one database, whatever it is called the second time."""
    queries.lock(f"database {spec.sha256}")
    same = Database.objects.filter(sha256=spec.sha256).order_by("pk")
    if database := same.filter(name=spec.name).first() or same.first():
        return database
    database = Database.objects.create(size=size, **msgspec.to_builtins(spec))
    history.edit_of(database, [], by, "Added").save()
    return database


def _read(arguments: JobArguments, task: Task | None, staging: Store) -> DatabaseSpec:
    visible = task.database.spec if task else None
    files.link([visible.sha256] if visible else [], staging)
    with files.sandbox(staging) as sandbox:
        if isinstance(arguments.source, str):
            spec = databases.add_script(
                sandbox,
                arguments.source,
                name=arguments.name,
                schema_of=visible,
                dialect=arguments.dialect,
            )
        else:
            with uploads.opened(arguments.source) as path:
                spec = databases.add_file(
                    sandbox, path, name=arguments.name, schema_of=visible, dialect=arguments.dialect
                )
        if task:
            _check_hidden(spec, task, sandbox)
    return spec


def _check_hidden(hidden: DatabaseSpec, task: Task, sandbox: Sandbox) -> None:
    visible = task.database
    if hidden.sha256 == visible.sha256:
        raise InputError(f"This is {visible.name} itself. A hidden database needs other rows.")
    columns = partial(databases.column_keys, sandbox, views=False)
    if odd := columns(hidden.sha256).keys() ^ columns(visible.sha256).keys():
        raise InputError(
            f"Only one of this database and {visible.name} has the column {min(odd)}. "
            "Give INSERT statements alone, and they fill a copy of the right schema."
        )
    results = browsing.run(
        hidden.sha256,
        task.golds,
        clock=task.clock,
        timeout_s=task.timeout_s,
        as_golds=True,
        kind=task.kind,
        store=sandbox.store,
    )
    if error := next((shown.error for shown in results if shown.error), None):
        raise InputError(f"The gold of {task} fails on this database: {error}.")


def _check_builds(task: TaskSpec, hidden: DatabaseSpec, staging: Store) -> None:
    """Refuse now what publishing would, such as rows that break an invariant."""
    databases = {each.sha256: each for each in (*task.hidden_databases, hidden)}
    [built] = build([replace(task, hidden_databases=tuple(databases.values()))], staging)
    if isinstance(built, Skipped):
        raise InputError(f"With this database, the task cannot be published: {built.reason}")


def outcome(job: Job) -> JobOutcome:
    pk = (job.result or {})["database"]
    database = Database.objects.filter(pk=pk).first()
    name = database.name if database else job.arguments.get("name", "")
    if task := job.arguments["hidden_in"]:
        message = f"The hidden database {name} was added. {publish_drafts.when_played(task)}"
        return JobOutcome(message, admin_page("task_change", task))
    is_old = database and database.created_at < job.created_at
    message = (
        f"This file is stored already, as {name}." if is_old else f"The database {name} was added."
    )
    return JobOutcome(message, admin_page("database_change", pk))


def _origin(job: Job) -> str:
    task = job.arguments["hidden_in"]
    form = admin_page("database_add_hidden", task) if task else admin_page("database_add")
    return f"{form}?job={job.pk}"


def _has_uploads(job: Job) -> bool:
    return uploads.exist(arguments_of(job).uploads)


KINDS = [JobKind(KIND, add_database, outcome, _origin, _has_uploads)]
