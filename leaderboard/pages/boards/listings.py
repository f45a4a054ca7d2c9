"""The list of boards, and one model's or one owner's entries across them."""

from collections.abc import Callable

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from episodes.models import Run
from episodes.models.run import RunQuerySet
from leaderboard import access
from leaderboard.entries import names
from leaderboard.pages.searching import matcher
from leaderboard.scores.boards import Board, Entry, board_of
from tasks_app.models import Suite, SuiteVersion
from tasks_app.roles import Visitor


@require_safe
def leaderboards(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/boards/list.html", {"suites": suites_with_runs(request.user)})


@require_safe
def entries(request: HttpRequest) -> HttpResponse:
    model, owner = " ".join(request.GET.get("model", "").split()), request.GET.get("owner", "")
    query = request.GET.get("q", "").strip()
    matches = matcher(query)

    def wanted(by: str, *called: str) -> bool:
        return owner in ("", by) and any(
            names.key(model) in ("", name) and matches(name) for name in map(names.key, called)
        )

    runs = _on_boards(request.user)
    runs = runs.filter(owner__username=owner.replace("\0", "")) if owner else runs
    found = _entries(runs, wanted) if model or owner or query else []
    context = {"model": model, "owner": owner, "query": query, "entries": found}
    return render(request, "pages/boards/entries.html", context)


def suites_with_runs(user: Visitor) -> list[tuple[Suite, int]]:
    """Each with the number of ranked runs on its newest version."""
    suites = Suite.objects.visible_to(user).select_related("current")
    newest = _on_boards(user).filter(suite_version__in=suites.values("current"))
    runs = dict(newest.values_list("suite_version").annotate(Count("pk")))
    return [(suite, runs.get(suite.current_id, 0)) for suite in suites]


def _on_boards(user: Visitor) -> RunQuerySet:
    return access.readable_runs(user).filter(
        ranked=True,
        status=Run.Status.FINISHED,
        suite_version__suite__in=Suite.objects.visible_to(user),
    )


def _entries(runs: RunQuerySet, wanted: Callable[..., bool]) -> list[tuple[Board, Entry]]:
    """Those `wanted` by their owner and names, each on the newest version that has it."""
    renamed = names.old_names(Run.objects.filter(ranked=True, owner__in=runs.values("owner")))
    rows = runs.values_list("pk", "regraded_from", "suite_version", "owner__username", "model")
    ids = {on for pk, played, on, by, name in rows if wanted(by, name, *renamed[played or pk])}
    versions = SuiteVersion.objects.filter(pk__in=ids).select_related("suite")
    found: dict[object, tuple[Board, Entry]] = {}
    for board in map(board_of, versions.order_by("suite__slug", "-number")):
        for entry in board.entries:
            if wanted(entry.owner, entry.model, *entry.former_names):
                identity = board.version.suite_id, entry.owner, names.key(entry.model), entry.mode
                found.setdefault(identity, (board, entry))
    return list(found.values())
