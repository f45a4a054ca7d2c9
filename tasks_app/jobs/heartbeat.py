"""A running job's signs of life, and its progress, written to its row every second.

Celery cannot tell us that a job has died. On Redis it would send a message again only after a fixed
time, which must be longer than the longest job, and an embedded server has no Celery.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now

from tasks_app.models import Job

HEARTBEAT_S = 1.0


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    """Progress is written from another thread, so it shows while the job is in a transaction."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_S):
            with suppress(DatabaseError):
                Job.objects.filter(pk=job.pk).update(done=job.done, total=job.total, seen_at=Now())
            connection.close()

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
