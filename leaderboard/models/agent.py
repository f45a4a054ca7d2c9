import json
from typing import Any

from django.db import models

from episodes.models import Run


class Agent(models.Model):
    """What an owner says of the agent that played a run. Its regrades share it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="agent")
    # Text rather than jsonb, which would reorder the keys and refuse a NUL.
    settings_json = models.TextField(default="{}")
    published = models.BooleanField(
        default=False, help_text="Whoever may read the run may read these and its traces."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Agent of {self.run_id}"

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self.settings_json))
