"""Builds outlive an interruption, and other workers take a share of them."""

from datetime import timedelta

import pytest
from django.core.management import CommandError

from referee.limits import Limits
from tasks_app import files, leftovers
from tasks_app.files import storage
from tasks_app.jobs import runner
from tasks_app.models import Job, Suite, TaskBuild
from tasks_app.publishing import build_queue, importing
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.drafts import Drafts
from tests.conftest import HARBOUR
from tests.tasks_app.conftest import run

pytestmark = pytest.mark.usefixtures("records")

IDS = ["big_crews", "fleet_size", "hands_by_town"]


@pytest.fixture
def built(monkeypatch):
    """The ids of the tasks that each call was asked to build."""
    calls, build = [], build_queue.build_each

    def watched(specs, pool):
        calls.extend([[spec.id for spec in specs]] if specs else [])
        return build(specs, pool)

    monkeypatch.setattr(build_queue, "build_each", watched)
    return calls


def plan(report):
    with files.staging() as staging:
        before, to = Drafts.of("harbour"), importing.ImportOptions(slug="harbour")
        spec = importing.read(HARBOUR, staging, before)
        options = {"strict": True, "report": report, "queue": BuildQueue("suite-harbour")}
        return importing.plan_import(spec, staging, to, before, **options)


@pytest.fixture
def interrupted(monkeypatch):
    monkeypatch.setattr(build_queue, "SAVE_EVERY_S", -1)

    def stop_after_two(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan(stop_after_two)
    assert not Suite.objects.exists()


def test_an_interrupted_import_keeps_what_it_built_unless_that_is_damaged(interrupted, built):
    first = TaskBuild.objects.earliest("pk")
    first.result = bytes(first.result)[:-9] + b"damaged!!"
    first.save()
    assert "Published harbour@1: 3 tasks" in run("import_suite", HARBOUR, "--slug=harbour")
    assert built == [IDS[2:], IDS[:1]]
    assert "files are sound" in run("check_store")
    assert (TaskBuild.objects.count(), storage.listing("builds")) == (0, ([], []))


def test_builds_that_nobody_came_back_for_are_deleted(interrupted):
    assert leftovers.delete() == 0
    assert leftovers.delete(builds_kept=timedelta(0)) == 1
    assert (TaskBuild.objects.count(), storage.listing("builds")) == (0, ([], []))


def test_another_worker_builds_what_the_importer_has_not_taken(built, settings, monkeypatch):
    settings.EMBEDDED = False
    monkeypatch.setattr(build_queue, "SHARE", 2)
    monkeypatch.setattr(runner, "_send", lambda pk: None)
    planned = plan(lambda done, total: done == 1 and runner.run_next())
    BuildQueue("suite-harbour").discard()
    assert built == [IDS[:2], IDS[2:]]
    assert Job.objects.values_list("kind", "status").get() == ("build_tasks", "done")
    assert [task.spec.id for task in planned.built] == IDS


def test_a_helper_that_gives_way_keeps_its_builds_and_frees_the_rest(built, settings, monkeypatch):
    def give_way(done, total):
        if done == 1:
            raise runner.TurnOver

    def help_once(done, total):
        if done == 0:
            with pytest.raises(runner.TurnOver):
                BuildQueue("suite-harbour").help(give_way)

    settings.EMBEDDED = False
    monkeypatch.setattr(build_queue, "SHARE", 2)
    monkeypatch.setattr(build_queue.BuildQueue, "_ask_for_help", lambda self: None)
    assert len(plan(help_once).built) == 3
    BuildQueue("suite-harbour").discard()
    assert built == [IDS[:2], IDS[1:]]


def test_a_refusal_keeps_many_builds_for_the_corrected_import(interrupted, built, monkeypatch):
    monkeypatch.setattr(build_queue, "KEPT_ABOVE", 1)
    with pytest.raises(CommandError, match="no such file"):
        run("import_suite", "mistyped", "--slug=harbour")
    assert "Published harbour@1: 3 tasks" in run("import_suite", HARBOUR, "--slug=harbour")
    assert built == [IDS[2:]]


def test_what_was_built_under_other_limits_is_built_again(interrupted, built, settings):
    settings.LIMITS = Limits(cpu_s=60)
    assert "Published harbour@1: 3 tasks" in run("import_suite", HARBOUR, "--slug=harbour")
    assert built == [IDS[2:], IDS[:2]]
