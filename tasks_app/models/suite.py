from collections.abc import Iterator
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q

from referee.rules.rubrics import RUBRICS
from referee.rules.standards import Standard, standard_note, standard_of
from referee.spec import ENGINE_NAMES
from referee.version import GENERATOR_VERSION
from tasks_app.models.published import Published
from tasks_app.models.task import ATTEMPTS, BENCHMARKS, Task, TaskVersion
from tasks_app.roles import Visitor, is_curator

SCORING_SETTINGS = ("rubric", "max_attempts", "official", "source_length")
LARGE = 5000
"""The admin does not list, or compare, all the tasks of a suite that has more."""


def rubric_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in RUBRICS]


class SuiteQuerySet(models.QuerySet["Suite"]):
    """Who may see, practise and enter a suite is decided here and nowhere else."""

    def visible_to(self, user: Visitor) -> Self:
        published = self.filter(current__isnull=False)
        if is_curator(user):
            return published
        return published.filter(Q(private=False) | _entered_by(user))

    def practisable_by(self, user: Visitor) -> Self:
        return self.visible_to(user).filter(held_out=False)

    def enterable_by(self, user: Visitor) -> Self:
        return self.visible_to(user).filter(Q(held_out=False) | _entered_by(user))


def _entered_by(user: Visitor) -> Q:
    if user.pk is None:
        return Q(pk__in=[])
    return Q(pk__in=Suite.entrants.through.objects.filter(user=user.pk).values("suite"))


class ScoringSettings(models.Model):
    """How a suite is scored: edited on the suite, frozen in each of its versions."""

    rubric = models.CharField(max_length=40, choices=rubric_choices, default="arena")
    max_attempts = models.PositiveSmallIntegerField(default=3, validators=ATTEMPTS)
    official = models.CharField("official rule", max_length=10, choices=BENCHMARKS, blank=True)
    source_length = models.PositiveIntegerField(
        null=True, blank=True, help_text="How many questions the benchmark's own file holds."
    )

    class Meta:
        abstract = True


class Suite(ScoringSettings):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    tasks = models.ManyToManyField(Task, through="SuiteTask", related_name="suites")
    held_out = models.BooleanField(
        default=False, help_text="Cannot be practised; takes only its entrants' ranked runs."
    )
    private = models.BooleanField(default=False, help_text="Only its entrants know of it.")
    public_golds = models.BooleanField(
        default=False, help_text="Whoever can see it is shown its golds and counterexamples."
    )
    entrants = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="entered")
    run_quota = models.PositiveSmallIntegerField(
        default=3, help_text="Ranked runs that each entrant may make while it is held out."
    )
    current = models.OneToOneField(
        "SuiteVersion", models.PROTECT, null=True, editable=False, related_name="+"
    )
    builtin_digest = models.CharField(max_length=64, blank=True, editable=False)

    objects = SuiteQuerySet.as_manager()

    class Meta:
        ordering = ["slug"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(held_out=True, public_golds=True), name="suite_held_out_golds"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def drafts(self) -> Iterator[Task]:
        """Its draft tasks in order, with their databases."""
        tasks = Task.objects.filter(places__suite=self).order_by("places__position", "places__pk")
        return tasks.prefetch_related("database", "hidden_databases").iterator(2000)

    def is_large(self) -> bool:
        return self.pk is not None and self.places.order_by()[LARGE:].exists()

    def clean(self) -> None:
        published = Suite.objects.filter(pk=self.pk, current__isnull=False)
        if self.held_out and published.filter(held_out=False).exists():
            raise ValidationError(
                {"held_out": "This suite was published open, so its tasks could be practised."}
            )
        if self.held_out and self.public_golds:
            raise ValidationError({"public_golds": "A held-out suite's golds cannot be public."})


class SuiteTask(models.Model):
    """A draft task's place in a draft suite."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="places")
    task = models.ForeignKey(Task, models.CASCADE, related_name="places")
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["suite", "task"], name="suite_task_once")]
        indexes = [models.Index(fields=["suite", "position", "id"], name="suite_task_order")]

    def __str__(self) -> str:
        return f"{self.task} in {self.suite}"


class SuiteVersion(ScoringSettings, Published):
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="versions")
    fingerprint = models.CharField(max_length=64, help_text="Covers the tasks and the marking.")
    task_count = models.PositiveIntegerField()
    tasks_without_gold = models.PositiveIntegerField(
        default=0, help_text="They have an expected result, and so no hidden database."
    )
    tasks_without_exact_gold = models.PositiveIntegerField(default=0)
    postgres_tasks = models.PositiveIntegerField(default=0)
    generator = models.PositiveSmallIntegerField(
        default=2, help_text="The newest generator when it was published. 2 also stands for 1."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["suite", "number"], name="suite_version_number"),
            models.CheckConstraint(
                condition=Q(task_count__gt=0, max_attempts__gt=0), name="suite_version_playable"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.suite.slug}@{self.number}"

    @property
    def dialect(self) -> str:
        if 0 < self.postgres_tasks < self.task_count:
            return "mixed"
        return "postgres" if self.postgres_tasks else "sqlite"

    @property
    def engine_name(self) -> str:
        return ENGINE_NAMES.get(self.dialect, "SQLite or PostgreSQL")

    @property
    def is_outdated(self) -> bool:
        return self.generator < GENERATOR_VERSION

    @property
    def exact_golds(self) -> int:
        return self.task_count - self.tasks_without_exact_gold

    @property
    def standard(self) -> Standard:
        return standard_of(self.exact_golds, self.task_count)

    @property
    def standard_note(self) -> str:
        return standard_note(self.exact_golds, self.task_count)

    def source_ids(self) -> list[str]:
        """As in `SuiteSpec`, of the benchmark's file that was last imported up to this version."""
        imported = SourceIds.objects.filter(
            version__suite=self.suite_id, version__number__lte=self.number
        )
        alike = imported.filter(version__source_length__isnull=not self.source_length)
        last = alike.order_by("version__number").last()
        return last.ids if last else []


class SourceIds(models.Model):
    """Kept apart from the version, which every page reads, since the list may be long."""

    version = models.OneToOneField(SuiteVersion, models.CASCADE, primary_key=True, related_name="+")
    ids = models.JSONField()

    def __str__(self) -> str:
        return f"The question ids of {self.version}"


class SuiteEntry(models.Model):
    """A task version's place in a suite version."""

    version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="entries")
    task_version = models.ForeignKey(TaskVersion, models.PROTECT, related_name="entries")
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ["position"]
        verbose_name_plural = "suite entries"
        constraints = [
            models.UniqueConstraint(fields=["version", "position"], name="suite_entry_position"),
            models.UniqueConstraint(fields=["version", "task_version"], name="suite_entry_once"),
        ]

    def __str__(self) -> str:
        return f"{self.task_version} in {self.version}"
