import csv

import pytest

from tasks_app.models import Suite
from tests.leaderboard.conftest import WRITES, entries, played
from tests.pages.conftest import link, logged_in, seen


@pytest.fixture
def runs(publish_text, ada):
    publish_text("writes", WRITES)
    answers = {"names": "SELECT 'Wren' UNION SELECT 'Auk'"}
    return [played(ada, answers, suite="writes", model=model)["id"] for model in "ab"]


def test_every_score_says_that_a_task_has_no_hidden_database(runs, ada):
    client = logged_in(ada.user)
    transcript = link(client.get("/suites/writes/tasks/names"), "Transcript")
    for path in (
        *("/leaderboards/writes", "/entries?model=a", "/runs", "/runs/curve", transcript),
        *(f"/runs/{runs[0]}", "/compare?run={}&run={}".format(*runs)),
        *("/suites/writes/tasks", "/suites/writes/tasks/names"),
        "/playground?suite=writes&task=names",
    ):
        assert "no hidden database" in seen(client.get(path)), path
    assert "no hidden database" not in seen(client.get("/suites/writes/tasks/raise"))
    assert entries(ada, "writes")[0]["score"]["tasks_without_gold"] == 1
    sheet = client.get("/api/v1/leaderboards/writes?format=csv").text.splitlines()
    assert next(csv.DictReader(sheet))["tasks_without_gold"] == "1"


def test_the_expected_result_is_shown_only_where_golds_are_public(client, runs):
    transcript = link(client.get("/suites/writes/tasks/names"), "Transcript")
    assert "Tern" not in seen(client.get(transcript))
    Suite.objects.update(public_golds=True)
    text = seen(client.get(transcript))
    assert "The expected result (2 rows) name 'Tern' 'Wren'" in text
    assert "No small database" not in text
