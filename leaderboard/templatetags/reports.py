"""Readers' open reports, for the admin's first page."""

from typing import Any

from django import template
from django.db.models import F

from leaderboard.health.reports import open_reports
from leaderboard.models import Report
from tasks_app.models import SuiteVersion

register = template.Library()


@register.inclusion_tag("admin/workbench/parts/reports.html")
def open_reports_table() -> dict[str, Any]:
    """A row for each task of each suite's newest version, the last reported first."""
    reported = Report.objects.filter(dismissed=False).values("task_version__task")
    versions = SuiteVersion.objects.filter(
        pk=F("suite__current"), entries__task_version__task__in=reported
    )
    rows = [
        (reports, version, task_pk)
        for version in versions.select_related("suite").distinct()
        for task_pk, reports in open_reports(version).items()
    ]
    return {"rows": sorted(rows, key=lambda row: row[0][0].reported_at, reverse=True)}
