import secrets
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Self, cast, get_args

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from episodes import bulk
from episodes.models.run import Run
from referee.rules.episode import Rewards, Rules
from referee.rules.observation import visible_hint
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.snapshots import SuiteSnapshot, snapshot_of


def new_ids(count: int) -> list[uuid.UUID]:
    """Ordered by time, so that inserts stay at the end of the index, with 80 random bits.

    A batch makes its ids together: each call for random bytes lets another thread take the GIL.
    """
    now, random = (time.time_ns() // 1_000_000).to_bytes(6), secrets.token_bytes(10 * count)
    return [uuid.UUID(bytes=now + random[at : at + 10]) for at in range(0, len(random), 10)]


def new_id() -> uuid.UUID:
    return new_ids(1)[0]


class Episode(models.Model):
    """One task played under fixed rules. How far it has come is read from its steps."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    # Millions of practice episodes are written and never looked up by these, so no index.
    suite_version = models.ForeignKey(
        SuiteVersion, models.PROTECT, db_index=False, related_name="episodes"
    )
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        db_index=False,
        related_name="episodes",
    )
    task_version = models.ForeignKey(TaskVersion, models.PROTECT, related_name="episodes")
    run = models.ForeignKey(
        Run, models.PROTECT, null=True, blank=True, db_index=False, related_name="episodes"
    )
    sample = models.PositiveSmallIntegerField(default=0)

    max_attempts = models.PositiveSmallIntegerField()
    max_explorations = models.PositiveSmallIntegerField()
    blind = models.BooleanField(default=False)
    hints = models.BooleanField(default=True)
    held_out = models.BooleanField(
        db_column="sealed", default=False, help_text="The player is told no result."
    )
    rewards = models.CharField(
        max_length=4,
        choices=[(name, name) for name in get_args(Rewards)],
        blank=True,
        default="",
        db_default="step",
        help_text="What its replies give as the reward, if not the rubric's default.",
    )

    name = models.CharField(max_length=255, blank=True, help_text="The caller's own id for it.")
    # Digests that include who the caller is, so each is private to that caller.
    name_key = models.CharField(max_length=32, blank=True, editable=False)
    base_key = models.CharField(max_length=32, blank=True, editable=False)
    request_key = models.CharField(max_length=32, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["name_key", "-created_at"],
                condition=Q(name_key__gt=""),
                name="episode_name",
            ),
            models.Index(
                fields=["base_key", "-created_at"],
                condition=Q(base_key__gt=""),
                name="episode_base",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "task_version", "sample"],
                condition=Q(run__isnull=False),
                name="episode_sample_once",
            ),
            models.UniqueConstraint(
                fields=["request_key"], condition=Q(request_key__gt=""), name="episode_request_once"
            ),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @classmethod
    def for_practice(
        cls,
        snapshot: SuiteSnapshot,
        task: TaskVersion,
        owner_id: int | None,
        pk: uuid.UUID | None = None,
    ) -> Self:
        episode = bulk.make(
            cls,
            id=pk or new_id(),
            suite_version_id=snapshot.version.id,
            task_version_id=task.id,
            owner_id=owner_id,
            max_attempts=snapshot.attempts(task),
            max_explorations=settings.MAX_EXPLORATIONS,
            blind=task.spec.blind,
        )
        episode.snapshot, episode.task = snapshot, task
        return episode

    @classmethod
    def for_run(cls, run: Run, task: TaskVersion, sample: int) -> Self:
        episode = cls.for_practice(snapshot_of(run.suite_version_id), task, run.owner_id)
        episode.run_id, episode.sample = run.pk, sample
        episode.max_attempts = min(episode.max_attempts, run.max_attempts)
        episode.max_explorations = episode.max_explorations if run.explore else 0
        episode.hints, episode.held_out = run.hints, run.held_out
        return episode

    @staticmethod
    def load_tasks(episodes: Iterable["Episode"]) -> None:
        """Give each its `task`. A large suite's are read in one query, a small one's in none."""
        by_version = defaultdict(list)
        for episode in episodes:
            if "task" not in episode.__dict__:
                by_version[episode.suite_version_id].append(episode)
        for version_id, group in by_version.items():
            snapshot = snapshot_of(version_id)
            tasks = snapshot.load([episode.task_version_id for episode in group])
            for episode, task in zip(group, tasks, strict=True):
                episode.snapshot, episode.task = snapshot, task

    @cached_property
    def snapshot(self) -> SuiteSnapshot:
        return snapshot_of(self.suite_version_id)

    @cached_property
    def task(self) -> TaskVersion:
        """The same as `task_version`, but from the snapshot, which seldom needs a query."""
        return self.snapshot.by_pk[self.task_version_id]

    @property
    def rules(self) -> Rules:
        return Rules(
            self.snapshot.version.rubric,
            self.max_attempts,
            self.max_explorations,
            self.blind,
            self.hints,
            self.held_out,
            cast(Rewards, self.rewards) or None,
            self.task.spec.database.dialect,
        )

    @property
    def hint(self) -> str | None:
        """As its player was shown it."""
        return visible_hint(self.task.spec, blind=self.blind, hints=self.hints)
