import json
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import HARBOUR
from tests.leaderboard.conftest import BROKEN, GOLDS, WRONG, declare, finish, golds, play, played
from tests.pages.conftest import link, logged_in, seen, table


def grid(response):
    cells = r'class="cell (\w+)" (?:href="/episodes/([^"]+)"|role="img") title="(\w+),'
    return {task: (outcome, to) for outcome, to, task in re.findall(cells, response.text)}


def test_a_run_shows_its_grid_and_its_failures_by_kind(client, harbour, ada):
    run = declare(ada, ranked=True)
    solved = play(ada, run, "big_crews", WRONG, GOLDS["big_crews"])
    failed = play(ada, run, "fleet_size", WRONG, BROKEN)
    finish(ada, run)
    response = client.get(f"/runs/{run['id']}")
    assert grid(response) == {
        "big_crews": ("solved", solved),
        "fleet_size": ("failed", failed),
        "hands_by_town": ("unplayed", ""),
    }
    assert "Solve rate 33.3% 6.1% to 79.2%" in seen(response)
    assert re.search("Syntax[^0-9]* 1 Unplayed[^0-9]* 1 Tasks", seen(response))
    errors = client.get(f"/runs/{run['id']}", {"failure": "syntax"})
    assert [tile.task.slug for tile in errors.context["failed"]] == ["fleet_size"]
    assert link(errors, "error") == f"/episodes/{failed}"


def test_a_task_that_some_samples_solved_leads_to_one_that_did_not(client, harbour, ada):
    run = declare(ada, ranked=True, samples=2)
    solved = play(ada, run, "fleet_size", GOLDS["fleet_size"], sample=0)
    failed = play(ada, run, "fleet_size", WRONG, sample=1)
    finish(ada, run)
    assert grid(client.get(f"/runs/{run['id']}"))["fleet_size"] == ("mixed", failed)
    assert link(client.get(f"/episodes/{failed}"), "Sample 0") == f"/episodes/{solved}"


def test_a_lucky_runs_page_gives_the_pooled_figure_to_cite(client, harbour, ada):
    lucky = f"/runs/{played(ada, GOLDS)['id']}"
    played(ada, {}, model="another")
    assert "pools" not in seen(client.get(lucky))
    played(ada, {})
    assert "one of 2 runs that the leaderboard pools. Together they solve 50.0%" in seen(
        client.get(lucky)
    )


def test_a_held_out_run_shows_its_score_but_its_tasks_only_to_curators(held_out, ada, curator):
    run = played(ada, golds("fleet_size"))
    own, curated = (logged_in(who.user).get(f"/runs/{run['id']}") for who in (ada, curator))
    assert "Solve rate 33.3%" in seen(own)
    assert grid(own) == {} and "Download" not in own.text
    assert grid(curated)["fleet_size"][0] == "solved"


def test_an_open_held_out_run_shows_no_running_score(held_out, ada):
    run = declare(ada, ranked=True)
    play(ada, run, "fleet_size", GOLDS["fleet_size"])
    for path in ("/runs", f"/runs/{run['id']}"):
        text = seen(logged_in(ada.user).get(path))
        assert "1 of 3" in text and "%" not in text


def test_the_download_has_a_line_for_each_episode(client, harbour, ada):
    run = played(ada, golds("fleet_size", "big_crews"))
    download = client.get(link(client.get(f"/runs/{run['id']}"), "Download JSON Lines"))
    episodes = map(json.loads, b"".join(download.streaming_content).splitlines())
    assert [episode["task_id"] for episode in episodes] == ["big_crews", "fleet_size"]


def test_my_runs_lists_only_mine_with_their_progress(harbour, ada, bo):
    played(bo, GOLDS, model="theirs")
    played(ada, GOLDS, model="done")
    run = declare(ada, model="going")
    play(ada, run, "fleet_size", GOLDS["fleet_size"])
    client = logged_in(ada.user)
    assert [(row["Model and suite"], row["Solve rate"]) for row in table(client.get("/runs"))] == [
        ("going unranked harbour@1 SQLite, exact standard", "open: 1 of 3"),
        ("done self-reported harbour@1 SQLite, exact standard", "100.0% 43.9% to 100.0%"),
    ]
    client.post(f"/runs/{run['id']}/finish", {"confirmed": ""})
    assert table(client.get("/runs"))[0]["Solve rate"].startswith("33.3%")


def test_more_runs_take_no_more_queries(harbour, ada, django_assert_num_queries):
    client = logged_in(ada.user)
    played(ada, {})
    declare(ada)
    with CaptureQueriesContext(connection) as few:
        client.get("/runs")
    queries = len(few)
    for _ in range(3):
        played(ada, {})
        declare(ada)
    with django_assert_num_queries(queries):
        assert len(table(client.get("/runs"))) == 8


def test_a_transcript_shows_each_query_with_its_rows_feedback_and_reward(client, harbour, ada):
    run = declare(ada, ranked=True)
    extra = "SELECT name, NULL AS gap, 9007199254740993 AS big FROM boat WHERE id = 1"
    episode = play(ada, run, "big_crews", extra, GOLDS["big_crews"])
    finish(ada, run)
    response = client.get(f"/episodes/{episode}")
    text = seen(response)
    assert "Name the boats with a crew of more than five" in text
    assert f"Step 1 wrong Columns reward 0.100 {extra} Wrong number of columns" in text
    assert "Step 2 correct reward 1.000" in text and "Reward parts:" in text
    assert table(response) == [{"name": "Wren", "gap": "NULL", "big": "9007199254740993"}]


def test_a_stale_tab_changes_only_what_was_typed_in_it(harbour, ada):
    run = played(ada, {})
    ada.patch(f"/api/v1/runs/{run['id']}", {"model": "renamed", "organisation": "Lab"})
    form = {"model": "m", "initial-model": "m", "notes": "Greedy.", "initial-notes": ""}
    page = logged_in(ada.user).post(f"/runs/{run['id']}/edit", form, follow=True)
    assert "renamed Correct or rename" in seen(page)
    assert "Organisation Lab Notes Greedy." in seen(page) and "the model was “m”" in seen(page)


def test_a_shared_runs_links_carry_its_key(client, harbour, ada):
    run = played(ada, {"fleet_size": WRONG}, ranked=False)
    page = client.get(ada.post(f"/api/v1/runs/{run['id']}/share").json()["share_url"])
    failed = client.get(f"/runs/{run['id']}" + link(page, "Columns").partition("#")[0])
    transcript = client.get(link(failed, "wrong"))
    assert WRONG in seen(transcript)
    for address in (link(transcript, "m"), link(page, "Download JSON Lines")):
        assert client.get(address).status_code == 200


def test_a_removed_entrant_of_a_private_suite_is_shown_no_unplayed_question(publish, ada):
    suite = publish(HARBOUR, private=True, entrants=[ada.user])
    run = played(ada, golds("big_crews"))
    unplayed = suite.tasks.get(slug="fleet_size").question
    browser, address = logged_in(ada.user), f"/runs/{run['id']}?failure=unplayed"
    assert unplayed in seen(browser.get(address))
    suite.entrants.clear()
    assert unplayed not in seen(browser.get(address))
