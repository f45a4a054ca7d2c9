import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from episodes.errors import Conflict, Invalid
from episodes.models import Run, Step
from leaderboard.models import Submission
from leaderboard.runs import replaying
from leaderboard.runs.declaring import Declaration
from leaderboard.uploads import predictions
from referee.errors import PlatformError
from referee.sandbox import Sandbox
from tasks_app.jobs import runner
from tasks_app.models import Job, Suite
from tasks_app.progress import unreported
from tests.leaderboard.conftest import (
    BROKEN,
    GOLDS,
    WRONG,
    correct,
    declare,
    entries,
    expire,
    finish,
    golds,
    play,
    read,
    stored,
    upload,
)

LINES = f"{GOLDS['big_crews']}\n\n{WRONG}\n"


def as_file(content, name="answers.txt"):
    return {"file": SimpleUploadedFile(name, content.encode())}


@pytest.fixture
def unsent_jobs(monkeypatch):
    """Jobs stay queued, for the test to run in its own thread."""
    monkeypatch.setattr(runner, "_send", lambda pk: None)


def test_a_file_is_graded_in_the_background_and_finishes_its_run(harbour, ada, finish_jobs):
    run = declare(ada, ranked=True)
    path = f"/api/v1/runs/{run['id']}/predictions"
    accepted = ada.post(path, as_file(LINES), format="multipart")
    assert (accepted.status_code, accepted.json()["status"]) == (202, "grading")
    finish_jobs()
    [entry] = entries(ada)
    assert (entry["mode"], entry["score"]["solved"]) == ("predictions", 1)
    assert entry["score"]["failures"] == {"unplayed": 1, "wrong": 1}
    transcripts = read(ada, run, "/episodes").json()["results"]
    assert [t["steps"][0]["sql_query"] for t in transcripts] == [GOLDS["big_crews"], WRONG]
    assert not Submission.objects.exists()


def test_answers_are_matched_by_the_question_ids_of_the_imported_file(harbour, tmp_path):
    (tmp_path / "port.sql").write_text(
        "CREATE TABLE boat (crew); INSERT INTO boat VALUES (4), (7);"
    )
    golds = {1471: "SELECT max(crew) FROM boat", 12: "SELECT min(crew) FROM boat"}
    asked = [
        {"question_id": id, "db_id": "port", "question": f"Which {id}?", "SQL": sql}
        for id, sql in golds.items()
    ]
    (tmp_path / "dev.json").write_text(json.dumps(asked))
    call_command("import_suite", str(tmp_path), slug="mini")
    content = json.dumps([{"question_id": id, "pred": golds[id]} for id in (12, 1471)]).encode()
    suite = Suite.objects.get(slug="mini")
    for version in (suite.current, correct(suite, "0", hint="Of all boats.")):
        found = predictions.read(version, predictions.File(content))
        assert found.answers == {"0": (golds[1471],), "1": (golds[12],)}


def test_every_answer_gets_a_verdict_whatever_it_holds(harbour, ada, finish_jobs):
    answers = ["SELECT '\0'", "SELECT '\ud800'", "SELECT name FROM sqlite_master"]
    run = declare(ada)
    assert upload(ada, run, dict(zip(GOLDS, answers, strict=True))).status_code == 202
    finish_jobs()
    steps = [t["steps"][0] for t in read(ada, run, "/episodes").json()["results"]]
    assert [step["sql_query"] for step in steps] == answers
    assert [step["verdict"] for step in steps] == ["error", "error", "wrong"]


def test_a_bad_file_changes_nothing_and_the_run_takes_another(harbour, ada, finish_jobs):
    run = declare(ada, ranked=True)
    path = f"/api/v1/runs/{run['id']}/predictions"
    assert "has 2 lines, but the suite has 3" in upload(ada, run, "SELECT 1\nSELECT 2\n").text
    for content in ("", "{", b"\xff\xfe\xfd", "[" * 100_000 + "]", {**GOLDS, "absent": "SELECT 1"}):
        assert upload(ada, run, content).status_code == 422
    for form in ({}, {"file": "text"}, {"other": SimpleUploadedFile("a", b"a")}, as_file("")):
        assert ada.post(path, form, format="multipart").status_code == 422
    assert ada.generic("POST", path, "a", content_type="multipart/form-data").status_code == 422
    assert read(ada, run).json() == run
    assert not Job.objects.exists()
    assert upload(ada, run, LINES).status_code == 202
    finish_jobs()


