import json
import uuid

import pytest

from leaderboard.models import Mark
from leaderboard.runs.moderating import moderate
from leaderboard.scores import metrics
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import (
    GOLDS,
    WRONG,
    declare,
    entries,
    finish,
    golds,
    play,
    played,
    read,
    stored,
    upload,
)


def statuses(client, run):
    """Of the run, its transcripts, its download and its first episode."""
    episode = stored(run).episodes.first()
    responses = [read(client, run, part) for part in ("", "/episodes", "/download")]
    return [r.status_code for r in (*responses, client.get(f"/api/v1/episodes/{episode.pk}"))]


def test_an_unranked_run_is_for_its_owner_and_curators(harbour, api, ada, bo, curator):
    run = played(ada, golds("fleet_size"), ranked=False)
    assert statuses(api, run) == statuses(bo, run) == [404] * 4
    assert statuses(ada, run) == statuses(curator, run) == [200] * 4
    assert entries(ada) == []


def test_a_ranked_run_is_public_once_it_is_finished(harbour, api, ada):
    run = declare(ada, ranked=True)
    play(ada, run, "fleet_size", WRONG)
    assert statuses(api, run) == [404] * 4
    finish(ada, run)
    assert statuses(api, run) == [200] * 4


def test_a_runs_key_is_shown_to_its_owner_alone(harbour, api, ada, bo, curator):
    run = played(ada, golds("fleet_size"))
    key = stored(run).key
    assert key in read(ada, run).text
    for client in (api, bo, curator):
        for part in ("", "/episodes", f"/compare/{run['id']}"):
            assert key not in read(client, run, part).text
    assert key not in api.get("/api/v1/leaderboards/harbour").text


def test_only_the_owner_finishes_a_run_hands_it_a_file_or_resumes_it(
    harbour, api, ada, bo, curator
):
    run = declare(ada, ranked=True)
    for client, status in ((api, 401), (bo, 404), (curator, 403)):
        assert client.post(f"/api/v1/runs/{run['id']}/finish").status_code == status
        assert upload(client, run, GOLDS).status_code == status
        assert read(client, run, "/begun").status_code == status
    assert stored(run).status == "open"


def test_the_list_holds_ones_own_runs_newest_first(harbour, ada, bo):
    old, _, new = played(ada, golds("fleet_size")), played(bo, {}), declare(ada)
    page = ada.get("/api/v1/runs", {"page_size": 1}).json()
    assert page["results"] == [new]
    assert ada.get(page["next"]).json()["results"] == [old]


def test_a_held_out_run_tells_nothing_until_it_is_finished_and_then_only_totals(
    held_out, api, ada, curator
):
    run = declare(ada, ranked=True)
    episode_id = play(ada, run, "fleet_size", GOLDS["fleet_size"])
    assert read(ada, run).json()["score"] is None
    assert ada.get("/api/v1/runs").json()["results"][0]["score"] is None
    assert statuses(ada, run) == [200, 403, 403, 404]
    assert read(ada, run, "/begun").json()["results"] == [
        {"id": episode_id, "task_id": "fleet_size", "sample": 0, "done": True}
    ]
    assert read(ada, run, f"/compare/{run['id']}").status_code == 409

    finish(ada, run)
    other = played(ada, {})
    assert read(api, run).json()["score"]["solved"] == 1
    assert statuses(ada, run) == statuses(api, run) == [200, 403, 403, 404]
    assert statuses(curator, run) == [200] * 4
    assert read(ada, run, f"/compare/{other['id']}").json()["disagreements"] is None
    assert len(read(curator, run, f"/compare/{other['id']}").json()["disagreements"]) == 1


@pytest.mark.parametrize(("fewest", "levels"), [(1, 2), (2, 0)])
def test_a_held_out_score_is_not_broken_down_into_single_tasks(
    held_out, ada, monkeypatch, fewest, levels
):
    """One of harbour's two difficulties has a single task."""
    monkeypatch.setattr(metrics, "FEWEST_HELD_OUT", fewest)
    run = played(ada, golds("fleet_size"))
    for score in (run["score"], entries(ada)[0]["score"]):
        assert len(score["by_difficulty"]) == levels


