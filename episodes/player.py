"""Who is playing, and what that lets them reach."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from episodes.errors import NotFound
from episodes.models import Episode, Run
from tasks_app.roles import Visitor

NO_SUCH_RUN = "There is no run with this key."
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True)
class Player:
    user: Visitor
    address: str = ""
    run: Run | None = None
    socket: str = ""
    token: str = ""
    """The digest of the token that opened the socket."""
    shares_address: bool = False
    """Strangers may call from the same address, and nothing tells this player from them."""

    @classmethod
    def in_run(cls, key: str, socket: str = "") -> "Player":
        """A run's key authenticates its owner, inside that run only."""
        runs = Run.objects.select_related("owner").filter(owner__is_active=True)
        try:
            run = runs.get(key=key)
        except Run.DoesNotExist:
            raise NotFound(NO_SUCH_RUN) from None
        return cls(run.owner, run=run, socket=socket)

    @cached_property
    def user_id(self) -> int | None:
        return self.user.pk

    @cached_property
    def is_anonymous(self) -> bool:
        return self.user_id is None

    @cached_property
    def caller(self) -> str:
        """The name under which rate limits count the player, and queues give it turns."""
        return f"address {self.address}" if self.is_anonymous else f"user {self.user_id}"

    def private(self, text: str | None) -> str:
        """A key for something that the player named. No other player's name gives the same.

        Where strangers share an address, only a UUID is taken to be the player's own.
        """
        if not text or (self.shares_address and not _RANDOM_ID.search(text)):
            return ""
        scope = f"{self.caller}|{self.run and self.run.pk}|{self.socket}|{text}"
        return hashlib.blake2b(scope.encode(), digest_size=16).hexdigest()

    def request_key(self, request_id: str | None) -> str:
        """With a token or a run's key, it is the same on a new socket, so that a retry is found."""
        if request_id and self.socket and not self.is_anonymous:
            return Player(self.user, run=self.run).private(request_id)
        return self.private(request_id)

    def may_play(self, episode: Episode) -> bool:
        if self.run:
            return episode.run_id == self.run.pk
        return episode.owner_id in (None, self.user_id)
