from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from leaderboard.pages.boards import columns
from leaderboard.pages.chart import Estimate, Scatter, chart, scatter
from leaderboard.pages.refusals import explains_refusals
from leaderboard.scores.boards import Entry, find_board
from leaderboard.templatetags.figures import is_web_link, isolated, percent
from tasks_app.models import Suite

CHARTED = 15


@dataclass(frozen=True, slots=True)
class Row:
    """An entry as ready-made text, since template lookups and filters would slow a long board."""

    rank: str
    model: str
    run_id: str
    pooled: list[str]
    """Its runs' ids, if there are several."""
    marks: str
    byline: str
    solve_rate: str
    interval: str
    mode: str
    cells: str


@dataclass(frozen=True, slots=True)
class Spending:
    """The best entries that report tokens or a cost. A point's number is its place among them."""

    estimates: list[Estimate]
    plots: list[tuple[str, Scatter]]


@require_safe
@explains_refusals
def leaderboard(request: HttpRequest, reference: str) -> HttpResponse:
    mode, sort = request.GET.get("mode", ""), columns.sorting(request.GET.get("sort", ""))
    board = find_board(request.user, reference, mode)
    version, entries = board.version, board.entries
    figures = columns.figure_columns(entries, version)
    permanent_path = reverse("leaderboard", args=[version], query={"mode": mode} if mode else None)
    entries_path = reverse("entries")
    choices = list(map(_choice, entries))
    # The two lists differ only in which of the first two entries is chosen.
    others = _options(choices[2:])
    context = {
        "board": board,
        "version": version,
        "suite": version.suite,
        "versions": version.suite.versions.order_by("-number"),
        "permanent_link": request.build_absolute_uri(permanent_path),
        "takes_runs": Suite.objects.enterable_by(request.user).filter(current=version).exists(),
        "mode": mode,
        "chart": chart(list(_estimates(entries[:CHARTED]))) if entries else None,
        "spending": _spending(entries),
        "headings": columns.headings(figures, sort),
        "rows": [_row(entry, figures, entries_path) for entry in columns.in_order(entries, sort)],
        "first_choices": _options(choices[:2], selected=0) + others,
        "second_choices": _options(choices[:2], selected=1) + others,
    }
    return render(request, "pages/boards/board.html", context)


def _estimates(entries: Sequence[Entry]) -> Iterator[Estimate]:
    names = Counter(entry.model for entry in entries)
    for entry in entries:
        score = entry.score
        detail = f"{isolated(entry.owner)} · {entry.mode.label}" if names[entry.model] > 1 else ""
        yield Estimate(
            entry.model, score.solve_rate, score.ci_low, score.ci_high, detail, entry.baseline
        )


def _spending(entries: Sequence[Entry]) -> Spending:
    metered = [e for e in entries if e.score.tokens_per_episode or e.score.cost][:CHARTED]
    estimates = list(_estimates(metered))
    tokens = [entry.score.tokens_per_episode for entry in metered]
    costs = [entry.score.cost_per_episode for entry in metered]
    plots = {
        "Tokens an episode": scatter(estimates, tokens, "{:,.10g}".format),
        "Cost an episode": scatter(
            estimates, costs, lambda cost: f"${cost:,.9f}".rstrip("0").rstrip(".")
        ),
    }
    return Spending(estimates, [(title, plot) for title, plot in plots.items() if plot])


def _row(entry: Entry, figures: Sequence[columns.Column], entries_path: str) -> Row:
    score = entry.score
    return Row(
        rank=str(entry.rank),
        model=entry.model,
        run_id=str(entry.run_ids[0]),
        pooled=list(map(str, entry.run_ids)) if entry.runs > 1 else [],
        marks=_marks(entry.baseline, entry.verified, entry.regraded),
        byline=_byline(entry, entries_path),
        solve_rate=percent(score.solve_rate),
        interval=f"{100 * score.ci_low:.1f}\N{EN DASH}{100 * score.ci_high:.1f}",
        mode=entry.mode.label,
        # These are numbers, with nothing to escape.
        cells=SafeString("".join(f"<td>{column.cell(entry)}</td>" for column in figures)),
    )


def _choice(entry: Entry) -> tuple[str, str]:
    """The figures come first, since a narrow list cuts off the end."""
    label = f"{percent(entry.score.solve_rate)} · {isolated(entry.model)} · {isolated(entry.owner)}"
    return str(entry.run_ids[0]), f"{label} · {entry.mode.label}"


def _options(choices: Sequence[tuple[str, str]], selected: int | None = None) -> str:
    options = (
        (value, " selected" * (n == selected), text) for n, (value, text) in enumerate(choices)
    )
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


@cache
def _marks(baseline: bool, verified: bool, regraded: bool) -> str:
    source = "baseline" if baseline else "verified" if verified else "self-reported"
    marks = [source, "regraded"] if regraded else [source]
    return format_html_join(" ", '<span class="mark {0}">{0}</span>', ([mark] for mark in marks))


def _byline(entry: Entry, entries_path: str) -> str:
    if entry.baseline:
        return entry.owner
    runs = "1 ranked run" if entry.owner_runs == 1 else f"{entry.owner_runs} ranked runs"
    owner = '<a href="{}?owner={}"><bdi>{}</bdi></a> ({})'
    parts = [
        *(format_html("formerly <bdi>{}</bdi>", name) for name in entry.former_names),
        entry.organisation and format_html("<bdi>{}</bdi>", entry.organisation),
        format_html(owner, entries_path, quote(entry.owner), entry.owner, runs),
        is_web_link(entry.url)
        and format_html('<a href="{}" rel="nofollow ugc">link</a>', entry.url),
    ]
    return format_html_join(" · ", "{}", ([part] for part in parts if part))
