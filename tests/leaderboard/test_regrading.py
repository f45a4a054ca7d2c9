from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from episodes.models import Run
from leaderboard.models import Mark
from leaderboard.regrades import regrading, upgrading
from leaderboard.runs.moderating import moderate
from tasks_app.curation import typos
from tasks_app.models import Task
from tasks_app.publishing import versions
from tasks_app.signals import suites_loaded
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import (
    GOLDS,
    WRONG,
    correct,
    declare,
    entries,
    finish,
    golds,
    play,
    played,
    read,
    stored,
)

PORTS = "SELECT count(*) FROM port"


def regrade(version):
    return [{"id": str(run.pk)} for run in regrading.regrade(regrading.plan(version))]


def solved(rows):
    return {row["model"]: row["score"]["solved"] for row in rows}


def command(*arguments):
    output = StringIO()
    call_command("regrade", *arguments, stdout=output)
    return output.getvalue()


def test_a_corrected_gold_changes_the_new_board_and_not_the_old(harbour, ada, finish_jobs):
    played(ada, golds("fleet_size", "big_crews"), model="boats")
    played(ada, {"fleet_size": PORTS}, model="ports")
    played(ada, {"fleet_size": PORTS}, model="private", ranked=False)
    declare(ada, model="open")
    before = entries(ada)
    version = correct(harbour, "fleet_size", golds=[PORTS])
    assert (len(regrading.plan(version).runs), entries(ada)) == (3, [])

    job = regrading.start(version)
    finish_jobs()

    job.refresh_from_db()
    assert job.result == {"runs": 3, "incomplete": 0}
    assert solved(before) == {"boats": 2, "ports": 0}
    assert entries(ada, "harbour@1") == before
    after = entries(ada)
    assert solved(after) == {"boats": 1, "ports": 1}
    assert {(row["regraded"], row["runs"], row["owner_runs"]) for row in after} == {(True, 1, 2)}
    assert regrade(version) == []


def test_a_replay_keeps_explorations_tokens_and_samples_and_ends_at_the_first_solution(
    harbour, ada
):
    run = declare(ada, ranked=True, samples=2, hints=False)
    catalogue = "SELECT sql FROM sqlite_master"
    tokens = {"prompt_tokens": 7, "trace": [{"role": "assistant", "content": "Here."}]}
    play(ada, run, "fleet_size", catalogue, WRONG, PORTS, WRONG, sample=1, metadata=tokens)
    finish(ada, run)
    [new] = regrade(correct(harbour, "fleet_size", golds=[PORTS]))
    [episode] = read(ada, new, "/episodes").json()["results"]
    shown = read(ada, new).json()
    assert [step["verdict"] for step in episode["steps"]] == [None, "wrong", "correct"]
    assert (episode["sample"], shown["score"]["prompt_tokens"]) == (1, 21)
    assert episode["steps"][-1]["messages"] == tokens["trace"]
    assert (shown["regraded_from"], shown["mode"]) == (run["id"], run["mode"])


@pytest.mark.parametrize("change", ["question", "database", "new task"])
def test_a_task_that_was_never_asked_leaves_the_new_run_incomplete_and_unranked(
    harbour, publish_text, ada, change
):
    played(ada, GOLDS)
    if change == "question":
        version = correct(harbour, "fleet_size", question="How many vessels are afloat?")
    elif change == "database":
        other = publish_text(
            "other",
            "format: 1\nname: Other\n"
            "databases: {d: {sql: 'CREATE TABLE boat (id); INSERT INTO boat VALUES (1);'}}\n"
            "tasks: [{id: a, question: Which?, database: d, gold_sql: SELECT id FROM boat}]",
        )
        version = correct(harbour, "fleet_size", database=other.tasks.get().database)
    else:
        database = harbour.tasks.first().database
        task = Task.objects.create(slug="p", question="Ports?", database=database, golds=[PORTS])
        harbour.tasks.add(task)
        version = versions.publish_suite(harbour)
    assert regrading.plan(version).incomplete == 1
    [new] = regrade(version)
    shown = read(ada, new).json()
    assert (shown["ranked"], shown["changed_tasks"]) == (False, 1)
    assert shown["score"]["failures"] == {"unplayed": 1}
    assert entries(ada) == []


