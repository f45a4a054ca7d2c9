"""The job that composes tasks from a database, as the drafts of a new suite."""

from typing import Literal

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from referee.errors import InputError
from referee.spec import SuiteSpec
from tasks_app import files, queries
from tasks_app.curation import history
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind, JobOutcome, admin_page
from tasks_app.models import Database, Job, Suite
from tasks_app.progress import Report
from tasks_app.publishing import drafts

KIND = "generate_tasks"
MOST_TASKS = 200
"""Few, since this job cannot give way to another and go on later."""


class JobArguments(msgspec.Struct, frozen=True, kw_only=True):
    database: int
    slug: str
    count: int
    kind: Literal["read", "repair", "write"]
    seed: str


def arguments_of(job: Job) -> JobArguments:
    return msgspec.convert(job.arguments, JobArguments)


def start(arguments: JobArguments, by: User) -> Job:
    title = f"Generate tasks for {arguments.slug}"
    return runner.start(KIND, title, msgspec.to_builtins(arguments), by)


def generate(job: Job, report: Report) -> object:
    # Every process imports this module, and sqlglot is slow to import.
    from referee.synthesis.suites import generate_suite

    if job.result:
        return job.result
    arguments = arguments_of(job)
    database = Database.objects.filter(pk=arguments.database).first()
    if database is None:
        raise InputError("The database was deleted. Nothing was generated.")
    with files.staging() as staging, files.sandbox(staging) as sandbox:
        files.link([database.sha256], staging)
        spec = generate_suite(
            sandbox, database.spec, arguments.count, arguments.seed, arguments.kind, report
        )
    return _save(spec, arguments.slug, job)


@transaction.atomic
def _save(spec: SuiteSpec, slug: str, job: Job) -> object:
    """The job's result is stored with the drafts, so that another try finds its work done."""
    queries.lock(f"import {slug}")
    if Suite.objects.filter(slug=slug).exists():
        raise InputError(f"There is a suite {slug} already. Nothing was saved.")
    suite = Suite.objects.create(slug=slug, name=spec.name[:100], description=spec.description)
    drafts.save(suite, drafts.Drafts({}, {}), spec.tasks, job.created_by, "Generated")
    history.edit_of(suite, [], job.created_by, "Generated").save()
    result = {"suite": suite.pk, "tasks": len(spec.tasks)}
    Job.objects.filter(pk=job.pk).update(result=result)
    return result


def _outcome(job: Job) -> JobOutcome:
    result, arguments = job.result or {}, arguments_of(job)
    message = (
        f"Generated {result['tasks']} of {arguments.count} tasks with the seed {arguments.seed}. "
        "They are drafts: review them, then publish the suite."
    )
    return JobOutcome(message, admin_page("suite_change", result["suite"]))


def _origin(job: Job) -> str:
    return f"{admin_page('database_generate', job.arguments['database'])}?job={job.pk}"


KINDS = [JobKind(KIND, generate, _outcome, _origin, resumes=False)]
