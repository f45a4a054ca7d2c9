"""What the workbench's first page shows."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from tasks_app.curation.summaries import VersionTotals, totals_of
from tasks_app.models import Job, Suite, Task, TaskVersion

SHOWN_SUITES = 30
SHOWN_OTHERS = 6
RECENT_TASKS = 500


def overview_for(user: User) -> dict[str, Any]:
    """The values are lazy, and the template reads only those that the user may view."""
    return {
        "suites": _suites,
        "drafts": _drafts,
        "jobs": Job.objects.defer("arguments", "result").order_by("-pk")[:SHOWN_OTHERS],
        "user": user,
    }


def _drafts() -> QuerySet[Task]:
    """Only among those edited last: to find none among all tasks would take reading them all."""
    latest = Task.objects.order_by("-updated_at")
    recent = list(latest.values_list("pk", flat=True)[:RECENT_TASKS])
    published = TaskVersion.objects.filter(task__in=recent).values_list("task", flat=True)
    drafts = latest.filter(pk__in=set(recent).difference(published))
    return drafts.prefetch_related("database", "suites")[:SHOWN_OTHERS]


def _suites() -> list[tuple[Suite, VersionTotals | None]]:
    suites = Suite.objects.select_related("current__suite")[:SHOWN_SUITES]
    return [(suite, totals_of(suite.current_id) if suite.current_id else None) for suite in suites]
