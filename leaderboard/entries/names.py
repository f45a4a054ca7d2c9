"""Which entry a model's name stands for. On a held-out suite, it keeps its old names too."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from episodes.models import Run
from episodes.models.run import RunQuerySet
from leaderboard.entries.modes import Mode
from leaderboard.models import Correction

JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
"""Invisible, but Persian, Indic scripts and emoji are spelt with them."""
_WITHOUT_JOINERS = str.maketrans("", "", JOINERS)


def key(name: str) -> str:
    """Names with one key are one name."""
    return " ".join(name.translate(_WITHOUT_JOINERS).casefold().split())


def owners_ranked_runs(run: Run) -> RunQuerySet:
    """On every version of the run's suite, regrades included."""
    suite = run.suite_version.suite_id
    return Run.objects.filter(owner=run.owner_id, suite_version__suite=suite, ranked=True)


def old_names(runs: RunQuerySet) -> defaultdict[UUID, list[str]]:
    """By the id of the run as it was played, the latest first."""
    names = defaultdict(list)
    renames = Correction.objects.filter(run__in=runs, field="model").order_by("-pk")
    for run_id, name in renames.values_list("run", "old"):
        names[run_id].append(name)
    return names


def other_than(current: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if key(name) != key(current)))


def entry_name(run: Run) -> str:
    """The name under which a run joins its entry: its own, but for a renamed held-out entry."""
    if not (run.ranked and run.suite_version.suite.held_out):
        return run.model
    ranked = owners_ranked_runs(run).exclude(pk=run.pk).defer("notes")
    renamed = old_names(ranked)
    if not any(key(run.model) in map(key, names) for names in renamed.values()):
        return run.model
    peers = [peer for peer in ranked.order_by("-created_at") if Mode.of(peer) == Mode.of(run)]
    if any(key(peer.model) == key(run.model) for peer in peers):
        return run.model
    for peer in peers:
        if key(run.model) in map(key, renamed[peer.played_id]):
            return peer.model
    return run.model
