"""Two curators, or two tabs, on one record."""

from django.contrib.auth.models import User

from referee.tasks.hashing import content_hash
from tasks_app.curation import browsing
from tasks_app.curation.typos import in_suite, same_question
from tasks_app.models import Database, Suite, SuiteVersion, Task, TaskVersion, Typo
from tasks_app.templatetags.workbench import admin_url
from tests.admin.conftest import TASKS, task, task_fields, words
from tests.conftest import HARBOUR

GOLD = "SELECT count(id) FROM boat"
ASKED = "How many vessels are there?"


def sent_again(page):
    """What a form that came back would send."""
    shown = {field.html_name: field.value() for field in page.context["adminform"].form}
    return {name: value for name, value in shown.items() if value is not None}


def test_a_stale_save_of_a_task_is_refused_and_saving_again_keeps_both_edits(curator, harbour):
    url = admin_url(task("fleet_size"))
    stale = curator.shown(url)
    curator.edit(url, golds=[GOLD], tags="a, b", ordered="true", decimals=2, blind="on")
    theirs = task("fleet_size").spec

    page = curator.submit(url, stale | {"hint": "Count."})
    assert "This task was changed after you opened it" in words(page)
    assert "last by curator" in words(page) and "SELECT count( id ) FROM boat" in words(page)
    assert task("fleet_size").spec == theirs

    curator.submit(url, sent_again(page))
    both = task("fleet_size").spec
    assert (both.hint, both.golds, both.tags) == ("Count.", (GOLD,), ("a", "b"))
    assert (both.ordered, both.decimals, both.blind) == (True, 2, True)
    assert "Golds SELECT count( * )" in words(curator.get(url.replace("change", "history")))


def test_a_stale_save_of_a_suite_drops_no_entrant_and_opens_nothing(curator, harbour):
    url = admin_url(harbour)
    stale = curator.shown(url)
    curator.edit(url, private="on", entrants="curator", chosen=[task("big_crews").pk])
    page = curator.submit(url, stale | {"description": "Boats."})
    assert "Private no yes Entrants curator" in words(page)
    curator.submit(url, sent_again(page))
    suite = Suite.objects.get(private=True, entrants=curator.user, description="Boats.")
    assert suite.places.count() == 1


def test_a_stale_save_of_a_database_loses_no_note(curator, harbour):
    url = admin_url(Database.objects.get())
    stale = curator.shown(url)
    curator.edit(url, note_5="Hands")
    page = curator.submit(url, stale | {"note_1": "Its name"})
    assert "Note on boat.crew Hands" in words(page)
    curator.submit(url, sent_again(page))
    assert sorted(Database.objects.get().notes.values()) == ["Hands", "Its name"]


def test_an_edit_made_while_a_form_is_checked_is_not_undone(curator, harbour, monkeypatch):
    run = browsing.run

    def edit_meanwhile(*args, **kwargs):
        Task.objects.filter(slug="fleet_size").update(golds=[GOLD])
        return run(*args, **kwargs)

    monkeypatch.setattr(browsing, "run", edit_meanwhile)
    page = curator.edit(admin_url(task("fleet_size")), hint="Count.")
    assert "was changed after you opened it" in words(page)
    assert task("fleet_size").golds == [GOLD]


def test_saving_a_deleted_task_gives_the_form_back_to_add_it_again(curator, harbour):
    curator.submit(f"{TASKS}/task/add/", task_fields())
    url = admin_url(task("small_crews"))
    typed = curator.shown(url) | {"hint": "An hour's work."}
    task("small_crews").delete()
    page = curator.submit(url, typed)
    assert "This task was deleted while you were editing it" in words(page)
    assert Task.objects.count() == 3
    curator.submit(page.context["form_url"], sent_again(page))
    assert task("small_crews").hint == "An hour's work."


