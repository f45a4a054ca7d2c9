from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html
from django.utils.text import Truncator

from referee.errors import InputError
from tasks_app import queries
from tasks_app.admin.base import curator, part, problems, watch
from tasks_app.admin.editing import DraftAdmin
from tasks_app.admin.filters import DatabaseFilter, InSuiteFilter
from tasks_app.admin.forms.tasks import PickSuiteForm, TaskForm, TrialForm, UnsavedTaskForm
from tasks_app.curation import changes, membership, trials, typos
from tasks_app.errors import DraftsChanged
from tasks_app.jobs import counterexamples, publish_drafts
from tasks_app.models import Job, SuiteTask, Task, TaskVersion
from tasks_app.templatetags.workbench import (
    admin_url,
    badge,
    link,
    percent,
    whereabouts,
    with_aside,
)

FEW_FOUND = 1000


def _main_fields(*after_question: str) -> Any:
    first = ("slug", "database", "difficulty")
    return None, {"fields": [first, "question", *after_question, "kind", "golds", "exact_gold"]}


def _folded(title: str, *fields: Any) -> Any:
    return title, {"fields": fields, "classes": ["collapse"]}


class StateFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("draft", "Never published"),
            ("doubtful", "Has warnings"),
            ("weak", "Under 80% strong"),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Task]) -> QuerySet[Task]:
        later = TaskVersion.objects.filter(task=OuterRef("task"), number__gt=OuterRef("number"))
        newest = TaskVersion.objects.filter(~Exists(later), task=OuterRef("pk"))
        conditions = {
            "draft": ~Exists(TaskVersion.objects.filter(task=OuterRef("pk"))),
            "doubtful": Exists(newest.filter(doubtful=True)),
            "weak": Exists(newest.filter(strength__lt=0.8)),
        }
        condition = conditions.get(self.value() or "")
        return queryset if condition is None else queryset.filter(condition)


