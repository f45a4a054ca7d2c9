"""Long work gives way to a job that is waiting, and goes to the back of the queue.

Celery never interrupts a task for another. A site may have one slow worker, and an embedded one has
one thread, so an import of hours would otherwise hold up every upload and every publication.
"""

import time

from tasks_app.models import Job
from tasks_app.progress import Report

TURN_S = 2.0


class TurnOver(Exception):
    """Raised by a Report, to put the work back into the queue."""


def one_turn() -> Report:
    """A Report that raises TurnOver once the turn is used up and a job is waiting.

    A turn lasts at least as long as the work took to get ready, which each turn repeats.
    """
    started, ends_at = time.monotonic(), None

    def report(done: int, total: int) -> None:
        nonlocal ends_at
        now = time.monotonic()
        if ends_at is None:
            ends_at = now + max(TURN_S, now - started)
        elif now >= ends_at and done < total:
            if Job.objects.filter(status=Job.Status.QUEUED).exists():
                raise TurnOver
            ends_at = now + TURN_S / 4

    return report
