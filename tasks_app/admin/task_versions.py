from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils.text import Truncator

from referee.errors import InputError
from tasks_app.admin.base import ReadOnly, part, problems
from tasks_app.admin.forms.tasks import TrialForm
from tasks_app.curation import browsing, changes, trials, weakening
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.templatetags.workbench import badge, percent


@admin.register(TaskVersion)
class TaskVersionAdmin(ReadOnly[TaskVersion]):
    change_form_template = "admin/workbench/task_version.html"
    list_display = ["version", "asks", "strong", "warnings", "published_by", "published_at"]
    list_filter = ["doubtful", "difficulty"]
    list_select_related = ["published_by"]
    search_fields = ["slug", "question", "content_hash__startswith"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[TaskVersion]:
        return super().get_queryset(request).defer("authored", "built")

    @admin.display(ordering="slug")
    def version(self, version: TaskVersion) -> str:
        return str(version)

    @admin.display(description="question")
    def asks(self, version: TaskVersion) -> str:
        return Truncator(version.question).chars(120)

    @admin.display(description="strength", ordering="strength")
    def strong(self, version: TaskVersion) -> str:
        return percent(version.strength)

    @admin.display(ordering="doubtful")
    def warnings(self, version: TaskVersion) -> str:
        return badge("doubtful") if version.doubtful else ""

    def details(self, request: HttpRequest, record: TaskVersion) -> dict[str, Any]:
        versions = record.task.versions.defer("authored", "built").order_by("number")
        previous = versions.filter(number=record.number - 1).first()
        holders = SuiteVersion.objects.filter(entries__task_version=record)
        suites = list(holders.select_related("suite").order_by("-pk"))
        by_hand = {database.sha256: database.name for database in record.spec.hidden_databases}
        return {
            "versions": versions,
            "previous": previous,
            "changes": changes.of_task(previous.spec, record.spec) if previous else [],
            "weaker": previous and list(weakening.of_task(previous, record.spec, record.build)),
            "typo": previous
            and previous.question != record.question
            and record.task.typos.filter(after=record.question).last(),
            "suites": suites,
            "hidden": [by_hand.get(digest) for digest in record.build.hidden],
            "trial_form": TrialForm(initial={"rubric": suites[0].rubric} if suites else {}),
        }

    def pages(self) -> list[URLPattern]:
        return [
            self.page("<int:pk>/try/", self.try_view),
            self.page("<int:pk>/hidden/<int:number>/", self.hidden_view),
        ]

    def try_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version, form = get_object_or_404(TaskVersion, pk=pk), TrialForm(request.POST)
        if not form.is_valid():
            return problems(request, form)
        try:
            return part(request, "trial", trial=trials.try_version(version, **form.cleaned_data))
        except InputError as error:
            return part(request, "problems", problems=[error])

    def hidden_view(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        version = get_object_or_404(TaskVersion, pk=pk)
        spec, hidden = version.spec, version.build.hidden
        if not 1 <= number <= len(hidden):
            raise Http404(f"{version} has no hidden database {number}.")
        digest = hidden[number - 1]
        results = browsing.run(
            digest, spec.golds, clock=spec.clock, timeout_s=spec.timeout_s, kind=spec.kind
        )
        return self.show(
            request,
            "hidden_database",
            title=f"Hidden database {number} of {version}",
            original=version,
            golds=zip(spec.golds, results, strict=True),
            samples=browsing.samples(digest, settings.LIMITS.shown_rows),
        )
