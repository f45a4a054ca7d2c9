from threading import Timer

import psutil
import pytest

from referee.engines import QueryFailed, cpu_time
from referee.limits import Limits
from tests.postgres import needs_postgres

pytestmark = needs_postgres


def verdict(database, sql, **budget):
    with pytest.raises(QueryFailed) as caught:
        database.run(sql, **budget)
    assert database.run("SELECT count(*) FROM boat").rows == [(2,)]
    return caught.value.verdict


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM boat",
        "/* /* */ SELECT */ DROP TABLE boat",
        "WITH gone AS (DELETE FROM boat RETURNING 1) SELECT * FROM gone",
        "SELECT * INTO copy FROM boat",
        "SELECT * FROM boat FOR UPDATE",
        "SELECT nextval('port_id_seq')",
        "SELECT sink()",
        "COMMIT; DELETE FROM boat",
        "DO $$ BEGIN END $$",
        "EXPLAIN ANALYZE SELECT 1",
        "EXECUTE q0",
        "SET statement_timeout = 0",
        "SELECT set_config('timezone', 'Asia/Tokyo', false)",
        "COPY boat TO PROGRAM 'true'",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT pg_ls_dir('.')",
        "SELECT lo_create(0)",
        "SELECT pg_advisory_lock(1)",
        "SELECT pg_notify('a', 'b')",
        "SELECT pg_logical_emit_message(false, 'a', 'b')",
        "SELECT pg_sleep(1)",
        "SELECT pg_cancel_backend(0)",
        "SELECT pg_terminate_backend(0)",
        "SELECT query FROM pg_stat_activity",
        "SELECT statement FROM pg_prepared_statements",
        "SELECT * FROM pg_locks",
        "SELECT datname FROM pg_database",
        "SELECT * FROM pg_authid",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT pg_real_now()",
    ],
)
def test_a_query_may_only_read_its_own_database(harbour, sql):
    assert verdict(harbour, sql) == "forbidden"


def test_no_volatile_function_of_the_servers_is_open_but_those_meant_to_be(harbour):
    names = harbour.run(
        """SELECT DISTINCT proname FROM pg_proc
        WHERE provolatile = 'v' AND pronamespace = 'pg_catalog'::regnamespace
            AND prorettype <> 'trigger'::regtype AND has_function_privilege(oid, 'EXECUTE')
            AND proname !~ 'random|^plpgsql_|^array_s'"""
    ).rows
    assert sorted(name for (name,) in names) == [
        "currval",
        "lastval",
        "nextval",
        "setseed",
        "setval",
    ]


def test_a_setting_does_not_outlast_its_query(harbour):
    harbour.run("SELECT move()")
    assert harbour.run("SELECT current_setting('timezone')").rows == [("UTC",)]


def test_another_tasks_tables_and_generated_rows_are_out_of_sight(databases, harbour):
    other = databases.open("CREATE TABLE secret AS SELECT 'Okafor' AS name")
    other.run("TABLE secret")
    hidden = harbour.scratch()
    hidden.fill("port", [(7, "Okafor", None)])
    held = "SELECT current_setting('sqlarena.rows_' || n, true) FROM generate_series(0, 9) n"
    assert "Okafor" in str(hidden.run(held).rows)
    assert "Okafor" not in str(harbour.run(held).rows + harbour.scratch().run(held).rows)
    [(name,)] = other.run("SELECT current_database()").rows
    assert verdict(harbour, f"TABLE {name}.public.secret") == "error"
    assert verdict(harbour, "TABLE secret") == "error"


def test_time_in_which_the_server_does_not_run_is_not_the_querys(harbour):
    session = harbour.stored.use(lambda reader: reader.session)
    server = psutil.Process(session.connection.backend_pid)
    server.suspend()
    (timer := Timer(0.6, server.resume)).start()
    try:
        assert harbour.run("SELECT count(*) FROM boat", deadline=cpu_time() + 0.2).rows == [(2,)]
    finally:
        timer.join()


def test_the_servers_time_is_limited_and_counted(harbour):
    endless = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    started = cpu_time()
    assert verdict(harbour, endless, deadline=started + 0.1) == "timeout"
    assert cpu_time() - started >= 0.1


def test_a_function_that_never_looks_up_is_killed_and_others_go_on(databases, harbour):
    scratch = harbour.scratch()
    scratch.fill("port", [(7, "Oban", None)])
    stubborn = "SELECT repeat('a', 400000) LIKE '%' || repeat('a', 200000) || 'b'"
    assert verdict(harbour, stubborn, deadline=cpu_time() + 0.05) == "timeout"
    assert scratch.run("SELECT id FROM port").rows == [(7,)]


@pytest.mark.parametrize(
    ("sql", "limits"),
    [
        ("SELECT length(repeat('x', 900000000))", Limits(heap_bytes=50_000_000)),
        ("SELECT length(repeat('x', 2000000000))", Limits()),
        ("SELECT generate_series(1, 1000000000)", Limits(result_rows=100)),
        ("SELECT generate_series(1, 101)", Limits(result_rows=100)),
        ("SELECT repeat('x', 1000) FROM generate_series(1, 99)", Limits(result_bytes=50_000)),
        (
            "SELECT repeat('x', 2000) || generate_series(1, 1e6) ORDER BY 1",
            Limits(),
        ),
    ],
)
def test_memory_results_and_temporary_files_are_limited(harbour, sql, limits):
    assert verdict(harbour, sql, limits=limits) == "too_large"
