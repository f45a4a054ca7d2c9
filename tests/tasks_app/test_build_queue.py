"""Builds outlive an interruption, and other workers take a share of them."""

from datetime import timedelta

import pytest

from tasks_app import files, leftovers, queues, tasks, turns
from tasks_app.files import storage
from tasks_app.models import Suite, TaskBuild
from tasks_app.publishing import build_queue, importing, reading
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.drafts import Drafts
from tests.conftest import HARBOUR
from tests.processes import eventually
from tests.settings import REDIS_URL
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
        spec = reading.read(HARBOUR, staging, before)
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


@pytest.fixture
def sent(settings, monkeypatch):
    """The names of the queues that each Celery group was to help."""
    groups = []
    settings.EMBEDDED = False
    monkeypatch.setattr(build_queue, "BATCH", 2)
    monkeypatch.setattr(
        queues, "send_slow", lambda work: groups.append([t.args for t in work.tasks])
    )
    yield groups
    BuildQueue("suite-harbour").discard()


def test_another_worker_builds_what_the_importer_has_not_taken(built, sent):
    planned = plan(lambda done, total: done == 1 and tasks.help_to_build(*sent[0][0]))
    assert (built, sent) == ([IDS[:2], IDS[2:]], [[("suite-harbour",)]])
    assert [task.spec.id for task in planned.built] == IDS


def test_a_helper_that_gives_way_keeps_its_builds_and_frees_the_rest(built, sent, monkeypatch):
    def give_way(done, total):
        raise turns.TurnOver

    monkeypatch.setattr(turns, "one_turn", lambda: give_way)
    assert len(plan(lambda done, total: done or BuildQueue("suite-harbour").help()).built) == 3
    assert (built, len(sent)) == ([IDS[:2], IDS[1:]], 2)


@pytest.mark.skipif(not REDIS_URL, reason="needs Redis: SQLARENA_TEST_REDIS")
def test_a_real_worker_helps(built, monkeypatch):
    def wait_for_help(done, total):
        eventually(lambda: TaskBuild.objects.filter(status="done").count() == 3)

    monkeypatch.setattr(build_queue, "BATCH", 1)
    assert len(plan(wait_for_help).built) == 3
    BuildQueue("suite-harbour").discard()
    assert built == []
