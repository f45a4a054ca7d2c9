"""One `Reward` and one cache, used by threads and processes, and outliving damage."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import psutil
import pytest

from referee import PlatformError, Referee
from referee.sandbox import Sandbox, forkserver
from referee.tasks import builds
from sqlarena.rewards import Reward
from tests.processes import CHECKOUT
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
        before = set(psutil.Process().children(recursive=True))
        assert rewards(second) == [1, 0]
        assert set(psutil.Process().children(recursive=True)) <= before


def test_forks_get_sandboxes_of_their_own_and_leave_the_parents_alone(databases, tmp_path):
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


def test_a_full_cache_is_one_file_and_spares_the_build(databases, tmp_path, monkeypatch):
    script = f"{fleet.SCRIPT} DELETE FROM boat WHERE id = 1;"
    with Reward(databases, cache=tmp_path, exact_gold=True) as reward:
        assert rewards(reward) == rewards(reward, script) == [1, 0]
    assert [path.name for path in tmp_path.iterdir()] == ["builds.sqlite"]
    monkeypatch.delattr(Sandbox, "call")
    with Reward(databases, cache=tmp_path, exact_gold=True) as reward:
        assert rewards(reward) == rewards(reward, script) == [1, 0]


@pytest.mark.parametrize("exact_gold", [False, True])
def test_a_cache_that_is_damaged_or_deleted_is_made_again(databases, tmp_path, exact_gold):
    file = tmp_path / "cache/builds.sqlite"
    damages = [
        lambda content: content[:20],
        lambda content: content[:5000],
        lambda content: content[:4096] + b"x" * (len(content) - 4096),
        lambda content: content[:8000] + b"x" * 100 + content[8100:],
    ]
    with Reward(databases, cache=file.parent, exact_gold=exact_gold) as reward:
        for damage in damages:
            assert rewards(reward) == [1, 0]
            reward.close()
            file.write_bytes(damage(file.read_bytes()))
        assert rewards(reward) == [1, 0]
        shutil.rmtree(file.parent)
        assert reward.score("fleet", WRONG, f"{WRONG} WHERE id > 0 OR id < 1").reward == 1


def test_the_folder_of_a_process_that_was_killed_is_deleted_by_a_later_one(databases, tmp_path):
    (tmp_path / ".draft-old").mkdir()
    os.utime(tmp_path / ".draft-old", (0, 0))
    with Reward(databases, cache=tmp_path) as reward:
        reward.explore("fleet", "SELECT 1")
    assert not list(tmp_path.glob(".draft-*"))


def test_a_gold_that_our_code_fails_on_is_a_bad_row_and_is_not_cached(
    databases, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch, Reward(databases, cache=tmp_path) as reward:
        patch.setattr(builds, "build_task", lambda _, box: box.call(divmod, 1, 0, cpu_s=5))
        problem = reward.score("fleet", GOLD, RIGHT, exact_gold=True).problem
        assert "could not be built: ZeroDivisionError" in problem
    with Reward(databases, cache=tmp_path) as reward:
        assert reward.score("fleet", GOLD, RIGHT, exact_gold=True).reward == 1


def test_an_exact_task_is_built_only_for_an_answer_that_needs_it(databases, tmp_path, monkeypatch):
    built, build = [], builds.build_task
    monkeypatch.setattr(builds, "build_task", lambda *given: built.append(1) or build(*given))
    with Reward(databases, cache=tmp_path, exact_gold=True) as reward:
        assert [reward.score("fleet", GOLD, sql).reward for sql in (WRONG, GOLD.lower())] == [0, 1]
        assert not built
        assert (rewards(reward), built) == ([1, 0], [1])


def test_a_sandbox_that_cannot_start_raises(databases, tmp_path, monkeypatch):
    forkserver.stop()
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(PlatformError, match="sandbox"):
        Reward(databases, cache=tmp_path).verl("", RIGHT, {"db_id": "fleet", "sql": GOLD})


@pytest.mark.slow
def test_a_disk_that_takes_no_more_raises_and_makes_no_bad_row(databases, tmp_path):
    program = f"""
