from argparse import ArgumentParser
from statistics import fmean
from typing import Any

from django.core.management import CommandError

from tasks_app import files
from tasks_app.curation.checking import faults
from tasks_app.management.base import ArenaCommand
from tasks_app.models import Suite, TaskVersion
from tasks_app.snapshots import find_version, snapshot_of


class Command(ArenaCommand):
    help = (
        "Check that every gold earns the full reward and that empty or constant answers do not, "
        "and print each task's strength."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", help="`slug`, or `slug@3` for its third version")

    def handle(self, *args: Any, suite: str, **options: Any) -> None:
        version = find_version(Suite.objects.all(), suite)
        tasks = snapshot_of(version.pk).tasks
        failed = []
        with files.sandbox() as sandbox:
            for task in tasks:
                found = list(faults(task, version.rubric, sandbox))
                self.describe(task, found)
                if found:
                    failed.append(task.slug)
        if failed:
            more = ", …" if len(failed) > 20 else ""
            raise CommandError(
                f"{version}: {len(failed)} of {len(tasks)} tasks fail: "
                f"{', '.join(failed[:20])}{more}."
            )
        strength = fmean(task.strength for task in tasks)
        self.stdout.write(f"{version}: all {len(tasks)} tasks pass; mean strength {strength:.2f}.")

    def describe(self, task: TaskVersion, found: list[str]) -> None:
        built = task.build
        self.stdout.write(
            f"{'FAIL' if found else 'ok  '} {task.slug}: strength {task.strength:.2f} "
            f"(mutants killed: {built.killed} of {built.mutants}; "
            f"hidden databases: {len(built.hidden)}{'' if task.spec.exact_gold else ', and edits'})"
        )
        for fault in found:
            self.stdout.write(f"     fault: {fault}")
        for warning in built.warnings:
            self.stdout.write(f"     warning: {warning.message}")
