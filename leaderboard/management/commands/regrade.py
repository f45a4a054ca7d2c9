from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import CommandError

from episodes.models import Run
from leaderboard.regrades import regrading
from leaderboard.scores.metrics import Metrics
from tasks_app.management.base import ArenaCommand
from tasks_app.models import Suite
from tasks_app.snapshots import find_version


class Command(ArenaCommand):
    help = "Grade finished runs' stored SQL on a newer version of their suite, as new runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target",
            metavar="SUITE_OR_RUN",
            help="`slug` for its newest version, `slug@3` for its third, or one run's id",
        )
        parser.add_argument("--dry-run", action="store_true", help="only count the runs")

    def handle(self, *args: Any, target: str, dry_run: bool, **options: Any) -> None:
        plan = _plan(target)
        counts = f"{len(plan.runs)} {'run' if len(plan.runs) == 1 else 'runs'} onto {plan.version}"
        if plan.incomplete:
            counts += f"; {plan.incomplete} incomplete and unranked, for tasks that changed"
        if dry_run:
            self.stdout.write(f"Would regrade {counts}.")
            return
        with self.progress("Regrading") as report:
            made = regrading.regrade(plan, report)
        for old, new in zip(plan.runs, made, strict=True):
            self.stdout.write(f"{new.pk} {new.model}: solved {_solved(old)}, now {_solved(new)}")
        self.stdout.write(f"Regraded {counts}.")


def _plan(target: str) -> regrading.RegradePlan:
    suites = Suite.objects.all()
    try:
        run = Run.objects.filter(pk=UUID(target)).first()
    except ValueError:
        return regrading.plan(find_version(suites, target))
    if run is None:
        raise CommandError(f"There is no run {target}.")
    return regrading.plan(find_version(suites, run.suite_version.suite.slug), only=run)


def _solved(run: Run) -> str:
    metrics = Metrics.of(run.suite_version, [run.score.totals], run.part)
    return f"{metrics.solved:g} of {metrics.tasks}"
