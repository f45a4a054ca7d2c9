from unittest import mock

import pytest

from episodes.models import Run
from leaderboard.models import Correction, Mark
from leaderboard.regrades import regrading
from leaderboard.runs.moderating import moderate
from tasks_app.publishing import versions
from tests.leaderboard.conftest import (
    GOLDS,
    at_once,
    correct,
    declare,
    entries,
    finish,
    play,
    played,
    read,
    stored,
    upload,
)


def patch(client, run, **changes):
    return client.patch(f"/api/v1/runs/{run['id']}", changes)


def board(client, suite="harbour"):
    return {(row["model"], row["runs"], *row["former_names"]) for row in entries(client, suite)}


def test_a_correction_is_recorded_once_and_holds_on_every_version(harbour, ada):
    run = played(ada, GOLDS, url="https://example.org/typo")
    regrading.regrade(regrading.plan(correct(harbour, "fleet_size", hint="Count.")))
    for _ in range(2):
        assert patch(ada, run, url="https://example.org/paper", notes="Greedy.").status_code == 200
    for suite in ("harbour@1", "harbour@2"):
        assert entries(ada, suite)[0]["url"] == "https://example.org/paper"
    assert set(Correction.objects.values_list("field", "old")) == {
        ("url", "https://example.org/typo"),
        ("notes", ""),
    }


@pytest.mark.parametrize(
    "changes",
    [{"ranked": False}, {"hints": False}, {"model": " "}, {"url": "ftp://x"}, {"notes": None}],
)
def test_a_bad_correction_changes_nothing(harbour, ada, changes):
    run = played(ada, {})
    assert patch(ada, run, organisation="Lab", **changes).status_code == 422
    assert read(ada, run).json() == run


def test_blank_fields_of_a_later_run_wipe_nothing(harbour, ada):
    played(ada, {}, organisation="Lab", url="https://example.org")
    played(ada, {})
    [entry] = entries(ada)
    assert (entry["organisation"], entry["url"]) == ("Lab", "https://example.org")


def test_a_rename_takes_the_whole_entry_on_every_version_and_clears_verified(
    harbour, ada, bo, curator
):
    unlucky, lucky = played(ada, {}, model="old"), played(ada, GOLDS, model="OLD")
    for run in (unlucky, lucky):
        moderate(stored(run), Mark.VERIFIED, by=curator.user, reason="Reproduced.")
    played(bo, {}, model="old")
    still_open = declare(ada, ranked=True, model="old")
    regrading.regrade(regrading.plan(correct(harbour, "fleet_size", hint="Count.")))

    assert patch(ada, lucky, model="new").json()["former_names"] == ["OLD"]

    assert board(ada) == board(ada, "harbour@1") == {("new", 2, "OLD", "old"), ("old", 1)}
    assert not any(row["verified"] for row in entries(ada) + entries(ada, "harbour@1"))
    assert finish(ada, still_open)["model"] == "new"


def test_on_a_held_out_suite_later_runs_under_any_old_name_join_the_entry(
    held_out, ada, finish_jobs
):
    run = declare(ada, ranked=True, model="first")
    upload(ada, run, GOLDS)
    patch(ada, run, model="second")
    patch(ada, run, model="third")
    joined = declare(ada, ranked=True, model="Second", predictions=True)
    assert (joined["model"], joined["entry"]["runs"]) == ("third", 1)
    assert "joins your entry third, formerly second" in joined["entry"]["note"]
    # Declared for an agent, it has another mode until it is handed a file.
    late = declare(ada, ranked=True, model="first")
    assert (late["model"], upload(ada, late, GOLDS).json()["model"]) == ("first", "third")
    finish_jobs()
    assert board(ada) == {("third", 2, "second", "first")}


def test_on_an_open_suite_a_rename_frees_the_old_name(harbour, ada):
    patch(ada, played(ada, GOLDS, model="old"), model="new")
    again = declare(ada, ranked=True, model="old")
    assert again["entry"] == {"model": "old", "runs": 0, "note": "It makes a new entry, old."}
    assert finish(ada, again)["entry"] is None
    assert board(ada) == {("new", 1, "old"), ("old", 1)}


