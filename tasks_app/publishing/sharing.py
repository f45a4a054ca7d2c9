"""Which suites may share a task.

A task cannot be both held out and open, and a private suite's golds cannot be public in another.
Each check raises an InputError that names the task and the other suite.
"""

from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet

from referee.errors import InputError
from tasks_app import queries
from tasks_app.models import Suite, SuiteEntry, SuiteTask, TaskVersion


def check_tasks(suite: Suite, identities: Collection[str], task_ids: Collection[int]) -> None:
    """These tasks, against all that other suites have published."""
    for digests in queries.in_batches(identities):
        _check(suite, Q(task_version__identity__in=digests))
    for ids in queries.in_batches(task_ids):
        _check(suite, Q(task_version__task__in=ids))


def check_published(suite: Suite) -> None:
    """All that the suite has published, against the same. `suite` may have unsaved changes."""
    versions = TaskVersion.objects.filter(entries__version__suite=suite.pk or 0)
    _check(suite, Q(task_version__identity__in=versions.values("identity")))
    _check(suite, Q(task_version__task__in=versions.values("task")))


def check_drafts(suite: Suite, task_ids: Collection[int] | QuerySet[SuiteTask, int]) -> None:
    """Against other suites' drafts, so that a curator learns of a clash before publishing."""
    for others, reason in _ruled_out(suite):
        if place := SuiteTask.objects.filter(task__in=task_ids, suite__in=others).first():
            raise InputError(f"Task {place.task} is in {reason.format(place.suite.slug)}.")


def disclosed_by(suite: Suite, task_ids: Collection[int]) -> list[tuple[str, str]]:
    """The private suites' tasks among these that `suite` would show, each with such a suite."""
    if suite.private:
        return []
    private = Suite.objects.filter(private=True).exclude(pk=suite.pk)
    found: set[tuple[str, str]] = set()
    for ids in queries.in_batches(task_ids if private.exists() else ()):
        places = SuiteTask.objects.filter(suite__in=private, task__in=ids)
        entries = SuiteEntry.objects.filter(version__suite__in=private, task_version__task__in=ids)
        found.update(places.values_list("task__slug", "suite__slug"))
        found.update(entries.values_list("task_version__task__slug", "version__suite__slug"))
    return sorted(found)


def private_copies(suite: Suite, identities: Collection[str]) -> list[tuple[str, str]]:
    """The same for an import, whose tasks may be copies of a private suite's."""
    private = Suite.objects.filter(private=True).exclude(pk=suite.pk)
    entries = SuiteEntry.objects.filter(version__suite__in=private)
    found: set[tuple[str, str]] = set()
    for digests in queries.in_batches(() if suite.private or not private.exists() else identities):
        copies = entries.filter(task_version__identity__in=digests)
        found.update(copies.values_list("task_version__slug", "version__suite__slug"))
    return sorted(found)


def check_last(suite: Suite) -> None:
    """Ends a transaction that published the suite or changed who may see it.

    Such transactions pass here one at a time, so two cannot each miss the other's tasks.
    """
    queries.lock("sharing")
    check_published(suite)


def check_suite(suite: Suite) -> None:
    """The same, for its drafts too."""
    check_drafts(suite, suite.places.values_list("task", flat=True))
    check_last(suite)


def _check(suite: Suite, shared: Q) -> None:
    for others, reason in _ruled_out(suite):
        entries = SuiteEntry.objects.filter(shared, version__suite__in=others).order_by()
        for task, other in entries.values_list("task_version__slug", "version__suite__slug")[:1]:
            raise InputError(f"Task {task} is in {reason.format(other)}.")


def _ruled_out(suite: Suite) -> Iterator[tuple[list[int], str]]:
    """The suites that may share no task with this one, and the reason, with {} for a slug."""
    kind = "open" if suite.held_out else "held-out"
    both = f"the {kind} suite {{}}, and a task cannot be both held out and open"
    rules = [(Q(held_out=not suite.held_out), both)]
    if suite.public_golds:
        rules.append((Q(private=True), "the private suite {}, so its gold cannot be public"))
    if suite.private:
        rules.append((Q(public_golds=True), "{}, whose golds are public, so it cannot be private"))
    for rule, reason in rules:
        if others := list(Suite.objects.filter(rule).exclude(pk=suite.pk).values_list("pk")):
            yield [pk for (pk,) in others], reason
