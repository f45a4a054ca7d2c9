"""The jobs that publish drafts."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.utils.text import get_text_list

from referee.errors import InputError
from tasks_app.curation import typos, weakening
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind, JobOutcome, admin_page
from tasks_app.models import Job, Suite, SuiteVersion, Task, TaskVersion
from tasks_app.progress import Report
from tasks_app.publishing import versions as publishing
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.queries import in_batches

TASKS = "publish_tasks"
SUITE = "publish_suite"


def start_tasks(ids: Sequence[int], by: User) -> Job:
    which = f"the task {Task.objects.get(pk=ids[0])}" if len(ids) == 1 else f"{len(ids):,} tasks"
    return runner.start(TASKS, f"Publish {which}", {"tasks": list(ids)}, by)


def start_suite(suite: Suite, by: User) -> Job:
    return runner.start(SUITE, f"Publish the suite {suite.slug}", {"suite": suite.pk}, by)


def publish_tasks(job: Job, report: Report) -> dict[str, object]:
    drafts = Task.objects.prefetch_related("database", "hidden_databases").order_by("pk")
    batches = in_batches(sorted(job.arguments["tasks"]))
    tasks = [task for batch in batches for task in drafts.filter(pk__in=batch)]
    if not tasks:
        raise InputError("The tasks were deleted. Nothing was published.")
    with (queue := BuildQueue(f"job-{job.pk}")).discarded_when_over():
        versions = publishing.publish_tasks(tasks, job.created_by, report, queue)
    new = sum(version.published_at >= job.created_at for version in versions)
    weaker = _weaker(v for v in versions if v.published_at >= job.created_at and v.number > 1)
    return {"versions": [version.pk for version in versions], "new": new, "weaker": weaker}


def _weaker(versions: Iterable[TaskVersion]) -> list[weakening.Weaker]:
    return [
        weaker
        for version in versions
        for before in TaskVersion.objects.filter(task=version.task_id, number=version.number - 1)
        for weaker in weakening.of_task(before, version.spec, version.build)
    ]


def publish_suite(job: Job, report: Report) -> dict[str, object]:
    suite = Suite.objects.filter(pk=job.arguments["suite"]).first()
    if suite is None:
        raise InputError("The suite was deleted. Nothing was published.")
    with (queue := BuildQueue(f"drafts-{suite.pk}")).discarded_when_over():
        version = publishing.publish_suite(suite, job.created_by, report, queue)
    return {"version": version.pk, "new": version.published_at >= job.created_at}


def when_played(task_id: int) -> str:
    """Tells a curator what is still to be published before agents play a task's changes."""
    slugs = list(Suite.objects.filter(tasks=task_id).values_list("slug", flat=True))
    if not slugs:
        return "No agent plays the task until it is in a published suite."
    suites = f"suite {slugs[0]}" if len(slugs) == 1 else f"suites {get_text_list(slugs, 'and')}"
    return f"It counts once you publish the {suites}."


def _tasks_published(job: Job) -> JobOutcome:
    result = job.result or {}
    ids, new = result["versions"], result["new"]
    if len(ids) > 1:
        message = f"Published {new} new versions; {len(ids) - new} tasks had not changed."
        template = "admin/workbench/parts/weaker.html" if result.get("weaker") else ""
        context = {"weaker": result.get("weaker")}
        return JobOutcome(message, admin_page("taskversion_changelist"), template, context)
    version = TaskVersion.objects.get(pk=ids[0])
    message = f"{_published(version, new)} {when_played(version.task_id) if new else ''}"
    if typos.in_task(version.task):
        message += " Its question is reworded, so runs that are regraded onto it will be unranked."
    return JobOutcome(message.strip(), admin_page("taskversion_change", version.pk))


def _tasks_origin(job: Job) -> str:
    ids = job.arguments["tasks"]
    return admin_page("task_change", ids[0]) if len(ids) == 1 else admin_page("task_changelist")


def suite_published(job: Job) -> JobOutcome:
    result = job.result or {}
    version = SuiteVersion.objects.get(pk=result["version"])
    message, url = _published(version, result["new"]), admin_page("suiteversion_change", version.pk)
    if repaired := result.get("repaired"):
        message += f" The damaged stored files of {repaired} tasks were replaced."
    if skipped := result.get("skipped"):
        return JobOutcome(message, url, "admin/workbench/parts/skipped.html", {"skipped": skipped})
    return JobOutcome(message, url)


def _suite_origin(job: Job) -> str:
    return admin_page("suite_change", job.arguments["suite"])


def _published(version: SuiteVersion | TaskVersion, is_new: bool) -> str:
    return f"Published {version}." if is_new else f"Nothing has changed since {version}."


KINDS = [
    JobKind(TASKS, publish_tasks, _tasks_published, _tasks_origin),
    JobKind(SUITE, publish_suite, suite_published, _suite_origin),
]
