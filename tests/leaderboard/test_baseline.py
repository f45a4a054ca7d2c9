import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from episodes.models import Run, Step
from leaderboard.regrades import regrading
from leaderboard.runs import baseline
from tasks_app import files
from tasks_app.signals import suites_loaded
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import correct, entries


@pytest.fixture
def builtin(publish):
    """A small suite under a built-in suite's slug."""
    return publish(HARBOUR, slug="sql-env")


def test_start_up_plays_the_baseline_once_on_each_built_in_suite(builtin, harbour, api):
    suites_loaded.send(None)
    suites_loaded.send(None)
    [entry] = entries(api, "sql-env")
    assert (entry["model"], entry["baseline"], entry["runs"]) == ("first-table", True, 1)
    assert (entry["score"]["solved"], entry["score"]["mean_reward"]) == (0, 0.1)
    steps = Step.objects.values_list("sql", "verdict")
    assert list(steps) == [("SELECT * FROM port LIMIT 10", "wrong")] * 3
    assert entries(api, "harbour") == []


def test_its_owner_can_neither_log_in_nor_be_registered(builtin):
    suites_loaded.send(None)
    owner = Run.objects.get().owner
    assert not owner.is_active
    assert not owner.has_usable_password()
    with pytest.raises(ValidationError):
        User.username_validator(owner.username)


def test_a_version_gets_one_baseline_whether_by_start_up_or_by_regrade(builtin, api):
    suites_loaded.send(None)
    second = correct(builtin, "fleet_size", hint="Count.")
    suites_loaded.send(None)
    assert regrading.plan(second).runs == ()
    third = correct(builtin, "fleet_size", hint="Count them.")
    regrading.regrade(regrading.plan(third))
    suites_loaded.send(None)
    for number in (1, 2, 3):
        assert [entry["runs"] for entry in entries(api, f"sql-env@{number}")] == [1]


def test_a_first_table_with_an_awkward_name_is_quoted(publish_text):
    suite = publish_text(
        "awkward",
        "format: 1\nname: Awkward\n"
        "databases: {d: {sql: 'CREATE TABLE [order] (id); INSERT INTO [order] VALUES (1);'}}\n"
        "tasks: [{id: a, question: Which?, database: d, gold_sql: 'SELECT -id FROM [order]'}]",
    )
    with files.sandbox() as sandbox:
        baseline.play(suite.current, sandbox)
    assert Step.objects.values_list("sql", "verdict").get() == (
        'SELECT * FROM "order" LIMIT 10',
        "wrong",
    )
