from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet
from django.forms import CheckboxInput, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from referee.errors import InputError
from referee.formats import zips
from tasks_app.admin.base import curator, failed_job, watch
from tasks_app.admin.deleting import Deletable
from tasks_app.admin.editing import DraftAdmin
from tasks_app.admin.filters import SuiteFilter
from tasks_app.admin.forms.imports import ImportForm
from tasks_app.admin.forms.suites import SuiteForm
from tasks_app.curation import changes, history, membership, opening, summaries
from tasks_app.jobs import imports, publish_drafts
from tasks_app.models import Job, Suite, SuiteTask
from tasks_app.publishing import sharing
from tasks_app.queries import count_of, is_pk
from tasks_app.templatetags.workbench import access, admin_url, badge, link

TO_IMPORT = [
    f"tasks_app.{codename}"
    for codename in ("add_suite", "change_suite", "add_task", "change_task", "add_suiteversion")
]


@admin.register(Suite)
class SuiteAdmin(DraftAdmin[Suite]):
    form = SuiteForm
    change_form_template = "admin/workbench/suite.html"
    change_list_template = "admin/workbench/suites.html"
    fieldsets = [
        (None, {"fields": [("name", "slug"), "description", "chosen", ("rubric", "max_attempts")]}),
        (
            "Who may play",
            {"fields": ["held_out", "private", "public_golds", "entrants", "run_quota"]},
        ),
        ("Source", {"fields": ["credit", "official", "source_length"], "classes": ["collapse"]}),
    ]
    list_display = ["name", "slug", "task_count", "rubric", "access", "published"]
    list_filter = ["held_out", "private"]
    list_select_related = ["current"]
    search_fields = ["name", "slug"]
    ordering = ["slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Suite]:
        places = SuiteTask.objects.filter(suite=OuterRef("pk"))
        return super().get_queryset(request).annotate(task_count=count_of(places, "suite"))

    @admin.display(description="tasks", ordering="task_count")
    def task_count(self, suite: Any) -> Any:
        return suite.task_count

    def access(self, suite: Suite) -> str:
        return access(suite)

    def published(self, suite: Suite) -> str:
        return link(suite.current, f"v{suite.current.number}") if suite.current else badge("draft")

    def get_readonly_fields(self, request: HttpRequest, obj: Suite | None = None) -> list[str]:
        """Agents and papers name a published suite by its slug."""
        return ["slug"] if obj and obj.current_id else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Suite | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_fieldsets(self, request: HttpRequest, obj: Suite | None = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ["name", "slug", "rubric", "max_attempts", "held_out"]})]
        if obj and obj.is_large():
            first = [("name", "slug"), "description", ("rubric", "max_attempts")]
            return [(None, {"fields": first}), *self.fieldsets[1:]]
        return self.fieldsets

    def has_delete_permission(self, request: HttpRequest, obj: Suite | None = None) -> bool:
        return not (obj and obj.current_id) and super().has_delete_permission(request, obj)

    def save_record(self, record: Suite, form: ModelForm[Suite], change: bool) -> None:
        # Only the form's fields: a job may have published a version since the record was read.
        edited = [field.name for field in record._meta.fields if field.name in form.fields]
        record.save(update_fields=edited if change else None)

    def response_change(self, request: HttpRequest, obj: Suite) -> HttpResponse:
        is_ticked = partial(CheckboxInput().value_from_datadict, request.POST, request.FILES)
        unticked = [name for name in _restrictions_of(obj) if not is_ticked(name)]
        if not unticked:
            return super().response_change(request, obj)
        messages.info(request, "Your other edits were saved as a draft. The suite is not open yet.")
        return redirect(
            reverse("admin:tasks_app_suite_open", args=[obj.pk], query={"lift": unticked})
        )

    def details(self, request: HttpRequest, record: Suite) -> dict[str, Any]:
        saved = Suite.objects.get(pk=record.pk)
        is_large = saved.is_large()
        return {
            "saved": saved,
            "is_large": is_large,
            "versions": saved.versions.select_related("published_by").order_by("-number"),
            "task_changes": not is_large
            and changes.of_tasks(
                changes.published_hashes(saved.current), changes.draft_hashes(saved)
            ),
            "changes": changes.of_scoring(saved.current, saved) if saved.current else [],
            "rebuilt": saved.current_id and summaries.totals_of(saved.current_id).rebuildable,
        }

    def start_publishing(self, record: Suite, by: User) -> Job:
        return publish_drafts.start_suite(record, by)

    def pages(self) -> list[URLPattern]:
        return [
            self.page("import/", self.import_view, *TO_IMPORT),
            self.page("import/<int:job_pk>/", self.decide_import_view, *TO_IMPORT),
            self.page("<int:pk>/open/", self.open_view, "tasks_app.change_suite"),
        ]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        job = failed_job(request, imports.PREVIEW, imports.IMPORT)
        initial = ImportForm.initial_for(imports.arguments_of(job)) if job else {}
        form = ImportForm(request.POST or None, request.FILES or None, initial=initial)
        if form.is_valid():
            return watch(imports.start_preview(form.save_uploads(), curator(request)))
        return self.show(request, "import", title="Import a suite", form=form, zips=zips)

    @method_decorator(require_POST)
    def decide_import_view(self, request: HttpRequest, job_pk: int) -> HttpResponse:
        previews = Job.objects.filter(kind=imports.PREVIEW, status=Job.Status.DONE)
        preview = get_object_or_404(previews, pk=job_pk)
        arguments, confirmation = imports.arguments_of(preview), imports.confirmation_of(preview)
        if confirmation and confirmation.status != Job.Status.FAILED:
            return watch(confirmation)
        if "discard" in request.POST:
            imports.discard(arguments)
            messages.info(request, "The upload was discarded. Nothing was imported.")
            return redirect("admin:tasks_app_suite_changelist")
        if "again" in request.POST:
            return watch(imports.start_preview(arguments, curator(request)))
        if imports.is_stale(preview):
            messages.error(request, "Nothing was imported: this preview is out of date.")
            return watch(preview)
        return watch(imports.confirm(preview, curator(request), request.POST.getlist("typos")))

    def open_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        suite = get_object_or_404(Suite, pk=pk)
        asked = (request.POST if request.method == "POST" else request.GET).getlist("lift")
        lifted = [name for name in _restrictions_of(suite) if name in asked]
        if not lifted:
            return redirect(admin_url(suite))
        tasks = list(suite.places.values_list("task", flat=True))
        context = {
            "title": f"Open {suite.slug}?",
            "original": suite,
            "lifted": lifted,
            "disclosed": sharing.disclosed_by(Suite(pk=pk), tasks),
        }
        if request.method != "POST":
            return self.show(request, "open_suite", **context)
        try:
            opening.lift(suite, lifted, curator(request))
        except InputError as error:
            return self.show(request, "open_suite", problems=[error], **context)
        was = " or ".join(name.replace("_", " ") for name in lifted)
        messages.success(request, f"The suite {suite.slug} is no longer {was}.")
        return redirect(admin_url(suite))


