import json
import uuid

from django.conf import settings
from django.db import models

from episodes.models import Run
from tasks_app.models import Job, SuiteVersion


class PendingUpload(models.Model):
    """A predictions file that was read in a browser, and waits for its owner to confirm it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    suite_version = models.ForeignKey(SuiteVersion, models.CASCADE, related_name="+")
    run = models.ForeignKey(
        Run, models.CASCADE, null=True, related_name="+", help_text="Null until it is declared."
    )
    declaration = models.JSONField(null=True, help_text="Of the run to declare, if there is none.")
    filename = models.CharField(max_length=255, blank=True)
    predictions_json = models.TextField(help_text="Empty once it is confirmed.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def is_confirmed(self) -> bool:
        return not self.predictions_json


class Submission(models.Model):
    """A predictions file's answers, kept until each has become a step."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="submission")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    # Escaped JSON as text: jsonb refuses a NUL or a lone surrogate, and those earn a verdict.
    answers_json = models.TextField()

    def __str__(self) -> str:
        return f"Answers for {self.run_id}"

    @property
    def answers(self) -> dict[str, list[str]]:
        """Each task's samples."""
        return dict(json.loads(self.answers_json))


class AnswersDigest(models.Model):
    """Recognises a run's answers when they are sent again, in a file of any format."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="answers_digest")
    sha256 = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.sha256
