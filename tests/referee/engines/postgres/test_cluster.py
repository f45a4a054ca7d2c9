import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from referee.engines.postgres import programs
from referee.errors import EngineMissing, InputError, PlatformError
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.intake import databases
from tests.postgres import needs_postgres
from tests.processes import all_gone, command_of
from tests.referee.harness import lose_patience

SCRIPT = "CREATE TABLE t (a serial); INSERT INTO t VALUES (7::int)"


def server_of(store):
    [lock] = store.folder.glob(".postgres/*/home/data/postmaster.pid")
    return psutil.Process(int(lock.read_text().split()[0]))


def readers_of(server):
    """The server's processes that run answers."""
    return [child for child in server.children() if "reader" in command_of(child)]


@contextmanager
def suspended(process):
    process.suspend()
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()


@needs_postgres
@pytest.mark.slow
def test_processes_share_a_private_cluster_that_survives_kills_and_ends_with_them(tmp_path):
    store = Store(tmp_path / ("a long name " * 12))
    with Sandbox(store) as first, Sandbox(store) as second:
        digest = databases.add_script(first, SCRIPT, name="t", dialect="postgres").sha256
        server = server_of(store)
        assert second.preview(digest, "TABLE t").rows == ((7,),)
        assert server_of(store) == server
        assert server.uids().effective != 0
        assert first.preview(digest, "SELECT current_setting('listen_addresses')").rows == (("",),)
        for victim in (lambda s: readers_of(s)[-1], lambda s: s, psutil.Process.parent):
            readers = readers_of(server)
            victim(server).kill()
            assert second.preview(digest, "TABLE t").rows == ((7,),)
            # An old session may answer once more before the kill reaches it.
            assert all_gone(readers)
            assert second.preview(digest, "TABLE t").rows == ((7,),)
            server = server_of(store)
        first.close()
        assert second.preview(digest, "TABLE t").rows == ((7,),)
        server = server_of(store)
        started = [server.parent(), server, *server.children()]
    assert all_gone(started)


@needs_postgres
@pytest.mark.slow
def test_a_query_waits_for_an_old_server_that_is_slow_to_end(tmp_path):
    store = Store(tmp_path)
    with Sandbox(store) as sandbox:
        digest = databases.add_script(sandbox, SCRIPT, name="t", dialect="postgres").sha256
        assert sandbox.preview(digest, "TABLE t").rows == ((7,),)
        old = server_of(store)
        keeper, readers = old.parent(), readers_of(old)
        [slow] = [child for child in old.children() if "checkpointer" in command_of(child)]
        slow.suspend()
        keeper.kill()
        assert all_gone([keeper, *readers])
        threading.Timer(1, slow.kill).start()
        assert sandbox.preview(digest, "TABLE t").rows == ((7,),)
        assert server_of(store) != old


@needs_postgres
@pytest.mark.slow
def test_a_server_that_never_starts_is_a_fault_of_the_machine(tmp_path, monkeypatch):
    broken = tmp_path / "bin"
    broken.mkdir()
    for program in programs.folder().iterdir():
        (broken / program.name).symlink_to(program)
    (broken / "initdb").unlink()
    (broken / "initdb").symlink_to(shutil.which("false"))
    monkeypatch.setenv(programs.SETTING, str(broken))
    with Sandbox(Store(tmp_path / "store")) as sandbox, pytest.raises(PlatformError) as caught:
        databases.add_script(sandbox, SCRIPT, name="t", dialect="postgres")
    assert "PostgreSQL does not start" in str(caught.value)


@needs_postgres
@pytest.mark.slow
def test_a_deleted_folder_and_a_stopped_server_are_never_a_verdict(tmp_path):
    store = Store(tmp_path)
    with Sandbox(store) as sandbox, Sandbox(store, stall_s=0.5) as impatient:
        script = f"{SCRIPT}; CREATE TABLE u AS TABLE t"
        digest = databases.add_script(sandbox, script, name="t", dialect="postgres").sha256
        assert sandbox.preview(digest, "TABLE t").rows == ((7,),)
        shutil.rmtree(tmp_path / ".postgres")
        assert sandbox.preview(digest, "TABLE u").rows == ((7,),)
        with suspended(server_of(store)), pytest.raises(PlatformError):
            impatient.preview(digest, "TABLE t")
        assert sandbox.preview(digest, "TABLE t").rows == ((7,),)

        # While another uses the server, only the stopped session is replaced.
        with Sandbox(store) as other:
            before = readers_of(server_of(store))
            assert other.preview(digest, "TABLE t").rows == ((7,),)
            [session] = set(readers_of(server_of(store))) - set(before)
            lose_patience(other)
            with suspended(session):
                assert other.preview(digest, "TABLE t").rows == ((7,),)


@needs_postgres
@pytest.mark.slow
def test_nothing_is_left_running_when_its_only_user_is_killed(tmp_path):
    (script := tmp_path / "t.sql").write_text(SCRIPT)
    program = (
        "import sys; from sqlarena.rewards import Reward;"
        "reward = Reward(dialect='postgres', cache=sys.argv[1]);"
        "print(reward.score(sys.argv[2], 'TABLE t', 'SELECT a FROM t').verdict, flush=True);"
        "input()"
    )
    command = [sys.executable, "-c", program, tmp_path, script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout.readline() == b"correct\n"
        server = server_of(Store(tmp_path))
        assert not server.net_connections("inet")
        started = [server.parent(), server, *server.children()]
        user.kill()
    assert all_gone(started)


def test_without_the_programs_one_line_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv(programs.SETTING, str(tmp_path))
    with Sandbox(Store(tmp_path)) as sandbox, pytest.raises(EngineMissing) as caught:
        databases.add_script(sandbox, SCRIPT, name="t", dialect="postgres")
    assert "PostgreSQL" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_postgresql_script_given_as_sqlite_names_the_option(bench):
    with pytest.raises(InputError, match="--dialect postgres"):
        databases.add_script(bench.sandbox, SCRIPT, name="t")
