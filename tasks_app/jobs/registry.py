"""The kinds of job. Each app registers its own in `AppConfig.ready`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse

from referee.errors import PlatformError
from tasks_app.models import Job
from tasks_app.progress import Report


@dataclass(frozen=True)
class JobOutcome:
    """Whoever watches the job is sent on to `url`, unless there is a `template` to read first."""

    message: str
    url: str = ""
    template: str = ""
    context: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class JobKind:
    name: str
    """Stored with each job, so it never changes."""
    run: Callable[[Job, Report], Any]
    """Returns the job's result, as JSON. An InputError becomes the job's error.

    It is called again after an interruption, and any call of its Report may end its turn by
    raising. So it reports once when it is ready to work, then after each piece that it has
    stored, and never inside a transaction. Called again, it skips the stored pieces.
    """
    outcome: Callable[[Job], JobOutcome] = lambda job: JobOutcome("Done.")
    """What the admin says of a job that is done."""
    origin: Callable[[Job], str] = lambda job: ""
    """The page on which to correct what made a job fail."""
    can_retry: Callable[[Job], bool] = lambda job: True
    resumes: bool = True
    """False if it would have to begin again. It then keeps its turn, and so must be short."""


_kinds: dict[str, JobKind] = {}


def register(*kinds: JobKind) -> None:
    _kinds.update((kind.name, kind) for kind in kinds)


def kind_of(job: Job) -> JobKind:
    return _kinds.get(job.kind) or JobKind(job.kind, _unknown)


def _unknown(job: Job, report: Report) -> None:
    raise PlatformError(f"This release of SQLArena has no job of the kind {job.kind}.")


def admin_page(name: str, *args: object) -> str:
    """The address of one of this app's admin pages, for an outcome or an origin."""
    return reverse(f"admin:tasks_app_{name}", args=args)
