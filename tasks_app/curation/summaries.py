"""Figures about a suite version. It never changes, so each process works them out once."""

from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Avg, Count, Q

from referee.spec import TaskSpec
from referee.tasks.result import BuildResult
from referee.version import GENERATOR_VERSION
from tasks_app.curation import changes, weakening
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.snapshots import snapshot_of

SHOWN_TASKS = 15


@dataclass(frozen=True)
class VersionTotals:
    mean_strength: float
    with_warnings: int
    rebuildable: int
    """How many tasks an earlier generator built."""


@dataclass(frozen=True)
class Highlights:
    """The first few tasks of each kind."""

    task_changes: changes.TaskChanges
    changed: list[TaskVersion]
    doubtful: list[TaskVersion]
    weakest: list[TaskVersion]
    weaker: list[weakening.Weaker]


@lru_cache(maxsize=256)
def totals_of(version_id: int) -> VersionTotals:
    totals = TaskVersion.objects.filter(entries__version=version_id).aggregate(
        mean_strength=Avg("strength"),
        with_warnings=Count("pk", filter=Q(doubtful=True)),
        rebuildable=Count("pk", filter=Q(generator__lt=GENERATOR_VERSION)),
    )
    return VersionTotals(**totals)


@lru_cache(maxsize=8)
def highlights_of(version: SuiteVersion, previous: SuiteVersion | None) -> Highlights:
    tasks = TaskVersion.objects.filter(entries__version=version).defer("authored")
    compared = (previous, version) if previous else (None, None)
    task_changes = changes.of_tasks(*map(changes.published_hashes, compared))
    return Highlights(
        task_changes,
        changed=list(tasks.filter(slug__in=task_changes.changed[:SHOWN_TASKS])),
        doubtful=list(tasks.filter(doubtful=True).order_by("entries__position")[:SHOWN_TASKS]),
        weakest=list(tasks.filter(strength__lt=1).order_by("strength", "pk")[:SHOWN_TASKS]),
        weaker=_weaker(version, previous) if previous else [],
    )


def _weaker(version: SuiteVersion, previous: SuiteVersion) -> list[weakening.Weaker]:
    hashes = version.entries.values_list("task_version__slug", "task_version__content_hash")
    by_slug = snapshot_of(version.pk).by_slug

    def built(slug: str) -> tuple[TaskSpec, BuildResult]:
        return by_slug[slug].spec, by_slug[slug].build

    return weakening.of_suite(previous, dict(hashes), built)
