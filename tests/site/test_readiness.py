from pathlib import Path

import psycopg
import pytest
from django.db import OperationalError, connection

from episodes import readiness
from sqlarena.server import postgres
from testbed.processes import eventually
from tests.settings import POSTGRES_URL


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_not_ready_but_is_healthy(api, monkeypatch):
    eventually(lambda: api.get("/ready").status_code == 200)
    with Path("/dev/full").open("wb") as full:
        monkeypatch.setattr(readiness, "TemporaryFile", lambda dir: full)
        refusal = api.get("/ready")
    assert refusal.status_code == 503 and "No space left" in refusal.json()["detail"]
    assert api.get("/health").status_code == 200


@pytest.mark.parametrize(("fault", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_a_page_tells_an_outage_from_a_bug(client, db, fault, status):
    def fail(*query):
        raise fault

    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        page = client.get("/")
    assert page.status_code == status and str(status) in page.text


@pytest.mark.skipif(not POSTGRES_URL, reason="needs SQLARENA_TEST_POSTGRES")
@pytest.mark.deployed
def test_a_slow_query_is_not_taken_for_a_frozen_server(monkeypatch):
    monkeypatch.setattr(postgres, "PROBE_AFTER_S", 0.05)
    with postgres.WatchedConnection.connect(POSTGRES_URL) as watched:
        row = watched.execute("SELECT current_setting('jit'), pg_sleep(0.4)").fetchone()
        assert row[0] == "off"
        with pytest.raises(psycopg.errors.DivisionByZero):
            watched.execute("SELECT 1 / 0")
