import secrets
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from tasks_app.models import SuiteVersion
from tasks_app.snapshots import snapshot_of


def new_key() -> str:
    return secrets.token_urlsafe(24)


def default_deadline() -> datetime:
    return timezone.now() + timedelta(hours=settings.RUN_HOURS)


class RunQuerySet(models.QuerySet["Run"]):
    def playable(self) -> Self:
        return self.filter(status=Run.Status.OPEN, predictions=False, deadline__gt=timezone.now())

    def family_of(self, run: "Run") -> Self:
        """The run as it was played, and all its regrades."""
        return self.filter(Q(pk=run.played_id) | Q(regraded_from=run.played_id))

    def locked(self) -> Self:
        """Whoever adds to a run, or closes it, holds this lock until they commit."""
        return self.select_for_update(no_key=True, of=["self"]).order_by("pk")


class Run(models.Model):
    """One model's pass over one suite version, declared before its first episode."""

    class Status(models.TextChoices):
        OPEN = "open"
        GRADING = "grading"
        FINISHED = "finished"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.CharField(max_length=32, unique=True, default=new_key, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="runs")
    suite_version = models.ForeignKey(SuiteVersion, models.PROTECT, related_name="runs")
    model = models.CharField(max_length=200)
    organisation = models.CharField(max_length=200, blank=True)
    url = models.URLField(max_length=500, blank=True)
    notes = models.TextField(blank=True)

    ranked = models.BooleanField(default=False)
    held_out = models.BooleanField(
        db_column="sealed", default=False, help_text="Made while the suite was held out."
    )
    baseline = models.BooleanField(default=False)
    regraded_from = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="regrades"
    )

    predictions = models.BooleanField(default=False, help_text="A file, rather than an agent.")
    samples = models.PositiveSmallIntegerField(default=1)
    max_attempts = models.PositiveSmallIntegerField(help_text="A task may allow fewer.")
    explore = models.BooleanField(default=True)
    hints = models.BooleanField(default=True)
    split = models.CharField(max_length=50, blank=True, db_default="", default="")
    limit = models.PositiveIntegerField(
        null=True, blank=True, help_text="Only the first so many tasks of the split are played."
    )

    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    next_position = models.PositiveIntegerField(
        default=0, editable=False, help_text="Every task before this one has all its episodes."
    )
    created_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(default=default_deadline)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["deadline"], condition=Q(status="open"), name="run_open_deadline")
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(samples__gt=0, max_attempts__gt=0), name="run_playable"
            ),
            models.CheckConstraint(
                condition=Q(held_out=False) | Q(max_attempts=1), name="run_sealed_one_attempt"
            ),
            models.CheckConstraint(
                condition=Q(status="finished", finished_at__isnull=False)
                | Q(status__in=["open", "grading"], finished_at__isnull=True),
                name="run_finished_at",
            ),
            models.UniqueConstraint(
                fields=["regraded_from", "suite_version"], name="run_regraded_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.model} on {self.suite_version}"

    @property
    def played_id(self) -> uuid.UUID:
        """The id of the run as it was played, which a regrade's is not."""
        return self.regraded_from_id or self.pk

    @property
    def part(self) -> Sequence[int] | None:
        """The positions of its tasks, unless it plays the whole suite.

        A regrade on a version that lacks its split has the whole suite.
        """
        if not (self.split or self.limit):
            return None
        index = snapshot_of(self.suite_version_id).index
        return index.matching(split=self.split or None)[: self.limit] or None

    @property
    def positions(self) -> Sequence[int]:
        return self.part or range(self.suite_version.task_count)

    @property
    def is_replayed(self) -> bool:
        """The server plays it, from SQL that is known in advance."""
        return self.predictions or self.baseline or self.regraded_from_id is not None
