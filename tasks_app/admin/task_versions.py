from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.decorators import method_decorator
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from referee.errors import InputError
from tasks_app import files
from tasks_app.admin.base import ReadOnly, curator, part, problems, watch
from tasks_app.admin.forms.tasks import TrialForm
from tasks_app.curation import browsing, changes, corrections, trials, weakening
from tasks_app.jobs import counterexamples, publish_drafts
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.templatetags.workbench import admin_url, badge, percent, whereabouts, with_aside


@admin.register(TaskVersion)
class TaskVersionAdmin(ReadOnly[TaskVersion]):
    change_form_template = "admin/workbench/task_version.html"
    list_display = ["version", "asks", "strong", "warnings", "published_by", "published_at"]
    list_filter = ["doubtful", "difficulty"]
    list_select_related = ["published_by"]
    search_fields = ["slug", "question", "content_hash__startswith"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[TaskVersion]:
        versions = super().get_queryset(request).defer("authored", "built")
        return versions.prefetch_related("task__database", "task__suites")

    @admin.display(ordering="slug")
    def version(self, version: TaskVersion) -> str:
        return str(version)

    @admin.display(description="question")
    def asks(self, version: TaskVersion) -> str:
        return with_aside(Truncator(version.question).chars(120), whereabouts(version.task))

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
            self.page("<int:pk>/accept/", self.accept_view, "tasks_app.change_task"),
            self.page(
                "<int:pk>/refute/",
                self.refute_view,
                "tasks_app.change_task",
                "tasks_app.add_database",
            ),
            self.page("<int:pk>/hidden/<int:number>/", self.hidden_view),
        ]

    def try_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version, form = get_object_or_404(TaskVersion, pk=pk), TrialForm(request.POST)
        if not form.is_valid():
            return problems(request, form)
        try:
            trial = trials.try_version(version, **form.cleaned_data)
        except InputError as error:
            return part(request, "problems", problems=[error])
        sql = form.cleaned_data["sql"]
        return part(request, "trial", trial=trial, version=version, spec=version.spec, sql=sql)

    @method_decorator(require_POST)
    def accept_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(TaskVersion, pk=pk)
        try:
            draft = corrections.accept(version, request.POST.get("_accept", ""), curator(request))
        except InputError as error:
            messages.error(request, str(error))
            return redirect(admin_url(version))
        messages.success(
            request, f"It is now a gold of the draft. {publish_drafts.when_played(draft.pk)}"
        )
        return redirect(admin_url(draft))

    @method_decorator(require_POST)
    def refute_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(TaskVersion, pk=pk)
        try:
            draft = corrections.draft_of(version)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(admin_url(version))
        return watch(
            counterexamples.start(draft, request.POST.get("_refute", ""), curator(request))
        )

    def hidden_view(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        version = get_object_or_404(TaskVersion, pk=pk)
        spec, hidden = version.spec, version.build.hidden
        if not 1 <= number <= len(hidden):
            raise Http404(f"{version} has no hidden database {number}.")
        digest = hidden[number - 1]
        files.fetch_key(version.build.key)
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
