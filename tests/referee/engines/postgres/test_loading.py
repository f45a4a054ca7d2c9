"""A load is whole or absent, even after a crash, which killing one runaway answer causes."""

import psutil
import pytest

from referee.engines.postgres import intake, loading
from referee.engines.postgres.cluster import cluster_beside
from referee.engines.postgres.session import Session, SessionLost
from referee.engines.postgres.stored import Stored
from referee.limits import Limits
from tests.postgres import needs_postgres
from tests.processes import all_gone

pytestmark = [needs_postgres, pytest.mark.slow]

# A crash always empties an unlogged table, and another only if it was filled just before.
SCRIPT = "CREATE UNLOGGED TABLE t (a int); INSERT INTO t VALUES (7);"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("store") / "files").mkdir()
    yield folder
    cluster_beside(folder / "any").leave()


def crash_once(cluster, crashes):
    """Returns when the server is up again."""
    if crashes:
        return
    session = cluster.admin()
    crashes.append(victim := psutil.Process(session.connection.backend_pid))
    everyone = victim.parent().children()
    victim.kill()
    session.close()
    assert all_gone(everyone)
    cluster.admin().close()


@pytest.mark.parametrize("step", ["_dump", "_write"])
def test_a_script_is_stored_whole_after_a_crash(folder, monkeypatch, step):
    (source := folder / "script.sql").write_text(SCRIPT)
    draft, real, crashes = folder / "draft", getattr(intake, step), []

    def after_a_crash(*arguments):
        crash_once(cluster_beside(draft), crashes)
        return real(*arguments)

    monkeypatch.setattr(intake, step, after_a_crash)
    assert "CREATE TABLE" in intake.run_script(source, draft, None, Limits())
    assert crashes
    assert "FROM stdin;\n7\n" in draft.read_text()


def test_a_stored_database_is_loaded_whole_after_a_crash(folder, monkeypatch):
    (path := folder / ("0" * 64)).write_text(SCRIPT)
    stored, real, crashes = Stored(path), loading.Loader.run, []

    def before_a_crash(*arguments):
        real(*arguments)
        crash_once(stored.cluster, crashes)

    monkeypatch.setattr(loading.Loader, "run", before_a_crash)
    assert stored.use(lambda reader: reader.execute("TABLE t")) == [["7"]]
    assert crashes


def test_no_one_reads_a_database_before_it_is_loaded(folder, monkeypatch):
    (path := folder / ("1" * 64)).write_text(SCRIPT)
    stored, real, names = Stored(path), Session.execute, []

    def then_look(session, sql):
        rows = real(session, sql)
        if sql.startswith("CREATE DATABASE"):
            names.append(name := sql.split()[2])
            assert not loading.is_sealed(stored.cluster, name)
            with pytest.raises(SessionLost):
                stored.cluster.connect(name, "reader")
        return rows

    monkeypatch.setattr(Session, "execute", then_look)
    assert stored.use(lambda reader: reader.execute("TABLE t")) == [["7"]]
    assert names


def test_a_script_leaves_no_temporary_table_or_setting(folder):
    script = "CREATE TEMP TABLE gone (a int); CREATE SCHEMA s; SET search_path = s;" + SCRIPT
    (source := folder / "script.sql").write_text(script)
    shown = intake.run_script(source, folder / "draft", None, Limits())
    assert "CREATE TABLE s.t" in shown
    assert "gone" not in shown
