from collections.abc import Iterator
from operator import gt, lt
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from episodes.errors import Invalid
from leaderboard import access
from leaderboard.pages.chart import Estimate, chart
from leaderboard.pages.refusals import explains_refusals
from leaderboard.pages.runs import agents, failures
from leaderboard.pages.runs.tiles import Tile, tiles
from leaderboard.scores import boards, comparing
from leaderboard.scores.comparing import Comparison
from tasks_app.models import SuiteVersion


@require_safe
@explains_refusals
def compare(request: HttpRequest) -> HttpResponse:
    share, entries = request.GET.get("share", ""), request.GET.get("entries") == "true"
    first, second = (access.find_run(request.user, pk, share) for pk in _chosen(request))
    version = first.suite_version
    if first == second:
        messages.info(request, "Choose two different entries to compare.")
        return redirect("leaderboard", version)
    sides = comparing.sides(request.user, first, second, entries=entries)
    # Whichever way round they were chosen, the page speaks of the leader first.
    sides.sort(key=lambda side: -side.score.solve_rate)
    comparison = comparing.compare_sides(request.user, *sides)
    names = [side.summary.run.model for side in sides]
    if names[0] == names[1]:
        names = [f"{names[0]} (A)", f"{names[1]} (B)"]
    test, won = comparison.test, (comparison.wins, comparison.losses)
    on_board = (
        boards.board_of(version).entries if not entries and (first.ranked or second.ranked) else ()
    )
    context = {
        "comparison": comparison,
        "test": test,
        "version": version,
        "share": share,
        "names": names,
        "sides": sides,
        "gap": 100 * (sides[0].score.solve_rate - sides[1].score.solve_rate),
        "chart": chart([Estimate("Gap", test.difference, test.low, test.high)], signed=True),
        "leads": list(zip(names, won, _leads(version, comparison), strict=True)),
        "settings": agents.differences(*(side.summary.settings for side in sides)),
        **_failures(request, comparison),
        "part_of_an_entry": any(
            entry.runs > 1 and (first.pk in entry.run_ids) != (second.pk in entry.run_ids)
            for entry in on_board
        ),
    }
    return render(request, "pages/boards/comparison.html", context)


def _chosen(request: HttpRequest) -> list[UUID]:
    try:
        first, second = map(UUID, request.GET.getlist("run"))
    except ValueError:
        raise Invalid.at("run", "Choose two different runs to compare.") from None
    return [first, second]


def _failures(request: HttpRequest, comparison: Comparison) -> dict[str, Any]:
    """The kinds, and the tasks on which either side failed in the chosen way."""
    run, chosen = comparison.first.summary.run, request.GET.get("failure", "")
    results = comparison.first.results, comparison.second.results
    kinds = failures.kinds(run, *results) if comparison.disagreements is not None else []
    if chosen not in (kind.key for kind in kinds) or not access.may_see_unplayed(request.user, run):
        return {"failures": kinds}
    pairs = [p for p in zip(*results, strict=True) if any(failures.has_kind(r, chosen) for r in p)]
    listed = (
        tiles(run.suite_version, side, lambda sample: sample.ending == chosen)
        for side in zip(*pairs, strict=True)
    )
    failed = list(zip(*listed, strict=True))
    return {"failures": kinds, "failure": chosen, "failed": failed, "failed_count": len(pairs)}


def _leads(version: SuiteVersion, comparison: Comparison) -> Iterator[list[tuple[Tile, Tile]]]:
    """The tasks on which the first did better, and then those on which the second did."""
    for better in (gt, lt):
        differing = comparison.disagreements or ()
        pairs = [
            pair for pair in differing if better(pair.first.solve_rate, pair.second.solve_rate)
        ]
        firsts = tiles(version, [pair.first for pair in pairs])
        yield list(zip(firsts, tiles(version, [pair.second for pair in pairs]), strict=True))
