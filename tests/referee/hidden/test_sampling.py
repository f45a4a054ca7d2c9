"""A large visible database is sampled."""

from contextlib import closing

import apsw
import pytest

from referee.engines import load_database
from referee.facts.profile.sampling import sample
from referee.limits import Limits

ROWS = 30_000
WEATHER = f"""
CREATE TABLE station(id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE reading(id INTEGER PRIMARY KEY, station_id INTEGER, rain REAL);
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS})
INSERT INTO station SELECT i, 'Station ' || i FROM n;
INSERT INTO reading SELECT id, 1 + id * 7919 % 21000, id * 104729 % 9973 / 10.0 FROM station;
"""


def sampled(script, table):
    with closing(apsw.Connection(":memory:")) as connection:
        connection.execute(script)
        with load_database(connection.serialize("main"), Limits()) as database:
            return sample(database, database.schema.tables[table])


def test_a_sample_is_small_and_spread_over_the_table():
    rows, whole = sampled(WEATHER, "station")
    assert (len(rows), whole) == (1000, False)
    assert {row["id"] * 10 // ROWS for row in rows} == set(range(10))


@pytest.mark.parametrize("shape", ["(id PRIMARY KEY, x) WITHOUT ROWID", "(rowid, oid)"])
def test_a_table_with_no_usable_rowid_is_sampled_too(shape):
    script = f"{WEATHER} CREATE TABLE copy{shape}; INSERT INTO copy SELECT * FROM station"
    rows, whole = sampled(script, "copy")
    assert (len(rows), whole) == (1000, False)


def test_a_long_value_is_cut():
    [row], _ = sampled("CREATE TABLE t(a); INSERT INTO t VALUES (zeroblob(500000))", "t")
    assert row["a"] == bytes(1000)


def test_a_constant_outside_the_sample_is_found_and_the_databases_stay_small(lab):
    trial = lab(
        "SELECT max(rain) FROM reading JOIN station ON station.id = station_id"
        " WHERE name = 'Station 12345'",
        WEATHER,
    )
    assert trial.accepts("SELECT max(rain) FROM reading WHERE station_id = 12345")
    assert trial.built.strength > 0.8
    assert trial.seen_hidden("SELECT count(*) FROM station WHERE name = 'Station 12345'") == {1}
    assert max(trial.seen_hidden("SELECT count(*) FROM reading")) < 400
