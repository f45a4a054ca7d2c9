from typing import cast

from django.db import models

from referee.spec import ENGINE_NAMES, DatabaseSpec, Dialect


class Database(models.Model):
    """A stored database. The file never changes; a task version copies the rest."""

    name = models.CharField(max_length=200, db_index=True)
    sha256 = models.CharField("SHA-256", max_length=64, db_index=True, editable=False)
    size = models.PositiveBigIntegerField(editable=False)
    ddl = models.TextField("DDL", editable=False)
    dialect = models.CharField(
        max_length=20,
        choices=ENGINE_NAMES,
        default="sqlite",
        editable=False,
    )
    notes = models.JSONField(default=dict, blank=True, help_text="Keyed by table.column.")
    invariants = models.JSONField(
        default=list, blank=True, help_text="Queries that return no rows on any fair database."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.name} ({self.sha256[:8]})"

    @property
    def spec(self) -> DatabaseSpec:
        return DatabaseSpec(
            name=self.name,
            sha256=self.sha256,
            ddl=self.ddl,
            notes=self.notes,
            invariants=tuple(self.invariants),
            dialect=cast(Dialect, self.dialect),
        )
