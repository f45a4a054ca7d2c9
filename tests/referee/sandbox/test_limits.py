"""Queries that would never end or never fit, and children that die."""

import os
import resource
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from referee.errors import InputError, PlatformError
from referee.limits import Limits
from referee.sandbox import Sandbox, forkserver
from referee.sandbox.process import Child
from referee.store import Store
from referee.tasks.intake.databases import add_script
from referee.types import Intent, Query, Ungraded
from testbed.processes import eventually
from tests.referee.harness import (
    BIG_CREWS,
    COUNT_UP,
    ENDLESS,
    SLOW_MATCH,
    Bench,
    is_running,
    lose_patience,
)

RUNAWAYS = {
    "endless recursion": ENDLESS,
    "endless sort": f"{COUNT_UP} SELECT i FROM n ORDER BY i % 7",
    "quadratic LIKE": f"SELECT {SLOW_MATCH}",
}


def states(outcomes):
    return [getattr(outcome, "verdict", outcome) for outcome in outcomes]


def spin():
    while True:
        pass


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def refuse():
    raise InputError("no good")


def environment():
    return dict(os.environ)


def announce_and_spin(path):
    path.write_text(str(os.getpid()))
    spin()


def cpu_of_ended_children(server):
    times = psutil.Process(server).cpu_times()
    return times.children_user + times.children_system


