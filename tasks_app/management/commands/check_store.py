from typing import Any

from django.core.management import CommandError

from tasks_app.files import integrity
from tasks_app.management.base import ArenaCommand


class Command(ArenaCommand):
    help = "Read every stored database and answer key, and list those that are missing or damaged."

    def handle(self, *args: Any, **options: Any) -> None:
        named = integrity.named_files()
        with self.progress("Checking files") as report:
            damaged = integrity.damaged_among(named, report)
        for digest, uses in damaged.items():
            what = (
                f"the database {uses.databases[0]}"
                if uses.databases
                else "an answer key or hidden database"
            )
            suites = ", ".join(map(str, uses.suites())) or "no published suite"
            self.stdout.write(f"missing or damaged {digest}: {what}, used by {suites}")
        if damaged:
            raise CommandError(
                f"{len(damaged)} of {len(named)} files are missing or damaged. Import their suites "
                "again, or copy the files from a backup."
            )
        self.stdout.write(f"All {len(named)} files are sound.")
