"""Publishing a suite's newest version again, with today's generator. No draft is read."""

from collections.abc import Iterator

from django.db import transaction
from msgspec.structs import replace

from referee.spec import Skipped, TaskSpec
from tasks_app import files
from tasks_app.models import Suite, SuiteVersion, Task, TaskVersion
from tasks_app.progress import Report
from tasks_app.publishing import versions
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.exporting import specs_of
from tasks_app.publishing.new_builds import Built, build, persist_files

_FIRST_WITH_TWO_STANDARDS = 3


def rebuild(old: SuiteVersion, report: Report) -> list[Skipped]:
    """Does nothing once the suite has a newer version.

    Returns the tasks that today's generator refuses. Each stays in the new version as it was
    built, so that the suite loses no task and its runs keep their ranks.
    """
    if not Suite.objects.filter(current=old).exists():
        return []
    with (queue := BuildQueue(f"rebuild-{old.pk}")).discarded_when_over():
        with files.staging() as staging:
            results = build(list(_specs_for_today(old)), staging, report, queue)
            persist_files([result for result in results if isinstance(result, Built)], staging)
        _record(old, results)
    return [result for result in results if isinstance(result, Skipped)]


def _specs_for_today(version: SuiteVersion) -> Iterator[TaskSpec]:
    had_one_standard = version.generator < _FIRST_WITH_TWO_STANDARDS
    for spec in specs_of(version):
        is_a_benchmarks = had_one_standard and spec.official and spec.kind == "read"
        yield replace(spec, exact_gold=False) if is_a_benchmarks else spec


@transaction.atomic
def _record(old: SuiteVersion, results: list[Built | Skipped]) -> None:
    suite = Suite.objects.select_for_update(no_key=True).get(pk=old.suite_id)
    if suite.current_id != old.pk:
        return
    published = TaskVersion.objects.filter(entries__version=old).order_by("entries__position")
    pairs = list(zip(published.only("task", "database", "content_hash"), results, strict=True))
    # The draft may be on another database by now, so these stand in for it.
    drafts = [
        Task(pk=task.task_id, database_id=task.database_id)
        for task, result in pairs
        if isinstance(result, Built)
    ]
    built = [result for result in results if isinstance(result, Built)]
    rebuilt = iter(versions.record_task_versions(drafts, built, None))
    tasks = [next(rebuilt) if isinstance(result, Built) else task for task, result in pairs]
    specs = [(result if isinstance(result, Built) else task).spec for task, result in pairs]
    versions.add_suite_version(suite, tasks, specs, scoring=old, by=None)
