"""Transcripts: a run's, a page or a file at a time, and a single episode's."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from episodes.models import Run
from episodes.player import Player
from leaderboard import access
from leaderboard.api.base import SHARE, OwnerView, PublicView, share_key
from leaderboard.api.serializers.episodes import (
    BegunSerializer,
    DownloadSerializer,
    EpisodeSerializer,
)
from leaderboard.downloads import JSON_LINES, json_lines
from leaderboard.runs import summaries, transcripts


def _readable_run(request: Request, run_id: UUID) -> Run:
    run = access.find_run(request.user, run_id, share_key(request))
    access.check_may_see_tasks(request.user, run)
    return run


class EpisodeList(PublicView):
    """A run's transcripts, in the suite's order. A held-out run's are for curators alone."""

    serializer_class = EpisodeSerializer

    @extend_schema(parameters=[SHARE], responses=EpisodeSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        run = _readable_run(request, id)
        ids, traced = transcripts.episode_ids(run), access.may_see_traces(request.user, run)
        page = transcripts.read_transcripts(self.page_of(ids), traced=traced)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Begun(OwnerView):
    """Which episodes your run has begun and which have ended, with no result, to resume it."""

    serializer_class = BegunSerializer

    @extend_schema(responses=BegunSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        run = access.find_own_run(request.user, id)
        ids = transcripts.episode_ids(run) if summaries.shows_progress(run) else []
        page = transcripts.read_transcripts(self.page_of(ids))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Download(PublicView):
    """All of a run's transcripts as JSON Lines, one episode a line."""

    @extend_schema(parameters=[SHARE], responses={(200, JSON_LINES): DownloadSerializer})
    def get(self, request: Request, id: UUID) -> StreamingHttpResponse:
        run = _readable_run(request, id)
        traced = access.may_see_traces(request.user, run)
        played = transcripts.read_transcripts(transcripts.episode_ids(run), traced=traced)
        [summary] = summaries.summarise_all(request.user, [run])
        line = DownloadSerializer(context={"settings": summary.settings})
        return json_lines(map(line.to_representation, played), f"run-{id}.jsonl")


class EpisodeDetail(PublicView):
    """An episode of a run that you may read, or one that you practised, by its id or your name."""

    serializer_class = EpisodeSerializer

    @extend_schema(parameters=[SHARE])
    def get(self, request: Request, id: str) -> Response:
        player = Player(request.user, request.META.get("REMOTE_ADDR", ""))
        episode_id = access.episode_id_of(player, id)
        episode = access.find_episode(request.user, episode_id, share_key(request))
        traced = access.may_see_traces(request.user, episode)
        return Response(self.render(transcripts.transcript_of(episode, traced=traced)))
