"""Turning drafts into versions. Publishing what has not changed makes no new version."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from referee.errors import InputError
from referee.spec import Skipped, TaskSpec
from referee.version import GENERATOR_VERSION
from tasks_app import files
from tasks_app.models import Suite, SuiteEntry, SuiteVersion, Task, TaskVersion
from tasks_app.models.suite import SCORING_SETTINGS, ScoringSettings
from tasks_app.progress import Report, unreported
from tasks_app.publishing import sharing
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.new_builds import Built, build, persist_files
from tasks_app.queries import after_inserting, in_batches


def publish_tasks(
    tasks: Sequence[Task],
    by: User | None = None,
    report: Report = unreported,
    queue: BuildQueue | None = None,
) -> list[TaskVersion]:
    """All of them, or an InputError that names each one that cannot be published."""
    built = _build(tasks, report, queue)
    with transaction.atomic():
        return record_task_versions(tasks, built, by)


def publish_suite(
    suite: Suite,
    by: User | None = None,
    report: Report = unreported,
    queue: BuildQueue | None = None,
) -> SuiteVersion:
    """Publishes the suite's draft tasks too."""
    tasks = list(suite.drafts())
    check_tasks(suite, [task.spec for task in tasks], [task.pk for task in tasks])
    built = _build(tasks, report, queue)
    with transaction.atomic():
        return record_suite_version(suite, tasks, built, by)


def _build(tasks: Sequence[Task], report: Report, queue: BuildQueue | None) -> list[Built]:
    with files.staging() as staging:
        results = build([task.spec for task in tasks], staging, report, queue)
        refuse_skipped([result for result in results if isinstance(result, Skipped)], "published")
        built = [result for result in results if isinstance(result, Built)]
        persist_files(built, staging)
    return built


def refuse_skipped(skipped: Sequence[Skipped], action: str) -> None:
    if skipped:
        reasons = "; ".join(f"task {task.id}: {task.reason.rstrip('.')}" for task in skipped[:10])
        more = f"; and {len(skipped) - 10} more" if len(skipped) > 10 else ""
        raise InputError(f"{reasons}{more}. Nothing was {action}.")


def check_tasks(suite: Suite, specs: Sequence[TaskSpec], task_ids: Sequence[int]) -> None:
    if not specs:
        raise InputError(f"The suite {suite.slug} has no task to publish.")
    check_ids(suite, (spec.id for spec in specs))
    sharing.check_tasks(suite, [_identity(spec) for spec in specs], task_ids)


def check_ids(suite: Suite, slugs: Iterable[str]) -> None:
    for slug, count in Counter(slugs).most_common(1):
        if count > 1:
            raise InputError(
                f"{count} tasks in {suite.slug} have the id {slug}. Rename all but one."
            )


def record_task_versions(
    tasks: Sequence[Task], built: Sequence[Built], by: User | None
) -> list[TaskVersion]:
    newest: dict[int, TaskVersion] = {}
    for ids in in_batches(sorted(task.pk for task in tasks)):
        locked = Task.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
        list(locked.values_list("pk"))
        earlier = TaskVersion.objects.filter(task__in=ids).only("task", "number", "content_hash")
        newest |= {version.task_id: version for version in earlier.order_by("number")}
    versions, count = [], 0
    for batch in in_batches(zip(tasks, built, strict=True), 500):
        new = []
        for task, result in batch:
            version = newest.get(task.pk)
            if version is None or version.content_hash != result.content_hash:
                version = _new_version(task, result, version.number + 1 if version else 1, by)
                new.append(version)
            versions.append(version)
        for version in TaskVersion.objects.bulk_create(new):
            # Most of its memory. Django reads a deleted field again when it is asked for.
            del version.authored, version.built
        count += len(new)
    after_inserting(count, TaskVersion)
    return versions


def record_suite_version(
    suite: Suite, tasks: Sequence[Task], built: Sequence[Built], by: User | None
) -> SuiteVersion:
    """With the versions of its tasks."""
    suite.refresh_from_db(from_queryset=Suite.objects.select_for_update(no_key=True))
    task_versions = record_task_versions(tasks, built, by)
    fingerprint = fingerprint_of(suite, [task.content_hash for task in built])
    version = suite.current
    if version is None or version.fingerprint != fingerprint:
        specs = [task.spec for task in built]
        version = add_suite_version(suite, task_versions, specs, scoring=suite, by=by)
    sharing.check_last(suite)
    return version


def add_suite_version(
    suite: Suite,
    tasks: Sequence[TaskVersion],
    specs: Sequence[TaskSpec],
    *,
    scoring: ScoringSettings,
    by: User | None,
) -> SuiteVersion:
    """`specs` are those of the tasks. The caller holds the suite's lock."""
    version = suite.versions.create(
        number=suite.current.number + 1 if suite.current else 1,
        fingerprint=fingerprint_of(scoring, [task.content_hash for task in tasks]),
        generator=GENERATOR_VERSION,
        task_count=len(tasks),
        tasks_without_gold=sum(not spec.golds for spec in specs),
        postgres_tasks=sum(spec.database.dialect == "postgres" for spec in specs),
        tasks_without_exact_gold=sum(not spec.exact_gold for spec in specs),
        published_by=by,
        **_scoring(scoring),
    )
    for batch in in_batches(enumerate(tasks)):
        SuiteEntry.objects.bulk_create(
            SuiteEntry(version_id=version.pk, task_version_id=task.pk, position=at)
            for at, task in batch
        )
    after_inserting(len(tasks), SuiteEntry)
    suite.current = version
    suite.save(update_fields=["current"])
    return version


def fingerprint_of(suite: ScoringSettings, content_hashes: Sequence[str]) -> str:
    return _digest([_scoring(suite), content_hashes])


def _scoring(suite: ScoringSettings) -> dict[str, object]:
    return {name: getattr(suite, name) for name in SCORING_SETTINGS}


def _new_version(task: Task, built: Built, number: int, by: User | None) -> TaskVersion:
    spec = built.spec
    return TaskVersion(
        task=task,
        number=number,
        published_by=by,
        content_hash=built.content_hash,
        generator=GENERATOR_VERSION,
        identity=_identity(spec),
        authored=msgspec.to_builtins(spec),
        built=msgspec.to_builtins(built.result),
        slug=spec.id,
        question=spec.question,
        difficulty=spec.difficulty,
        split=spec.split,
        database_id=task.database_id,
        strength=built.result.strength,
        doubtful=bool(built.result.warnings),
    )


def _identity(spec: TaskSpec) -> str:
    return identity_of(spec.database.sha256, spec.question, spec.golds)


def identity_of(database: str, question: str, golds: Sequence[str]) -> str:
    """The same for every copy of a question. `database` is the file's digest."""
    return _digest([database, [text.casefold().split() for text in (question, *golds)]])


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
