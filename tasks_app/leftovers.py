"""Deleting what killed processes and abandoned imports left behind."""

import time
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.utils import timezone

from tasks_app import files
from tasks_app.files import disk_space, storage
from tasks_app.jobs import uploads
from tasks_app.models import Job
from tasks_app.publishing import build_queue

BUILDS_KEPT = timedelta(days=7)


def delete(*, builds_kept: timedelta = BUILDS_KEPT, dry_run: bool = False) -> int:
    """Returns how many drafts, uploads and unpublished builds there were.

    Drafts that a living process uses are left alone, and so are the uploads of unfinished jobs.
    """
    unfinished = Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    needed = str(list(unfinished.values_list("arguments", flat=True)))
    expired = [key for key in uploads.expired() if key not in needed]
    queues = build_queue.begun_before(timezone.now() - min(builds_kept, BUILDS_KEPT))
    if not dry_run:
        for key in expired:
            storage.delete(key)
        for unpublished in queues:
            unpublished.discard()
    return len(expired) + len(queues) + disk_space.delete_abandoned(files.local(), dry_run=dry_run)


def sweep(**signal: Any) -> None:
    """Receives `housekeeping`, and acts on it once an hour."""
    _sweep_once_in(int(time.time() // 3600))


@lru_cache(maxsize=1)
def _sweep_once_in(hour: int) -> None:
    delete()
