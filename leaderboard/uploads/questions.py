"""A suite's questions as a file to answer, and a file to fill in with the answers."""

from collections.abc import Iterator

from episodes.errors import Forbidden
from episodes.models import Run
from episodes.protocols.catalogue import task_card
from leaderboard.runs.declaring import enterable_version
from tasks_app.models import SuiteVersion
from tasks_app.snapshots import snapshot_of

_FROM_THE_CARD = (
    "question",
    "database",
    "schema",
    "hint",
    "broken_query",
    "clock",
    "dialect",
    "difficulty",
    "blind",
    "kind",
)


def of_run(run: Run) -> Iterator[dict[str, object]]:
    """For the run's owner, while they may enter its suite."""
    version = enterable_version(run.owner, str(run.suite_version))
    if version.suite.held_out and run.regraded_from_id:
        # It may be on a version with new questions, for which no place of the quota was taken.
        raise Forbidden("A regrade has no questions of its own. Use the run as it was played.")
    return of_version(version, hints=run.hints)


def of_version(version: SuiteVersion, *, hints: bool = True) -> Iterator[dict[str, object]]:
    """No more than an agent is told at a reset."""
    snapshot = snapshot_of(version.pk)
    for task in snapshot.tasks:
        card = task_card(snapshot, task, hints=hints)
        yield {"task_id": card["id"], **{k: v for k, v in card.items() if k in _FROM_THE_CARD}}


def template(version: SuiteVersion) -> Iterator[dict[str, str]]:
    """A blank answer for each task."""
    return ({"task_id": task_id, "sql": ""} for task_id in snapshot_of(version.pk).index.ids)
