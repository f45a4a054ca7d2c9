"""A researcher's own runs: all of them as a list, and those on one suite as a curve."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from episodes.models import Run
from leaderboard.entries import names
from leaderboard.pages import chart
from leaderboard.pages.refusals import explains_refusals, member
from leaderboard.pages.searching import matcher
from leaderboard.runs import summaries
from leaderboard.runs.summaries import Summary
from tasks_app.models import Suite, SuiteVersion
from tasks_app.snapshots import find_version

PAGE_SIZE = 50
MOST_POINTS = 200
_NUMBER = re.compile(
    r"""( (?<![v0-9]) (?<![0-9]\.) [0-9]+ \. [0-9]+ (?!\.?[0-9])  # not in v1.10 or 1.2.10
        | [0-9]{1,3} (?:,[0-9]{3})+ | [0-9]+ )
        ( e-?[0-9]{1,2} (?![a-z0-9]) | [kmb] (?![a-z]) )?""",
    re.VERBOSE,
)
_EXPONENTS = {"k": "e3", "m": "e6", "b": "e9"}


@dataclass(frozen=True, slots=True)
class Checkpoint:
    summary: Summary
    estimate: chart.Estimate
    previous: Run | None
    change: float | None


@require_safe
@login_required
def my_runs(request: HttpRequest) -> HttpResponse:
    runs = summaries.own_runs(member(request))
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "summaries": summaries.summarise_all(request.user, page),
        "has_curve": runs.filter(status=Run.Status.FINISHED).exists(),
    }
    return render(request, "pages/runs/my_runs.html", context)


@require_safe
@login_required
@explains_refusals
def curve(request: HttpRequest) -> HttpResponse:
    suites = Suite.objects.visible_to(request.user)
    finished = summaries.own_runs(member(request)).filter(
        status=Run.Status.FINISHED, suite_version__suite__in=suites
    )
    if reference := request.GET.get("suite"):
        version: SuiteVersion | None = find_version(suites, reference)
    else:
        version = newest.suite_version if (newest := finished.first()) else None
    query, by_name = request.GET.get("q", ""), request.GET.get("order") == "name"
    played = finished.filter(suite_version=version).order_by(
        Coalesce("regraded_from__created_at", "created_at"), "pk"
    )
    matches = matcher(query)
    found = [pk for pk, name in played.values_list("pk", "model") if matches(name)]
    shown = list(played.filter(pk__in=found[-MOST_POINTS:]))
    if by_name:
        shown.sort(key=_name_with_numbers)
    checkpoints = _checkpoints(summaries.summarise_all(request.user, shown))
    versions = SuiteVersion.objects.filter(pk__in=finished.values("suite_version"))
    context = {
        "version": version,
        "versions": versions.select_related("suite").order_by("suite__slug", "-number"),
        "query": query,
        "by_name": by_name,
        "checkpoints": checkpoints,
        "left_out": len(found) - len(shown),
        "curve": chart.curve([point.estimate for point in checkpoints]) if checkpoints else None,
    }
    return render(request, "pages/runs/curve.html", context)


def _name_with_numbers(run: Run) -> list[str | Decimal]:
    """step-900 comes before step-1000 and step-2k, and ep-0.25 before ep-0.5."""
    first, *parts = _NUMBER.split(names.key(run.model))
    key: list[str | Decimal] = [first]
    for digits, scale, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        key += [Decimal(digits.replace(",", "") + _EXPONENTS.get(scale, scale or "")), text]
    return key


def _checkpoints(in_order: Sequence[Summary]) -> list[Checkpoint]:
    points: list[Checkpoint] = []
    latest: dict[tuple[str, int | None], Checkpoint] = {}
    for summary in in_order:
        if score := summary.score:
            estimate = chart.Estimate(
                summary.run.model, score.solve_rate, score.ci_low, score.ci_high
            )
            part = summary.run.split, summary.run.limit
            last = latest.get(part)
            change = estimate.value - last.estimate.value if last else None
            points.append(Checkpoint(summary, estimate, last.summary.run if last else None, change))
            latest[part] = points[-1]
    return points