def test_a_file_is_for_an_open_run_of_one_sample_with_no_episode(harbour, ada):
    begun, finished, overdue = declare(ada), declare(ada), declare(ada)
    play(ada, begun, "fleet_size")
    finish(ada, finished)
    expire(overdue)
    for run in (begun, finished, overdue, declare(ada, samples=2)):
        assert upload(ada, run, GOLDS).status_code == 409
    assert not Step.objects.exists()


def test_a_run_being_graded_takes_nothing_else_and_outlives_its_deadline(harbour, ada, unsent_jobs):
    run = declare(ada, ranked=True)
    upload(ada, run, GOLDS)
    expire(run)
    assert upload(ada, run, GOLDS).status_code == 409
    assert ada.post(f"{run['env_url']}/reset").status_code == 409
    assert ada.post(f"/api/v1/runs/{run['id']}/finish").status_code == 409
    assert entries(ada) == []
    runner.run(Job.objects.get().pk)
    assert entries(ada)[0]["score"]["solved"] == 3


def test_an_interrupted_job_goes_on_where_it_was(harbour, ada, unsent_jobs, monkeypatch):
    graded, grade = [], Sandbox.grade

    def fail_once(sandbox, queries):
        graded.extend(queries)
        if len(graded) == 2:
            raise PlatformError("the child was starved")
        return grade(sandbox, queries)

    monkeypatch.setattr(replaying, "_CHUNK_EPISODES", 1)
    monkeypatch.setattr(Sandbox, "grade", fail_once)
    run = declare(ada, ranked=True)
    upload(ada, run, GOLDS)
    job = Job.objects.get()
    runner.run(job.pk)
    Job.objects.update(status=Job.Status.FAILED, error="Interrupted.")
    shown = read(ada, run).json()
    assert (shown["status"], shown["error"], shown["score"]) == ("failed", "Interrupted.", None)
    assert shown["progress"] == {"done": 1, "total": 3}

    runner.retry(job)
    runner.run(job.pk)
    predictions.JOB.run(job, unreported)

    assert read(ada, run).json()["score"]["solved"] == 3
    assert (len(graded), Step.objects.count()) == (4, 3)


def test_a_file_is_checked_without_making_anything(harbour, api, ada):
    path = "/api/v1/suites/harbour/predictions/check"
    sheet = f"\ufefftask_id;sql\r\nfleet_size;{GOLDS['fleet_size']}\r\n"
    checked = ada.post(path, as_file(sheet, "answers.csv"), format="multipart")
    assert (checked.json()["answered"], checked.json()["tasks"]) == (1, 3)
    form = "application/x-www-form-urlencoded"
    assert ada.post(path, LINES, content_type=form).json()["answered"] == 2
    assert ada.post(path, "SELECT 1", content_type=form).status_code == 422
    assert api.post(path, LINES, content_type=form).status_code == 401
    assert not Run.objects.exists()


def test_only_an_entrant_may_check_or_upload_for_a_held_out_suite(held_out, ada, bo):
    check = "/api/v1/suites/harbour/predictions/check"
    assert bo.post(check, LINES, content_type="text/plain").status_code == 403
    run = declare(ada, ranked=True)
    held_out.entrants.clear()
    assert upload(ada, run, GOLDS).status_code == 403


def test_submitting_makes_a_run_only_if_both_it_and_its_file_are_good(harbour, ada, finish_jobs):
    good = Declaration(suite="harbour", model="m", ranked=True)
    file = predictions.File(json.dumps(golds("fleet_size")).encode())
    content = predictions.read(harbour.current, file)
    with pytest.raises(Conflict):
        predictions.submit(ada.user, replace(good, samples=2), content)
    with pytest.raises(Invalid):
        predictions.submit(ada.user, Declaration(suite="harbour", model=""), content)
    assert not Run.objects.exists()
    run = predictions.submit(ada.user, good, content)
    finish_jobs()
    assert stored({"id": run.pk}).score.solved == 1


