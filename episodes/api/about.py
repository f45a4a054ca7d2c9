"""What a base URL says about itself."""

from functools import partial
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from episodes import origins, rates, readiness
from episodes.api.base import BaseUrlView
from episodes.errors import Forbidden
from episodes.mcp import headers, rpc
from episodes.protocols.bodies import GAIN
from episodes.protocols.schemas import json_schema


class Health(BaseUrlView):
    """The web process is up."""

    authentication_classes = ()

    def get(self, request: Request, **kwargs: str) -> Response:
        return Response({"status": "healthy"})


class Ready(Health):
    """503 unless the database answers, the disk takes a write, and the workers answer."""

    def get(self, request: Request, **kwargs: str) -> Response:
        readiness.check()
        return Response({"status": "ready"})


class Metadata(BaseUrlView):
    """The environment's name and description."""

    def get(self, request: Request, **kwargs: str) -> Response:
        return Response(
            {
                "name": self.protocol.suite or "sqlarena",
                "description": f"{self.protocol.description} {GAIN}",
                "version": settings.VERSION,
                "author": "SQLArena",
                "documentation_url": request.build_absolute_uri(f"{self.base}docs"),
            }
        )


class Schema(BaseUrlView):
    """JSON Schema for this base URL's action, observation and state."""

    def get(self, request: Request, **kwargs: str) -> Response:
        return Response(
            {
                "action": json_schema(self.protocol.action_body),
                # OpenEnv's type for this reply has no place for a reset's fields.
                "observation": {**json_schema(self.protocol.observation_type), "description": GAIN},
                "state": json_schema(self.protocol.state_type),
            }
        )


class Mcp(BaseUrlView):
    """A Model Context Protocol server, with the tools list_tasks, reset, explore and answer."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if origins.is_foreign(request.headers.get("Origin", ""), request.get_host()):
            raise Forbidden("A page of another site may not call this server.")
        super().initial(request, *args, **kwargs)

    def post(self, request: Request, **kwargs: str) -> Response:
        check = partial(headers.check, request.headers)
        with rates.counting_refusals(self.player, self.body_size):
            reply = rpc.answer_text(self.player, self.protocol, request.body, check)
        return Response(reply, status=headers.status_of(request.headers, reply))

    def request_schema(self) -> dict[str, Any]:
        return {"type": "object"}


class OpenApi(SpectacularJSONAPIView):
    """The paths are relative to the base URL, as `openenv validate` wants them."""

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        generator = self.generator_class(patterns=self.patterns)
        document = generator.get_schema(request=None, public=True)  # type: ignore[no-untyped-call]
        base = request.path_info.rpartition("/")[0]
        return Response({**document, "servers": [{"url": base or "/"}]})
