from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q

from episodes.models import Run


class Mark(models.TextChoices):
    VERIFIED = "verified"
    HIDDEN = "hidden"
    DISQUALIFIED = "disqualified"
    WITHDRAWN = "withdrawn"


class ModerationQuerySet(models.QuerySet["Moderation"]):
    def in_force(self) -> Self:
        """The records that set a mark which has not been lifted since."""
        later = Moderation.objects.filter(
            run=OuterRef("run"), mark=OuterRef("mark"), pk__gt=OuterRef("pk")
        )
        return self.filter(~Exists(later), lifted=False)


class Moderation(models.Model):
    """A mark was set on a run, or lifted. Records are only ever added."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="moderations")
    mark = models.CharField(max_length=20, choices=Mark)
    lifted = models.BooleanField(default=False)
    reason = models.TextField()
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="Empty where the server applied a rule.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ModerationQuerySet.as_manager()

    class Meta:
        constraints = [models.CheckConstraint(condition=~Q(reason=""), name="moderation_reason")]

    def __str__(self) -> str:
        return f"Run {self.run_id} {'no longer ' * self.lifted}{self.mark}"
