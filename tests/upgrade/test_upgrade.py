"""What each release stored opens whole, and goes on."""

from urllib.parse import urlsplit

import pytest

from tests.processes import eventually
from tests.upgrade.conftest import BUILT_IN, GOLD, get, grades, post
from tests.upgrade.second_release import ANSWERS

pytestmark = [pytest.mark.slow, pytest.mark.server]


def as_much_as(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_much_as(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_much_as, old, new))
    return new


def entries(upgraded, suite):
    board = get(upgraded.http, f"/api/v1/leaderboards/{suite}")
    return {entry["model"]: entry for entry in board["results"]}


def test_suites_runs_and_transcripts_read_as_they_did_with_the_same_token(upgraded):
    for route, old in (upgraded.stored.replies | upgraded.stored.second).items():
        assert as_much_as(old, get(upgraded.http, route)) == old, route


def test_a_task_version_keeps_its_verdicts(upgraded):
    verdicts = [verdict for verdict, *_ in upgraded.stored.grades]
    assert verdicts == ["correct", "wrong", "correct", "wrong", "error"]
    assert grades(upgraded.http) == upgraded.stored.grades


def test_a_finished_run_is_still_ranked(upgraded):
    entry = entries(upgraded, "harbour@1")["finished"]
    assert (entry["rank"], entry["score"]["solved"]) == (1, 1)


def test_an_open_episode_goes_on(upgraded):
    episode = upgraded.stored.open_episode
    reply = post(upgraded.http, "/step", episode_id=episode, action={"sql_query": GOLD})
    assert (reply["reward"], reply["observation"]["attempts_remaining"]) == (1.0, 1)


def test_an_open_run_goes_on_under_its_old_key(upgraded):
    http, run = upgraded.http, upgraded.stored.open_run
    base = urlsplit(run["env_url"]).path
    episode = post(http, f"{base}/reset", task="big_crews")["episode_id"]
    reply = post(http, f"{base}/step", episode_id=episode, action={"sql_query": GOLD})
    assert reply["observation"]["attempts_remaining"] == 1
    assert post(http, f"/api/v1/runs/{run['id']}/finish")["score"]["solved"] == 1
    assert eventually(lambda: entries(upgraded, "harbour@2").get("open"))["score"]["solved"] == 1


def test_a_waiting_predictions_file_is_graded(upgraded):
    route = f"/api/v1/runs/{upgraded.stored.waiting_run}"
    eventually(lambda: get(upgraded.http, route)["status"] != "grading")
    run = get(upgraded.http, route)
    assert (run["status"], run["score"]["solved"]) == ("finished", 1)


@pytest.mark.parametrize(
    ("suite", "question"), [("copy", "Count the boats."), ("towns@1", "Name the towns.")]
)
def test_a_waiting_publication_or_import_is_done(upgraded, suite, question):
    route = f"/api/v1/suites/{suite}/tasks"
    eventually(lambda: question in upgraded.http.get(route).text)


def test_an_exported_suite_imports_with_the_same_tasks(upgraded):
    upgraded.command("import_suite", upgraded.stored.exported, "--slug", "again")
    upgraded.command("export_suite", "again", upgraded.folder / "again")
    old, new = (
        folder / "suite.yaml" for folder in (upgraded.stored.exported, upgraded.folder / "again")
    )
    assert new.read_text().replace("  exact_gold: true\n", "") == old.read_text()


def test_the_built_in_suites_are_published_anew_with_their_ranked_runs(upgraded):
    for slug in BUILT_IN:
        assert get(upgraded.http, f"/api/v1/suites/{slug}")["version"] == 2
    entry = eventually(lambda: entries(upgraded, "sql-env").get("built-in"))
    assert entry["score"]["solved"] == 1


@pytest.mark.parametrize(
    ("suite", "model", "solved"), [("harbour", "finished", 1), ("pets", "second", 4)]
)
def test_every_suite_is_rebuilt_with_its_ranked_runs(upgraded, suite, model, solved):
    assert get(upgraded.http, f"/api/v1/suites/{suite}")["version"] == 2
    entry = eventually(lambda: entries(upgraded, suite).get(model))
    assert (entry["regraded"], entry["score"]["solved"]) == (True, solved)


def test_the_published_version_is_rebuilt_and_not_the_drafts(upgraded):
    suite = get(upgraded.http, "/api/v1/suites/pets")
    assert (suite["rubric"], suite["standard"]) == ("arena", "mixed")
    tasks = get(upgraded.http, "/api/v1/suites/pets/tasks")["results"]
    assert tasks[0]["question"] == "Who is over 5?"
    assert [task["exact_gold"] for task in tasks] == [False, True, True, True]


def test_a_task_that_is_now_refused_stays_as_it_was(upgraded):
    tasks = get(upgraded.http, "/api/v1/suites/pets/tasks")["results"]
    versions = {task["id"]: task["version"] for task in tasks}
    assert versions == {"old": 2, "stray": 1, "birthday": 2, "owners": 2}


@pytest.mark.parametrize("suite", ["harbour", "pets"])
def test_an_older_version_takes_no_new_ranked_run(upgraded, suite):
    def declare(version, ranked):
        body = {"suite": f"{suite}@{version}", "model": "late", "ranked": ranked}
        return upgraded.http.post("/api/v1/runs", json=body)

    assert declare(1, ranked=True).status_code == 403
    assert declare(1, ranked=False).is_success and declare(2, ranked=True).is_success


def test_a_version_of_the_second_release_plays_on_its_own_databases(upgraded):
    answers = [*ANSWERS.items(), ("old", "SELECT name FROM pet WHERE age >= 5")]
    items = [{"suite": "pets@1", "task": task, "sql_query": sql} for task, sql in answers]
    results = post(upgraded.http, "/api/v1/grade", items=items)["results"]
    assert [result["verdict"] for result in results] == [*["correct"] * 4, "wrong"]
