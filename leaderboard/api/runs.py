"""Declaring, reading, correcting, sharing, finishing and comparing runs."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from episodes.models import Run
from leaderboard import access
from leaderboard.api import bodies
from leaderboard.api.base import SHARE, OwnerView, PublicView, owner_of, share_key
from leaderboard.api.serializers.boards import ComparisonSerializer
from leaderboard.api.serializers.runs import RunSerializer
from leaderboard.runs import (
    agents,
    correcting,
    declaring,
    finishing,
    sharing,
    summaries,
    withdrawing,
)
from leaderboard.scores import comparing


class RunView(OwnerView):
    serializer_class = RunSerializer

    def reply(self, run: Run, status: int = 200) -> Response:
        return Response(self.render(summaries.summarise(self.request.user, run)), status=status)


class RunList(RunView):
    @extend_schema(operation_id="runs_list", responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own runs, newest first."""
        page = self.paginate_queryset(summaries.own_runs(owner_of(request))) or []
        listed = summaries.summarise_all(request.user, page)
        return self.get_paginated_response(self.get_serializer(listed, many=True).data)

    @extend_schema(request=bodies.DeclarationSerializer, responses={201: RunSerializer})
    def post(self, request: Request) -> Response:
        """Declare a run. What it leaves unplayed is wrong. `entry` says which one it will join."""
        run = declaring.declare(owner_of(request), bodies.read_declaration(request))
        return self.reply(run, 201)


class RunDetail(RunView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(parameters=[SHARE])
    def get(self, request: Request, id: UUID) -> Response:
        """A run's status, progress and score."""
        return self.reply(access.find_run(request.user, id, share_key(request)))

    @extend_schema(request=bodies.CorrectionSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Correct your run's texts, on the record. All but `notes` hold for its whole entry."""
        run = access.find_own_run(request.user, id)
        changes = bodies.validated(bodies.CorrectionSerializer, request.data)
        return self.reply(correcting.correct(run, changes))


class Finish(RunView):
    """Finish your run. Finishing it again changes nothing."""

    @extend_schema(request=None)
    def post(self, request: Request, id: UUID) -> Response:
        return self.reply(finishing.finish(access.find_own_run(request.user, id)))


class Withdraw(RunView):
    """Take your ranked run off an open suite's board, for good. It stays listed as withdrawn."""

    @extend_schema(request=None)
    def post(self, request: Request, id: UUID) -> Response:
        return self.reply(withdrawing.withdraw(access.find_own_run(request.user, id)))


class Share(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, id: UUID) -> Response:
        """Give your unranked run a `share_url`, for anyone who can see its suite."""
        run = access.find_own_run(request.user, id)
        sharing.share(run)
        return self.reply(run)

    @extend_schema(responses=RunSerializer)
    def delete(self, request: Request, id: UUID) -> Response:
        """Revoke the link."""
        run = access.find_own_run(request.user, id)
        sharing.revoke(run)
        return self.reply(run)


class Traces(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, id: UUID) -> Response:
        """Show your run's traces and settings to whoever may read the run."""
        run = access.find_own_run(request.user, id)
        agents.publish_traces(run, True)
        return self.reply(run)

    @extend_schema(responses=RunSerializer)
    def delete(self, request: Request, id: UUID) -> Response:
        """Make them yours alone again."""
        run = access.find_own_run(request.user, id)
        agents.publish_traces(run, False)
        return self.reply(run)


class Key(RunView):
    """Give your run a new `env_url`. The old one stops working."""

    @extend_schema(request=None)
    def post(self, request: Request, id: UUID) -> Response:
        run = access.find_own_run(request.user, id)
        sharing.replace_key(run)
        return self.reply(run)


class Compare(PublicView):
    """Two finished runs on one suite version, or their entries, on their paired differences."""

    serializer_class = ComparisonSerializer

    @extend_schema(parameters=[bodies.CompareOptionsSerializer, SHARE])
    def get(self, request: Request, id: UUID, other: UUID) -> Response:
        first, second = (
            access.find_run(request.user, pk, share_key(request)) for pk in (id, other)
        )
        options = bodies.validated(bodies.CompareOptionsSerializer, request.query_params)
        return Response(self.render(comparing.compare(request.user, first, second, **options)))
