import json
from importlib import import_module

from django.apps import apps

from leaderboard.models import AnswersDigest
from tasks_app.models import Suite
from tasks_app.snapshots import snapshot_of
from tests.leaderboard.conftest import GOLDS, WRONG, correct, declare, entries, golds, upload


def check(client, content, query="model=m&ranked=true"):
    body = json.dumps(content) if isinstance(content, dict) else content
    path = f"/api/v1/suites/harbour/predictions/check?{query}"
    response = client.post(path, body, content_type="text/plain")
    assert response.status_code == 200, response.json()
    return response.json()


def test_a_whole_file_under_a_new_name_has_no_warning(harbour, ada):
    preview = check(ada, GOLDS)
    assert (preview["warnings"], preview["notes"]) == ([], ["It makes a new entry, m."])


def test_a_short_file_under_an_old_name_is_told_what_it_would_cost(harbour, ada, bo, finish_jobs):
    upload(ada, declare(ada, ranked=True, model="M"), GOLDS)
    finish_jobs()
    preview = check(ada, golds("fleet_size"))
    assert preview["entry"] == {"model": "M", "runs": 1, "solve_rate": 1}
    assert preview["warnings"] == [
        "The file answers 1 of 3 tasks. The other 2 will count as wrong.",
        "It joins your entry M (1 run, 100.0%), and is averaged with it. "
        "Even if every answer is right, the entry falls to 66.7%.",
    ]
    assert check(ada, GOLDS, "model=m")["entry"] is check(bo, GOLDS)["entry"] is None


def test_an_entry_whose_first_run_is_unfinished_is_joined_too(harbour, ada):
    declare(ada, ranked=True, predictions=True)
    assert "have not finished yet" in check(ada, GOLDS)["warnings"][0]


def test_the_same_answers_are_recognised_in_any_format_and_for_their_owner_alone(
    harbour, ada, bo, finish_jobs
):
    run = declare(ada)
    upload(ada, run, GOLDS)
    finish_jobs()
    lines = "\r\n".join(GOLDS.values())
    assert check(ada, lines)["sent_before"] == [run["id"]]
    AnswersDigest.objects.all().delete()
    import_module("leaderboard.migrations.0006_complete_old_records").digest_answers(apps, None)
    assert "as an unranked run of m" in check(ada, lines)["warnings"][0]
    assert check(ada, GOLDS | {"fleet_size": WRONG})["sent_before"] == []
    assert check(bo, lines)["sent_before"] == []


def test_a_held_out_suite_says_what_a_file_takes_of_the_quota(held_out, ada):
    preview = check(ada, GOLDS)
    assert preview["quota"] == {"total": 3, "left": 3, "cost": 1}
    assert preview["warnings"] == ["It takes 1 of the 3 runs that you have left on this suite."]


def test_several_answers_a_task_become_samples(harbour, ada, finish_jobs):
    answers = {task: [gold, WRONG] for task, gold in GOLDS.items()}
    assert check(ada, answers)["samples"] == 2
    for declared in (1, 2):
        run = declare(ada, ranked=True, predictions=True, samples=declared)
        assert upload(ada, run, answers).json()["samples"] == 2
    finish_jobs()
    [entry] = entries(ada)
    assert (entry["score"]["samples"], entry["score"]["solve_rate"]) == (4, 0.5)
    assert entry["score"]["passes"][-1]["pass_at_k"] == 1


def test_a_file_is_told_of_a_declared_run_that_it_may_be_meant_for(held_out, ada):
    run = declare(ada, ranked=True, predictions=True, model="declared")
    assert f"--resume {run['id']}" in check(ada, GOLDS)["warnings"][-1]
    assert check(ada, GOLDS, f"run={run['id']}")["warnings"] == []


def test_a_file_for_a_version_that_has_been_replaced_is_told_so(harbour, ada):
    run = declare(ada, ranked=True, predictions=True)
    correct(harbour, "fleet_size", question="Count the vessels.")
    assert check(ada, GOLDS, f"run={run['id']}")["warnings"] == [
        "It goes on the board of harbour@1, which is no longer the newest version."
    ]


def test_a_file_sent_again_after_a_lost_reply_is_not_told_to_declare_another_run(
    harbour, ada, finish_jobs
):
    run = declare(ada, ranked=True)
    upload(ada, run, GOLDS)
    finish_jobs()
    again, other = upload(ada, run, GOLDS), upload(ada, run, golds("fleet_size"))
    assert again.status_code == other.status_code == 409
    assert again.json()["detail"] == "This run has these very answers already, and is finished."
    assert "Declare another" in other.json()["detail"]


ELSEWHERE = dict.fromkeys(GOLDS, "SELECT name FROM singer")
FENCED = {task: f"```sql\n{sql}\n```" for task, sql in GOLDS.items()} | golds("fleet_size")


def test_another_benchmarks_answers_are_found_without_compiling_a_blind_task(harbour, ada):
    [warning] = check(ada, ELSEWHERE)["warnings"]
    assert warning.startswith("2 of the 2 answers that were checked do not compile.")
    assert check(ada, GOLDS | {"hands_by_town": "SELECT guess FROM boat"})["warnings"] == []


def test_an_answer_that_is_no_text_or_never_ends_is_previewed(harbour, ada):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) FROM n"
    preview = check(ada, GOLDS | {"big_crews": "SELECT '\0\ud83d'", "fleet_size": endless})
    assert preview["warnings"][0].startswith("1 of the 2 answers")
    assert preview["examples"][0]["sql"] == r"SELECT '\x00\ud83d'"


def test_answers_are_compared_with_golds_only_where_those_are_public(harbour, ada):
    own = [" ".join(task.spec.golds[0].split()) for task in snapshot_of(harbour.current_id).tasks]
    copied, shifted = ("\n".join(lines) for lines in (own, [*own[1:], own[0]]))
    assert check(ada, copied)["warnings"] == check(ada, shifted)["warnings"] == []
    Suite.objects.update(public_golds=True)
    assert "are the suite's own golds" in check(ada, copied)["warnings"][0]
    assert "are the gold of another task" in check(ada, shifted)["warnings"][0]


def test_a_held_out_preview_depends_on_the_file_alone(held_out, ada):
    assert check(ada, GOLDS) == check(ada, ELSEWHERE)
    assert check(ada, GOLDS)["examples"] == []
    assert "2 of 3 answers hold a code fence" in check(ada, FENCED)["warnings"][0]
