from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from referee.engines.urls import url_or_path
from referee.formats import FORMATS, parse_columns
from referee.rules.rubrics import RUBRICS
from referee.spec import ENGINE_NAMES
from referee.store import Store
from tasks_app import files
from tasks_app.curation.changes import Change
from tasks_app.management.base import ArenaCommand
from tasks_app.publishing import importing, reading
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.drafts import Drafts
from tasks_app.publishing.importing import ImportOptions, ImportPlan
from tasks_app.publishing.previews import Preview, preview_of


class Command(ArenaCommand):
    help = "Import and publish a suite file, a Spider or BIRD benchmark, or a sheet of tasks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        repeated: dict[str, Any] = {"action": "append", "default": []}
        add("path", type=Path, help="a file, a folder or a zip")
        add("--slug", required=True, help="the suite's name in URLs")
        add("--format", choices=FORMATS, help="default: told from the files")
        add("--database", type=url_or_path, help="a sheet's database or URL, or a folder of them")
        add("--column", metavar="NAME=THEIRS", help="the column that holds a field", **repeated)
        add(
            "--dialect",
            choices=list(ENGINE_NAMES),
            default="sqlite",
            help="the dialect of scripts and golds",
        )
        add("--exact-golds", action="store_true", help="any difference from a gold counts")
        add("--rubric", choices=list(RUBRICS), help="in place of the file's or the suite's")
        add("--max-attempts", type=int, help="in place of the file's or the suite's")
        add("--held-out", action="store_true", help="take only entrants' ranked runs")
        add("--private", action="store_true", help="show the suite to its entrants alone")
        add("--public-golds", action="store_true", help="show its golds to all who can see it")
        add("--disclose", action="store_true", help="make public the tasks of a private suite")
        add("--entrant", metavar="USER", help="admit this user; may be repeated", **repeated)
        add("--typo", metavar="TASK", help="this task's rewording only corrects a typo", **repeated)
        add("--strict", action="store_true", help="fail instead of skipping a question")
        add("--dry-run", action="store_true", help="say what would be done, and write nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["dry_run"]:
            with files.staging() as staging:
                self.dry_run(self.plan(options, staging))
            return
        queue = BuildQueue.of_import(options["slug"])
        with files.staging() as staging, queue.discarded_when_over():
            self.publish(self.plan(options, staging, queue), staging, options["disclose"])

    def plan(
        self, options: dict[str, Any], staging: Store, queue: BuildQueue | None = None
    ) -> ImportPlan:
        same = ("slug", "rubric", "max_attempts", "held_out", "private", "public_golds")
        to = ImportOptions(
            entrants=[_user(name) for name in options["entrant"]],
            typos=options["typo"],
            source=options["path"].resolve().name,
            **{name: options[name] for name in same},
        )
        before = Drafts.of(to.slug)
        spec = reading.read(
            options["path"],
            staging,
            before,
            format=options["format"],
            database=options["database"],
            dialect=options["dialect"],
            columns=parse_columns(options["column"]),
            exact_golds=options["exact_golds"],
        )
        with self.progress("Building hidden databases") as report:
            return importing.plan_import(
                spec,
                staging,
                to,
                before,
                strict=options["strict"],
                report=report,
                queue=queue,
            )

    def dry_run(self, plan: ImportPlan) -> None:
        preview = preview_of(plan)
        self.say(f"{task.spec.id}: {' '.join(task.spec.question.split())}" for task in plan.built)
        self.say(_changes(preview))
        self.say(_problems(preview))
        if preview.repairs:
            self.stdout.write(f"Would repair the stored files of {preview.repairs} tasks.")
        self.stdout.write(
            f"{'Would publish' if preview.is_new else 'No new version of'} {plan.suite.slug}: "
            f"{preview.task_count} tasks, {len(preview.skipped)} skipped. Nothing was written."
        )

    def publish(self, plan: ImportPlan, staging: Store, disclose: bool) -> None:
        preview = preview_of(plan)
        if preview.disclosed and not disclose:
            raise CommandError(
                "Task {} is in the private suite {}, and this suite is public. Nothing was "
                "imported: add --private, or --disclose to show it.".format(*preview.disclosed[0])
            )
        self.say(_problems(preview))
        imported = importing.publish_plan(plan, staging)
        version = imported.version
        if imported.repaired:
            self.stdout.write(f"Replaced damaged stored files of {imported.repaired} tasks.")
        done = "Published" if imported.is_new else "Repaired" if imported.repaired else "Unchanged:"
        self.stdout.write(
            f"{done} {version}: {version.task_count} tasks, {len(imported.skipped)} skipped, "
            f"fingerprint {version.fingerprint[:12]}."
        )

    def say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(line)


def _changes(preview: Preview) -> Iterator[str]:
    yield from (f"changed suite: {_line(change)}" for change in preview.suite_changes)
    for edits in preview.edits:
        ids = ", ".join(edits.ids)
        yield from (f"changed {ids}: {_line(change)}" for change in edits.changes)
        if edits.other_suites:
            yield f"shared {ids}: also changes in {', '.join(edits.other_suites)}"
    if preview.replaces:
        yield from (f"added {slug}" for slug in preview.tasks.added)
        yield from (f"removed {slug}" for slug in preview.tasks.removed)
        if preview.tasks.reordered:
            yield "reordered: the tasks are in another order"


def _line(change: Change) -> str:
    return f"{change.what}: {change.before!r} -> {change.after!r}"


def _problems(preview: Preview) -> Iterator[str]:
    yield preview.standard_note
    yield from (f"note: {note}" for note in preview.notes)
    yield from (f"warning {slug}: {message}" for slug, message in preview.warnings)
    yield from (f"warning {slug}: It has become weaker. {how}" for slug, how in preview.weaker)
    for slug, suite in preview.disclosed:
        yield f"warning {slug}: It is in the private suite {suite}, and this suite is public."
    yield from (f"skipped {skipped.id}: {skipped.reason}" for skipped in preview.skipped)
    yield from (f"overwritten {slug}: its draft was never published" for slug in preview.overwrites)
    for reworded in preview.rewordings:
        yield (
            f"reworded {reworded.slug}: runs that are regraded from {preview.replaces} lose their "
            f"rank, unless --typo {reworded.slug} marks it as a typo"
        )


def _user(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise CommandError(f"There is no user {name!r}. `sqlarena create_token {name}` makes one.")
