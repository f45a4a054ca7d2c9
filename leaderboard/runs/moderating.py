"""The marks on a run. A curator verifies, hides and disqualifies, and its owner withdraws."""

from collections import defaultdict
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from episodes.errors import Forbidden
from episodes.models import Run
from episodes.models.run import RunQuerySet
from leaderboard.models import Mark, Moderation
from leaderboard.signals import announce_entries_changed
from referee.errors import InputError
from tasks_app.roles import is_curator

Marks = dict[str, str]
"""The reason for each mark that a run bears."""
OFF_THE_BOARD = frozenset({Mark.HIDDEN, Mark.DISQUALIFIED, Mark.WITHDRAWN})


def moderate(run: Run, mark: Mark, *, by: User, reason: str, lift: bool = False) -> bool:
    """Set or lift a mark on a run as played and on all its regrades. False if nothing changed."""
    if not is_curator(by):
        raise Forbidden("Only a curator may verify, hide or disqualify a run.")
    if not reason.strip():
        raise InputError("Give a reason: it is recorded with the run.")
    return _record(run, mark, by=by, reason=reason.strip(), lift=lift)


def hide(run: Run, *, reason: str) -> None:
    """By a rule of the server's. A curator can lift it."""
    _record(run, Mark.HIDDEN, by=None, reason=reason, lift=False)


def unverify(run: Run, *, reason: str) -> None:
    """Its owner changed what a curator had vouched for."""
    _record(run, Mark.VERIFIED, by=run.owner, reason=reason, lift=True)


def mark_withdrawn(run: Run) -> None:
    _record(run, Mark.WITHDRAWN, by=run.owner, reason="Withdrawn by its owner.", lift=False)


@transaction.atomic
def _record(run: Run, mark: Mark, *, by: User | None, reason: str, lift: bool) -> bool:
    # A regrade copies marks under this lock, so it either has this one or is found below.
    Run.objects.locked().get(pk=run.played_id)
    family = Run.objects.family_of(run)
    marks = marks_of(family)
    changed = [member for member in family if (mark in marks[member.pk]) == lift]
    for member in changed:
        Moderation.objects.create(run=member, mark=mark, lifted=lift, reason=reason, by=by)
        announce_entries_changed(member.suite_version_id)
    return bool(changed)


def marks_of(runs: RunQuerySet) -> defaultdict[UUID, Marks]:
    marks: defaultdict[UUID, Marks] = defaultdict(dict)
    records = Moderation.objects.in_force().filter(run__in=runs)
    for run_id, mark, reason in records.values_list("run", "mark", "reason"):
        marks[run_id][mark] = reason
    return marks


def copy_marks(original: Run, regrade: Run) -> None:
    """The caller holds the original's lock."""
    Moderation.objects.bulk_create(
        Moderation(run=regrade, mark=record.mark, reason=record.reason, by_id=record.by_id)
        for record in Moderation.objects.in_force().filter(run=original)
    )