def test_a_renamed_or_removed_task_and_fewer_attempts_keep_a_run_ranked(harbour, ada):
    run = declare(ada, ranked=True)
    play(ada, run, "fleet_size", GOLDS["fleet_size"])
    play(ada, run, "big_crews", WRONG, GOLDS["big_crews"])
    finish(ada, run)
    harbour.places.filter(task__slug="hands_by_town").delete()
    harbour.max_attempts = 1
    harbour.save()
    regrade(correct(harbour, "fleet_size", slug="vessels"))
    [entry] = entries(ada)
    assert (entry["score"]["solved"], entry["score"]["tasks"]) == (1, 2)
    assert entry["mode"] == "agent-1-explore-hints"


def test_each_version_replays_the_original_so_nothing_is_lost_or_pooled_twice(harbour, ada):
    question = harbour.tasks.get(slug="fleet_size").question
    run = played(ada, GOLDS)
    regrade(correct(harbour, "fleet_size", question="Something else?"))
    [new] = regrade(correct(harbour, "fleet_size", question=question, hint="Count."))
    [entry] = entries(ada)
    assert (entry["runs"], entry["score"]["solved"]) == (1, 3)
    assert read(ada, new).json()["regraded_from"] == run["id"]


def test_marks_follow_a_run_into_its_regrades(harbour, ada, curator):
    run = stored(played(ada, GOLDS))
    moderate(run, Mark.DISQUALIFIED, by=curator.user, reason="Copied.")
    regrade(correct(harbour, "fleet_size", hint="Count."))
    assert entries(ada) == []
    moderate(run, Mark.DISQUALIFIED, by=curator.user, reason="Cleared.", lift=True)
    assert len(entries(ada)) == 1


def test_a_run_disqualified_as_a_regrade_does_not_return_with_the_next(harbour, ada, curator):
    played(ada, GOLDS)
    [new] = regrade(correct(harbour, "fleet_size", hint="Count."))
    moderate(stored(new), Mark.DISQUALIFIED, by=curator.user, reason="Copied.")
    assert len(regrade(correct(harbour, "fleet_size", hint="Count them."))) == 1
    assert [entries(ada, f"harbour@{number}") for number in (1, 2, 3)] == [[], [], []]


def test_a_held_out_regrade_stays_held_out_and_spends_no_quota(held_out, ada):
    played(ada, GOLDS)
    played(ada, {})
    new, _ = regrade(correct(held_out, "fleet_size", hint="Count."))
    assert read(ada, new, "/episodes").status_code == 403
    assert all(episode.held_out for episode in stored(new).episodes.all())
    declare(ada, ranked=True)


def test_the_command_counts_or_regrades_a_suite_or_one_run(harbour, ada):
    one = played(ada, {"fleet_size": PORTS}, model="one")
    played(ada, {}, model="two")
    correct(harbour, "fleet_size", golds=[PORTS])
    assert command("harbour", "--dry-run") == "Would regrade 2 runs onto harbour@2.\n"
    assert Run.objects.count() == 2
    assert "one: solved 0 of 3, now 1 of 3\nRegraded 1 run onto" in command(one["id"])
    assert "two: solved 0 of 3, now 0 of 3\nRegraded 1 run onto" in command("harbour")
    for target in ("absent", "00000000-0000-0000-0000-000000000000"):
        with pytest.raises(CommandError, match="There is no"):
            command(target)


def test_a_rewording_that_is_marked_as_a_typo_does_not_unrank(harbour, ada):
    played(ada, GOLDS)
    task, fixed = harbour.tasks.get(slug="fleet_size"), "How many vessels are there in all?"
    typos.mark(task.pk, task.question, fixed, None)
    regrading.regrade(regrading.plan(correct(harbour, "fleet_size", question=fixed)))
    assert [entry["score"]["solved"] for entry in entries(ada)] == [3]


@pytest.mark.parametrize("at_start", [0, 20])
def test_a_start_regrades_the_ranked_runs_of_a_built_in_suite_that_was_published_anew(
    publish, ada, finish_jobs, monkeypatch, at_start
):
    monkeypatch.setattr(upgrading, "EPISODES_AT_START", at_start)
    suite = publish(HARBOUR, "sql-env")
    suites_loaded.send(None)
    played(ada, GOLDS, suite="sql-env")
    played(ada, GOLDS, suite="sql-env", ranked=False)
    version = correct(suite, "fleet_size", hint="Count.")
    for _ in range(2):
        suites_loaded.send(None)
        finish_jobs()
    assert [entry["model"] for entry in entries(ada, "sql-env")] == ["m", "first-table"]
    assert version.runs.count() == 2