@admin.register(Task)
class TaskAdmin(DraftAdmin[Task]):
    form = TaskForm
    change_form_template = "admin/workbench/task.html"
    fieldsets = [
        _main_fields(),
        _folded("Hint, repair and labels", "hint", "broken_query", "blind", ("split", "tags")),
        _folded(
            "Comparing results", "ordered", "column_order", "duplicates", "decimals", "official"
        ),
        _folded("Limits and clock", "max_attempts", "timeout_s", "clock"),
        _folded("Hand-written hidden databases", "hidden_databases"),
    ]
    autocomplete_fields = ["hidden_databases"]
    list_display = ["slug", "asks", "state", "strength"]
    list_filter = [StateFilter, InSuiteFilter, "difficulty", ("database", DatabaseFilter)]
    search_fields = ["slug", "question", "golds"]
    search_help_text = "In ids, questions and golds."
    ordering = ["-pk"]
    actions = ["publish", "add_to_suite"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        versions = TaskVersion.objects.defer("authored", "built").order_by("-number")
        related = ("database", "hidden_databases", "suites", Prefetch("versions", versions))
        return super().get_queryset(request).prefetch_related(*related)

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        is_ours = lookup == InSuiteFilter.parameter_name
        return is_ours or super().lookup_allowed(lookup, value, request)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Task], search_term: str
    ) -> tuple[QuerySet[Task], bool]:
        """Django reads every task to count the matches, and again to list them."""
        found, repeats = super().get_search_results(request, queryset, search_term)
        if search_term:
            ids = list(found.order_by().values_list("pk", flat=True)[: FEW_FOUND + 1])
            if len(ids) <= FEW_FOUND:
                return queryset.filter(pk__in=ids), False
        return found, repeats

    def get_fieldsets(self, request: HttpRequest, obj: Task | None = None) -> Any:
        if not (obj and _newest(obj) and self.has_change_permission(request, obj)):
            return self.fieldsets
        return [_main_fields("typo"), *self.fieldsets[1:]]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.is_relation:
            # A database is added by a job, which Django's pop-up cannot wait for.
            field.widget = field.widget.widget
            field.queryset = field.queryset.order_by("name", "pk")  # type: ignore[attr-defined]
        return field

    @admin.display(description="question", ordering="question")
    def asks(self, task: Task) -> str:
        return with_aside(
            Truncator(task.question).chars(140),
            f"{task.difficulty.capitalize()}, {whereabouts(task)}",
        )

    def state(self, task: Task) -> str:
        if not (newest := _newest(task)):
            return badge("draft")
        state = changes.state_of(task, newest)
        return format_html("{}&nbsp;{}", badge(state), link(newest, f"v{newest.number}"))

    def strength(self, task: Task) -> str:
        if not (newest := _newest(task)):
            return "-"
        doubt = badge("doubtful") if newest.doubtful else ""
        return format_html("{}&nbsp;{}", percent(newest.strength), doubt)

    def has_delete_permission(self, request: HttpRequest, obj: Task | None = None) -> bool:
        return not (obj and _newest(obj)) and super().has_delete_permission(request, obj)

    def delete_model(self, request: HttpRequest, obj: Task) -> None:
        self.delete_queryset(request, Task.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Task]) -> None:
        # A filter by suite would match nothing once the tasks have left it.
        tasks = Task.objects.filter(pk__in=list(queryset.values_list("pk", flat=True)))
        membership.remove(SuiteTask.objects.filter(task__in=tasks), curator(request))
        tasks.delete()

    def has_arrange_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("tasks_app.change_suite")

    @admin.action(description="Publish the selected tasks", permissions=["publish"])
    def publish(self, request: HttpRequest, tasks: QuerySet[Task]) -> HttpResponse:
        ids = list(tasks.values_list("pk", flat=True))
        return watch(publish_drafts.start_tasks(ids, curator(request)))

    @admin.action(description="Add the selected tasks to a suite", permissions=["arrange"])
    def add_to_suite(self, request: HttpRequest, tasks: QuerySet[Task]) -> HttpResponse:
        form = PickSuiteForm(request.POST if "suite" in request.POST else None, tasks)
        if form.is_valid():
            suite = form.cleaned_data["suite"]
            try:
                added = membership.add(suite, tasks, curator(request))
            except InputError as error:
                form.add_error("suite", str(error))
            else:
                messages.success(
                    request, f"Tasks added: {added}. Agents get them once you publish."
                )
                return redirect(admin_url(suite))
        context = {
            "form": form,
            "count": tasks.count(),
            "selected": request.POST.getlist(ACTION_CHECKBOX_NAME),
        }
        return self.show(request, "pick_suite", title="Add to a suite", **context)

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: dict[str, Any] | None = None,
    ) -> HttpResponse:
        context = {"trial_form": TrialForm(), **(extra_context or {})}
        return super().changeform_view(request, object_id, form_url, context)

    def details(self, request: HttpRequest, record: Task) -> dict[str, Any]:
        # After a refused save, `record` holds what was typed.
        saved = Task.objects.get(pk=record.pk)
        newest, suites = _newest(record), list(saved.suites.all())
        return {
            "newest": newest,
            "state": newest and changes.state_of(saved, newest),
            "edits": changes.of_task(newest.spec, saved.spec) if newest else [],
            "suites": suites,
            "rewordings": typos.in_task(saved),
            "trial_form": TrialForm(initial={"rubric": suites[0].rubric} if suites else {}),
        }

    @transaction.atomic
    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        """The same new task, sent twice, is added once."""
        if not change:
            queries.lock(f"task {obj.slug}")
        if twin := form.twin():
            if twin.spec != form.spec():
                raise DraftsChanged(f"{obj} was added while it was being saved.")
            obj.pk = twin.pk
        else:
            super().save_model(request, obj, form, change)

    def after_saving(self, request: HttpRequest, record: Task) -> HttpResponse | None:
        if sql := request.POST.get("_refute"):
            return watch(counterexamples.start(record, sql, curator(request)))
        if "_accept" in request.POST:
            words = f"It is now a gold of the draft. {publish_drafts.when_played(record.pk)}"
            messages.success(request, words)
            return redirect(admin_url(record))
        if "_add_hidden" in request.POST:
            messages.success(request, f"Your edits to the task {record} were saved as a draft.")
            return redirect("admin:tasks_app_database_add_hidden", record.pk)
        return super().after_saving(request, record)

    def start_publishing(self, record: Task, by: User) -> Job:
        return publish_drafts.start_tasks([record.pk], by)

    def pages(self) -> list[URLPattern]:
        needs = "tasks_app.change_task"
        return [
            self.page("try/", self.try_view, needs),
            self.page("prove/", self.prove_view, needs),
        ]

    def try_view(self, request: HttpRequest) -> HttpResponse:
        task, trial = UnsavedTaskForm(request.POST), TrialForm(request.POST)
        if not (task.is_valid() and trial.is_valid()):
            return problems(request, task, trial)
        try:
            spec, sent = task.spec(), trial.cleaned_data
            return part(request, "trial", trial=trials.try_draft(spec, **sent), spec=spec, **sent)
        except InputError as error:
            return part(request, "problems", problems=[error])

    def prove_view(self, request: HttpRequest) -> HttpResponse:
        task = UnsavedTaskForm(request.POST)
        if not task.is_valid():
            return problems(request, task)
        try:
            spec = task.spec()
            return part(request, "proof", spec=spec, build=trials.build_draft(spec))
        except InputError as error:
            return part(request, "problems", problems=[error])


def _newest(task: Task) -> TaskVersion | None:
    return max(task.versions.all(), key=lambda version: version.number, default=None)
