"""An owner's corrections to a run's texts. None of them takes a run out of its entry."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from episodes.errors import Conflict
from episodes.models import Run
from leaderboard.entries import names
from leaderboard.entries.modes import Mode
from leaderboard.models import Correction
from leaderboard.runs import moderating
from leaderboard.runs.declaring import checked_texts, lock_owner


@transaction.atomic
def correct(run: Run, changes: Mapping[str, str]) -> Run:
    """Change the run's `notes`, or its whole entry's `model`, `organisation` or `url`.

    Each change is recorded, and holds on every version. Making it again changes nothing.
    """
    texts = checked_texts(changes)
    lock_owner(run.owner)
    played = Run.objects.get(pk=run.played_id)
    name = texts.pop("model", played.model)
    for field, text in texts.items():
        _change([played] if field == "notes" else _entry_runs(played, played.model), field, text)
    if name != played.model:
        _rename(played, name)
    run.refresh_from_db()
    return run


def merged_by(run: Run, name: str) -> list[Run]:
    """The runs of another entry that this rename would take in. Raises Conflict if held out."""
    played = Run.objects.get(pk=run.played_id)
    if not played.ranked:
        return []
    own = _entry_runs(played, played.model)
    if not played.suite_version.suite.held_out:
        return [other for other in _entry_runs(played, name) if other not in own]
    ranked = names.owners_ranked_runs(played)
    members, renamed = {member.pk for member in own}, names.old_names(ranked)
    modes = {Mode.of(member) for member in ranked if member.played_id in members}
    for other in ranked:
        taken = map(names.key, (other.model, *renamed[other.played_id]))
        if other.played_id not in members and Mode.of(other) in modes and names.key(name) in taken:
            raise Conflict(
                f"Your entry {other.model!r} has or had that name, and on a held-out suite a "
                "rename cannot merge two entries. Choose another name."
            )
    return []


def _rename(played: Run, name: str) -> None:
    members, merged = _entry_runs(played, played.model), merged_by(played, name)
    _change(members, "model", name)
    for member in members:
        moderating.unverify(member, reason=f"Renamed from {member.model} to {name}.")
    for other in merged:
        moderating.unverify(other, reason=f"{played.model} was merged into {other.model}.")


def _entry_runs(played: Run, name: str) -> list[Run]:
    """The runs that `played` pools with under this name, as they were played, on any version."""
    if not played.ranked:
        return [played]
    wanted = {names.key(played.model), names.key(name)}
    ranked = [run for run in names.owners_ranked_runs(played) if names.key(run.model) in wanted]
    # A regrade onto a version with fewer attempts changes a run's mode, and so pools it with more.
    members, modes = {played.pk}, set[Mode]()
    while more := {Mode.of(run) for run in ranked if run.played_id in members} - modes:
        modes |= more
        members |= {run.played_id for run in ranked if Mode.of(run) in modes}
    return [run for run in ranked if run.pk in members]


def _change(played: Sequence[Run], field: str, text: str) -> None:
    # A regrade copies the texts under this lock, so it either has the new one or is found below.
    for run in Run.objects.filter(pk__in=[run.pk for run in played]).locked():
        if (old := getattr(run, field)) != text:
            Correction.objects.create(run=run, field=field, old=old, new=text)
            Run.objects.family_of(run).update(**{field: text})
