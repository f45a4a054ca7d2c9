"""An episode's transcript and, on a suite with public golds, the evidence for its verdicts."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from episodes.errors import NotFound
from episodes.models import Episode
from episodes.player import Player
from leaderboard import access
from leaderboard.evidence import counterexamples, rules
from leaderboard.evidence.counterexamples import AttemptEvidence
from leaderboard.pages.refusals import explains_refusals
from leaderboard.runs import transcripts
from leaderboard.runs.transcripts import Transcript


@require_safe
@explains_refusals
def transcript(request: HttpRequest, episode_id: UUID) -> HttpResponse:
    share = request.GET.get("share", "")
    episode = access.find_episode(request.user, episode_id, share)
    traced = access.may_see_traces(request.user, episode)
    played, run = transcripts.transcript_of(episode, traced=traced), episode.run
    samples = run.episodes.filter(task_version=episode.task_version_id) if run else None
    public_golds = access.may_see_golds(request.user, episode.suite_version)
    shown = _evidence(request, episode, played) if public_golds else None
    context = {
        "transcript": played,
        "steps": [(step, rules.why_they_differ(episode.task, step)) for step in played.steps],
        "task": episode.task,
        "version": episode.suite_version,
        "run": run,
        "share": share,
        "samples": samples and samples.order_by("sample"),
        "public_golds": public_golds,
        "evidence": shown,
    }
    return _throttled(render(request, "pages/runs/transcript.html", context), shown)


@require_safe
@explains_refusals
def evidence(request: HttpRequest, episode_id: UUID) -> HttpResponse:
    """The part of a transcript that the playground puts in its own page."""
    episode = access.find_episode(request.user, episode_id, request.GET.get("share", ""))
    if access.may_see_golds(request.user, episode.suite_version) and (
        shown := _evidence(request, episode, transcripts.transcript_of(episode))
    ):
        context = {"evidence": shown, "with_schema": episode.blind}
        return _throttled(render(request, "parts/evidence.html", context), shown)
    raise NotFound("There is no such attempt on a suite with public golds.")


def _evidence(request: HttpRequest, episode: Episode, played: Transcript) -> AttemptEvidence | None:
    """For the attempt that `?step=` names, or else the last."""
    number = request.GET.get("step")
    attempts = [step for step in played.attempts if number in (None, str(step.number))]
    reader = Player(request.user, request.META.get("REMOTE_ADDR", ""))
    return counterexamples.evidence(reader, episode.task, attempts[-1]) if attempts else None


def _throttled(response: HttpResponse, shown: AttemptEvidence | None) -> HttpResponse:
    """The rest of the page is still sent."""
    if shown and shown.retry_after:
        response.status_code = 429
        response["Retry-After"] = shown.retry_after
    return response
