"""Correcting a task's draft from an answer that one of its versions misjudged."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import normalize_newlines

from referee.errors import InputError
from referee.formats.field_values import UNSTORABLE
from tasks_app.curation import history
from tasks_app.models import Task, TaskVersion


@transaction.atomic
def draft_of(played: TaskVersion) -> Task:
    """Locked, and only if an answer to `played` answers it too."""
    draft = Task.objects.select_for_update(no_key=True).get(pk=played.task_id)
    if (draft.question, draft.database.sha256) != (played.question, played.spec.database.sha256):
        raise InputError(
            f"Task {draft.slug} has had its question or its database changed since this answer "
            "was given. Try the query on the draft."
        )
    return draft


@transaction.atomic
def accept(played: TaskVersion, sql: str, by: User | None) -> Task:
    """Add the SQL to the golds of the draft, which is returned. Again changes nothing.

    No score moves until the draft's suite is published and its runs are regraded.
    """
    sql = normalize_newlines(sql).strip()
    if not sql or UNSTORABLE.search(sql):
        raise InputError("This answer is empty, or holds a character that no gold can.")
    if not played.spec.golds:
        raise InputError(
            f"Task {played.slug} has an expected result, which a gold would replace. "
            "If that is meant, add the query to the task by hand."
        )
    draft = draft_of(played)
    if sql not in draft.golds:
        with history.recording(draft, by, f"Accepted an answer to {played} as a gold"):
            draft.golds = [*draft.golds, sql]
            draft.save(update_fields=["golds", "updated_at"])
    return draft
