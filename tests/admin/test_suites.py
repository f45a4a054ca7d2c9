import pytest
from django.contrib.auth.models import User

from tasks_app.admin import suite_versions
from tasks_app.curation import history
from tasks_app.models import Database, Suite, Task
from tests.admin.conftest import TASKS, suite_fields, task, task_fields, words

ADD = f"{TASKS}/suite/add/"


def page_of(slug):
    return f"{TASKS}/suite/{Suite.objects.get(slug=slug).pk}/change/"


def slugs(suite):
    return [place.task.slug for place in Suite.objects.get(slug=suite).places.all()]


@pytest.fixture
def fresh(curator, harbour):
    """A task that is in no suite."""
    curator.submit(f"{TASKS}/task/add/", task_fields())
    return task("small_crews")


def test_a_curator_publishes_a_held_out_suite_and_names_its_entrants(curator, fresh, api_as):
    entrant, stranger = api_as("entrant"), api_as("stranger")
    fields = suite_fields([fresh], held_out="on", entrants="entrant,\r\n", _publish="1")
    assert "Published fleet@1." in words(curator.submit(ADD, fields))
    run = {"suite": "fleet", "model": "m", "ranked": True}
    assert entrant.post("/api/v1/runs", run).status_code == 201
    assert stranger.post("/api/v1/runs", run).status_code == 403

    curator.edit(page_of("fleet"), name="Renamed")
    suite = Suite.objects.get(name="Renamed")
    assert list(suite.entrants.all()) == [User.objects.get(username="entrant")]


def test_an_unknown_entrant_is_named(curator, fresh):
    page = curator.submit(ADD, suite_fields([fresh], entrants="curator, nobody"))
    assert "There is no account named nobody." in words(page)


def test_a_published_open_task_cannot_be_held_out(curator, harbour):
    page = curator.submit(ADD, suite_fields([task("big_crews")], held_out="on"))
    assert "Task big_crews is in the open suite harbour" in words(page)
    assert Suite.objects.count() == 1


def test_a_held_out_draft_cannot_join_an_open_suite(curator, harbour, fresh):
    curator.submit(ADD, suite_fields([fresh], held_out="on"))
    action = {"action": "add_to_suite", "_selected_action": [fresh.pk], "suite": harbour.pk}
    page = curator.submit(f"{TASKS}/task/", action)
    assert "Task small_crews is in the held-out suite fleet" in words(page)
    assert "small_crews" not in slugs("harbour")


def test_chosen_tasks_keep_their_order_and_the_page_says_what_would_change(curator, fresh):
    task("big_crews").places.update(position=9)
    chosen = [fresh.pk, task("big_crews").pk, task("hands_by_town").pk]
    page = curator.edit(page_of("harbour"), chosen=chosen, _continue="1")
    assert slugs("harbour") == ["hands_by_town", "big_crews", "small_crews"]
    assert "1 task added: small_crews 1 task removed: fleet_size" in words(page)


@pytest.mark.slow
def test_a_thousand_tasks_are_chosen_in_a_fixed_number_of_queries(
    curator, harbour, django_assert_max_num_queries
):
    database = Database.objects.get()
    many = Task.objects.bulk_create(
        Task(slug=f"many{n}", question=f"{n}?", golds=[f"SELECT {n}"], database=database)
        for n in range(1000)
    )
    with django_assert_max_num_queries(80):
        curator.post(ADD, suite_fields(many), follow=True)
        assert curator.get(page_of("fleet")).text.count(" selected>many") == 1000
    everything_found = {"action": "add_to_suite", "select_across": 1, "_selected_action": [1]}
    curator.submit(f"{TASKS}/task/?q=many", everything_found | {"suite": harbour.pk})
    assert harbour.places.count() == 1003


def test_a_task_that_leaves_a_suite_is_in_its_history(curator, harbour, fresh):
    curator.edit(page_of("harbour"), chosen=[fresh.pk, task("big_crews").pk, task("fleet_size").pk])
    curator.submit(f"{TASKS}/suitetask/{task('big_crews').places.get().pk}/delete/", {"post": "1"})
    deleting = {"action": "delete_selected", "_selected_action": [fresh.pk], "post": "yes"}
    curator.submit(f"{TASKS}/task/?suites__id__exact={harbour.pk}", deleting)
    assert not Task.objects.filter(pk=fresh.pk).exists()
    assert [edit.changes for edit in history.edits_of(harbour)[:2]] == [
        [["tasks", "fleet_size, small_crews", "fleet_size"]],
        [["tasks", "big_crews, fleet_size, small_crews", "fleet_size, small_crews"]],
    ]


def test_two_tasks_with_one_id_cannot_be_in_a_suite(curator, harbour, fresh):
    Task.objects.filter(pk=fresh.pk).update(slug="big_crews")
    action = {"action": "add_to_suite", "_selected_action": [fresh.pk], "suite": harbour.pk}
    page = curator.submit(f"{TASKS}/task/", action)
    assert "2 tasks in harbour have the id big_crews" in words(page)
    assert harbour.places.count() == 3


def test_a_very_large_suite_is_exported_by_the_command(curator, harbour, monkeypatch):
    monkeypatch.setattr(suite_versions, "MOST_EXPORTED", 2)
    page = curator.get(f"{TASKS}/suiteversion/{harbour.current_id}/export.csv", follow=True)
    assert "sqlarena export_suite harbour@1 PATH" in words(page)


def test_moving_several_tasks_is_one_edit_in_the_suites_history(curator, harbour):
    fields = {"form-TOTAL_FORMS": 3, "form-INITIAL_FORMS": 3, "_save": "1"}
    for row, place in enumerate(harbour.places.all()):
        fields |= {f"form-{row}-id": place.pk, f"form-{row}-position": 9 - row}
    curator.submit(f"{TASKS}/suitetask/", fields)
    curator.submit(
        f"{TASKS}/suitetask/{task('big_crews').places.get().pk}/change/", {"position": 0}
    )
    edits = history.edits_of(harbour).filter(action="Reordered")
    assert [edit.rows()[0]["after"] for edit in edits] == [
        "big_crews, hands_by_town, fleet_size",
        "hands_by_town, fleet_size, big_crews",
    ]
