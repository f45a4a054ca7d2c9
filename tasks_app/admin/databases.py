from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern

from tasks_app.admin.base import curator, failed_job, part, problems, watch
from tasks_app.admin.editing import Editable
from tasks_app.admin.forms.databases import DatabaseForm, GenerateForm, QueryForm, UploadForm
from tasks_app.admin.forms.tasks import CHOOSE_WRITE
from tasks_app.curation import browsing
from tasks_app.jobs import databases, generating, uploads
from tasks_app.models import Database, Task
from tasks_app.queries import count_of


@admin.register(Database)
class DatabaseAdmin(Editable[Database]):
    form = DatabaseForm
    change_form_template = "admin/workbench/database.html"
    fields = ["name", "invariants"]
    list_display = ["name", "dialect", "file_size", "task_count", "digest", "created_at"]
    search_fields = ["name", "sha256__startswith"]
    ordering = ["name", "pk"]
    list_per_page = 50
    also_kept_by = ("hidden_in",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Database]:
        tasks = Task.objects.filter(database=OuterRef("pk"))
        return super().get_queryset(request).annotate(task_count=count_of(tasks, "database"))

    @admin.display(description="size", ordering="size")
    def file_size(self, database: Database) -> str:
        return filesizeformat(database.size)

    @admin.display(description="tasks", ordering="task_count")
    def task_count(self, database: Any) -> Any:
        return database.task_count

    @admin.display(description="SHA-256")
    def digest(self, database: Database) -> str:
        return database.sha256[:12]

    def has_delete_permission(self, request: HttpRequest, obj: Database | None = None) -> bool:
        is_used = obj and any(
            tasks.exists() for tasks in (obj.tasks, obj.task_versions, obj.hidden_in)
        )
        return not is_used and super().has_delete_permission(request, obj)

    def save_of_deleted(self, request: HttpRequest) -> HttpResponse:
        """A database cannot be added again from this form, so the text is given back to copy."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        typed = [
            text
            for name, texts in request.POST.lists()
            for text in texts
            if text and (name == "invariants" or name.startswith("note_"))
        ]
        return self.show(request, "deleted", title="This database was deleted", typed=typed)

    def pages(self) -> list[URLPattern]:
        return [
            self.page("<int:pk>/query/", self.query_view),
            self.page("<int:pk>/schema/", self.schema_view),
            self.page(
                "<int:pk>/generate/",
                self.generate_view,
                "tasks_app.add_task",
                "tasks_app.add_suite",
            ),
            self.page(
                "add/hidden-in/<int:task_pk>/",
                self.add_hidden_view,
                "tasks_app.add_database",
                "tasks_app.change_task",
            ),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return self._upload(request, "Add a database")

    def add_hidden_view(self, request: HttpRequest, task_pk: int) -> HttpResponse:
        if request.method == "POST" and not Task.objects.filter(pk=task_pk).exists():
            typed = [request.POST.get("script", "")]
            return self.show(request, "deleted", title="This task was deleted", typed=typed)
        task = get_object_or_404(Task, pk=task_pk)
        return self._upload(request, f"Add a hidden database to {task}", task)

    def _upload(self, request: HttpRequest, title: str, task: Task | None = None) -> HttpResponse:
        initial = {"name": databases.hidden_name(task)} if task else {}
        if job := failed_job(request, databases.KIND):
            failed = databases.arguments_of(job)
            initial = {"name": failed.name, "script": "" if failed.uploads else str(failed.source)}
        form = UploadForm(request.POST or None, request.FILES or None, initial=initial)
        if task:
            del form.fields["dialect"]
        if not form.is_valid():
            context = {"form": form, "task": task, "cpu_s": settings.LIMITS.cpu_s}
            return self.show(request, "database_upload", title=title, **context)
        data = form.cleaned_data
        source = data["script"] or uploads.save_upload(data["file"])
        arguments = databases.JobArguments(
            data["name"], source, task.pk if task else None, data.get("dialect", "sqlite")
        )
        return watch(databases.start(arguments, curator(request)))

    def generate_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        database = get_object_or_404(Database, pk=pk)
        job = failed_job(request, generating.KIND)
        form = GenerateForm(request.POST or None, initial=job.arguments if job else {})
        if not form.is_valid():
            return self.show(request, "generate", title=f"Generate tasks on {database}", form=form)
        arguments = generating.JobArguments(database=pk, **form.cleaned_data)
        return watch(generating.start(arguments, curator(request)))

    def query_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        database = get_object_or_404(Database, pk=pk)
        form = QueryForm(request.POST)
        if not form.is_valid():
            return problems(request, form)
        sql, is_gold = form.cleaned_data.pop("sql"), form.cleaned_data["kind"] == "read"
        [shown] = browsing.run(database.sha256, [sql], **form.cleaned_data)
        if shown.error and is_gold and browsing.is_write(database.sha256, sql):
            return part(request, "problems", problems=[f"This gold {CHOOSE_WRITE}"])
        return part(request, "rows", shown=shown)

    def schema_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        database = get_object_or_404(Database, pk=pk)
        tables = [
            (table, [(c, database.notes.get(f"{table.name}.{c.name}")) for c in table.columns])
            for table in browsing.tables(database.sha256)
        ]
        return part(request, "schema", database=database, tables=tables)