def test_a_private_suites_board_and_runs_are_for_its_entrants(publish, api, api_as, ada, bo):
    publish(HARBOUR, private=True, entrants=[ada.user, bo.user])
    run = played(ada, golds("fleet_size"))
    assert statuses(bo, run) == [200] * 4
    assert len(entries(bo)) == 1
    for outsider in (api, api_as("cy")):
        assert statuses(outsider, run) == [404] * 4
        assert outsider.get("/api/v1/leaderboards/harbour").status_code == 404


def test_a_hidden_run_is_private_until_the_mark_is_lifted(harbour, api, ada, curator):
    run = played(ada, golds("fleet_size"))
    moderate(stored(run), Mark.HIDDEN, by=curator.user, reason="Spam.")
    assert statuses(api, run) == [404] * 4
    assert read(ada, run).json()["hidden"] == "Spam."
    moderate(stored(run), Mark.HIDDEN, by=curator.user, reason="It was not.", lift=True)
    assert statuses(api, run) == [200] * 4


def test_a_practice_episode_is_for_its_player(harbour, api, ada, bo, curator):
    def practise(client):
        item = {"suite": "harbour", "task": "fleet_size", "sql_query": WRONG}
        [result] = client.post("/api/v1/grade", {"items": [item]}).json()["results"]
        return f"/api/v1/episodes/{result['episode_id']}"

    path = practise(ada)
    assert [c.get(path).status_code for c in (ada, curator, bo, api)] == [200, 200, 404, 404]
    [step] = api.get(practise(api)).json()["steps"]
    assert (step["sql_query"], step["verdict"], step["reward"]) == (WRONG, "wrong", 0.1)


def test_a_players_own_name_for_an_episode_finds_it_for_nobody_else(harbour, ada, bo):
    ada.post("/reset", {"suite": "harbour", "task": "fleet_size", "episode_id": "mine"})
    assert ada.get("/api/v1/episodes/mine").json()["task_id"] == "fleet_size"
    assert bo.get("/api/v1/episodes/mine").status_code == 404


def test_transcripts_come_in_the_suites_order_with_the_sql_as_sent(harbour, ada):
    odd = "SELECT '\0\u2028'\n"
    run = declare(ada)
    play(ada, run, "hands_by_town")
    play(ada, run, "big_crews", odd, GOLDS["big_crews"])

    listed = read(ada, run, "/episodes").json()["results"]
    download = b"".join(read(ada, run, "/download").streaming_content).decode()

    solved, blind = listed
    lines = [json.loads(line) for line in download.splitlines()]
    assert [line.pop("sql") for line in lines] == [GOLDS["big_crews"], ""]
    for step in solved["steps"]:
        assert step.pop("messages") is None, "a line has the episode's trace in one piece"
    assert [{name: line[name] for name in solved} for line in lines] == listed
    assert [step["sql_query"] for step in solved["steps"]] == [odd, GOLDS["big_crews"]]
    assert solved["steps"][1]["rows"] == [["Tern"], ["Skua"]]
    assert (solved["solved"], solved["hint"]) == (True, "Filter, then sort.")
    assert (blind["task_id"], blind["hint"], blind["steps"]) == ("hands_by_town", None, [])


def test_odd_addresses_are_404s(harbour, ada):
    run = declare(ada)
    for path in (
        f"runs/{uuid.uuid4()}",
        "runs/7",
        f"runs/{run['id']}/episodes?page=0",
        f"runs/{run['id']}/episodes?page={10**30}",
        f"runs/{run['id']}/compare/{uuid.uuid4()}",
        "runs?page=%00",
        "episodes/%00",
        "episodes/%ff",
        f"episodes/{uuid.uuid4()}",
        "leaderboards/%00",
        f"leaderboards/harbour@{10**30}",
        "leaderboards/harbour?format=xml",
        "leaderboards/absent?format=csv",
    ):
        response = ada.get(f"/api/v1/{path}")
        assert (response.status_code, list(response.json())) == (404, ["detail"]), path
