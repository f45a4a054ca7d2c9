import csv

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.board import copy_runs
from leaderboard.models import Mark
from leaderboard.regrades import regrading
from leaderboard.runs.moderating import moderate
from tasks_app.models import SuiteVersion
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import (
    GOLDS,
    SPIDER_ANSWERS,
    correct,
    declare,
    finish,
    golds,
    play,
    played,
    stored,
)
from tests.pages.conftest import link, logged_in, seen, table

BOARD = "/leaderboards/harbour"


@pytest.fixture
def board(harbour, ada, bo):
    return {
        "Zeta": played(ada, GOLDS, model="Zeta"),
        "alpha": played(bo, golds("hands_by_town"), model="alpha", max_attempts=1),
        "Mid": played(ada, golds("big_crews", "fleet_size"), model="Mid", organisation="Lab"),
    }


def models(response):
    return [row["Model"].split()[0] for row in table(response)]


def test_a_row_shows_the_entrys_figures_and_leads_to_its_run(client, board):
    response = client.get(BOARD)
    assert table(response)[1] == {
        "Rank": "1",
        "Model": "Mid self-reported Lab · ada (2 ranked runs)",
        "Solve rate": "66.7% 20.8\N{EN DASH}93.9",
        "Mode": "Agent, 3 attempts, exploring, hints",
        "Easy": "100.0%",
        "Hard": "0.0%",
        "First attempt": "66.7%",
        "Mean reward": "0.667",
        "Attempts": "1.00",
    }
    assert link(response, "Mid") == f"/runs/{board['Mid']['id']}"
    assert "<title>Mid: 66.7% (20.8% to 93.9%)</title>" in response.text
    assert "could be practised" in seen(response)


@pytest.mark.parametrize(
    ("sort", "order"),
    [
        ("", ["Zeta", "Mid", "alpha"]),
        ("solve_rate", ["alpha", "Mid", "Zeta"]),
        ("model", ["alpha", "Mid", "Zeta"]),
        ("-hard", ["Zeta", "alpha", "Mid"]),
        ("owner__password", ["Zeta", "Mid", "alpha"]),
    ],
)
def test_rows_sort_by_a_column_and_otherwise_by_solve_rate(client, board, sort, order):
    assert models(client.get(BOARD, {"sort": sort})) == order


def test_a_filter_holds_through_sorting_and_downloads(client, board):
    filtered = client.get(BOARD + link(client.get(BOARD), "Agent, 3 attempts, exploring, hints"))
    assert models(client.get(BOARD + link(filtered, "Solve rate"))) == ["Mid", "Zeta"]
    assert models(client.get(BOARD + link(filtered, "All modes"))) == ["Zeta", "Mid", "alpha"]
    sheet = csv.DictReader(client.get(link(filtered, "CSV")).text.splitlines())
    listed = client.get(link(filtered, "JSON")).json()["results"]
    assert [row["model"] for row in sheet] == [row["model"] for row in listed] == ["Zeta", "Mid"]
    assert "No entry was made in this mode" in seen(client.get(BOARD, {"mode": "predictions"}))


def test_pooled_runs_are_each_linked_and_earn_the_pass_columns(client, board, bo):
    again = played(bo, golds("fleet_size", "hands_by_town"), model="alpha", max_attempts=1)
    response = client.get(BOARD, {"sort": "pass_at_k"})
    pooled, single, _ = table(response)
    assert (pooled["pass@k"], pooled["pass^k"]) == ("66.7% k = 2", "33.3% k = 2")
    assert single["pass@k"] == "\N{EN DASH}"
    assert link(response, "Run 1") == f"/runs/{board['alpha']['id']}"
    assert link(response, "Run 2") == f"/runs/{again['id']}"


def test_attempts_are_left_out_where_every_entry_had_one(client, board):
    [row] = table(client.get(BOARD, {"mode": "agent-1-explore-hints"}))
    assert row.keys().isdisjoint({"First attempt", "Attempts"})


def test_tokens_are_shown_where_they_were_reported(client, harbour, ada):
    run = declare(ada, ranked=True)
    counts = {"prompt_tokens": 1200, "completion_tokens": 34}
    play(ada, run, "fleet_size", GOLDS["fleet_size"], metadata=counts)
    finish(ada, run)
    assert table(client.get(BOARD))[0]["Tokens‡"] == "1,234"


def test_a_curators_marks_are_shown(client, board, curator):
    for model, mark in zip(board, (Mark.VERIFIED, Mark.HIDDEN, Mark.DISQUALIFIED), strict=True):
        moderate(stored(board[model]), mark, by=curator.user, reason="Copied answers.")
    response = client.get(BOARD)
    assert [row["Model"] for row in table(response)] == ["Zeta verified ada (2 ranked runs)"]
    assert "Disqualified Mid by ada Copied answers." in seen(response)
    assert "alpha" not in response.text


def test_an_older_version_keeps_its_board_at_the_permanent_link(client, harbour, board):
    first = harbour.current.fingerprint
    permanent = link(client.get(BOARD), "http://testserver/leaderboards/harbour@1")
    correct(harbour, "fleet_size", golds=["SELECT count(*) + 1 FROM boat"])
    assert "no ranked run on this version" in seen(client.get(BOARD))
    regrading.regrade(regrading.plan(SuiteVersion.objects.get(number=2)))
    newest, older = client.get(BOARD), client.get(permanent)
    assert table(newest)[0]["Model"].startswith("Zeta self-reported regraded")
    assert link(newest, "Version 1") == "/leaderboards/harbour@1"
    assert first in older.text and first not in newest.text
    assert "This is an older version" in seen(older)
    assert table(older)[0]["Solve rate"].startswith("100.0%")


def test_a_held_out_board_says_so_and_invites_only_its_entrants(client, held_out, ada):
    text = seen(client.get(BOARD))
    assert "This suite is held out" in text and "could be practised" not in text
    assert "Submit predictions" not in text
    assert link(logged_in(ada.user).get(BOARD), "Submit predictions") == "/runs/new?suite=harbour"


def test_a_private_board_does_not_call_itself_open(publish, ada):
    publish(HARBOUR, private=True, entrants=[ada.user])
    text = seen(logged_in(ada.user).get(BOARD))
    assert "This board is private" in text and "open" not in text


def test_spiders_two_figures_are_labelled_and_say_how_much_of_it_ran(
    client, spider, ada, finish_jobs
):
    run = played(ada, SPIDER_ANSWERS)
    other = played(ada, {}, model="other")
    finish_jobs()
    row = table(client.get(BOARD))[0]
    assert row["Spider EX, DISTINCT kept\N{DAGGER}"] == "33.3%"
    assert row["Spider EX, DISTINCT removed\N{DAGGER}"] == "66.7%"
    for path in (BOARD, f"/runs/{run['id']}", f"/compare?run={run['id']}&run={other['id']}"):
        text = seen(client.get(path))
        assert "Spider's own rule, on 3 of 1,034 questions, with DISTINCT kept" in text
        assert "DISTINCT removed" in text and "66.7%" in text


@pytest.mark.slow
def test_500_runs_take_as_many_queries_as_three(client, board, django_assert_num_queries):
    with CaptureQueriesContext(connection) as few:
        client.get(BOARD)
    queries = len(few)
    copy_runs(500)
    with django_assert_num_queries(queries):
        response = client.get(BOARD)
    assert len(table(response)) == 500
    assert "The best 15 of 500 entries" in response.text
