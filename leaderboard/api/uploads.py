"""A run's questions, a preview of its file, and the file itself."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from episodes.errors import Conflict
from episodes.models import Run
from leaderboard import access
from leaderboard.api import bodies
from leaderboard.api.base import OwnerView, owner_of
from leaderboard.api.runs import RunView
from leaderboard.api.serializers.runs import RunSerializer
from leaderboard.api.serializers.uploads import PreviewSerializer
from leaderboard.downloads import JSON_LINES, json_lines
from leaderboard.runs import declaring
from leaderboard.uploads import predictions, questions
from leaderboard.uploads.preview import preview


class Questions(OwnerView):
    """Your run's questions as JSON Lines, with hints only if the run has them."""

    @extend_schema(responses={(200, JSON_LINES): OpenApiTypes.OBJECT})
    def get(self, request: Request, id: UUID) -> StreamingHttpResponse:
        asked = questions.of_run(access.find_own_run(request.user, id))
        return json_lines(asked, f"questions-{id}.jsonl")


class Predictions(RunView):
    """Hand your unplayed run a file of answers. It is graded in the background, and finishes."""

    parser_classes = [MultiPartParser, bodies.RawFileParser]

    @extend_schema(
        parameters=[bodies.FileOptionsSerializer],
        request=bodies.UploadSerializer,
        responses={202: RunSerializer},
    )
    def post(self, request: Request, id: UUID) -> Response:
        run = access.find_own_run(request.user, id)
        read = predictions.read_for(run, bodies.read_file(request))
        return self.reply(predictions.upload(run, read), 202)


class PredictionsCheck(OwnerView):
    """What a predictions file would do on this suite. Nothing is graded, and no run is made."""

    serializer_class = PreviewSerializer
    parser_classes = Predictions.parser_classes

    @extend_schema(parameters=[bodies.CheckOptionsSerializer], request=bodies.UploadSerializer)
    def post(self, request: Request, slug: str) -> Response:
        owner = owner_of(request)
        version = declaring.enterable_version(owner, slug)
        options = bodies.validated(bodies.CheckOptionsSerializer, request.query_params)
        if "run" in options:
            run = access.find_own_run(owner, options["run"])
            if run.suite_version.suite_id != version.suite_id:
                raise Conflict(f"That run is on {run.suite_version}, not on {version}.")
        else:
            named = {"model": options["model"]} if "model" in options else {}
            texts = declaring.checked_texts(named)
            run = Run(owner=owner, suite_version=version, ranked=options["ranked"], **texts)
        read = predictions.read_for(run, bodies.read_file(request))
        return Response(self.render(preview(run, read, declared="run" in options)))