def test_an_old_page_of_positions_undoes_no_other(curator, harbour):
    first, second, _ = harbour.places.all()
    harbour.places.filter(pk=first.pk).update(position=9)
    fields = {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 2, "_save": "1"}
    for row, (place, typed) in enumerate([(first, 0), (second, 5)]):
        fields |= {f"form-{row}-id": place.pk, f"form-{row}-position": typed}
        fields[f"initial-form-{row}-position"] = place.position
    curator.submit(f"{TASKS}/suitetask/", fields)
    assert list(harbour.places.values_list("position", flat=True)) == [2, 5, 9]


def test_unticking_a_box_opens_nothing_until_it_is_confirmed(curator, publish):
    suite = publish(HARBOUR, held_out=True, private=True)
    page = curator.edit(admin_url(suite), held_out="", name="Port", _publish="1")
    assert "This cannot be undone" in words(page)
    assert Suite.objects.filter(held_out=True, private=True, name="Port").exists()
    for _ in range(2):
        curator.submit(f"{TASKS}/suite/{suite.pk}/open/", {"lift": "held_out"})
    assert Suite.objects.filter(held_out=False, private=True).exists()
    history = words(curator.get(f"{TASKS}/suite/{suite.pk}/history/"))
    assert history.count("Opened") == 1 and "Held out yes no" in history


def test_a_suite_is_not_opened_while_another_holds_out_its_tasks(curator, publish):
    suite, _ = (publish(HARBOUR, slug, held_out=True) for slug in ("one", "two"))
    page = curator.submit(f"{TASKS}/suite/{suite.pk}/open/", {"lift": "held_out"})
    assert "is in the held-out suite two" in words(page)
    assert not Suite.objects.filter(held_out=False).exists()


def test_the_box_for_public_golds_is_refused_where_a_private_suite_shares_a_task(curator, publish):
    suite, secret = publish(HARBOUR), publish(HARBOUR, "secret", private=True)
    assert "private suite secret" in words(curator.edit(admin_url(suite), public_golds="on"))
    curator.submit(f"{TASKS}/suite/{secret.pk}/open/", {"lift": "private"})
    curator.edit(admin_url(suite), public_golds="on")
    assert "whose golds are public" in words(curator.edit(admin_url(secret), private="on"))


def test_a_rewording_is_warned_of_before_publishing_and_can_be_marked_a_typo(curator, harbour):
    stale = curator.shown(admin_url(harbour))
    page = curator.edit(admin_url(task("fleet_size")), question="How many?", _continue="1")
    assert "will be unranked" in words(page)

    page = curator.submit(admin_url(harbour), stale | {"_publish": "1"})
    assert "1 question is reworded" in words(page)
    assert SuiteVersion.objects.count() == 1

    [reworded] = page.context["adminform"].form.rewordings
    curator.submit(admin_url(harbour), sent_again(page) | {"typos": reworded.key, "_publish": "1"})
    assert Typo.objects.get(before=ASKED, after="How many?").marked_by == User.objects.get()
    newest = task("fleet_size").versions.get(number=2)
    assert "curator marked the rewording as a typo" in words(curator.get(admin_url(newest)))


def test_a_typo_mark_covers_its_own_rewording_and_no_earlier_one(curator, harbour):
    pk, url = task("fleet_size").pk, admin_url(task("fleet_size"))
    curator.edit(url, question="How many prots?")
    curator.edit(url, question="How many ports?", typo="on")
    curator.edit(url, question="How many ports are there?", typo="on")
    assert same_question(pk, "How many prots?", "How many ports are there?")
    assert not same_question(pk, ASKED, "How many ports are there?")


def test_a_task_of_an_earlier_generator_can_be_rebuilt_and_is_not_edited(curator, harbour):
    for version in TaskVersion.objects.all():
        earlier = {"generator": 0, "content_hash": content_hash(version.spec, generator=0)}
        TaskVersion.objects.filter(pk=version.pk).update(**earlier)
    for url in (f"{TASKS}/task/", admin_url(task("fleet_size")), admin_url(harbour)):
        page = words(curator.get(url))
        assert "can be rebuilt" in page and "edited" not in page and "changed:" not in page


def test_a_suites_rewordings_are_found_in_two_queries(harbour, django_assert_num_queries):
    harbour.tasks.update(question="What else?")
    with django_assert_num_queries(2):
        assert len(in_suite(harbour)) == 3
