from django.apps import AppConfig
from django.db.models.signals import post_migrate


class TasksConfig(AppConfig):
    name = "tasks_app"
    verbose_name = "Tasks"

    def ready(self) -> None:
        from tasks_app import leftovers, signals
        from tasks_app.curation import group
        from tasks_app.jobs import (
            counterexamples,
            databases,
            generating,
            imports,
            publish_drafts,
            registry,
        )

        for module in (databases, generating, imports, publish_drafts, counterexamples):
            registry.register(*module.KINDS)
        post_migrate.connect(group.grant)
        signals.housekeeping.connect(leftovers.sweep)
