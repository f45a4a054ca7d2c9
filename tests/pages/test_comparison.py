import pytest

from tests.leaderboard.conftest import GOLDS, WRONG, correct, declare, golds, played, solving
from tests.pages.conftest import logged_in, seen


def compare(client, *runs):
    return client.get("/compare", {"run": [run["id"] for run in runs]})


def test_six_wins_to_none_is_a_real_gap_and_five_is_not(client, sums, ada):
    none, five, six = solving(ada, "none", 0), solving(ada, "five", 5), solving(ada, "six", 6)
    real, chance = seen(compare(client, none, six)), seen(compare(client, five, none))
    assert "The gap is real six is ahead by 75.0 points" in real
    assert "six did better on 6 tasks, none on 0, and they tied on 2" in real
    assert "p = 0.0312" in real
    assert "The gap could be chance five is ahead by 62.5 points" in chance
    assert "p = 0.0625" in chance


def test_the_tasks_on_which_runs_differ_are_listed_under_the_better(client, harbour, ada, bo):
    first = played(ada, {**golds("big_crews", "hands_by_town"), "fleet_size": WRONG}, model="m")
    second = played(bo, golds("fleet_size", "hands_by_town"), model="m", max_attempts=1)
    text = seen(compare(client, first, second))
    assert "There is no gap The two have the same solve rate" in text
    assert "different modes" in text
    assert "Where m (A) did better (1) Name the boats" in text
    assert "Where m (B) did better (1) How many vessels" in text
    assert "Task fleet_size · Side by side m (A): wrong · columns m (B): correct" in text
    assert "hands_by_town" not in text


def test_runs_that_agree_everywhere_have_no_gap(client, harbour, ada, bo):
    text = seen(compare(client, played(ada, GOLDS), played(bo, GOLDS)))
    assert "The two did equally well on every task" in text


def test_runs_that_cannot_be_paired_are_refused_with_the_reason(harbour, ada):
    client, old = logged_in(ada.user), played(ada, {})
    assert "is not finished" in seen(compare(client, old, declare(ada)), 409)
    assert compare(client, old, old).url == "/leaderboards/harbour@1"
    correct(harbour, "fleet_size", question="Count the vessels.")
    assert "harbour@1 and harbour@2" in seen(compare(client, old, played(ada, {})), 409)


@pytest.mark.parametrize("query", ["", "run=1&run=2", "run=%00&run=", "run=" + "0" * 32])
def test_a_malformed_choice_is_explained(client, db, query):
    assert "Choose two different runs" in seen(client.get(f"/compare?{query}"), 422)
