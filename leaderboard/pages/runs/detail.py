"""One run's page."""

from collections.abc import Sequence
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from episodes.models import Run, Step
from leaderboard import access
from leaderboard.evidence import rules
from leaderboard.models import Correction
from leaderboard.models.score import UNPLAYED
from leaderboard.pages.refusals import explains_refusals
from leaderboard.pages.runs import agents, failures
from leaderboard.pages.runs.tiles import MOST_TILES, Tile, tiles
from leaderboard.runs import summaries, withdrawing
from leaderboard.runs.summaries import Summary, TaskResult
from leaderboard.scores import boards
from leaderboard.scores.boards import Entry
from tasks_app.models import SuiteVersion
from tasks_app.roles import Visitor

MOST_RIVALS = 500


@require_safe
@explains_refusals
def run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    share = request.GET.get("share", "")
    run = access.find_run(request.user, run_id, share)
    summary = summaries.summarise(request.user, run)
    detailed = access.may_see_tasks(request.user, run)
    results = summaries.task_results(request.user, run) if detailed else []
    entry = boards.entry_of(run)
    kind = request.GET.get("failure", "")
    is_listed = (
        access.may_see_unplayed(request.user, run)
        if kind == UNPLAYED
        else kind in failures.MEANINGS
    )
    failed = [r for r in results if is_listed and failures.has_kind(r, kind)]
    differing = [result for result in results if result.rules_differ]
    page = Paginator(results, MOST_TILES).get_page(request.GET.get("page"))
    version, is_owner = run.suite_version, run.owner_id == request.user.pk
    corrections = Correction.objects.filter(run=run.played_id).order_by("-pk")
    context = {
        "run": run,
        "version": version,
        "share": share,
        "summary": summary,
        "score": summary.score,
        "entry": entry,
        **_texts(run, entry),
        "corrections": corrections if access.may_see_corrections(request.user, run) else (),
        "is_owner": is_owner,
        "may_withdraw": is_owner and not (summary.withdrawn or withdrawing.refusal(run)),
        "takes_a_file": is_owner and run.status == Run.Status.OPEN and not run.episodes.exists(),
        "env_url": summary.env_path and request.build_absolute_uri(summary.env_path),
        "share_url": summary.share_path and request.build_absolute_uri(summary.share_path),
        "rivals": _rivals(request.user, run),
        "failures": failures.kinds(run, results),
        "columns": ["Episodes"],
        "settings": agents.listed(summary.settings or {}),
        "may_publish": is_owner and _has_traces_to_publish(summary),
        "tiles": tiles(version, page),
        "page": page,
        "failure": kind,
        "failed": tiles(version, failed, lambda sample: sample.ending == kind),
        "failed_count": len(failed),
        "differing": len(differing),
        "differences": _explained(
            version, differing if request.GET.get("rules") == "differ" else []
        ),
    }
    return render(request, "pages/runs/run.html", context)


def _texts(run: Run, entry: Entry | None) -> dict[str, str]:
    """What the run left blank is taken from the newest run of its entry that did not."""
    fields = ("organisation", "url", "notes")
    pooled = Run.objects.filter(pk__in=entry.run_ids if entry else ()).only(*fields)
    runs = [run, *pooled.order_by("-finished_at")]
    return {name: next(filter(None, (getattr(r, name) for r in runs)), "") for name in fields}


def _explained(version: SuiteVersion, differing: Sequence[TaskResult]) -> list[tuple[Tile, str]]:
    """The tasks on which our rule and the benchmark's differ, each with the reason."""
    listed = tiles(version, differing, lambda sample: sample.rules_differ)
    episodes = [(one.task, one.episode_id) for one in listed if one.episode_id]
    return list(zip(listed, rules.reasons(episodes), strict=True))


def _has_traces_to_publish(summary: Summary) -> bool:
    run = summary.run
    if run.held_out or run.suite_version.suite.held_out or run.predictions:
        return False
    return (
        bool(summary.settings) or Step.objects.filter(episode__run=run, trace_json__gt="").exists()
    )


def _rivals(user: Visitor, run: Run) -> list[Run]:
    if run.status != Run.Status.FINISHED:
        return []
    rivals = access.readable_runs(user).filter(
        suite_version=run.suite_version_id,
        split=run.split,
        limit=run.limit,
        status=Run.Status.FINISHED,
    )
    rivals = rivals.exclude(pk=run.pk).select_related("owner").order_by("-finished_at")
    return list(rivals.only("model", "finished_at", "owner__username")[:MOST_RIVALS])
