"""The slow half of publishing: answer keys and hidden databases. It publishes nothing."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import msgspec
from django.conf import settings

from referee.sandbox import SandboxPool
from referee.spec import Skipped, TaskSpec
from referee.store import DamagedFile, Store
from referee.tasks.hashing import content_hash
from referee.tasks.result import BuildResult
from tasks_app import files
from tasks_app.models import TaskVersion
from tasks_app.models.task import databases_of, files_of
from tasks_app.progress import Report, unreported
from tasks_app.publishing.build_queue import BuildQueue, BuiltOrSkipped, build_here
from tasks_app.queries import in_batches


@dataclass(frozen=True, slots=True)
class Built:
    spec: TaskSpec
    content_hash: str
    result: BuildResult
    repairs: bool = False
    """It was published before, and one of its stored files is missing or damaged."""


def build(
    specs: Sequence[TaskSpec],
    staging: Store,
    report: Report = unreported,
    queue: BuildQueue | None = None,
) -> list[Built | Skipped]:
    """Content that was published before, under any name, is built again only to repair it."""
    hashes = [content_hash(spec) for spec in specs]
    published = published_results(hashes)
    is_sound = cache(files.is_sound)
    unbuilt, damaged = {}, set()
    for digest, spec in zip(hashes, specs, strict=True):
        if digest not in published:
            unbuilt[digest] = spec
        elif lost := {file for file in files_of(spec, published[digest]) if not is_sound(file)}:
            damaged.add(digest)
            if not (lost <= databases_of(spec) and all(map(staging.has, lost))):
                unbuilt[digest] = spec

    build_all = queue.build if queue else _build_unsaved
    with SandboxPool(staging, settings.LIMITS) as pool:
        results: dict[str, BuiltOrSkipped] = {**published, **build_all(unbuilt, pool, report)}
    outcomes: list[Built | Skipped] = []
    for digest, spec in zip(hashes, specs, strict=True):
        result = results[digest]
        if digest in damaged and getattr(result, "key", None) != published[digest].key:
            raise DamagedFile(
                f"A stored file of task {spec.id} is damaged, and building it again gives another. "
                "`sqlarena check_store` names it: copy it from a backup."
            )
        if isinstance(result, Skipped):
            outcomes.append(result)
        else:
            outcomes.append(Built(spec, digest, result, repairs=digest in damaged))
    return outcomes


def published_results(hashes: Sequence[str]) -> dict[str, BuildResult]:
    return {
        digest: msgspec.convert(built, BuildResult)
        for batch in in_batches(hashes)
        for digest, built in TaskVersion.objects.filter(content_hash__in=batch).values_list(
            "content_hash", "built"
        )
    }


def persist_files(built: Sequence[Built], staging: Store) -> None:
    digests = {digest for task in built for digest in files_of(task.spec, task.result)}
    files.persist((digest for digest in digests if staging.path(digest).exists()), staging)


def _build_unsaved(
    specs: Mapping[str, TaskSpec], pool: SandboxPool, report: Report
) -> dict[str, BuiltOrSkipped]:
    results = {}
    with closing(build_here(specs, pool)) as made:
        for digest, result in made:
            results[digest] = result
            report(len(results), len(specs))
    return results