@pytest.mark.parametrize("sql", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_is_stopped_and_the_rest_of_its_batch_is_graded(bench, sql):
    key, store = bench.key(), bench.sandbox.store
    files = set(store.folder.iterdir())
    with Sandbox(store, Limits(cpu_s=0.1)) as sandbox:
        server = sandbox.call(os.getppid, cpu_s=5)
        before = cpu_of_ended_children(server)
        graded = sandbox.grade([Query.of(key, q) for q in (BIG_CREWS, sql, BIG_CREWS)])
        child = sandbox.pid
    assert [g.verdict for g in graded] == ["correct", "timeout", "correct"]
    # The limit, a second more, and the start of two children.
    assert 0.05 < cpu_of_ended_children(server) - before < 0.1 + 1 + 1
    assert not is_running(child)
    assert set(store.folder.iterdir()) == files


def test_a_killed_query_is_graded_as_one_that_stopped_when_asked(bench):
    task = {"timeout_s": 0.05, "rubric": "sql-correction-env", "official": "spider"}
    killed = bench.grade(f"{BIG_CREWS} AND {SLOW_MATCH}", **task)
    assert (killed.verdict, killed.official, killed.form.token_share) == ("timeout", False, 1)
    assert bench.verdict(f"SELECT {SLOW_MATCH}", intent=Intent.EXPLORE, timeout_s=0.05) is None


@pytest.mark.parametrize(
    "sql",
    [
        f"{COUNT_UP} SELECT i FROM n LIMIT 100001",
        f"{COUNT_UP} SELECT zeroblob(900000) FROM n LIMIT 72",
        f"{COUNT_UP} SELECT printf('%.*c', 400000, 'é') FROM n LIMIT 81",
        f"{COUNT_UP} SELECT zeroblob(900000) || i FROM n ORDER BY i % 7",
        "SELECT zeroblob(1000001)",
        "SELECT randomblob(1e15)",
        f"{COUNT_UP} SELECT group_concat(i) FROM (SELECT i FROM n LIMIT 200000)",
        BIG_CREWS + " " * 100_000,
    ],
    ids=["rows", "bytes", "wide text", "heap", "value", "random value", "aggregate", "sql"],
)
def test_what_does_not_fit_is_too_large_and_the_next_query_is_served(bench, sql):
    key = bench.key()
    graded = bench.sandbox.grade([Query.of(key, sql), Query.of(key, BIG_CREWS)])
    assert [g.verdict for g in graded] == ["too_large", "correct"]


def test_what_just_fits_is_graded(bench):
    rows = f"{COUNT_UP} SELECT i FROM n LIMIT 100000"
    assert bench.verdict(f"{COUNT_UP} SELECT 100001 - i FROM n LIMIT 100000", rows) == "correct"
    assert bench.verdict(BIG_CREWS.ljust(100_000)) == "correct"


def test_a_task_may_raise_the_time_limit(bench):
    slow = f"{BIG_CREWS} AND ({COUNT_UP} SELECT count(*) FROM (SELECT i FROM n LIMIT 300000))"
    queries = [Query.of(bench.key(), slow), Query.of(bench.key(timeout_s=20), slow)]
    with Sandbox(bench.sandbox.store, Limits(cpu_s=0.005)) as sandbox:
        assert [g.verdict for g in sandbox.grade(queries)] == ["timeout", "correct"]


def test_a_quick_pass_gives_the_full_verdict_or_none(bench):
    key = bench.key()
    queries = [Query.of(key, sql) for sql in (BIG_CREWS, ENDLESS, "SELECT 1", "nonsense")]
    graded = bench.sandbox.grade_within(queries, budget_s=0.2, max_overruns=2)
    assert states(graded) == ["correct", "needs_more_time", "wrong", "error"]


def test_a_quick_pass_ends_after_too_many_overruns(bench):
    queries = [Query.of(bench.key(), ENDLESS)] * 5
    graded = bench.sandbox.grade_within(queries, budget_s=0.05, max_overruns=2)
    assert states(graded) == ["needs_more_time"] * 2 + ["not_reached"] * 3


def test_a_quick_pass_ends_when_the_batch_has_had_its_share(bench):
    queries = [Query.of(bench.key(), BIG_CREWS)] * 5000
    graded = bench.sandbox.grade_within(queries, budget_s=0.005, max_overruns=1)
    assert 1 <= graded.count(Ungraded.NOT_REACHED) < len(graded) == 5000


def test_a_quick_pass_keeps_what_was_graded_before_a_kill(bench):
    queries = [Query.of(bench.key(), sql) for sql in (BIG_CREWS, f"SELECT {SLOW_MATCH}")]
    graded = bench.sandbox.grade_within(queries, budget_s=0.2, max_overruns=2)
    assert states(graded) == ["correct", "killed"]


def test_a_quick_budget_above_the_tasks_limit_can_time_out(bench):
    query = Query.of(bench.key(timeout_s=0.05), ENDLESS)
    [graded] = bench.sandbox.grade_within([query], budget_s=1, max_overruns=1)
    assert graded.verdict == "timeout"


@pytest.mark.parametrize("mishap", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.slow
def test_a_dead_or_starved_child_is_replaced_and_costs_no_verdict(bench, mishap):
    query = Query.of(bench.key(), BIG_CREWS)
    with Sandbox(bench.sandbox.store) as sandbox:
        sandbox.grade([query])
        lose_patience(sandbox)
        first = sandbox.pid
        os.kill(first, mishap)
        assert sandbox.grade([query])[0].verdict == "correct"
        assert not is_running(first)


@pytest.mark.parametrize("mishap", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.slow
def test_a_dead_or_starved_fork_server_is_replaced_and_leaves_no_child(bench, mishap, monkeypatch):
    store, short = bench.sandbox.store, [0.5]

    def first_with_little_patience(folder, limits, stall_s):
        return Child(folder, limits, short.pop() if short else stall_s)

    with Sandbox(store) as first, Sandbox(store) as second:
        server, child = first.call(os.getppid, cpu_s=5), first.pid
        monkeypatch.setattr("referee.sandbox.parent.Child", first_with_little_patience)
        os.kill(server, mishap)
        assert second.call(os.getppid, cpu_s=5) != server
        assert eventually(lambda: not is_running(child))
        assert first.call(abs, -1, cpu_s=5) == 1


def test_a_fork_server_that_is_slow_to_end_is_replaced(bench):
    with Sandbox(bench.sandbox.store) as first, Sandbox(bench.sandbox.store) as second:
        server = first.call(os.getppid, cpu_s=5)
        # A process that is ending closes its socket before it has an exit status.
        os.kill(server, signal.SIGSTOP)
        forkserver.running()._socket.shutdown(socket.SHUT_WR)
        assert second.call(os.getppid, cpu_s=5) != server


def open_files():
    return len(os.listdir("/dev/fd"))  # noqa: PTH208


def test_a_child_holds_no_file_of_another_child(bench):
    store = bench.sandbox.store
    with Sandbox(store) as first, Sandbox(store) as second:
        assert first.call(open_files, cpu_s=5) == second.call(open_files, cpu_s=5)


def test_a_child_that_keeps_dying_is_our_fault(bench):
    with pytest.raises(PlatformError, match="status -9"):
        bench.sandbox.call(die, cpu_s=5)


def test_a_child_that_ended_before_it_was_asked_is_reported_by_its_status(tmp_path):
    with closing(Child(tmp_path, Limits(), stall_s=20)) as child:
        os.kill(child.pid, signal.SIGKILL)
        assert eventually(lambda: not is_running(child.pid))
        with pytest.raises(PlatformError, match="status -9"):
            child.ask(b"")


def test_a_lost_file_is_our_fault(bench):
    with pytest.raises(PlatformError, match="cannot be read"):
        bench.sandbox.grade([Query.of("0" * 64, BIG_CREWS)])
    script = "CREATE TABLE lost(a)"
    key = bench.key("SELECT a FROM lost", script)
    bench.sandbox.store.path(bench.database(script).sha256).unlink()
    with pytest.raises(PlatformError, match="cannot be opened"):
        bench.sandbox.grade([Query.of(key, "SELECT 1")])


def test_a_call_tells_bad_input_from_a_fault_of_ours(bench):
    with pytest.raises(InputError, match="no good"):
        bench.sandbox.call(refuse, cpu_s=5)
    with pytest.raises(InputError, match="time limit"):
        bench.sandbox.call(spin, cpu_s=0.05)
    with pytest.raises(PlatformError, match="ZeroDivisionError"):
        bench.sandbox.call(divmod, 1, 0, cpu_s=5)


def test_the_child_gets_no_secret(bench, monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "planted")
    forkserver.stop()
    with Sandbox(bench.sandbox.store) as sandbox:
        assert "planted" not in sandbox.call(environment, cpu_s=5).values()


def test_a_busy_child_does_not_outlive_its_parent(tmp_path):
    program = f"""
from pathlib import Path
from referee.sandbox import Sandbox
from referee.store import Store
from {__name__} import announce_and_spin
folder = Path({str(tmp_path)!r})
Sandbox(Store(folder)).call(announce_and_spin, folder / "pid", cpu_s=6000)
"""
    note = tmp_path / "pid"
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[3]) as parent:
        started = eventually(lambda: note.exists() and note.read_text())
        parent.kill()
    assert eventually(lambda: not is_running(int(started)))


def test_ctrl_c_stops_every_busy_child_of_a_pool(tmp_path):
    program = f"""
from pathlib import Path
from referee.sandbox import SandboxPool
from referee.store import Store
from {__name__} import announce_and_spin
folder = Path({str(tmp_path)!r})
work = lambda sandbox, name: sandbox.call(announce_and_spin, folder / name, cpu_s=6000)
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    list(SandboxPool(Store(folder), processes=2).map(work, "abcd"))
except KeyboardInterrupt:
    print(flush=True)
    input()
"""
    notes, pipes = [tmp_path / "a", tmp_path / "b"], dict.fromkeys(["stdin", "stdout"], -1)
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", program], cwd=root, **pipes) as parent:
        try:
            assert eventually(lambda: all(note.exists() and note.read_text() for note in notes))
            parent.send_signal(signal.SIGINT)
            assert select.select([parent.stdout], [], [], 600)[0]
            assert not any(is_running(int(note.read_text())) for note in notes)
        finally:
            parent.kill()
    assert sorted(tmp_path.iterdir()) == notes


def ring_early():
    os.kill(os.getpid(), signal.SIGPROF)
    time.sleep(0.2)
    return "finished"


def ring_early_and_spin():
    signal.setitimer(signal.ITIMER_PROF, 0.001)
    spin()


def test_a_timer_that_rings_early_ends_nothing_and_is_set_again(bench):
    assert bench.sandbox.call(ring_early, cpu_s=30) == "finished"
    with pytest.raises(InputError, match="time limit"):
        bench.sandbox.call(ring_early_and_spin, cpu_s=0.1)


def limit_files_to(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_disk_that_takes_no_more_is_our_fault_and_not_the_scripts(bench):
    with Sandbox(bench.sandbox.store) as sandbox:
        sandbox.call(limit_files_to, 100_000, cpu_s=5)
        with pytest.raises(PlatformError, match="cannot be read or written"):
            add_script(sandbox, "CREATE TABLE t AS SELECT zeroblob(200000)", name="db")


def leave_room_for(size):
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    used = pages * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_DATA, (used + size, resource.RLIM_INFINITY))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that is enforced")
@pytest.mark.parametrize(
    "sql",
    [
        f"{COUNT_UP} SELECT count(*) FROM (SELECT DISTINCT zeroblob(900000) || i FROM n LIMIT 90)",
        f"{COUNT_UP} SELECT zeroblob(900000) FROM n LIMIT 60",
    ],
    ids=["in SQLite", "in Python"],
)
def test_memory_that_the_host_denies_is_our_fault(bench, sql):
    query = Query.of(bench.key(), sql)
    with Sandbox(bench.sandbox.store) as sandbox:
        sandbox.call(leave_room_for, 20_000_000, cpu_s=5)
        with pytest.raises(PlatformError, match="denied"):
            sandbox.grade([query])


def test_a_large_file_that_is_cut_short_while_it_is_open_is_never_a_verdict(tmp_path):
    script = f"CREATE TABLE t AS {COUNT_UP} SELECT i, zeroblob(3000) AS b FROM n LIMIT 1000"
    with Sandbox(Store(tmp_path)) as sandbox:
        bench = Bench(sandbox)
        query = Query.of(bench.key("SELECT sum(i) FROM t", script), "SELECT sum(i + 0) FROM t")
        assert sandbox.grade([query])[0].verdict == "correct"
        path = sandbox.store.path(bench.database(script).sha256)
        path.chmod(0o644)
        os.truncate(path, 100_000)
        with pytest.raises(PlatformError):
            sandbox.grade([query])