def test_a_rename_merges_two_entries_of_one_mode_and_clears_verified(harbour, ada, curator):
    typo, right = played(ada, {}, model="Tren"), played(ada, GOLDS, model="Tern")
    other_mode = played(ada, GOLDS, model="Tern", hints=False)
    for run in (typo, right, other_mode):
        moderate(stored(run), Mark.VERIFIED, by=curator.user, reason="Reproduced.")
    assert patch(ada, typo, model="Tern").status_code == 200
    assert board(ada) == {("Tern", 2, "Tren"), ("Tern", 1)}
    verified = [read(ada, run).json()["verified"] for run in (typo, right, other_mode)]
    assert verified == [False, False, True]


def test_renames_that_cross_leave_one_entry(harbour, ada, api_as):
    one, other = played(ada, {}, model="one"), played(ada, GOLDS, model="other")
    first, second = api_as("ada"), api_as("ada")
    at_once(lambda: patch(first, one, model="other"), lambda: patch(second, other, model="one"))
    assert [entry["runs"] for entry in entries(ada)] == [2]


def test_an_invisible_joiner_makes_no_second_entry_and_no_name(harbour, ada):
    played(ada, {}, model="ab")
    run = played(ada, {}, model="a\N{ZERO WIDTH JOINER}b")
    assert [entry["runs"] for entry in entries(ada)] == [2]
    assert patch(ada, run, model="\N{ZERO WIDTH NON-JOINER}").status_code == 422


def test_on_a_held_out_suite_a_rename_merges_nothing_but_may_go_back(held_out, ada):
    one, other = played(ada, {}, model="one"), played(ada, GOLDS, model="other")
    declare(ada, ranked=True, model="open")
    patch(ada, other, model="renamed")
    for taken in ("Renamed", "other", "open"):
        assert patch(ada, one, model=taken, notes="Lost?").status_code == 409
    assert stored(one).notes == ""
    assert patch(ada, other, model="other").status_code == 200
    assert board(ada) == {("one", 1), ("other", 1, "renamed")}


def test_a_rename_keeps_together_the_runs_that_a_regrade_has_pooled(harbour, ada):
    three = played(ada, {})
    played(ada, GOLDS, max_attempts=1)
    played(ada, {}, hints=False)
    harbour.max_attempts = 1
    harbour.save()
    regrading.regrade(regrading.plan(versions.publish_suite(harbour)))
    patch(ada, three, model="new")
    assert board(ada) == {("new", 2, "m"), ("m", 1)}


def test_renaming_an_unranked_run_leaves_the_entry_of_that_name(harbour, ada):
    played(ada, {})
    assert patch(ada, played(ada, {}, ranked=False), model="trial").json()["model"] == "trial"
    assert board(ada) == {("m", 1)}


def test_a_shared_link_opens_one_run_until_it_is_revoked(harbour, ada, api):
    run, other = played(ada, GOLDS, ranked=False), played(ada, GOLDS, ranked=False)
    path = f"/api/v1/runs/{run['id']}/share"
    link = ada.post(path).json()["share_url"]
    assert ada.post(path).json()["share_url"] == link
    key = f"?{link.partition('?')[2]}"
    shown = read(api, run, key).json()
    assert (shown["ranked"], shown["env_url"], shown["share_url"]) == (False, None, None)
    assert len(read(api, run, f"/episodes{key}").json()["results"]) == 3
    assert read(api, other, key).status_code == read(api, run, "?share=%00").status_code == 404
    assert entries(api) == []
    assert ada.delete(path).json()["share_url"] is None
    assert ada.post(path).json()["share_url"] != link
    assert api.get(link).status_code == 404
    assert ada.post(f"/api/v1/runs/{played(ada, {})['id']}/share").status_code == 409


def test_a_replaced_key_stops_working_and_the_run_goes_on(harbour, ada, api):
    run = declare(ada)
    episode = play(api, run, "fleet_size")
    renewed = ada.post(f"/api/v1/runs/{run['id']}/key").json()
    step = {"episode_id": episode, "action": {"sql_query": GOLDS["fleet_size"]}}
    assert api.post(f"{run['env_url']}/step", step).status_code == 404
    assert api.post(f"{renewed['env_url']}/step", step).json()["reward"] == 1


def test_declaring_under_a_name_that_no_entry_had_loads_no_earlier_run(harbour, ada):
    earlier = declare(ada, ranked=True, model="old")
    ada.patch(f"/api/v1/runs/{earlier['id']}", {"model": "new"})
    with mock.patch.object(Run, "from_db", wraps=Run.from_db) as loaded:
        assert declare(ada, ranked=True, model="other")["model"] == "other"
    assert not loaded.called
