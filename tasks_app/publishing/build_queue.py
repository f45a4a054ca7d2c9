"""Builds that are not published yet, kept so that no interruption loses them.

Each task to build has a TaskBuild row. Whoever builds some saves them in their rows every
few seconds. The process that publishes works through the rows, and idle workers take some by a
Celery task. It waits for none of them: what they have not finished, it builds itself.
"""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import msgspec
from celery import group, signature
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Max, QuerySet
from msgspec.structs import replace

from referee.errors import InputError
from referee.sandbox import SandboxPool
from referee.spec import Skipped, TaskSpec
from referee.store import Store
from referee.tasks.building import build_each, files_made
from referee.tasks.cache import LARGEST_ENTRY_BYTES, name_of, pack, unpack
from referee.tasks.result import BuildResult
from tasks_app import files, queries, queues, turns
from tasks_app.errors import DraftsChanged
from tasks_app.files import storage
from tasks_app.models import TaskBuild
from tasks_app.models.task import databases_of
from tasks_app.progress import Report

BuiltOrSkipped = BuildResult | Skipped

FOLDER = "builds"
CELERY_TASK = "sqlarena.help_to_build"
MOST_HELPERS = 32
AFTER_JOBS = 9
"""A priority. On Redis the lowest number goes first, and a job has 0."""
BATCH = 100
"""How many tasks a worker takes at a time. Its cores wait for the slowest at the end of each."""
BATCH_ALONE = 2000
SAVE_EVERY_S = 5
KEPT_ABOVE = 100

_SAVE = (
    f"UPDATE {TaskBuild._meta.db_table} SET status = %s, result = %s"
    " WHERE queue = %s AND content_hash = %s"
)
"""Through the ORM, saving a build that several wordings share takes longer than making it."""


def build_here(
    specs: Mapping[str, TaskSpec], pool: SandboxPool
) -> Generator[tuple[str, BuiltOrSkipped], None, None]:
    """Each task's key and result, in order. Closing it stops the builds that remain."""
    files.link(_databases_of(specs.values()), pool.store)
    with closing(build_each(list(specs.values()), pool)) as made:
        yield from zip(specs, made, strict=True)


