from functools import cached_property

import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from referee.rules.clock import visible_clock
from referee.rules.standards import standard_note
from referee.spec import DEFAULT_CLOCK, Difficulty, TaskSpec
from referee.tasks.hashing import content_hash
from referee.tasks.intake.databases import schema_text
from referee.tasks.result import BuildResult
from referee.version import GENERATOR_VERSION
from tasks_app.models.database import Database
from tasks_app.models.published import Published

DIFFICULTIES = [(level.value, level.value) for level in Difficulty]
BENCHMARKS = [("spider", "Spider"), ("bird", "BIRD"), ("spider2", "Spider 2.0")]
KINDS = [("read", "It reads"), ("write", "It changes the database")]
DUPLICATES = [("count", "They count"), ("ignore", "They are ignored")]
ATTEMPTS = [MinValueValidator(1), MaxValueValidator(100)]

# The fields that a draft and a TaskSpec share by name.
PLAIN_FIELDS = (
    "question",
    "golds",
    "difficulty",
    "split",
    "tags",
    "hint",
    "broken_query",
    "blind",
    "max_attempts",
    "timeout_s",
    "ordered",
    "column_order",
    "decimals",
    "clock",
    "official",
    "duplicates",
    "kind",
    "exact_gold",
)


def databases_of(spec: TaskSpec) -> set[str]:
    """The digests of the databases that were authored."""
    return {database.sha256 for database in (spec.database, *spec.hidden_databases)}


def files_of(spec: TaskSpec, built: BuildResult) -> set[str]:
    """The digests of all files that a published task needs."""
    return {built.key, *built.hidden, *databases_of(spec)}


class Task(models.Model):
    """A curator's draft. Agents only ever play its published versions."""

    slug = models.CharField("id", max_length=100, help_text="What agents call it in its suite.")
    question = models.TextField()
    database = models.ForeignKey(Database, models.PROTECT, related_name="tasks")
    kind = models.CharField(max_length=10, choices=KINDS, default="read")
    golds = models.JSONField(default=list)
    exact_gold = models.BooleanField(
        default=True,
        help_text="The gold is right on any data, so any difference from it counts. Unticked, "
        "an answer is held only to what the question says. A write is always exact.",
    )
    expected_results = models.JSONField(default=list, blank=True, editable=False)
    difficulty = models.CharField(max_length=10, choices=DIFFICULTIES, default="medium")
    split = models.CharField(max_length=50, default="test")
    tags = models.JSONField(default=list, blank=True)
    hint = models.TextField(blank=True)
    broken_query = models.TextField(blank=True, help_text="Makes this a repair task.")
    blind = models.BooleanField(default=False, help_text="The agent must find the schema itself.")
    max_attempts = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=ATTEMPTS, help_text="Leave empty for the suite's."
    )
    timeout_s = models.FloatField(
        "time limit",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.1), MaxValueValidator(600)],
        help_text="Seconds of CPU time. Leave empty for the server's.",
    )
    ordered = models.BooleanField(
        null=True, blank=True, help_text="Whether row order counts. Unknown follows the gold."
    )
    column_order = models.BooleanField(default=False, help_text="Whether column order counts.")
    duplicates = models.CharField(
        "repeated rows",
        max_length=10,
        choices=DUPLICATES,
        default="count",
        help_text="Whether it matters how often a result holds a row.",
    )
    decimals = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(15)],
        help_text="Compare numbers to this many decimal places.",
    )
    clock = models.CharField(max_length=40, default=DEFAULT_CLOCK, help_text="What 'now' means.")
    official = models.CharField("official rule", max_length=10, choices=BENCHMARKS, blank=True)
    hidden_databases = models.ManyToManyField(
        Database, blank=True, related_name="hidden_in", verbose_name="hand-written hidden databases"
    )
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return self.slug

    @property
    def spec(self) -> TaskSpec:
        hidden = self.hidden_databases.all() if self.pk else []
        return msgspec.convert(
            {
                "id": self.slug,
                "database": self.database.spec,
                "hidden_databases": sorted((db.spec for db in hidden), key=lambda db: db.sha256),
                "expected_results": self.expected_results,
                **{name: getattr(self, name) for name in PLAIN_FIELDS},
            },
            TaskSpec,
        )


class TaskVersion(Published):
    task = models.ForeignKey(Task, models.PROTECT, related_name="versions")
    content_hash = models.CharField(max_length=64, db_index=True)
    generator = models.PositiveSmallIntegerField(
        default=1, help_text="The version of the generator that built its hidden databases."
    )
    identity = models.CharField(
        max_length=64, db_index=True, help_text="The same for every copy of this question."
    )
    authored = models.JSONField(help_text="The draft as it was published.")
    built = models.JSONField(help_text="The answer key, hidden databases, mutants and warnings.")

    # Copied out of the two above, for lists and filters.
    slug = models.CharField("id", max_length=100)
    question = models.TextField()
    difficulty = models.CharField(max_length=10, choices=DIFFICULTIES)
    split = models.CharField(max_length=50)
    database = models.ForeignKey(Database, models.PROTECT, related_name="task_versions")
    strength = models.FloatField(help_text="The share of the gold's mutants that are rejected.")
    doubtful = models.BooleanField(help_text="Its gold has warnings.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "number"], name="task_version_number"),
            models.CheckConstraint(
                condition=models.Q(strength__range=(0, 1)), name="task_version_strength"
            ),
        ]
        indexes = [
            models.Index(fields=["doubtful", "task"], name="task_version_doubtful"),
            models.Index(fields=["strength", "task"], name="task_version_by_strength"),
        ]

    def __str__(self) -> str:
        return f"{self.slug}@{self.number}"

    def is_of(self, spec: TaskSpec) -> bool:
        """Whether this is what was authored, whichever generator would build it now."""
        return self.content_hash == content_hash(spec, generator=self.generator)

    @property
    def can_be_rebuilt(self) -> bool:
        return self.generator < GENERATOR_VERSION

    @property
    def standard_note(self) -> str:
        return standard_note(self.spec.exact_gold, 1)

    @cached_property
    def spec(self) -> TaskSpec:
        return msgspec.convert(self.authored, TaskSpec)

    @cached_property
    def build(self) -> BuildResult:
        return msgspec.convert(self.built, BuildResult)

    @property
    def visible_clock(self) -> str | None:
        return visible_clock(self.spec)

    @cached_property
    def schema(self) -> str:
        return schema_text(self.spec.database)
