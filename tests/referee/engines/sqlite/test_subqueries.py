"""A subquery that SQLite would compute for each row of a join is computed once."""

import sqlite3
from contextlib import closing

import pytest

from referee.engines import QueryFailed, cpu_time, open_database
from referee.limits import Limits

BOATS = 30_000
MOST = "SELECT max(crew + 0) AS most FROM boat"
PORTS = "boat JOIN port ON port.id = port_id"
OF_OBAN = "crew + 0 = most - 1 AND town = 'Oban'"
JOINED = f"SELECT crew FROM {PORTS} JOIN ({MOST}) ON {OF_OBAN}"
REPEATING = {
    "joined": JOINED,
    "listed": f"SELECT crew FROM {PORTS}, ( -- (\n{MOST} -- )\n) m WHERE {OF_OBAN};",
    "named": f"WITH m(most) AS ({MOST}) SELECT crew FROM {PORTS} JOIN m AS n ON {OF_OBAN}",
    "correlated": f"SELECT crew FROM boat WHERE EXISTS (SELECT 1 FROM ({MOST}) WHERE crew=most-1)",
    "twice": f"SELECT max(({JOINED}), ({JOINED}))",
}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet") / "fleet.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"""CREATE TABLE port (id INTEGER PRIMARY KEY, town TEXT);
            INSERT INTO port VALUES (1, 'Oban');
            CREATE TABLE boat (id INTEGER PRIMARY KEY, port_id INT, crew INT);
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {BOATS})
            INSERT INTO boat SELECT i, 1, i FROM n"""
        )
    with closing(open_database(path, Limits())) as database:
        yield database


@pytest.mark.parametrize("sql", REPEATING.values(), ids=REPEATING)
def test_a_query_that_sqlite_cannot_finish_as_written_gets_its_result(fleet, sql):
    with pytest.raises(QueryFailed):
        fleet.run(sql, steps=3_000_000)
    assert fleet.run(sql, deadline=cpu_time() + 5).rows == [(BOATS - 1,)]


def test_its_columns_and_what_it_reads_are_those_of_the_query_as_written(fleet):
    counted = f"(SELECT count(*) FROM {PORTS} JOIN ({MOST}) ON {OF_OBAN})"
    result = fleet.run(f"SELECT {counted}", deadline=cpu_time() + 5)
    assert ([column.name for column in result.columns], result.rows) == ([counted], [(1,)])
    assert {table for table, _ in fleet.reads} == {"boat", "port"}


def test_it_is_still_stopped_at_its_deadline(fleet):
    slow = "SELECT max(a.crew + b.crew + c.crew) AS most FROM boat a, boat b, boat c"
    sql = f"SELECT crew FROM {PORTS} JOIN ({slow}) ON {OF_OBAN}"
    with pytest.raises(QueryFailed) as caught:
        fleet.run(sql, deadline=cpu_time() + 0.2)
    assert caught.value.verdict == "timeout"


def test_an_endless_subquery_is_still_read_only_as_far_as_needed(fleet):
    sql = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT sum((SELECT i FROM (SELECT i FROM n) WHERE i > crew % 10 LIMIT 1)) FROM boat"""
    assert fleet.run(sql, deadline=cpu_time() + 5).rows == [(BOATS // 10 * 55,)]
