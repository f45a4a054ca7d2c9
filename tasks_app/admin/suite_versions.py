import io
import zipfile
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.text import Truncator

from referee.errors import InputError
from referee.formats import write_sheet, write_suite
from referee.spec import SuiteSpec
from tasks_app import files
from tasks_app.admin.base import ReadOnly
from tasks_app.admin.filters import SuiteFilter
from tasks_app.curation import changes, summaries
from tasks_app.models import SuiteEntry, SuiteVersion
from tasks_app.publishing.exporting import as_a_sheet, exportable
from tasks_app.templatetags.workbench import admin_url, badge, link, percent

MOST_EXPORTED = 20_000
"""An export is made in the web process's memory."""


@admin.register(SuiteVersion)
class SuiteVersionAdmin(ReadOnly[SuiteVersion]):
    change_form_template = "admin/workbench/suite_version.html"
    list_display = ["__str__", "task_count", "rubric", "digest", "published_by", "published_at"]
    list_filter = [("suite", SuiteFilter)]
    list_select_related = ["suite", "published_by"]
    search_fields = ["suite__slug", "fingerprint__startswith"]
    ordering = ["-pk"]

    @admin.display(description="fingerprint")
    def digest(self, version: SuiteVersion) -> str:
        return version.fingerprint[:12]

    def details(self, request: HttpRequest, record: SuiteVersion) -> dict[str, Any]:
        previous = record.suite.versions.filter(number=record.number - 1).first()
        totals = summaries.totals_of(record.pk)
        return {
            **vars(summaries.highlights_of(record, previous)),
            "previous": previous,
            "changes": changes.of_scoring(previous, record) if previous else [],
            "totals": totals,
            "rebuilt": previous
            and summaries.totals_of(previous.pk).rebuildable - totals.rebuildable,
        }

    def pages(self) -> list[URLPattern]:
        return [self.page("<int:pk>/export.<slug:format>", self.export_view)]

    def export_view(self, request: HttpRequest, pk: int, format: str) -> HttpResponseBase:
        version = get_object_or_404(SuiteVersion, pk=pk)
        if format not in ("zip", "csv", "jsonl"):
            raise Http404("A suite is exported as zip, csv or jsonl.")
        try:
            if version.task_count > MOST_EXPORTED:
                raise InputError(
                    f"A suite of over {MOST_EXPORTED:,} tasks is exported on the server, "
                    f"by the command: sqlarena export_suite {version} PATH"
                )
            spec = exportable(version)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(admin_url(version))
        name = f"{version.suite.slug}-{version.number}.{format}"
        file = _zipped(spec) if format == "zip" else _sheet(spec, format)
        return FileResponse(file, as_attachment=True, filename=name)


def _zipped(spec: SuiteSpec) -> IO[bytes]:
    """Not compressed: a sparse database could then swell past what an import accepts."""
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with files.local().scratch() as scratch, zipfile.ZipFile(file, "w") as archive:
        write_suite(spec, files.local(), Path(scratch))
        for path in sorted(Path(scratch).rglob("*")):
            archive.write(path, path.relative_to(scratch))
    file.seek(0)
    return file


def _sheet(spec: SuiteSpec, format: str) -> IO[bytes]:
    text = io.StringIO(newline="")
    write_sheet(as_a_sheet(spec), text, format=format)
    return io.BytesIO(text.getvalue().encode())


@admin.register(SuiteEntry)
class SuiteEntryAdmin(ReadOnly[SuiteEntry]):
    """The full list of a suite version's tasks, reached from its page."""

    list_display = ["task", "asks", "strength", "warnings", "version"]
    list_display_links = None
    list_filter = ["task_version__doubtful", "task_version__difficulty"]
    list_select_related = ["task_version", "version__suite"]
    search_fields = ["task_version__slug", "task_version__question"]
    ordering = ["-version", "position"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SuiteEntry]:
        return super().get_queryset(request).defer("task_version__authored", "task_version__built")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(ordering="position")
    def task(self, entry: SuiteEntry) -> str:
        return link(entry.task_version)

    @admin.display(description="question")
    def asks(self, entry: SuiteEntry) -> str:
        return Truncator(entry.task_version.question).chars(140)

    @admin.display(ordering="task_version__strength")
    def strength(self, entry: SuiteEntry) -> str:
        return percent(entry.task_version.strength)

    def warnings(self, entry: SuiteEntry) -> str:
        return badge("doubtful") if entry.task_version.doubtful else ""
