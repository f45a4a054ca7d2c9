"""One `Reward` and one cache, used by threads and processes, and outliving damage."""

import multiprocessing
import os
import pickle
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee import PlatformError
from referee.sandbox import forkserver
from sqlarena.rewards import Reward
from sqlarena.rewards import cache as caching
from tests.rewards import fleet
from tests.rewards.fleet import GOLD, LUCKY, RIGHT, WRONG

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def rewards(reward, database="fleet"):
    return [reward.score(database, GOLD, answer).reward for answer in (RIGHT, LUCKY)]


def test_threads_share_one(reward):
    before = reward.counts.rows
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(rewards, [reward] * 16)) == [[1, 0]] * 16
    assert reward.counts.rows == before + 32


def test_copies_sent_to_one_worker_share_its_sandboxes(reward):
    first, second = (pickle.loads(pickle.dumps(reward)) for _ in range(2))
    with first:
        assert rewards(first) == [1, 0]
        with first._pool.borrow() as sandbox:
            pid = sandbox.pid
        with second._pool.borrow() as sandbox:
            assert sandbox.pid == pid is not None


def test_forks_that_need_one_task_build_it_once(databases, tmp_path, monkeypatch):
    builds, build_task = tmp_path / "builds", caching.build_task

    def noted(*arguments):
        with builds.open("a") as file:
            file.write("+")
        return build_task(*arguments)

    monkeypatch.setattr(caching, "build_task", noted)
    forking = multiprocessing.get_context("fork")
    results = forking.SimpleQueue()
    with Reward(databases, cache=tmp_path / "cache") as reward:
        reward.explore("fleet", "SELECT 1")
        forks = [forking.Process(target=lambda: results.put(rewards(reward))) for _ in range(3)]
        for fork in forks:
            fork.start()
        for fork in forks:
            fork.join()
        assert [fork.exitcode for fork in forks] == [0] * 3
        assert [*(results.get() for _ in forks), rewards(reward)] == [[1, 0]] * 4
    assert builds.read_text() == "+"


def test_a_cache_that_is_cut_short_or_deleted_is_made_again(databases, tmp_path):
    with Reward(databases, cache=tmp_path / "cache") as reward:
        assert rewards(reward) == [1, 0]
        reward.close()
        for file in (path for path in (tmp_path / "cache").rglob("*") if path.is_file()):
            file.write_bytes(file.read_bytes()[:20])
        assert rewards(reward) == [1, 0]
        reward.close()
        shutil.rmtree(tmp_path / "cache")
        assert rewards(reward) == [1, 0]


def test_a_database_that_is_emptied_in_the_cache_gives_no_verdict(databases, tmp_path):
    with Reward(databases, cache=tmp_path, processes=1) as reward:
        assert rewards(reward) == [1, 0]
        reward.close()
        for file in tmp_path.glob("files/*/*"):
            if file.read_bytes().startswith(b"SQLite"):
                file.write_bytes(b"")
        assert rewards(reward) == [1, 0]


def test_a_worker_builds_other_tasks_first_and_takes_over_from_one_that_is_killed(
    databases, tmp_path, monkeypatch
):
    forking, build_task, built = multiprocessing.get_context("fork"), caching.build_task, []
    has_begun = forking.Event()

    def build_or_hang(task, sandbox):
        if multiprocessing.parent_process():
            with sandbox.store.scratch() as draft:
                os.utime(draft, (0, 0))
                has_begun.set()
                signal.pause()
        built.extend(task.golds)
        worker.kill()
        return build_task(task, sandbox)

    monkeypatch.setattr(caching, "build_task", build_or_hang)
    batch = [{"database": "fleet", "gold": gold, "completion": RIGHT} for gold in (GOLD, WRONG)]
    with Reward(databases, cache=tmp_path, processes=1) as reward:
        worker = forking.Process(target=reward.score_many, args=[batch], daemon=True)
        worker.start()
        assert has_begun.wait(60)
        assert [result.reward for result in reward.score_many(batch)] == [1, 0]
        assert built == [WRONG, GOLD]
        worker.join()
        reward.explore(fleet.SCRIPT, "SELECT 1")
    assert not list(tmp_path.glob("files/.draft-*"))


def test_a_build_that_fails_is_a_bad_row_unless_the_machine_is_at_fault(
    databases, tmp_path, monkeypatch
):
    def crash(*_):
        raise PlatformError("a fault")

    monkeypatch.setattr(caching, "build_task", crash)
    with Reward(databases, cache=tmp_path, processes=1) as reward:
        assert "could not be built: a fault" in reward.score("fleet", GOLD, RIGHT).problem
        reward.close()
        forkserver.stop()
        monkeypatch.setattr(sys, "executable", shutil.which("false"))
        with pytest.raises(PlatformError, match="fork server"):
            reward.score("fleet", GOLD, RIGHT)


def test_a_large_database_is_neither_copied_nor_written_and_its_edits_are_seen(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(caching, "LINKED_FROM_BYTES", 0)
    path = fleet.write(tmp_path / "fleet.sqlite")
    twin = shutil.copyfile(path, tmp_path / "twin.sqlite")
    gold = "SELECT count(*) FROM boat"
    with Reward(tmp_path, cache=tmp_path / "cache", rubric="bird", processes=1) as reward:
        assert reward.score("fleet", gold, "SELECT 4").reward == 1
        assert [p.resolve() for p in (tmp_path / "cache").rglob("*") if p.is_symlink()] == [path]
        assert reward.score("twin", gold, "SELECT 4").reward == 1
        edited = fleet.write(path, "DELETE FROM boat WHERE id = 1").read_bytes()
        assert [reward.score(name, gold, "SELECT 3").reward for name in (path, twin)] == [1, 0]
        assert [reward.score(name, gold, gold).reward for name in (path, twin)] == [1, 1]
    assert path.read_bytes() == edited
