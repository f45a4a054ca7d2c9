"""Conversations, settings, kinds of failure and costs, on the pages."""

import csv
import re

import pytest

from tests.conftest import HARBOUR
from tests.leaderboard.conftest import BROKEN, GOLDS, declare, finish, play
from tests.pages.conftest import fits_a_phone, link, log_in, logged_in, seen, table

ALL_BOATS = "SELECT name FROM boat"
SCRIPT = "<script>alert(1)</script>"


def agent(client, model, answers, *, cost=0.01, tokens=1000, **settings):
    run = declare(client, model=model, ranked=True, settings={"seed": 1, **settings})
    for task, sql in answers.items():
        call = {"id": "a", "function": {"name": "answer", "arguments": sql}}
        trace = [
            {"role": "user", "content": f"Prompt of {model} {SCRIPT} {'long' * 99}"},
            {"role": "assistant", "reasoning": f"Thought of {model}", "tool_calls": [call]},
        ]
        metadata = {"trace": trace, "cost": cost, "prompt_tokens": tokens}
        episode_id = play(client, run, task, sql, metadata=metadata)
    return {**finish(client, run), "last_episode": episode_id}


@pytest.fixture
def two(harbour, ada):
    strong = agent(ada, "strong", {**GOLDS, "fleet_size": BROKEN}, temperature=0)
    answers = {"fleet_size": BROKEN, "big_crews": ALL_BOATS}
    return strong, agent(ada, "weak", answers, cost=0.001, tokens=100, temperature=0.7)


def compared(first, second):
    return f"/compare?run={first['id']}&run={second['id']}"


def test_a_conversation_is_shown_to_others_once_its_owner_publishes_it(two, ada, client):
    (_, run), owner = two, logged_in(ada.user)
    page, transcript = f"/runs/{run['id']}", f"/episodes/{run['last_episode']}"

    def shown(reader):
        said, settings = seen(reader.get(transcript)), seen(reader.get(page))
        return "Thought of weak" in said, "Temperature 0.7" in settings

    assert (shown(owner), shown(client)) == ((True, True), (False, False))
    assert SCRIPT not in owner.get(transcript).text
    owner.post(f"{page}/traces")
    assert shown(client) == (True, True)
    owner.post(f"{page}/traces", {"hide": ""})
    assert shown(client) == (False, False)


def test_a_runs_page_counts_the_kinds_and_lists_the_tasks_of_one(two, client):
    page = client.get(f"/runs/{two[1]['id']}")
    assert re.search("Syntax.* 1 Extra rows.* 1 Unplayed.* 1 Tasks", seen(page))
    address = f"/runs/{two[1]['id']}{link(page, 'Extra rows')}"
    listed = seen(client.get(address)).partition("Tasks that ended")[2]
    assert ("big_crews" in listed, "fleet_size" in listed) == (True, False)


def test_a_held_out_suite_shows_no_kinds(held_out, ada):
    runs = [agent(ada, model, {"fleet_size": BROKEN}) for model in ("one", "two")]
    owner = logged_in(ada.user)
    for address in (f"/runs/{runs[0]['id']}?", f"{compared(*runs)}&"):
        assert not re.search(
            "Syntax|by kind|fleet_size", seen(owner.get(f"{address}failure=syntax"))
        )


def test_compare_lists_the_tasks_of_a_kind_even_where_the_two_tie(two, client):
    page = seen(client.get(f"{compared(*two)}&failure=syntax"))
    assert re.search("Syntax[^0-9]* 1 1 Extra rows[^0-9]* 0 1 ", page)
    listed = page.partition("Tasks that either")[2].partition("did better")[0]
    assert ("fleet_size" in listed, "big_crews" in listed) == (True, False)


def test_two_conversations_and_the_settings_that_differ_are_for_those_who_may_read_them(
    two, ada, client
):
    owner = logged_in(ada.user)
    address = link(owner.get(compared(*two)), "Side by side")
    for page in (compared(*two), address):
        assert "Temperature 0 0.7" in seen(owner.get(page))
        assert "Seed" not in seen(owner.get(page))
    assert re.search("Thought of strong.*Thought of weak", seen(owner.get(address)))
    ada.post(f"/api/v1/runs/{two[0]['id']}/traces")
    theirs = seen(client.get(address))
    assert [text in theirs for text in ("of strong", "of weak", "Temperature")] == [
        True,
        False,
        False,
    ]


def test_episodes_of_two_tasks_are_not_put_side_by_side(two, client):
    query = {"episode": [run["last_episode"] for run in two]}
    assert "different tasks" in seen(client.get("/compare/episodes", query), 409)


def test_a_board_shows_tokens_and_cost_as_self_reported_and_plots_them(two, client):
    board = client.get("/leaderboards/harbour")
    rows = [(row["Tokens‡"], row["Cost‡"]) for row in table(board)[:2]]
    assert rows == [("1,000", "$0.010"), ("100", "$0.0010")]
    assert "‡ Self-reported" in seen(board)
    sheet = client.get("/api/v1/leaderboards/harbour?format=csv").text.splitlines()
    assert next(csv.DictReader(sheet))["cost_per_episode"] == "0.01"
    places = re.findall(r'<circle cx="([\d.]+)%" cy="([\d.]+)%" r="9"', board.text)
    (strong_x, strong_y), (weak_x, weak_y), *_ = (map(float, place) for place in places)
    assert (len(places), strong_x > weak_x, strong_y < weak_y) == (4, True, True)


def test_the_pages_fit_a_phone(two, ada, tab):
    log_in(tab, ada.user)
    side_by_side = link(logged_in(ada.user).get(compared(*two)), "Side by side")
    for address in (f"/runs/{two[1]['id']}", compared(*two), side_by_side, "/leaderboards/harbour"):
        tab.goto(address)
        tab.evaluate("() => document.querySelectorAll('details').forEach(d => d.open = true)")
        assert fits_a_phone(tab), address


@pytest.mark.parametrize("public_golds", [True, False])
def test_a_ground_is_named_only_where_golds_are_public_and_never_to_an_agent(
    publish, ada, client, public_golds
):
    publish(HARBOUR, public_golds=public_golds)
    lucky = GOLDS["big_crews"].replace("> 5", "> 4")
    episode = agent(ada, "m", {"big_crews": lucky})["last_episode"]
    for address in (
        f"/episodes/{episode}",
        f"/compare/episodes?episode={episode}&episode={episode}",
    ):
        page = seen(client.get(address))
        assert ("Other data" in page, "on the ground “result”" in page) == (True, public_golds)
    [step] = ada.get(f"/api/v1/episodes/{episode}").json()["steps"]
    assert (step["failure"], "ground" in step) == ("other_data", False)
