"""The embedded default, under load and across a restart."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.episodes.conftest import GOLD, WRONG
from tests.faults.conftest import Players
from tests.processes import all_gone, prepared_site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with prepared_site(tmp_path_factory.mktemp("embedded")) as site:
        yield site


def test_thirty_two_clients_are_all_served_and_stored(embedded):
    with Players(embedded.url, count=32) as players:
        players.plays_on(600)
    assert (players.surprises, set(players.statuses)) == ([], {200})
    with closing(sqlite3.connect(embedded.folder / "data" / "records.sqlite3")) as records:
        stored = records.execute(
            "SELECT request_id, reward FROM episodes_step WHERE request_id > ''"
        )
        assert dict(stored) == players.acknowledged


def test_after_a_kill_an_open_episode_goes_on_and_the_board_is_unchanged(embedded):
    with embedded.client() as http:
        begun = http.post("/reset", json={"suite": "harbour", "task": "big_crews"}).json()
        http.post("/step", json={"action": {"sql_query": WRONG}})
        board = http.get("/api/v1/leaderboards/sql-env").json()
    children = psutil.Process(embedded.web.pid).children()
    embedded.web.kill()
    assert children and all_gone(children)
    embedded.start_web("--workers", 2)

    with embedded.client() as http:
        body = {"episode_id": begun["episode_id"], "action": {"sql_query": GOLD}}
        reply = http.post("/step", json=body).json()
        assert (reply["observation"]["solved"], reply["observation"]["attempts_remaining"]) == (
            True,
            1,
        )
        assert board["results"] and http.get("/api/v1/leaderboards/sql-env").json() == board
        assert 'sqlarena_steps_total{verdict="correct"} 1.0' in http.get("/metrics").text


def test_the_secret_key_is_kept_private(embedded):
    assert (embedded.folder / "data" / "secret_key").stat().st_mode & 0o777 == 0o600