import resource, sys
from referee import PlatformError
from referee.sandbox import forkserver
from sqlarena.rewards import Reward
from tests.rewards.fleet import GOLD, RIGHT, SCRIPT
for size in (0, 3_000, 9_000, 13_000, 20_000, resource.RLIM_INFINITY):
    forkserver.stop()
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    for database in ("fleet", SCRIPT):
        with Reward({str(databases)!r}, cache={str(tmp_path)!r}, exact_gold=True) as reward:
            try:
                print(reward.score(database, GOLD, RIGHT).reward)
            except PlatformError:
                print("raised")
"""
    command = [sys.executable, "-B", "-c", program]
    printed = subprocess.run(command, cwd=CHECKOUT, capture_output=True, check=True).stdout.split()
    assert (set(printed), printed[-2:]) == ({b"raised", b"1.0"}, [b"1.0"] * 2)


COUNT = "SELECT count(*) FROM boat"


def boats(reward, database):
    """How many boats the gold counts, where the gold itself is right."""
    assert reward.score(database, COUNT, f"{COUNT} WHERE 1").correct
    answers = {n: reward.score(database, COUNT, f"SELECT {n}").official for n in range(2, 7)}
    [count] = [n for n, passes in answers.items() if passes]
    assert reward.explore(database, COUNT).rows == ((count,),)
    return count


@pytest.mark.parametrize("edited", ["fleet", "twin"])
def test_a_database_is_neither_copied_nor_written_and_an_edit_leaves_its_twin_alone(
    tmp_path, edited
):
    path = fleet.write(tmp_path / "fleet.sqlite")
    with Reward(tmp_path, cache=tmp_path / "cache", rubric="bird", processes=1) as reward:
        assert boats(reward, "fleet") == 4
        assert [p.resolve() for p in (tmp_path / "cache").rglob("*") if p.is_symlink()] == [path]
        shutil.copyfile(path, tmp_path / "twin.sqlite")
        file = fleet.write(tmp_path / f"{edited}.sqlite", "DELETE FROM boat WHERE id = 1")
        content = file.read_bytes()
        expected = {name: 3 if name == edited else 4 for name in ("twin", "fleet")}
        assert {name: boats(reward, name) for name in expected} == expected
    assert file.read_bytes() == content


def test_a_database_that_is_edited_during_a_call_is_read_again(tmp_path, monkeypatch):
    path, grade = fleet.write(tmp_path / "fleet.sqlite"), Sandbox.grade

    def edit_first(sandbox, *arguments, **options):
        monkeypatch.undo()
        fleet.write(path, "DELETE FROM boat WHERE id = 1")
        return grade(sandbox, *arguments, **options)

    twin = shutil.copyfile(path, tmp_path / "twin.sqlite")
    with Reward(tmp_path, cache=tmp_path / "cache", rubric="bird", processes=1) as reward:
        monkeypatch.setattr(Sandbox, "grade", edit_first)
        assert reward.score(path, COUNT, "SELECT 3").reward == 1
        assert boats(reward, twin) == 4


def test_a_link_to_an_open_database_has_its_committed_rows(tmp_path):
    path = fleet.write(tmp_path / "real/fleet.sqlite")
    (link := tmp_path / "link.sqlite").symlink_to(path)
    with (
        closing(apsw.Connection(str(path))) as writer,
        Reward(tmp_path, cache=tmp_path / "cache", rubric="bird") as reward,
        Referee() as judge,
    ):
        writer.pragma("journal_mode", "wal")
        for count in (5, 6):
            writer.execute(f"INSERT INTO boat VALUES ({count}, 'Shag', 1)")
            assert boats(reward, "link") == count
            assert judge.task(link, COUNT).grade(COUNT).shown.rows == ((count,),)
