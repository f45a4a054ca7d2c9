from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from episodes.dispatch import graders
from episodes.errors import Unavailable
from sqlarena.server.workers import supervise
from tasks_app.management.base import ArenaCommand
from tasks_app.queues import SLOW


class Command(ArenaCommand):
    help = "Run Celery workers for all queues."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=settings.GRADERS,
            help="cores to grade on (default: SQLARENA_GRADERS)",
        )
        parser.add_argument(
            "--grading-only", action="store_true", help="take no slow jobs, and so need no database"
        )
        parser.add_argument(
            "--check", action="store_true", help="start nothing, and fail unless a worker answers"
        )

    def handle(
        self, *args: Any, concurrency: int, grading_only: bool, check: bool, **options: Any
    ) -> None:
        if settings.EMBEDDED:
            raise CommandError("Set CELERY_BROKER_URL. Without it, `serve` grades by itself.")
        if check:
            return self.ask_a_worker()
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        queues = [graders.QUICK_QUEUE] * concurrency + [graders.HEAVY_QUEUE] * (concurrency + 1)
        queues += [] if grading_only else [SLOW]
        self.stdout.write(f"Starting {len(queues)} workers.")
        return supervise(queues)

    def ask_a_worker(self) -> None:
        try:
            graders.check([])
        except Unavailable as error:
            raise CommandError("No worker answers at CELERY_BROKER_URL.") from error
        self.stdout.write("A worker answers.")
