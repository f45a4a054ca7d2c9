import csv

import pytest

from tests.leaderboard.conftest import entries, played
from tests.pages.conftest import logged_in, seen

SUITE = """
databases:
  pets: {{sql: "CREATE TABLE pet (age INT); INSERT INTO pet VALUES (3), (5)"}}
tasks:
  - {{id: a, question: "Ages?", database: pets, gold_sql: SELECT age FROM pet, exact_gold: {}}}
  - {{id: b, question: "Sum?", database: pets, gold_sql: SELECT sum(age) FROM pet, exact_gold: {}}}
"""


@pytest.mark.parametrize(
    ("exact", "standard"),
    [((True, True), "exact"), ((False, False), "question"), ((True, False), "mixed")],
)
def test_every_score_names_its_standard(publish_text, ada, exact, standard):
    publish_text("pets", SUITE.format(*exact))
    runs = [played(ada, {"a": "SELECT 1"}, suite="pets", model=model)["id"] for model in "ab"]
    client = logged_in(ada.user)
    for path in (
        *("/leaderboards/pets", "/entries?model=a", "/runs", "/runs/curve", "/suites/pets/tasks"),
        *(f"/runs/{runs[0]}", "/compare?run={}&run={}".format(*runs)),
    ):
        assert f"{standard} standard" in seen(client.get(path)).lower(), path
    score = entries(ada, "pets")[0]["score"]
    assert (score["standard"], score["exact_golds"]) == (standard, sum(exact))
    assert client.get("/api/v1/suites/pets").json()["standard"] == standard
    tasks = client.get("/api/v1/suites/pets/tasks").json()["results"]
    assert tuple(task["exact_gold"] for task in tasks) == exact
    sheet = client.get("/api/v1/leaderboards/pets?format=csv").text.splitlines()
    assert next(csv.DictReader(sheet))["standard"] == standard
