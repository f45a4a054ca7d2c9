from django.db import models


class TaskBuild(models.Model):
    """A task that an import or a publication has to build. See `publishing.build_queue`."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        TAKEN = "taken"
        DONE = "done"

    queue = models.CharField(max_length=100)
    content_hash = models.CharField(max_length=64)
    authored = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    result = models.BinaryField(default=b"")
    """An entry of `referee.tasks.cache`."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["queue", "content_hash"], name="task_build_once")
        ]
        indexes = [models.Index(fields=["queue", "status", "id"], name="task_build_next")]

    def __str__(self) -> str:
        return f"{self.content_hash[:8]} in {self.queue}"
