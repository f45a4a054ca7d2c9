import time
from argparse import ArgumentParser
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.management import CommandError, call_command
from django.db.models import Exists, OuterRef
from django.utils import timezone

from episodes.models import Episode, Step, Usage
from tasks_app import leftovers
from tasks_app.management.base import ArenaCommand

CHUNK = 2000
LEFTOVERS = "leftovers of interrupted or abandoned imports"


class Command(ArenaCommand):
    help = "Delete old practice episodes and what imports left. A run's episodes are never deleted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--days", type=float, default=30, help="keep the last DAYS days (default: 30)"
        )
        parser.add_argument("--dry-run", action="store_true", help="count them, and delete nothing")

    def handle(self, *args: Any, days: float, dry_run: bool, **options: Any) -> None:
        if not 0 <= days <= 36_500:
            raise CommandError("--days must be between 0 and 36500.")
        cutoff = timezone.now() - timedelta(days=days)
        still_played = Step.objects.filter(episode=OuterRef("pk"), created_at__gte=cutoff)
        old = Episode.objects.filter(~Exists(still_played), run=None, created_at__lt=cutoff)
        total = old.count()
        delete_leftovers = partial(leftovers.delete, builds_kept=timedelta(days=days))
        if dry_run:
            self.stdout.write(f"Would delete {total} practice episodes.")
            self.stdout.write(f"Would delete {delete_leftovers(dry_run=True)} {LEFTOVERS}.")
            return

        deleted = 0
        remaining = ids = old.order_by("pk").values_list("pk", flat=True)
        with self.progress("Deleting episodes") as report:
            # In chunks, so that no transaction keeps a step waiting.
            while chunk := list(remaining[:CHUNK]):
                Episode.objects.filter(pk__in=chunk).only("pk").delete()
                deleted += len(chunk)
                remaining = ids.filter(pk__gt=chunk[-1])
                report(deleted, total)
        Usage.objects.filter(window_end__lt=time.time()).delete()
        call_command("clearsessions")
        self.stdout.write(f"Deleted {deleted} practice episodes.")
        self.stdout.write(f"Deleted {delete_leftovers()} {LEFTOVERS}.")
