"""Grading a held-out run's answers, which waits until the run is finished.

An answer can be written to run for seconds on hidden rows only if it is right, or only if some
hidden value is odd. Were it graded when it is sent, the reply's time would tell that. So a step
only stores it, and it is graded here together with the run's other answers.
"""

import secrets
import time

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import QuerySet

from episodes import play
from episodes.errors import PlayError
from episodes.models import Episode, Run, Step
from episodes.play.requests import UngradedAnswer
from episodes.player import Player
from tasks_app.progress import Report, unreported

_SMALLEST_CHUNK, _LARGEST_CHUNK = 8, 256
_QUICK_CHUNK_S = 1.0
_GRADED_FIELDS = (
    "verdict",
    "failure",
    "ground",
    "official",
    "reward",
    "base_reward",
    "details_json",
    "cpu_ms",
    "grader",
)


def has_ungraded(run: Run) -> bool:
    return _ungraded(run).exists()


def grade_answers(run: Run, report: Report = unreported) -> None:
    """Give each ungraded step its verdict. Call it outside any transaction.

    It is safe to repeat. On a fault it raises `Unavailable`, and keeps what it has graded.
    """
    ids = list(_ungraded(run).values_list("pk", flat=True))
    # In an order that the entrant cannot know, in case they can observe the server's load.
    secrets.SystemRandom().shuffle(ids)
    # As a caller of its own: the owner's other steps would otherwise queue behind these, and
    # their waiting would tell how long these take.
    player = Player(AnonymousUser(), f"held-out runs of user {run.owner_id}")
    done, size = 0, _SMALLEST_CHUNK
    while done < len(ids):
        report(done, len(ids))
        began = time.monotonic()
        steps = _ungraded(run).filter(pk__in=ids[done : done + size])
        _grade(player, list(steps.select_related("episode").order_by("?")))
        done += size
        # A job ends its turn only when it reports, so slow answers go in small chunks.
        was_quick = time.monotonic() - began < _QUICK_CHUNK_S
        size = min(2 * size, _LARGEST_CHUNK) if was_quick else _SMALLEST_CHUNK


def _grade(player: Player, steps: list[Step]) -> None:
    Episode.load_tasks(step.episode for step in steps)
    outcomes = play.grade_many(player, [UngradedAnswer(step.episode, step.sql) for step in steps])
    graded = {
        step.pk: {name: getattr(outcome.step, name) for name in _GRADED_FIELDS}
        for step, outcome in zip(steps, outcomes, strict=True)
        if not isinstance(outcome, PlayError)
    }
    with transaction.atomic():
        # In one order, and only once, because two requests may be finishing the same run.
        for pk in sorted(graded):
            Step.objects.filter(pk=pk, verdict=Step.UNGRADED).update(**graded[pk])
    for outcome in outcomes:
        if isinstance(outcome, PlayError):
            raise outcome


def _ungraded(run: Run) -> QuerySet[Step]:
    return Step.objects.filter(episode__run=run, verdict=Step.UNGRADED)
