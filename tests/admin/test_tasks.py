from django.db import connection

from referee.tasks.hashing import content_hash
from tasks_app.curation import browsing
from tasks_app.models import Database, Job, Task, TaskVersion
from tests.admin.conftest import TASKS, last_job, task, task_fields, words

ADD = f"{TASKS}/task/add/"


def page_of(slug):
    return f"{TASKS}/task/{task(slug).pk}/change/"


def try_query(curator, sql, **changes):
    trial = {"trial-sql": sql, "trial-rubric": "arena"}
    return curator.post(f"{TASKS}/task/try/", task_fields(**changes) | trial)


def test_a_gold_that_fails_is_reported_on_its_field(curator, harbour):
    page = curator.submit(ADD, task_fields(golds=["SELECT 1", "SELECT crwe FROM boat"]))
    errors = page.context["adminform"].form.errors
    assert errors == {"golds": ["Gold 2 fails: no such column: crwe."]}
    assert not Task.objects.filter(slug="small_crews").exists()


def test_golds_are_run_outside_any_transaction(curator, harbour, monkeypatch):
    run, seen = browsing.run, []

    def watched(*args, **kwargs):
        seen.append(connection.in_atomic_block)
        return run(*args, **kwargs)

    monkeypatch.setattr(browsing, "run", watched)
    curator.submit(ADD, task_fields())
    assert seen == [False]


def test_typed_text_is_stored_as_a_suite_file_would_give_it(curator, harbour):
    typed = {"question": " Name\r\nthem. ", "golds": ["SELECT name\r\nFROM boat\r\n", " "]}
    curator.submit(ADD, task_fields(**typed, tags="fleet, crew ,", clock="2024-02-29"))
    saved = task("small_crews")
    assert (saved.question, saved.golds) == ("Name\nthem.", ["SELECT name\nFROM boat"])
    assert (saved.tags, saved.clock) == (["fleet", "crew"], "2024-02-29T00:00:00Z")


def test_saving_an_imported_task_untouched_keeps_its_content_hash(curator, harbour):
    Task.objects.update(tags=["one, with a comma"], hint="Two\r\nlines")
    before = content_hash(task("big_crews").spec)
    assert "changed successfully" in words(curator.edit(page_of("big_crews")))
    assert content_hash(task("big_crews").spec) == before


def test_an_id_cannot_repeat_within_a_suite(curator, harbour):
    page = curator.edit(page_of("big_crews"), slug="fleet_size")
    assert "Another task in one of its suites has this id." in words(page)


def test_trying_a_query_on_an_unsaved_task_shows_what_an_agent_gets(curator, harbour):
    right = try_query(curator, "SELECT name FROM boat WHERE crew <= 4", slug="", question="")
    assert "correct Reward 1. Correct." in words(right)
    wrong = words(try_query(curator, "SELECT name FROM boat WHERE crew < 3"))
    assert "The visible database tells it from the gold" in wrong
    assert "'Wren' 'Auk' 2 rows; 1 marked as different This answer name 'Auk' 1 row" in wrong
    assert "A counterexample of" in wrong
    assert (Task.objects.count(), TaskVersion.objects.count()) == (3, 3)


def test_trying_marks_the_rows_that_differ_far_down_a_long_result(curator, harbour):
    numbers = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200) SELECT i FROM n"
    page = try_query(curator, f"{numbers} WHERE i <> 170", golds=[numbers])
    assert "50 of 200 rows; 1 marked as different" in words(page)
    assert "of 199 rows" in words(page)
    assert '<tr class="odd-one"><td class="numeric">170<' in page.text


def test_trying_names_the_hidden_database_that_tells_an_answer_from_the_gold(curator, harbour):
    lucky = "SELECT name FROM boat WHERE name IN ('Tern', 'Skua') ORDER BY crew DESC"
    version = task("big_crews").versions.get()
    published = curator.post(
        f"{TASKS}/taskversion/{version.pk}/try/", {"trial-sql": lucky, "trial-rubric": "arena"}
    )
    draft = curator.post(
        f"{TASKS}/task/try/",
        task_fields(slug="big_crews", question=version.question, golds=version.spec.golds)
        | {"hint": version.spec.hint, "trial-sql": lucky, "trial-rubric": "arena"},
    )
    assert published.context["trial"].difference.index > 0
    assert words(draft) == words(published)


