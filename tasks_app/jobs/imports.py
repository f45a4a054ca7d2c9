"""Importing an upload takes two jobs: a preview that builds it and publishes nothing, then the
import, which finds those builds in their queue."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from referee.errors import InputError
from referee.spec import DatabaseSpec, Dialect, SuiteSpec
from referee.store import Store
from tasks_app import files
from tasks_app.curation import history
from tasks_app.errors import DraftsChanged
from tasks_app.jobs import publish_drafts, runner, uploads
from tasks_app.jobs.registry import JobKind, JobOutcome, admin_page
from tasks_app.jobs.uploads import Upload
from tasks_app.models import Database, Edit, Job, Suite
from tasks_app.progress import Report
from tasks_app.publishing import importing, reading
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.drafts import Drafts
from tasks_app.publishing.previews import Preview, preview_of

PREVIEW = "preview_import"
IMPORT = "import_suite"
SHOWN_EDITS = 20


class JobArguments(msgspec.Struct, frozen=True, kw_only=True):
    """A sheet's database is a stored one or a second upload. None leaves a choice to the file."""

    slug: str
    upload: Upload
    format: str | None = None
    database: int | Upload | None = None
    dialect: Dialect = "sqlite"
    columns: dict[str, str] = {}
    exact_golds: bool = False
    rubric: str | None = None
    max_attempts: int | None = None
    held_out: bool = False
    private: bool = False
    public_golds: bool = False
    entrants: tuple[int, ...] = ()
    strict: bool = False
    preview: int | None = None
    """For an import: the preview that was confirmed, and the two below."""
    drafts: str | None = None
    typos: tuple[str, ...] = ()

    @property
    def uploads(self) -> list[Upload]:
        return [file for file in (self.upload, self.database) if isinstance(file, Upload)]

    def queue(self) -> BuildQueue:
        return BuildQueue.of_import(self.slug)


def arguments_of(job: Job) -> JobArguments:
    return msgspec.convert(job.arguments, JobArguments)


def start_preview(arguments: JobArguments, by: User) -> Job:
    title = f"Preview the import of {arguments.upload.name}"
    return runner.start(PREVIEW, title, msgspec.to_builtins(arguments), by)


def confirmation_of(preview: Job) -> Job | None:
    later = Job.objects.filter(pk__gt=preview.pk)
    return later.filter(kind=IMPORT, arguments__preview=preview.pk).first()


def is_stale(preview: Job) -> bool:
    """Whether the suite or one of its drafts has been edited since.

    A large suite is too much to read for a page, so its history is asked. The import compares all.
    """
    slug, confirmation = arguments_of(preview).slug, confirmation_of(preview)
    if (suite := Suite.objects.filter(slug=slug).first()) and suite.is_large():
        was_refused = confirmation and confirmation.error == str(importing.refusal_of_stale(slug))
        return bool(was_refused) or _edits_since(preview).exists()
    return (preview.result or {}).get("drafts") not in (None, Drafts.of(slug).digest)


def _edits_since(job: Job) -> QuerySet[Edit]:
    return history.edits_within(arguments_of(job).slug).filter(made_at__gte=job.created_at)


@transaction.atomic
def confirm(preview: Job, by: User, typos: Collection[str] = ()) -> Job:
    """Confirming twice starts one import. `typos` are keys of the preview's rewordings."""
    Job.objects.select_for_update().get(pk=preview.pk)
    shown = msgspec.convert(preview.result, Preview)
    marked = tuple(reworded.slug for reworded in shown.rewordings if reworded.key in typos)
    arguments = replace(
        arguments_of(preview), preview=preview.pk, drafts=shown.drafts, typos=marked
    )
    title = f"Import {arguments.upload.name} as {arguments.slug}"
    return confirmation_of(preview) or runner.start(
        IMPORT, title, msgspec.to_builtins(arguments), by
    )


def discard(arguments: JobArguments) -> None:
    uploads.discard(arguments.uploads)
    arguments.queue().discard_if_small()


