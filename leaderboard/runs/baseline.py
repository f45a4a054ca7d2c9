"""The `first-table` baseline, which is played on each built-in suite so that no board is empty."""

from functools import cache
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from episodes.models import Run
from leaderboard.runs.replaying import ReplayEpisode, ReplayStep, replay
from referee.engines import engine_for
from referee.sandbox import Sandbox
from referee.spec import Dialect
from referee.tasks.intake.databases import tables
from tasks_app import files
from tasks_app.models import SuiteVersion
from tasks_app.publishing import builtin_suites
from tasks_app.snapshots import snapshot_of

MODEL = "first-table"
OWNER = "SQLArena (built in)"
"""No valid username has a space or a bracket, so nobody can register this one."""


def play_on_builtin_suites(**_: Any) -> None:
    played = Run.objects.filter(baseline=True, ranked=True, status=Run.Status.FINISHED)
    versions = SuiteVersion.objects.filter(suite__slug__in=builtin_suites.available())
    with files.sandbox() as sandbox:
        for version in versions.exclude(pk__in=played.values("suite_version")):
            play(version, sandbox)


def play(version: SuiteVersion, sandbox: Sandbox) -> None:
    """Does nothing if the version has its baseline, and completes one that was interrupted."""

    @cache
    def answer(database: str, dialect: Dialect) -> ReplayStep:
        files.fetch(database)
        names = map(engine_for(dialect).table_name, tables(sandbox, database))
        return ReplayStep(f"SELECT * FROM {next(names, 'sqlite_master')} LIMIT 10")

    tasks = snapshot_of(version.pk).tasks
    episodes = (
        ReplayEpisode(task, [answer(task.spec.database.sha256, task.spec.database.dialect)])
        for task in tasks
    )
    replay(_run_on(version), episodes, sandbox)


@transaction.atomic
def _run_on(version: SuiteVersion) -> Run:
    # Servers that start together wait for each other at the owner's row.
    owner, _ = User.objects.select_for_update(no_key=True).get_or_create(
        username=OWNER, defaults={"is_active": False, "password": make_password(None)}
    )
    runs = Run.objects.filter(suite_version=version, baseline=True, ranked=True)
    return runs.first() or Run.objects.create(
        owner=owner,
        suite_version=version,
        model=MODEL,
        notes="Answers every task with the first ten rows of its database's first table.",
        ranked=True,
        baseline=True,
        held_out=version.suite.held_out,
        max_attempts=1,
        explore=False,
        hints=False,
        status=Run.Status.GRADING,
    )