def test_a_files_answers_count_against_the_rate_limit(harbour, ada, bo, settings, finish_jobs):
    settings.TOKEN_RATE = "6/h"
    first, second = declare(ada), declare(ada)
    assert [upload(ada, run, GOLDS).status_code for run in (first, second)] == [202, 429]
    assert stored(second).status == "open"
    settings.TOKEN_RATE = "2/h"
    assert upload(bo, declare(bo), GOLDS).status_code == 202
    finish_jobs()


def test_a_job_that_runs_twice_at_once_stores_each_answer_once(
    harbour, ada, unsent_jobs, monkeypatch
):
    both_grading, grade = Barrier(2, timeout=30), Sandbox.grade

    def grade_together(sandbox, queries):
        both_grading.wait()
        return grade(sandbox, queries)

    def work(job):
        predictions.JOB.run(job, unreported)
        connection.close()

    monkeypatch.setattr(Sandbox, "grade", grade_together)
    run = declare(ada)
    upload(ada, run, GOLDS)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [Job.objects.get()] * 2))
    assert (stored(run).score.solved, Step.objects.count()) == (3, 3)


def test_slow_answers_are_stored_one_by_one_so_that_a_turn_can_end(
    harbour, ada, unsent_jobs, monkeypatch
):
    monkeypatch.setattr(replaying, "_CHUNK_S", -1)
    upload(ada, declare(ada), GOLDS)
    stored_at_each_report = []
    predictions.JOB.run(
        Job.objects.get(), lambda *done: stored_at_each_report.append((*done, Step.objects.count()))
    )
    assert stored_at_each_report == [(0, 3, 0), (1, 3, 1), (2, 3, 2), (3, 3, 3)]


def test_the_majority_vote_takes_each_tasks_commonest_result(harbour, ada, finish_jobs):
    answers = {
        # Two spellings of the right answer outvote the first sample, and errors have no vote.
        "fleet_size": [WRONG, GOLDS["fleet_size"], "SELECT count(id) FROM boat", *[BROKEN] * 3],
        "big_crews": [GOLDS["big_crews"], WRONG, WRONG, "SELECT 1", "SELECT 2", "SELECT 3"],
        # A tie goes to the earliest.
        "hands_by_town": [GOLDS["hands_by_town"], WRONG] * 3,
    }
    run = declare(ada, ranked=True)
    upload(ada, run, answers)
    finish_jobs()
    assert read(ada, run).json()["score"]["majority_rate"] == 2 / 3
    assert entries(ada)[0]["score"]["majority_rate"] == 2 / 3
    upload(ada, declare(ada, ranked=True), answers)
    finish_jobs()
    assert entries(ada)[0]["score"]["majority_rate"] is None


def test_the_majority_vote_compares_long_results_whole(publish_text, ada, finish_jobs):
    rows = ", ".join(f"({n})" for n in range(90))
    database = {"sql": f"CREATE TABLE t (x INTEGER); INSERT INTO t VALUES {rows}"}
    gold = "SELECT x FROM t WHERE x < 80"
    tasks = [{"id": t, "question": t, "database": "d", "gold_sql": gold} for t in "ab"]
    publish_text("long", json.dumps({"name": "L", "databases": {"d": database}, "tasks": tasks}))
    # All start with the same 50 rows, or with the same rows in another order.
    unlike = [f"SELECT x FROM t WHERE x < {n}" for n in (60, 70, 75)]
    alike = [f"SELECT x FROM t ORDER BY {order}" for order in ("x", "-x", "x % 7")]
    for task, wrong, rate in (("a", unlike, 0.5), ("b", alike, 0)):
        run = declare(ada, suite="long")
        upload(ada, run, {task: [gold, gold, *wrong]})
        finish_jobs()
        assert read(ada, run).json()["score"]["majority_rate"] == rate