def preview_import(job: Job, report: Report) -> object:
    with _planned(job, report) as (plan, _):
        return msgspec.to_builtins(preview_of(plan))


def import_suite(job: Job, report: Report) -> object:
    with _planned(job, report) as (plan, staging):
        imported = importing.publish_plan(plan, staging)
    arguments = arguments_of(job)
    uploads.discard(arguments.uploads)
    arguments.queue().discard()
    return {
        "version": imported.version.pk,
        "new": imported.is_new,
        "skipped": msgspec.to_builtins(imported.skipped),
        "repaired": imported.repaired,
    }


@contextmanager
def _planned(job: Job, report: Report) -> Iterator[tuple[importing.ImportPlan, Store]]:
    """A refusal discards the upload, unless a new preview is all that it needs."""
    arguments = arguments_of(job)
    before = Drafts.of(arguments.slug)
    try:
        with files.staging() as staging:
            plan = importing.plan_import(
                _read(arguments, before, staging),
                staging,
                _options(arguments, job),
                before,
                strict=arguments.strict,
                report=report,
                queue=arguments.queue(),
            )
            if arguments.drafts not in (None, before.digest) and not plan.changes_nothing:
                raise importing.refusal_of_stale(arguments.slug)
            yield plan, staging
    except DraftsChanged:
        raise
    except InputError:
        discard(arguments)
        raise


def _read(arguments: JobArguments, before: Drafts, staging: Store) -> SuiteSpec:
    with ExitStack() as stack:
        path = stack.enter_context(uploads.opened(arguments.upload))
        spec = reading.read(
            path,
            staging,
            before,
            format=arguments.format,
            database=_database(arguments, stack),
            dialect=arguments.dialect,
            columns=arguments.columns,
            exact_golds=arguments.exact_golds,
            confined=True,
        )
    # A suite file that gives no name takes its folder's, which here is a temporary one.
    return replace(spec, name=arguments.slug) if spec.name == path.parent.name else spec


def _database(arguments: JobArguments, stack: ExitStack) -> Path | DatabaseSpec | None:
    if isinstance(arguments.database, Upload):
        return stack.enter_context(uploads.opened(arguments.database))
    if arguments.database is None:
        return None
    stored = Database.objects.filter(pk=arguments.database).first()
    if stored is None:
        raise InputError("The sheet's database was deleted. Nothing was imported.")
    return stored.spec


def _options(arguments: JobArguments, job: Job) -> importing.ImportOptions:
    return importing.ImportOptions(
        slug=arguments.slug,
        rubric=arguments.rubric,
        max_attempts=arguments.max_attempts,
        held_out=arguments.held_out,
        private=arguments.private,
        public_golds=arguments.public_golds,
        entrants=list(User.objects.filter(pk__in=arguments.entrants)),
        typos=arguments.typos,
        by=job.created_by,
        source=arguments.upload.name,
    )


def _previewed(job: Job) -> JobOutcome:
    arguments, confirmation = arguments_of(job), confirmation_of(job)
    was_imported = confirmation is not None and confirmation.status != Job.Status.FAILED
    is_held = _has_uploads(job)
    context = {
        "preview": msgspec.convert(job.result, Preview),
        "arguments": arguments,
        "confirmation": confirmation,
        "is_held": is_held,
        "is_stale": is_held and not was_imported and is_stale(job),
        "edits": _edits_since(job)[:SHOWN_EDITS],
    }
    message = "This preview was confirmed." if was_imported else "Nothing has been written."
    return JobOutcome(
        message, template="admin/workbench/parts/import_preview.html", context=context
    )


def _origin(job: Job) -> str:
    if (preview := arguments_of(job).preview) and _has_uploads(job):
        return admin_page("job_watch", preview)
    return f"{admin_page('suite_import')}?job={job.pk}"


def _has_uploads(job: Job) -> bool:
    return uploads.exist(arguments_of(job).uploads)


KINDS = [
    JobKind(PREVIEW, preview_import, _previewed, _origin, _has_uploads),
    JobKind(IMPORT, import_suite, publish_drafts.suite_published, _origin, _has_uploads),
]
