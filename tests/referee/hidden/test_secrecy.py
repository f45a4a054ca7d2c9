"""Over HTTP, no reply says anything of a hidden database but that an answer fails there."""

import pytest

from tasks_app import files
from tasks_app.models import TaskVersion

MARKER = "Zqxj7741"
GOLD = "SELECT name FROM boat WHERE crew > 5"
SUITE = f"""
format: 1
name: Secret
max_attempts: 20
databases:
  harbour:
    sql: |
      CREATE TABLE boat (name TEXT, crew INTEGER);
      INSERT INTO boat VALUES ('Wren', 4), ('Tern', 9), ('Skua', 6);
tasks:
  - id: big
    question: Name the boats with a crew of more than five.
    database: harbour
    gold_sql: {GOLD}
    hidden_databases:
      - sql: INSERT INTO boat VALUES ('{MARKER}', 5), ('Shag', 7)
"""
# Each gives the gold's rows on the visible database, and trips over the marker's row.
PRYING = [
    "SELECT name FROM boat WHERE crew >= 5",
    f"{GOLD} UNION ALL SELECT group_concat(name) FROM boat HAVING sum(crew = 5)",
    f"{GOLD} OR iif(crew = 5, json_extract('{{}}', name), 0)",
    f"{GOLD} OR iif(crew = 5, length(zeroblob(crew * 1000000) || name), 0)",
    f"{GOLD} OR iif(crew = 5, abs(-9223372036854775803 - crew), 0)",
]
TASK = {"suite": "secret", "task": "big"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret")
    (folder / "suite.yaml").write_text(SUITE)
    return folder


def text_of(replies):
    assert {reply.status_code for reply in replies} == {200}
    return "".join(reply.content.decode() for reply in replies)


def test_the_marker_is_there_for_a_curator_to_find_by_rows_and_by_errors(publish, folder):
    publish(folder, "secret")
    planted = TaskVersion.objects.get().built["hidden"][0]
    with files.sandbox() as sandbox:
        assert (MARKER,) in sandbox.preview(planted, PRYING[0]).rows
        assert MARKER in sandbox.preview(planted, PRYING[2]).error


def test_no_reply_of_an_episode_carries_the_marker(api, publish, folder):
    publish(folder, "secret")
    begun = api.post("/reset", TASK)
    episode = {"episode_id": begun.json()["episode_id"]}
    actions = [
        {"sql_query": sql, "explore": explore} for explore in (False, True) for sql in PRYING
    ]
    actions.append({"sql_query": GOLD})
    steps = [api.post("/step", {**episode, "action": action}) for action in actions]
    assert [step.json()["done"] for step in steps] == [False] * 10 + [True]
    listed = api.get("/api/v1/suites/secret/tasks")
    assert MARKER not in text_of([begun, *steps, api.get("/state", episode), listed])


@pytest.mark.parametrize("name", ["sql-env", "sql-query-env", "sql-correction-env"])
def test_nor_does_one_in_the_words_of_a_public_environment(api, publish, folder, name):
    publish(folder, name)
    field = "corrected_query" if name == "sql-correction-env" else "sql_query"
    begun = api.post(f"/envs/{name}/reset", {"task": "big"})
    steps = [api.post(f"/envs/{name}/step", {"action": {field: sql}}) for sql in PRYING]
    assert [step.json()["reward"] for step in steps] == [0.5] + [0] * (len(PRYING) - 1)
    assert MARKER not in text_of([begun, *steps, api.get(f"/envs/{name}/state")])


def test_every_way_of_failing_there_gets_one_and_the_same_grade(api_as, publish, folder):
    publish(folder, "secret")
    items = [{**TASK, "sql_query": sql} for sql in PRYING]
    reply = api_as("ada").post("/api/v1/grade", {"items": items})
    first, *others = [{**result, "episode_id": None} for result in reply.json()["results"]]
    assert (first["verdict"], first["reward"]) == ("wrong", 0.5)
    assert others == [first] * len(others)
    assert MARKER not in text_of([reply])
