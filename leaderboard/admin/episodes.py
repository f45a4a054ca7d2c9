from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator

from episodes.models import Episode, Run, Step, Usage
from leaderboard.admin.cursor_paging import CursorPaged
from leaderboard.runs import transcripts
from referee.compare.display.shown import legible
from referee.types import Verdict
from tasks_app.admin.base import ReadOnly
from tasks_app.models import Suite, SuiteVersion, TaskVersion
from tasks_app.templatetags.workbench import badge, link

EXPLORED = "explored"


class SuiteFilter(admin.SimpleListFilter):
    title = parameter_name = "suite"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(Suite.objects.exclude(current=None).values_list("slug", "slug"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Episode]) -> QuerySet[Episode]:
        if not self.value():
            return queryset
        versions = SuiteVersion.objects.filter(suite__slug=self.value())
        return queryset.filter(suite_version__in=_ids(versions))


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("practice", "Practice"), ("run", "In a run")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Episode]) -> QuerySet[Episode]:
        kind = self.value()
        return queryset.filter(run__isnull=kind == "practice") if kind else queryset


class VerdictFilter(admin.SimpleListFilter):
    title = parameter_name = "verdict"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(word, word.replace("_", " ")) for word in (*Verdict, EXPLORED)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Step]) -> QuerySet[Step]:
        word = self.value()
        return queryset.filter(verdict=word.replace(EXPLORED, "")) if word else queryset


@admin.register(Episode)
class EpisodeAdmin(CursorPaged[Episode]):
    change_form_template = "admin/workbench/episode.html"
    fields = ["created_at"]
    list_display = ["created_at", "task_name", "suite", "player", "step_count", "result", "best"]
    list_filter = [SuiteFilter, KindFilter]
    # Joins would let the planner start from a small table, and then sort every episode.
    list_select_related = ()
    search_fields = ["id"]
    search_help_text = "The whole id of an episode, a run or a task; or a model's or user's name."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Episode]:
        return (
            super()
            .get_queryset(request)
            .prefetch_related(
                "owner",
                "run",
                "suite_version__suite",
                Prefetch("task_version", TaskVersion.objects.defer("authored", "built")),
                Prefetch(
                    "steps",
                    Step.objects.defer("sql", "details_json", "trace_json").order_by("number"),
                ),
            )
        )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Episode], search_term: str
    ) -> tuple[QuerySet[Episode], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        if id := as_uuid(term):
            return queryset.filter(Q(pk=id) | Q(run=id)), False
        return queryset.filter(
            Q(task_version__in=_ids(TaskVersion.objects.filter(slug=term)))
            | Q(run__in=_ids(Run.objects.filter(model__iexact=term)))
            | Q(owner__in=_ids(User.objects.filter(username=term)))
        ), False

    @admin.display(description="task")
    def task_name(self, episode: Episode) -> str:
        return link(episode.task_version)

    def suite(self, episode: Episode) -> str:
        return str(episode.suite_version)

    def player(self, episode: Episode) -> str:
        if episode.run:
            return link(episode.run, episode.run.model)
        return f"{episode.owner or 'anonymous'}, practising"

    @admin.display(description="steps")
    def step_count(self, episode: Episode) -> int:
        return len(episode.steps.all())

    @admin.display(description="last verdict")
    def result(self, episode: Episode) -> str:
        verdicts = [step.verdict for step in episode.steps.all() if step.verdict]
        return badge(verdicts[-1]) if verdicts else "-"

    @admin.display(description="best reward")
    def best(self, episode: Episode) -> str:
        rewards = [step.reward for step in episode.steps.all() if step.verdict]
        return f"{max(rewards):.3f}" if rewards else "-"

    def details(self, request: HttpRequest, record: Episode) -> dict[str, Any]:
        transcript = transcripts.transcript_of(record)
        return {"title": f"Episode on {record.task_version}", "transcript": transcript}


@admin.register(Step)
class StepAdmin(CursorPaged[Step]):
    change_form_template = "admin/workbench/step.html"
    fields = ["created_at"]
    list_display = ["created_at", "place", "query", "result", "earned"]
    list_filter = [VerdictFilter]
    list_select_related = ()
    search_fields = ["sql"]
    search_help_text = "Some of the SQL, or the whole id of an episode or a run."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Step]:
        tasks = Prefetch("episode__task_version", TaskVersion.objects.defer("authored", "built"))
        return super().get_queryset(request).defer("details_json").prefetch_related(tasks)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Step], search_term: str
    ) -> tuple[QuerySet[Step], bool]:
        term = search_term.strip()
        if id := as_uuid(term):
            return queryset.filter(episode__in=Episode.objects.filter(Q(pk=id) | Q(run=id))), False
        return queryset.filter(sql__icontains=term) if term else queryset, False

    @admin.display(description="episode")
    def place(self, step: Step) -> str:
        return link(step.episode, f"{step.episode.task_version}, step {step.number}")

    @admin.display(description="SQL")
    def query(self, step: Step) -> str:
        text = Truncator(legible(step.sql[:200])).chars(160)
        return format_html('<span class="sql"><code>{}</code></span>', text)

    @admin.display(description="verdict")
    def result(self, step: Step) -> str:
        return badge(step.verdict or EXPLORED)

    @admin.display(description="reward")
    def earned(self, step: Step) -> str:
        return f"{step.reward:.3f}"

    def details(self, request: HttpRequest, record: Step) -> dict[str, Any]:
        return {
            "title": f"Step {record.number} on {record.episode.task_version}",
            "step": transcripts.record_of(record),
        }


@admin.register(Usage)
class UsageAdmin(ReadOnly[Usage]):
    list_display = ["caller", "spent", "window_end"]
    search_fields = ["caller"]


def as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def _ids(records: QuerySet[Any]) -> list[Any]:
    """Given a list, unlike a subquery, the database can stop at once or use an index."""
    return list(records.values_list("pk", flat=True))