def test_publishing_shows_who_and_what_changed(curator, harbour):
    gold = "SELECT name FROM boat WHERE crew > 6 ORDER BY crew DESC"
    page = curator.edit(page_of("big_crews"), golds=[gold], _publish="1")
    assert "Published big_crews@2." in words(page)
    assert "by curator" in words(page)
    assert "<mark>5</mark>" in page.text and "<mark>6</mark>" in page.text
    assert [change.what for change in page.context["changes"]] == ["golds"]
    again = curator.edit(page_of("big_crews"), _publish="1")
    assert "Nothing has changed since big_crews@2." in words(again)


def test_a_gold_with_no_rows_gets_a_warning_before_and_after_publishing(curator, harbour):
    fields = task_fields(golds=["SELECT name FROM boat WHERE crew > 100"])
    early = curator.post(f"{TASKS}/task/prove/", fields)
    late = curator.submit(ADD, fields | {"_publish": "1"})
    [warning] = task("small_crews").versions.get().build.warnings
    assert warning.code == "empty-answer"
    assert warning.message in words(early) and warning.message in words(late)


def test_a_broken_query_that_solves_the_task_stops_its_publication(curator, harbour):
    fields = task_fields(broken_query="SELECT name FROM boat WHERE 5 > crew", _publish="1")
    assert "broken_query already solves" in words(curator.submit(ADD, fields))
    assert not task("small_crews").versions.exists()

    Task.objects.filter(slug="small_crews").update(broken_query="SELEC name FROM boat")
    retried = curator.submit(f"{TASKS}/job/{last_job().pk}/retry/")
    assert "Published small_crews@1." in words(retried)


def test_a_hand_written_hidden_database_catches_an_answer_that_passed(curator, harbour):
    without_zu = "SELECT count(*) FROM boat WHERE hex(hex(name)) IS NOT '35413735'"
    trial = {"trial-sql": without_zu, "trial-rubric": "arena"}

    def verdict():
        url = f"{TASKS}/taskversion/{task('fleet_size').versions.latest('number').pk}/try/"
        return curator.post(url, trial).context["trial"].turn.verdict

    assert verdict() == "correct"
    rows = "INSERT INTO port VALUES (1, 'Ayr'); INSERT INTO boat VALUES (1, 'Zu', 1, 3);"
    url = f"{TASKS}/database/add/hidden-in/{task('fleet_size').pk}/"
    page = words(curator.submit(url, {"script": rows, "name": "zu"}))
    assert "edited" in page and "It counts once you publish the suite harbour." in page
    curator.edit(page_of("fleet_size"), _publish="1")
    assert verdict() == "wrong"


def test_a_hidden_database_with_another_schema_is_refused(curator, harbour):
    url = f"{TASKS}/database/add/hidden-in/{task('fleet_size').pk}/"
    page = curator.submit(url, {"script": "CREATE TABLE boat (id);", "name": "other"})
    assert "has the column boat.crew" in words(page)
    assert Database.objects.count() == 1


def test_a_running_job_shows_its_progress(curator):
    job = Job.objects.create(kind="slow", title="Slow", status="running", done=2, total=5)
    url = f"{TASKS}/job/{job.pk}/progress/"
    assert f'data-progress="{url}"' in curator.get(f"{TASKS}/job/{job.pk}/watch/").text
    assert curator.get(url).json() == {"status": "running", "done": 2, "total": 5}


def test_the_list_is_filtered_and_searched(curator, harbour):
    curator.submit(ADD, task_fields())

    def listed(query):
        return {
            task.slug for task in curator.get(f"{TASKS}/task/?{query}").context["cl"].result_list
        }

    assert listed("q=_crews") == {"big_crews", "small_crews"}
    assert listed(f"q=_crews&suites__id__exact={harbour.pk}") == {"big_crews"}
    assert listed("state=draft") == {"small_crews"}
    assert listed("suites__id__exact=harbour") == set()
    assert "not yet published small_crews" in words(curator.get("/admin/"))


def test_trying_says_why_an_answer_is_wrong(curator, harbour):
    asked = {"question": "Name the boats with a crew of more than 5.", "exact_gold": ""}
    gold = "SELECT name FROM boat WHERE crew > 5"
    page = try_query(curator, gold.replace(">", ">="), golds=[gold], **asked)
    reason = page.context["trial"].counterexample.reason
    assert "crew > 5" in reason and reason in words(page)
