"""Which of a suite version's tasks share a gold."""

from functools import lru_cache

from referee.rules.statistics import Clusters, gold_key
from tasks_app.models import SuiteEntry, SuiteVersion


def clusters_of(version: SuiteVersion) -> Clusters:
    return _clusters(version.pk, version.fingerprint)


@lru_cache(maxsize=64)
def _clusters(version_id: int, fingerprint: str) -> Clusters:
    """The fingerprint is in the cache's key because a deleted version's id can be used again."""
    entries = SuiteEntry.objects.filter(version=version_id).order_by("position")
    golds = entries.values_list("task_version__database__sha256", "task_version__authored__golds")
    return Clusters.of(gold_key(*row) for row in golds.iterator())
