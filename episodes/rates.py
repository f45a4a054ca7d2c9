"""Rate limits. They count resets and steps, not requests, and all processes share the count."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from math import ceil

from django.conf import settings
from django.db.models import Case, F, Q, When

from episodes.errors import PlayError, Throttled, Unauthenticated
from episodes.models import Usage
from episodes.player import Player

# A body that is refused counts as one step for each of these that it holds, or part of one.
REFUSED_BYTES_PER_STEP = 65_536

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_RATE = re.compile(r"([0-9]{1,9})(?:\s*/\s*(s|sec|second|m|min|minute|h|hour|d|day))?")


@dataclass(frozen=True)
class Rate:
    items: int
    seconds: int

    @property
    def description(self) -> str:
        return f"The limit is {self.items} resets and steps in {self.seconds} s"


@cache
def parse(text: str) -> Rate | None:
    if text.lower() in ("", "unlimited"):
        return None
    if match := _RATE.fullmatch(text.strip().lower()):
        return Rate(int(match[1]), _SECONDS[(match[2] or "m")[0]])
    raise ValueError(f"{text!r} is not a rate. Write it like 600/min, or unlimited.")


def rate_of(player: Player) -> Rate | None:
    return parse(settings.ANONYMOUS_RATE if player.is_anonymous else settings.TOKEN_RATE)


def charge(player: Player, items: int = 1) -> None:
    """Spends `items` of the caller's rate, or raises and spends nothing."""
    rate = rate_of(player)
    if rate is None:
        return
    if not rate.items and player.is_anonymous:
        raise Unauthenticated("This server needs a token: send Authorization: Bearer TOKEN.")
    now = int(time.time())
    if items > rate.items:
        raise Throttled(f"{rate.description}, so a batch of {items} can never pass.", rate.seconds)
    if _spend(player, items, rate, now):
        return
    Usage.objects.bulk_create([Usage(player.caller, 0, 0)], ignore_conflicts=True)
    if not _spend(player, items, rate, now):
        _, window_end = _left(player, rate, now)
        raise Throttled(f"{rate.description}.", max(1, window_end - now))


def charge_refusal(player: Player, size: int) -> None:
    """Counts a refused body of `size` bytes. It takes at most what the caller has left."""
    if rate := rate_of(player):
        left, _ = _left(player, rate, int(time.time()))
        charge(player, max(1, min(left, ceil(size / REFUSED_BYTES_PER_STEP))))


@contextmanager
def counting_refusals(player: Player, size: int) -> Iterator[None]:
    """Around the reading of a body. A large one is not read for a caller who has nothing left."""
    rate = rate_of(player)
    if rate and size > REFUSED_BYTES_PER_STEP and _left(player, rate, int(time.time()))[0] <= 0:
        charge(player)
    try:
        yield
    except PlayError:
        charge_refusal(player, size)
        raise


def _left(player: Player, rate: Rate, now: int) -> tuple[int, int]:
    """What the caller may still spend, and when their window ends."""
    usage = Usage.objects.filter(caller=player.caller, window_end__gt=now).first()
    return (rate.items - usage.spent, usage.window_end) if usage else (rate.items, now)


def _spend(player: Player, items: int, rate: Rate, now: int) -> bool:
    """One conditional UPDATE. A caller's window opens with their first request."""
    over = Q(window_end__lte=now)
    row = Usage.objects.filter(over | Q(spent__lte=rate.items - items), caller=player.caller)
    return bool(
        row.update(
            spent=Case(When(over, then=items), default=F("spent") + items),
            window_end=Case(When(over, then=now + rate.seconds), default=F("window_end") + 0),
        )
    )