@dataclass(frozen=True)
class BuildQueue:
    name: str

    @classmethod
    def of_import(cls, slug: str) -> Self:
        """All imports to a suite share one, so that a corrected file finds what was built."""
        return cls(f"suite-{slug}")

    def build(
        self, specs: Mapping[str, TaskSpec], pool: SandboxPool, report: Report
    ) -> dict[str, BuiltOrSkipped]:
        """Both mappings are by content hash. The results' files are then in the pool's store."""
        self._list(specs)
        if not settings.EMBEDDED and (batches := (self._waiting().count() - 1) // BATCH) > 0:
            self._upload_databases(specs.values(), pool.store)
            self._ask_for_help(min(batches, MOST_HELPERS))
        ours: dict[str, BuiltOrSkipped] = {}

        def build_batch(batch: Mapping[str, TaskSpec]) -> None:
            ours.update(self._build_batch(batch, pool, report, len(specs)))

        report(self._count_done(), len(specs))
        while batch := self._take(TaskBuild.Status.WAITING) or self._take(TaskBuild.Status.TAKEN):
            build_batch(batch)
        report(len(specs), len(specs))
        ours.update(
            self._load({digest: specs[digest] for digest in specs.keys() - ours.keys()}, pool.store)
        )
        build_batch({digest: spec for digest, spec in specs.items() if digest not in ours})
        return {digest: ours[digest] for digest in specs}

    def help(self) -> None:
        """Build tasks that nobody has taken, until there are none or a job is waiting."""
        if not self._waiting().exists():
            return
        report, total = turns.one_turn(), self._rows().count()
        try:
            with files.staging() as staging, SandboxPool(staging, settings.LIMITS) as pool:
                while batch := self._take(TaskBuild.Status.WAITING):
                    self._download_databases(batch.values(), staging)
                    self._build_batch(batch, pool, report, total)
        except turns.TurnOver:
            self._ask_for_help(1)

    @contextmanager
    def discarded_when_over(self) -> Iterator[None]:
        """After success or a refusal. An interruption keeps the builds for the next try."""
        try:
            yield
        except DraftsChanged:
            raise
        except InputError:
            self.discard_if_small()
            raise
        self.discard()

    def discard_if_small(self) -> None:
        """Hours of builds are not lost to one bad task, or to a mistyped path."""
        if self._count_done() <= KEPT_ABOVE:
            self.discard()

    def discard(self) -> None:
        if self._rows().delete()[0]:
            storage.delete_folder(self._path())

    def _rows(self) -> QuerySet[TaskBuild]:
        return TaskBuild.objects.filter(queue=self.name)

    def _waiting(self) -> QuerySet[TaskBuild]:
        return self._rows().filter(status=TaskBuild.Status.WAITING)

    def _count_done(self) -> int:
        return self._rows().filter(status=TaskBuild.Status.DONE).count()

    def _path(self, *parts: str) -> str:
        return "/".join([FOLDER, self.name, *parts])

    def _list(self, specs: Mapping[str, TaskSpec]) -> None:
        """Those on one database follow each other, so that few workers need to read it."""
        listed = set(self._rows().values_list("content_hash", flat=True))
        if listed.isdisjoint(specs):
            self.discard()
        for dropped in queries.in_batches(listed - specs.keys()):
            self._rows().filter(content_hash__in=dropped).delete()
        new = [digest for digest in specs if digest not in listed]
        new.sort(key=lambda digest: specs[digest].database.sha256)
        rows = (
            TaskBuild(queue=self.name, content_hash=each, authored=_to_build(specs[each]))
            for each in new
        )
        for some in queries.in_batches(rows, 500):
            TaskBuild.objects.bulk_create(some, ignore_conflicts=True)
        queries.after_inserting(len(new), TaskBuild)

    @transaction.atomic
    def _take(self, status: str) -> dict[str, TaskSpec]:
        rows = self._rows().filter(status=status).select_for_update(skip_locked=True)
        # Another's batch is worked through from its end, in small parts, so that the two meet.
        order, size = ("pk", BATCH) if status == TaskBuild.Status.WAITING else ("-pk", BATCH // 4)
        size = BATCH_ALONE if settings.EMBEDDED else max(size, 1)
        batch = dict(rows.order_by(order).values_list("content_hash", "authored")[:size])
        self._rows().filter(content_hash__in=batch).update(status=TaskBuild.Status.TAKEN)
        return msgspec.convert(batch, dict[str, TaskSpec])

    def _build_batch(
        self, batch: Mapping[str, TaskSpec], pool: SandboxPool, report: Report, total: int
    ) -> dict[str, BuiltOrSkipped]:
        """What an error leaves unbuilt waits again."""
        results: dict[str, BuiltOrSkipped] = {}
        unsaved: dict[str, BuiltOrSkipped] = {}
        done, saved_at = self._count_done(), time.monotonic()
        try:
            with closing(build_here(batch, pool)) as made:
                for digest, result in made:
                    results[digest] = unsaved[digest] = result
                    if time.monotonic() - saved_at > SAVE_EVERY_S:
                        self._save(unsaved, pool.store)
                        unsaved, saved_at = {}, time.monotonic()
                    report(min(done + len(results), total), total)
        finally:
            if unsaved:
                self._save(unsaved, pool.store)
            for some in queries.in_batches(batch.keys() - results.keys()):
                unbuilt = self._rows().filter(content_hash__in=some, status=TaskBuild.Status.TAKEN)
                unbuilt.update(status=TaskBuild.Status.WAITING)
        return results

    def _save(self, results: Mapping[str, BuiltOrSkipped], staging: Store) -> None:
        # In one order, so that two workers who built the same tasks cannot deadlock.
        rows = [
            (TaskBuild.Status.DONE, _packed(digest, results[digest], staging), self.name, digest)
            for digest in sorted(results)
        ]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(_SAVE, rows)

    def _load(
        self, specs: Mapping[str, TaskSpec], staging: Store
    ) -> Iterator[tuple[str, BuiltOrSkipped]]:
        """What others built, unless it is damaged or was built under other limits."""
        for some in queries.in_batches(specs, BATCH):
            rows = self._rows().filter(content_hash__in=some)
            for digest, entry in rows.values_list("content_hash", "result"):
                found = unpack(name_of(digest, settings.LIMITS), bytes(entry), BuildResult, staging)
                if isinstance(found, InputError):
                    yield digest, Skipped(specs[digest].id, str(found))
                elif found:
                    yield digest, found

    def _ask_for_help(self, workers: int) -> None:
        helper = signature(CELERY_TASK, (self.name,), priority=AFTER_JOBS)
        queues.send_slow(group(helper.clone() for _ in range(workers)))

    def _upload_databases(self, specs: Iterable[TaskSpec], staging: Store) -> None:
        """An import's databases are not in the store until it is published."""
        for digest in _databases_of(specs):
            if staging.has(digest) and not storage.exists(name := self._path(digest[:2], digest)):
                with staging.path(digest).open("rb") as file:
                    storage.save(name, file)

    def _download_databases(self, specs: Iterable[TaskSpec], staging: Store) -> None:
        for digest in _databases_of(specs):
            if not staging.has(digest) and storage.exists(name := self._path(digest[:2], digest)):
                storage.download(name, staging.folder / "draft")
                staging.move_in(staging.folder / "draft")


def _packed(digest: str, result: BuiltOrSkipped, staging: Store) -> bytes:
    built = InputError(result.reason) if isinstance(result, Skipped) else result
    entry = pack(name_of(digest, settings.LIMITS), built, files_made(built, staging))
    return entry if len(entry) <= LARGEST_ENTRY_BYTES else b""


def _to_build(spec: TaskSpec) -> object:
    """Without the DDL, which is most of a task's size. A build reads the database's file."""
    return msgspec.to_builtins(replace(spec, database=replace(spec.database, ddl="")))


def _databases_of(specs: Iterable[TaskSpec]) -> set[str]:
    return {digest for spec in specs for digest in databases_of(spec)}


def begun_before(moment: datetime) -> list[BuildQueue]:
    """Those that have had no task added since."""
    newest = TaskBuild.objects.values("queue").annotate(at=Max("created_at"))
    return [BuildQueue(row["queue"]) for row in newest.filter(at__lt=moment)]
