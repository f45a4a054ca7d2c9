from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern

from leaderboard.models import Board
from leaderboard.regrades import regrading
from leaderboard.scores import boards
from tasks_app.admin.base import M, ReadOnly, curator, watch
from tasks_app.admin.filters import SuiteFilter
from tasks_app.models import SuiteVersion


class VersionResults(ReadOnly[M]):
    """A page for each suite version, on a proxy of it."""

    fields = ["number"]
    list_display = ["__str__", "task_count", "run_count", "ranked_count", "published_at"]
    list_filter = [("suite", SuiteFilter)]
    list_select_related = ["suite"]
    search_fields = ["suite__slug", "suite__name"]
    ordering = ["suite__slug", "-number"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        ranked = Count("runs", filter=Q(runs__ranked=True))
        return super().get_queryset(request).annotate(run_count=Count("runs"), ranked_count=ranked)

    @admin.display(description="runs", ordering="run_count")
    def run_count(self, version: Any) -> Any:
        return version.run_count

    @admin.display(description="ranked", ordering="ranked_count")
    def ranked_count(self, version: Any) -> Any:
        return version.ranked_count


@admin.register(Board)
class BoardAdmin(VersionResults[Board]):
    change_form_template = "admin/workbench/board.html"

    def details(self, request: HttpRequest, record: Board) -> dict[str, Any]:
        mode = request.GET.get("mode", "")
        return {
            "title": f"Leaderboard of {record}",
            "board": boards.board_of(record, mode),
            "mode": mode,
            "versions": Board.objects.filter(suite=record.suite)
            .select_related("suite")
            .order_by("-number"),
        }

    def pages(self) -> list[URLPattern]:
        return [self.page("<int:pk>/regrade/", self.regrade_view, "episodes.add_run")]

    def regrade_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(SuiteVersion, pk=pk)
        if job := regrading.job_under_way(version):
            return watch(job)
        if request.method == "POST":
            return watch(regrading.start(version, curator(request)))
        plan = regrading.plan(version)
        return self.show(request, "regrade", title=f"Regrade onto {version}", plan=plan)
