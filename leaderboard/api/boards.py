"""A leaderboard, as JSON or CSV."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import PublicView
from leaderboard.api.serializers.boards import BoardHeadSerializer, BoardSerializer, EntrySerializer
from leaderboard.scores import boards, sheets


class CsvRenderer(BaseRenderer):
    media_type = "text/csv"
    format = "csv"

    def render(
        self,
        data: boards.Board,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> str:
        return sheets.board_csv(data)


class Leaderboard(PublicView):
    """A suite version's entries, by solve rate. The CSV holds them all, with no paging."""

    serializer_class = BoardHeadSerializer
    renderer_classes = [JSONRenderer, CsvRenderer]

    @extend_schema(
        parameters=[
            OpenApiParameter("mode", description="`predictions`, `agent`, or one of `modes`."),
            OpenApiParameter("page", int),
            OpenApiParameter("page_size", int),
        ],
        responses={(200, "application/json"): BoardSerializer, (200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> Response:
        board = boards.find_board(request.user, slug, request.query_params.get("mode", ""))
        if isinstance(request.accepted_renderer, CsvRenderer):
            disposition = f'attachment; filename="{board.version}.csv"'
            return Response(board, headers={"Content-Disposition": disposition})
        entries = list(map(EntrySerializer().to_representation, self.page_of(board.entries)))
        return Response({**self.render(board), **self.get_paginated_response(entries).data})

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        """Only a board can be CSV: a refusal is JSON, as everywhere."""
        if not isinstance(response.data, boards.Board):
            request.accepted_renderer = JSONRenderer()
            request.accepted_media_type = JSONRenderer.media_type
        return super().finalize_response(request, response, *args, **kwargs)
