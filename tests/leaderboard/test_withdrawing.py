from functools import partial

from leaderboard.models import Mark, Moderation
from leaderboard.regrades import regrading
from leaderboard.runs.moderating import moderate
from tasks_app.models import Suite
from tests.leaderboard.conftest import (
    GOLDS,
    at_once,
    correct,
    declare,
    entries,
    played,
    read,
    stored,
    upload,
)


def withdraw(client, run):
    return client.post(f"/api/v1/runs/{run['id']}/withdraw")


def listed(client, part, suite="harbour"):
    return [run["run_id"] for run in client.get(f"/api/v1/leaderboards/{suite}").json()[part]]


def test_a_withdrawn_run_leaves_its_entry_on_every_version_and_still_counts(harbour, ada, api):
    played(ada, GOLDS)
    slip = played(ada, {})
    regrading.regrade(regrading.plan(correct(harbour, "fleet_size", hint="Count.")))
    assert withdraw(ada, slip).json()["withdrawn"]
    regrading.regrade(regrading.plan(correct(harbour, "fleet_size", hint="Count them.")))
    for suite in ("harbour@1", "harbour@2", "harbour@3"):
        [entry] = entries(api, suite)
        assert (entry["runs"], entry["owner_runs"], entry["score"]["solve_rate"]) == (1, 2, 1)
        assert len(listed(api, "withdrawn", suite)) == 1
    assert read(api, slip).json()["withdrawn"]


def test_an_unfinished_run_that_is_withdrawn_never_joins_an_entry(harbour, ada, finish_jobs):
    still_open, grading = declare(ada, ranked=True), declare(ada, ranked=True)
    upload(ada, grading, GOLDS)
    assert withdraw(ada, grading).status_code == 200
    assert withdraw(ada, still_open).json()["status"] == "finished"
    finish_jobs()
    assert (entries(ada), len(listed(ada, "withdrawn"))) == ([], 2)
    assert declare(ada, ranked=True)["entry"]["runs"] == 0


def test_a_disqualified_or_unranked_run_is_not_withdrawn(harbour, ada, curator):
    copied = played(ada, GOLDS)
    moderate(stored(copied), Mark.DISQUALIFIED, by=curator.user, reason="Copied.")
    assert withdraw(ada, copied).json()["detail"] == "A disqualified run cannot be withdrawn."
    assert withdraw(ada, played(ada, {}, ranked=False)).status_code == 409


def test_a_held_out_run_is_not_withdrawn_even_once_its_suite_is_open(held_out, ada):
    run = played(ada, {})
    Suite.objects.update(held_out=False)
    assert withdraw(ada, run).status_code == 409


def test_racing_withdrawals_are_recorded_once_and_hide_no_disqualification(
    harbour, ada, api_as, curator
):
    run = played(ada, {})
    replies = at_once(*(partial(withdraw, api_as("ada"), run) for _ in range(4)))
    assert [reply.status_code for reply in replies] == [200] * 4
    assert Moderation.objects.get().by == ada.user

    copied = played(ada, GOLDS)
    disqualify = partial(moderate, stored(copied), Mark.DISQUALIFIED, by=curator.user, reason="No.")
    at_once(disqualify, partial(withdraw, ada, copied))
    assert (listed(ada, "disqualified"), listed(ada, "withdrawn")) == ([copied["id"]], [run["id"]])
