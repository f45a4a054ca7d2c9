"""Two episodes of one task, with their agents' conversations."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from episodes.errors import Conflict, Invalid
from episodes.models import Run
from leaderboard import access
from leaderboard.pages.refusals import explains_refusals
from leaderboard.pages.runs import agents
from leaderboard.runs import summaries, transcripts
from tasks_app.roles import Visitor


@require_safe
@explains_refusals
def side_by_side(request: HttpRequest) -> HttpResponse:
    user, share = request.user, request.GET.get("share", "")
    first, second = episodes = [access.find_episode(user, pk, share) for pk in _chosen(request)]
    if first.task_version_id != second.task_version_id:
        raise Conflict("These episodes played different tasks. Compare two of one task.")
    runs = [episode.run for episode in episodes]
    names = [run.model if run else "Practice" for run in runs]
    if names[0] == names[1]:
        names = [f"{names[0]} (A)", f"{names[1]} (B)"]
    played = [
        transcripts.transcript_of(episode, traced=access.may_see_traces(user, episode))
        for episode in episodes
    ]
    context = {
        "task": first.task,
        "version": first.suite_version,
        "share": share,
        "public_golds": all(access.may_see_golds(user, one.suite_version) for one in episodes),
        "runs": runs,
        "names": names,
        "sides": list(zip(names, played, strict=True)),
        "settings": agents.differences(*(_settings(user, run) for run in runs)),
    }
    return render(request, "pages/boards/side_by_side.html", context)


def _chosen(request: HttpRequest) -> list[UUID]:
    try:
        first, second = map(UUID, request.GET.getlist("episode"))
    except ValueError:
        raise Invalid.at("episode", "Choose two episodes to compare.") from None
    return [first, second]


def _settings(user: Visitor, run: Run | None) -> dict[str, Any] | None:
    return summaries.summarise_all(user, [run])[0].settings if run else None
