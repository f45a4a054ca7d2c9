"""Rebuilding a suite when things go wrong. `tests/upgrade` has the releases' real records."""

import pytest

from leaderboard.regrades import upgrading
from referee.errors import PlatformError
from referee.tasks.hashing import content_hash
from tasks_app.models import Job, SuiteVersion, TaskVersion
from tasks_app.progress import unreported
from tasks_app.publishing import rebuilding, versions
from tasks_app.signals import suites_loaded
from tasks_app.snapshots import snapshot_of
from tests.leaderboard.conftest import GOLDS, entries, played


@pytest.fixture
def outdated(harbour, ada):
    played(ada, GOLDS)
    for task in TaskVersion.objects.all():
        earlier = {"generator": 2, "content_hash": content_hash(task.spec, generator=2)}
        TaskVersion.objects.filter(pk=task.pk).update(**earlier)
    SuiteVersion.objects.update(generator=2, fingerprint="earlier")
    return harbour


@pytest.mark.parametrize("at_start", [0, 100])
def test_a_suite_is_rebuilt_once_however_often_the_server_starts(
    outdated, ada, finish_jobs, monkeypatch, at_start
):
    monkeypatch.setattr(upgrading, "TASKS_AT_START", at_start)
    for _ in range(2):
        suites_loaded.send(None)
    finish_jobs()
    suites_loaded.send(None)
    assert (outdated.versions.count(), Job.objects.filter(kind="rebuild_suite").count()) == (2, 1)
    assert [entry["score"]["solved"] for entry in entries(ada, "harbour@2")] == [3]


def test_a_task_that_cannot_be_rebuilt_stays_and_the_job_says_why(outdated, ada):
    task = TaskVersion.objects.get(slug="fleet_size")
    broken = task.authored | {"golds": ["SELECT crwe FROM boat"]}
    TaskVersion.objects.filter(pk=task.pk).update(authored=broken)
    rebuilding_job = Job.objects.filter(kind="rebuild_suite")
    snapshot_of.cache_clear()
    for _ in range(2):
        suites_loaded.send(None)
    assert "no such column: crwe" in rebuilding_job.get().result["refused"][0]["reason"]
    assert task.entries.count() == 2
    assert [entry["score"]["solved"] for entry in entries(ada, "harbour@2")] == [3]


def test_a_failure_stops_no_server_and_ranks_no_new_run(outdated, ada, monkeypatch):
    def fail(*_):
        raise PlatformError("A file is damaged.")

    monkeypatch.setattr(rebuilding, "build", fail)
    suites_loaded.send(None)
    assert "damaged" in Job.objects.get(kind="rebuild_suite").error
    refused = ada.post("/api/v1/runs", {"suite": "harbour", "model": "m", "ranked": True})
    assert refused.status_code == 403 and "being rebuilt" in refused.text
    Job.objects.all().delete()


def test_what_a_curator_publishes_meanwhile_is_not_undone(outdated, monkeypatch):
    outdated.tasks.update(hint="Newer.")
    monkeypatch.setattr(rebuilding, "persist_files", lambda *_: versions.publish_suite(outdated))
    rebuilding.rebuild(outdated.versions.get(), unreported)
    assert outdated.versions.count() == 2
    assert outdated.current.entries.first().task_version.spec.hint == "Newer."
