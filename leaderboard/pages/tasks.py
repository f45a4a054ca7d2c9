"""A suite's tasks, and one task with how each entry did on it."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from episodes.protocols.catalogue import task_card
from leaderboard import access
from leaderboard.health import reports
from leaderboard.outlines import Outline, outlines
from leaderboard.pages.refusals import explains_refusals, member, refusals_on
from leaderboard.pages.searching import matcher
from leaderboard.pages.sorting import Sorting
from leaderboard.scores import by_task
from leaderboard.scores.boards import Entry
from referee.spec import Difficulty
from tasks_app.models import SuiteVersion
from tasks_app.snapshots import find_version, snapshot_of

PAGE_SIZE = 100
_DIFFICULTIES = [difficulty.value for difficulty in Difficulty]


_HEADINGS = {
    "position": "Task",
    "solve_rate": "Solve rate",
    "difficulty": "Difficulty",
    "database": "Database",
    "strength": "Strength",
    "warnings": "Warnings",
}
_OUTLINED: dict[str, Callable[[Outline], Any]] = {
    "difficulty": lambda task: _DIFFICULTIES.index(task.difficulty),
    "database": lambda task: task.database.casefold(),
    "strength": lambda task: task.strength,
    "warnings": lambda task: -len(task.warnings),
}


class ReportForm(forms.Form):
    reason = forms.CharField(
        label="What is wrong with it?",
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Curators read this, with your name. A second report replaces your first.",
    )


@require_safe
@explains_refusals
def task_list(request: HttpRequest, reference: str) -> HttpResponse:
    version = find_version(access.suites_with_readable_tasks(request.user), reference)
    entries = by_task.readable_entries(request.user, version)
    query = request.GET.get("q", "")
    sorting = Sorting.chosen(request.GET.get("sort", ""), _HEADINGS, default="position")
    positions = _positions(version, entries, query.strip(), sorting)
    page = Paginator(positions, PAGE_SIZE).get_page(request.GET.get("page"))
    tasks, rates = snapshot_of(version.pk).tasks_at(page), by_task.solve_rates(entries, page)
    context = {
        "version": version,
        "suite": version.suite,
        "query": query,
        "sort": sorting,
        "headings": [sorting.heading(key, text, True) for key, text in _HEADINGS.items()],
        "page": page,
        "rows": zip(tasks, rates, strict=True),
    }
    return render(request, "pages/suites/tasks.html", context)


def _positions(
    version: SuiteVersion, entries: Sequence[Entry], query: str, sorting: Sorting
) -> Sequence[int]:
    """Of the tasks that the query finds, in order. Only a search or a sort reads every task."""
    positions: Sequence[int] = range(version.task_count)
    values: dict[int, Any] = {}
    if query or sorting.key in _OUTLINED:
        value = _OUTLINED.get(sorting.key, attrgetter("position"))
        matches = matcher(query)
        values = {task.position: value(task) for task in outlines(version) if matches(_text(task))}
        positions = list(values)
    if sorting.key == "position":
        return positions[::-1] if sorting.descending else positions
    if sorting.key == "solve_rate":
        values = dict(zip(positions, by_task.solve_rates(entries, positions), strict=True))
    return sorting.apply(positions, values.get)


def _text(task: Outline) -> str:
    return " ".join((task.slug, task.question, task.database, task.difficulty, *task.warnings))


@require_http_methods(["GET", "HEAD", "POST"])
@explains_refusals
def task(request: HttpRequest, reference: str, task_id: str) -> HttpResponse:
    """A POST reports the task as wrong."""
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    version = find_version(access.suites_with_readable_tasks(request.user), reference)
    snapshot = snapshot_of(version.pk)
    task = snapshot.named(task_id)
    form = ReportForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            reports.report(task, member(request), form.cleaned_data["reason"])
            messages.success(request, "Thank you. Your report has reached the curators.")
            return redirect("task", reference, task_id)
    entries = by_task.readable_entries(request.user, version)
    context = {
        "version": version,
        "suite": version.suite,
        "task": task,
        "card": task_card(snapshot, task),
        "public_golds": access.may_see_golds(request.user, version),
        "results": by_task.results_on(task, version, entries),
        "form": form,
    }
    return render(request, "pages/suites/task.html", context)
