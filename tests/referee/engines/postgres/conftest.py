from functools import cache
from pathlib import Path

import pytest

from referee.engines import engine_for, open_database
from referee.engines.postgres.cluster import cluster_beside
from referee.limits import Limits
from referee.store import Store

HARBOUR = """
CREATE TYPE rig AS ENUM ('sloop', 'ketch', 'yawl');
CREATE SCHEMA tax;
CREATE TABLE port (
    id serial PRIMARY KEY,
    town text NOT NULL UNIQUE, -- as on the chart
    opened date DEFAULT CURRENT_DATE CHECK (opened > '1800-01-01')
);
CREATE TABLE boat (
    name varchar(20), port_id int REFERENCES port, rig rig, tons numeric(5, 2), afloat boolean,
    kilos numeric GENERATED ALWAYS AS (tons * 1000) STORED, flags text[], papers jsonb
);
CREATE TABLE tax.due (port_id int REFERENCES port, amount money);
CREATE VIEW fleet AS SELECT town, count(*) AS boats FROM port JOIN boat ON id = port_id GROUP BY id;
CREATE MATERIALIZED VIEW heavy AS SELECT name FROM boat WHERE kilos > 5000;
CREATE FUNCTION sink() RETURNS void SECURITY DEFINER LANGUAGE plpgsql
    AS $$ BEGIN RESET transaction_read_only; DELETE FROM boat; END $$;
CREATE FUNCTION move() RETURNS void LANGUAGE plpgsql
    AS $$ BEGIN SET timezone = 'Asia/Tokyo'; END $$;
INSERT INTO port (town) VALUES ('Oban'), ('Wick');
INSERT INTO boat (name, port_id, rig, tons, afloat, flags, papers) VALUES
    ('Tern', 1, 'yawl', 2.50, true, '{red,"sky blue"}', '{"b": 1.0, "a": [2]}'),
    ('Skua', 1, 'sloop', 9, false, NULL, NULL);
INSERT INTO tax.due VALUES (1, 1200.5);
REFRESH MATERIALIZED VIEW heavy;
"""


class Databases:
    """Makes databases in this process, as the sandbox's child would."""

    def __init__(self, folder):
        self.store = Store(folder)
        self.ddl = ""
        self.stored = cache(self._stored)

    @property
    def cluster(self):
        return cluster_beside(self.store.path("00"))

    def open(self, script, limits=None):
        return open_database(self.stored(script), limits or Limits())

    def close(self):
        self.cluster.leave()

    def _stored(self, script, schema_of=None, limits=None):
        with self.store.scratch() as scratch:
            source, draft = Path(scratch, "script"), Path(scratch, "draft")
            source.write_bytes(script if isinstance(script, bytes) else script.encode())
            self.ddl = engine_for("postgres").run_script(
                source, draft, schema_of, limits or Limits()
            )
            return self.store.path(self.store.move_in(draft))


@pytest.fixture(scope="package")
def databases(tmp_path_factory):
    databases = Databases(tmp_path_factory.mktemp("postgres"))
    yield databases
    databases.close()


@pytest.fixture
def harbour(databases):
    return databases.open(HARBOUR)