def _restrictions_of(suite: Suite) -> list[str]:
    return [name for name in opening.RESTRICTIONS if getattr(suite, name)]


@admin.register(SuiteTask)
class SuiteTaskAdmin(Deletable[SuiteTask]):
    """Where a suite's tasks are put in order. They are chosen on the suite's own page."""

    fields = ["suite", "task", "position"]
    readonly_fields = ["suite", "task"]
    list_display = ["task", "task__question", "suite__slug", "position"]
    list_editable = ["position"]
    list_filter = [("suite", SuiteFilter)]
    list_select_related = ["task", "suite"]
    search_fields = ["task__slug", "task__question"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Only the positions that were typed over are saved, so an old page undoes no others."""
        return super().formfield_for_dbfield(db_field, request, show_hidden_initial=True, **kwargs)

    def save_model(self, request: HttpRequest, obj: SuiteTask, form: Any, change: bool) -> None:
        if form.has_changed():
            obj.save()

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        rows = [str(pk) for name, pk in request.POST.items() if name.endswith("-id")]
        with _reordering(request, rows if "_save" in request.POST else []):
            return super().changelist_view(request, *args, **kwargs)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        with _reordering(request, [object_id] if request.method == "POST" else []):
            return super().change_view(request, object_id, *args, **kwargs)

    def delete_model(self, request: HttpRequest, obj: SuiteTask) -> None:
        self.delete_queryset(request, SuiteTask.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[SuiteTask]) -> None:
        membership.remove(queryset, curator(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False


@contextmanager
def _reordering(request: HttpRequest, rows: list[str]) -> Iterator[None]:
    """One edit in each suite's history, however many rows move: an edit lists all its tasks."""
    places = SuiteTask.objects.filter(pk__in=list(filter(is_pk, rows)))
    with ExitStack() as recordings:
        for suite in Suite.objects.filter(pk__in=places.values("suite")):
            recordings.enter_context(history.recording(suite, curator(request), "Reordered"))
        yield
