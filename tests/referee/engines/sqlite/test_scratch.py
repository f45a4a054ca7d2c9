import pytest

from referee.engines import ForeignKey, Kind, QueryFailed, engine_for, open_database
from referee.limits import Limits

SCRIPT = """
CREATE TABLE port (
    id INTEGER PRIMARY KEY, town TEXT NOT NULL ON CONFLICT IGNORE COLLATE NOCASE UNIQUE,
    CONSTRAINT positive CHECK (id > 0), CHECK (town IS NOT NULL)
);
CREATE TABLE boat (
    name VARCHAR(20) CONSTRAINT named NOT NULL CHECK (length(name) > 1), -- as painted
    port_id INT REFERENCES PORT, tons DECIMAL(5, 1) DEFAULT 1 NOT NULL, built DATETIME,
    kilos AS (tons * 1000)
);
CREATE VIEW heavy AS SELECT name FROM boat WHERE kilos > 5000;
CREATE TRIGGER sink AFTER INSERT ON boat BEGIN DELETE FROM port; END;
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
INSERT INTO port SELECT i, 'town ' || i FROM n;
"""


def made(folder, script):
    (source := folder / "script.sql").write_text(script)
    engine_for("sqlite").run_script(source, folder / "made", None, Limits())
    return open_database(folder / "made", Limits())


@pytest.fixture
def harbour(tmp_path):
    with made(tmp_path, SCRIPT) as database:
        yield database


def test_the_schema_has_kinds_keys_and_views(harbour):
    schema = harbour.schema
    kinds = [Kind.TEXT, Kind.INTEGER, Kind.REAL, Kind.DATE, Kind.OTHER]
    assert [column.kind for column in schema.table("BOAT").columns] == kinds
    assert schema.tables["boat"].stored == ("name", "port_id", "tons", "built")
    assert schema.tables["port"].keys == (("id",), ("town",))
    assert schema.foreign_keys == (ForeignKey("boat", ("port_id",), "port", ("id",)),)
    assert list(schema.views) == ["heavy"]


def test_a_large_table_is_sampled_in_runs(harbour):
    assert [id for id, _ in harbour.sample("port", 50)] == [*range(1, 26), *range(500, 525)]
    assert len(harbour.sample("port", 1000)) == 1000


def test_a_scratch_keeps_collations_and_formulas_but_no_checks_or_triggers(harbour):
    with harbour.scratch() as scratch:
        assert scratch.run("SELECT * FROM port").rows == []
        scratch.fill("port", [(-1, "Oban"), (2, None)])
        scratch.fill("boat", [("T", 99, 6, None), (None, None, None, None)])
        assert scratch.run("SELECT id FROM port WHERE town = 'OBAN'").rows == [(-1,)]
        assert scratch.run("SELECT id FROM port WHERE town IS NULL").rows == [(2,)]
        assert scratch.run("SELECT * FROM heavy").rows == [("T",)]


def test_refused_rows_leave_the_table_as_it_was_and_queries_still_cannot_write(harbour):
    with harbour.scratch() as scratch:
        scratch.fill("port", [(1, "Oban")])
        with pytest.raises(QueryFailed, match="UNIQUE"):
            scratch.fill("port", [(2, "Wick"), (3, "wick")])
        with pytest.raises(QueryFailed, match="not allowed"):
            scratch.run("DELETE FROM port")
        assert scratch.run("SELECT * FROM port").rows == [(1, "Oban")]


def test_the_dump_of_a_scratch_builds_it_again(harbour, tmp_path):
    with harbour.scratch() as scratch:
        scratch.fill("boat", [(None, 7, 2.5, "it's")])
        with made(tmp_path, scratch.dump()) as again:
            assert again.run("SELECT * FROM boat").rows == [(None, 7, 2.5, "it's", 2500.0)]
