"""An owner takes a ranked run off an open suite's board. It stays public, and is listed apart."""

from django.db import transaction

from episodes.errors import Conflict
from episodes.models import Run
from leaderboard.models import Mark
from leaderboard.runs import finishing, moderating


@transaction.atomic
def withdraw(run: Run) -> Run:
    """On every version, and for good. An open run is finished. Doing it again changes nothing."""
    # A curator disqualifies under this lock.
    played = Run.objects.locked().get(pk=run.played_id)
    if reason := refusal(played):
        raise Conflict(reason)
    moderating.mark_withdrawn(played)
    if played.status == Run.Status.OPEN:
        finishing.finish(played)
    run.refresh_from_db()
    return run


def refusal(run: Run) -> str:
    """Why the run cannot be withdrawn. Empty if it can."""
    if not run.ranked:
        return "This run is not ranked, so it is on no board."
    if run.held_out or run.suite_version.suite.held_out:
        return "A run on a held-out suite cannot be withdrawn."
    if Mark.DISQUALIFIED in moderating.marks_of(Run.objects.filter(pk=run.pk))[run.pk]:
        return "A disqualified run cannot be withdrawn."
    return ""
