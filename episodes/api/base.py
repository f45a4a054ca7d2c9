from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from rest_framework.request import Request
from rest_framework.views import APIView

from episodes import origins, rates
from episodes.api.description import WireSchema
from episodes.player import Player
from episodes.protocols.base import NATIVE, Protocol

T = TypeVar("T")


class BaseUrlView(APIView):
    """A route that exists under several base URLs, which choose its protocol and its run."""

    protocol: Protocol = NATIVE
    schema = WireSchema()
    player: Player

    def perform_authentication(self, request: Request) -> None:
        if key := self.kwargs.get("run_key"):
            self.player = Player.in_run(key)
        else:
            is_shared = request.user.is_anonymous and not origins.is_local(request)
            address = request.META.get("REMOTE_ADDR", "")
            self.player = Player(request.user, address, shares_address=is_shared)

    @cached_property
    def base(self) -> str:
        """The path of the base URL, for a route of one segment under it."""
        return self.request.path_info.rpartition("/")[0] + "/"

    @property
    def body_size(self) -> int:
        return int(self.request.META.get("CONTENT_LENGTH") or 0)

    def read_body(self, read: Callable[[object], T]) -> T:
        """What `read` makes of the request's JSON. A refusal counts against the caller's rate."""
        with rates.counting_refusals(self.player, self.body_size):
            # With no body, DRF gives an empty form if the headers promised one.
            return read(self.request.data if self.request.stream else None)

    def request_schema(self) -> dict[str, Any] | None:
        return None

    def response_schema(self) -> dict[str, Any]:
        return {"type": "object"}
