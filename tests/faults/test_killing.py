"""Each part is killed or frozen under load. Nothing acknowledged is lost or counted twice."""

import signal
from contextlib import suppress

import httpx
import psutil
import pytest

from testbed.processes import eventually, spawn, stop
from tests.faults.conftest import Players
from tests.processes import all_gone

pytestmark = [pytest.mark.slow, pytest.mark.deployed]


@pytest.fixture
def players(stack):
    with stack.postgres.connect() as database:
        database.execute("DELETE FROM episodes_step WHERE request_id > ''")
    with Players(stack.url) as players:
        # A worker that has only just started may be too slow for its first steps.
        players.plays_on()
        players.statuses.clear()
        yield players
        players.plays_on()
    assert not players.surprises
    with stack.postgres.connect() as database:
        query = "SELECT request_id, reward FROM episodes_step WHERE request_id > ''"
        assert sorted(database.execute(query)) == sorted(players.acknowledged.items())


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def kill(processes):
    signal_all(processes, signal.SIGKILL)


def test_killing_the_sandbox_children(stack, players):
    workers = psutil.Process(stack.worker.pid).children()
    children = [child for worker in workers for child in family(worker)]
    assert children
    kill(children)
    players.plays_on()
    assert set(players.statuses) == {200}


def test_killing_the_celery_processes(stack, players):
    before = family(stack.worker)
    kill(psutil.Process(stack.worker.pid).children())
    assert all_gone(before)


def test_killing_the_whole_worker(stack, players):
    before = family(stack.worker)
    stack.worker.kill()
    assert all_gone(before)
    eventually(lambda: players.statuses[503])
    assert not stack.is_ready()
    stack.start_worker()


def test_killing_the_web_process(stack, players):
    stack.web.kill()
    eventually(lambda: players.statuses["unreachable"])
    stack.start_web()


@pytest.mark.parametrize("name", ["redis", "postgres"])
def test_killing_a_service(stack, players, name):
    service = getattr(stack, name)
    service.kill()
    eventually(lambda: players.statuses[503])
    assert not stack.is_ready()
    service.start()
    players.plays_on()
    assert set(players.statuses) == {200, 503}


@pytest.mark.parametrize("name", ["redis", "postgres"])
def test_freezing_a_service(stack, players, name):
    process = getattr(stack, name).process
    frozen = [psutil.Process(process.pid)]
    frozen[0].suspend()
    try:
        frozen += family(process)
        signal_all(frozen, signal.SIGSTOP)
        eventually(lambda: players.statuses[503])
        assert httpx.get(f"{stack.url}/ready", timeout=60).status_code == 503
    finally:
        signal_all(frozen, signal.SIGCONT)
    eventually(stack.is_ready)
    players.plays_on()
    assert set(players.statuses) == {200, 503}


def test_the_site_is_not_ready_while_no_worker_takes_slow_jobs(stack):
    def cause():
        return httpx.get(f"{stack.url}/ready", timeout=60).json().get("detail", "")

    stop(stack.worker)
    grader = spawn(stack.folder, stack.environment, "worker", "--grading-only", "--concurrency", 1)
    try:
        eventually(lambda: "No worker takes slow jobs" in cause())
        stack.start_worker()
        eventually(stack.is_ready)
    finally:
        stop(grader)


def test_a_clean_shutdown_leaves_no_child(stack, players):
    children = [*family(stack.web), *family(stack.worker)]
    stop(stack.web)
    stop(stack.worker)
    assert all_gone(children)
    assert stack.worker.returncode == 0
    stack.start_worker()
    stack.start_web()
