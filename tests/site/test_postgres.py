"""PostgreSQL tasks on a real server, and through real workers where the tests have a broker."""

import psycopg
import pytest

from sqlarena.client import Client
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.llm.sample_values import read_sample_values
from testbed.services import Postgres
from tests import processes
from tests.postgres import needs_postgres
from tests.settings import REDIS_URL

pytestmark = needs_postgres

SUITE, TASK = "sql-postgres", "shows_with_music"
RIGHT = "SELECT title FROM shows WHERE tags @> ARRAY['music']"
WITHOUT = {"SQLARENA_POSTGRES_BIN": "/nonexistent"}


def test_a_player_is_told_the_dialect_and_graded_in_it(site):
    with Client(site.url) as client:
        seen = client.reset(SUITE, TASK).observation
        assert (seen.dialect, client.suite(SUITE).dialect) == ("postgres", "postgres")
        assert "PostgreSQL" in seen.feedback
        assert Prompter().opening(seen)[0]["content"].startswith("You write PostgreSQL queries.")
        slip = client.step("SELECT title FROM shows LIMIT 1, 2").observation
        assert slip.verdict == "error"
        assert slip.feedback.endswith("in PostgreSQL's dialect.")
        assert client.step(f"{RIGHT} AND id < 1000").observation.verdict == "wrong"
        assert client.step(RIGHT).observation.verdict == "correct"
    with site.client() as browser:
        assert "Graded on PostgreSQL." in browser.get(f"/leaderboards/{SUITE}/").text


def test_a_blind_player_explores_postgresqls_own_catalogue(site):
    with Client(site.url) as client:
        seen = client.reset(SUITE, "first_two_performances").observation
        found = client.step(Prompter().describe(seen).split("`")[1]).observation
        assert found.verdict is None
        assert ("box_office", "tickets") in [row[:2] for row in found.rows]
        sql = "SELECT refunded, price FROM box_office.tickets WHERE NOT refunded AND price = 9.5"
        assert client.step(sql, explore=True).observation.rows[0] == ("false", 9.5)


def test_sample_values_are_read_in_the_dialect(site):
    with Client(site.url) as client:
        tasks = [task for task in client.tasks(SUITE) if task.id == TASK]
        lines = read_sample_values(client, SUITE, tasks, 2)[TASK].splitlines()
    assert "-- shows.title: 'The Salt Road', 'Paper Moons'" in lines
    assert "-- box_office.tickets.id: 1, 2" in lines


@pytest.mark.slow
@pytest.mark.deployed
def test_a_url_is_copied_once_and_its_password_is_kept_nowhere(site, tmp_path):
    (sheet := tmp_path / "tasks.csv").write_text(
        "question,gold_sql\nHow many?,SELECT sum(n) FROM t"
    )
    with Postgres() as source:
        with psycopg.connect(source.url, autocommit=True) as connection:
            connection.execute("CREATE TABLE t AS SELECT generate_series(1, 4) AS n")
        url = source.url.replace("postgres@", "postgres:s3cret@")
        done = site.command("import_suite", sheet, "--slug", "copied", "--database", url)
    with Client(site.url) as client:
        client.reset("copied")
        assert client.step("SELECT sum(n::numeric) FROM t").observation.rows == ((10,),)
    gone = site.command("import_suite", sheet, "--slug", "gone", "--database", url, check=False)
    assert "cannot be copied" in gone.stderr
    assert "s3cret" not in done.stdout + done.stderr + gone.stderr + site.log.read_text()
    kept = (path for path in (site.folder / "data").rglob("*") if ".postgres" not in path.parts)
    assert not any(b"s3cret" in path.read_bytes() for path in kept if path.is_file())


@pytest.mark.slow
@pytest.mark.skipif(not REDIS_URL, reason="workers need a broker: set SQLARENA_TEST_REDIS")
@pytest.mark.deployed
def test_a_worker_without_postgresql_leaves_its_tasks_to_another(tmp_path):
    with processes.services() as services:
        site = processes.prepared_site(tmp_path, **services, **WITHOUT)
        with site, Client(site.url) as client:
            del site.environment["SQLARENA_POSTGRES_BIN"]
            site.start_worker()
            for _ in range(10):
                client.reset(SUITE, TASK)
                assert client.step(RIGHT).observation.verdict == "correct"
        assert "Could not grade" not in site.log.read_text()
