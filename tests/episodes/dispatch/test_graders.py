"""What happens between a step and its grade: slow queries, lost files and other workers."""

import os

import pytest
from django.conf import settings

from episodes import tasks
from episodes.dispatch import graders, isolation
from episodes.errors import Unavailable
from episodes.models import Step
from episodes.play import stepping
from tasks_app import files
from tests import processes
from tests.episodes.conftest import GOLD, SLOW, reset, step

# About half a second in one call of LIKE, during which SQLite cannot be interrupted.
LONG_LIKE = "SELECT printf('%.*c', 120000, 'a') LIKE '%' || printf('%.*c', 4000, 'a') || 'b'"


@pytest.mark.slow
def test_a_caller_whose_query_killed_a_sandbox_is_graded_apart(api_as, harbour, sent, monkeypatch):
    monkeypatch.setattr(isolation, "ISOLATED_S", 3600)
    monkeypatch.setattr(stepping, "_isolated_callers", isolation.IsolatedCallers())
    ada, bo = api_as("ada"), api_as("bo")
    step(bo, reset(bo), SLOW)
    assert step(ada, reset(ada), LONG_LIKE).json()["observation"]["verdict"] == "wrong"
    sent.clear()
    assert [step(c, reset(c), GOLD).json()["reward"] for c in (ada, bo)] == [1, 1]
    # Either may also overrun its quick try, in a sandbox that is new.
    assert [queue for _, (queue, quickly), _ in sent if quickly] == ["heavy", "quick"]


def test_a_check_with_no_query_still_needs_a_worker(monkeypatch):
    def unanswered(*_):
        raise Unavailable("No grader answered.")

    monkeypatch.setattr(graders, "_send", unanswered)
    with pytest.raises(Unavailable):
        graders.check([])


@pytest.mark.skipif(not settings.EMBEDDED, reason="patches the worker in this process")
def test_a_step_records_the_version_of_the_worker_that_graded_it(api, harbour, monkeypatch):
    monkeypatch.setattr(tasks, "GRADER_VERSION", "referee 99")
    step(api, reset(api), GOLD)
    assert Step.objects.get().grader == "referee 99"


@pytest.mark.parametrize("kept", [0, -100])
def test_a_damaged_database_is_a_503_that_costs_no_attempt(api, harbour, caplog, kept):
    episode = reset(api)
    digest = harbour.current.entries.first().task_version.spec.database.sha256
    path = files.local().path(digest)
    content = path.read_bytes()
    path.write_bytes(content[:kept])
    try:
        assert step(api, episode, GOLD).status_code == 503
    finally:
        path.write_bytes(content)
    assert digest in caplog.text or not settings.EMBEDDED
    seen = step(api, episode, GOLD).json()["observation"]
    assert (seen["verdict"], seen["attempts_remaining"]) == ("correct", 2)


@pytest.mark.slow
@pytest.mark.skipif(settings.EMBEDDED, reason="needs Redis: SQLARENA_TEST_REDIS")
@pytest.mark.deployed
def test_a_worker_without_the_files_fails_no_step_beside_one_that_has_them(
    api, harbour, sent, tmp_path
):
    log = tmp_path / "log"
    environment = {**os.environ, "SQLARENA_DATA_DIR": str(tmp_path / "data")}
    with log.open("w") as output:
        worker = processes.spawn(tmp_path, environment, "worker", "--grading-only", stderr=output)

    def has_failed_often():
        assert step(api, reset(api), GOLD).json()["reward"] == 1
        return sum(result == "fault" for *_, result in sent) >= 5

    try:
        processes.eventually(has_failed_often)
    finally:
        processes.stop(worker)
    assert "Could not grade" in log.read_text()
