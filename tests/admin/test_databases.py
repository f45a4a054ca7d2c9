import json
import sqlite3
import time
from contextlib import closing

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from msgspec.structs import replace

from referee.formats import read_suite
from referee.tasks.intake.databases import tables
from tasks_app import files, leftovers, signals
from tasks_app.jobs import runner, uploads
from tasks_app.models import Database, Job, Suite
from tests.admin.conftest import TASKS, held_uploads, last_job, stored_files, task, upload, words

ADD = f"{TASKS}/database/add/"
SCRIPT = """CREATE TABLE "odd ""one" (id INTEGER PRIMARY KEY, label TEXT);
INSERT INTO "odd ""one" VALUES (1, '<b>first</b>'), (2, NULL);"""


@pytest.fixture
def sqlite_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "made")) as connection:
        connection.executescript(SCRIPT)
    return (tmp_path / "made").read_bytes()


def test_a_sqlite_file_and_a_script_each_become_a_database_to_browse(curator, sqlite_file):
    for file in (upload("shop.sqlite", sqlite_file), upload("store.sql", SCRIPT)):
        page = curator.submit(ADD, {"file": file})
        assert 'odd "one id label 1 <b>first</b> 2 NULL' in words(page)
        assert "<b>first" not in page.text
    assert [database.name for database in Database.objects.order_by("pk")] == ["shop", "store"]
    assert held_uploads() == []


def test_views_are_listed_as_agents_see_them_and_take_notes(curator, tmp_path):
    script = """CREATE TABLE pet (name TEXT, age INT);
    INSERT INTO pet VALUES ('Rex', 3), ('Tib', 9);
    CREATE VIEW "Old Pets" AS SELECT name AS elder FROM pet WHERE age > 5;"""
    page = curator.submit(ADD, {"script": script, "name": "pets"})
    assert "Old Pets (view) elder Tib" in words(page)
    url = f"{TASKS}/database/{Database.objects.get().pk}"
    curator.edit(f"{url}/change/", note_2="Over five")
    assert "Old Pets (view) elder text Over five" in words(curator.get(f"{url}/schema/"))

    notes = Database.objects.get().notes
    written = {"id": "a", "question": "Who?", "gold_sql": "SELECT name FROM pet", "database": "d"}
    suite = {"databases": {"d": {"sql": script, "notes": notes}}, "tasks": [written]}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    with files.staging() as staging, files.sandbox(staging) as sandbox:
        [read] = read_suite(tmp_path, sandbox).tasks
        assert [table.name for table in tables(sandbox, read.database.sha256)] == ["pet"]
    assert read.database.notes == {"Old Pets.elder": "Over five"}


def test_adding_the_same_database_again_changes_nothing(curator):
    curator.submit(ADD, {"script": SCRIPT, "name": "shop"})
    assert "stored already, as shop." in words(curator.submit(ADD, {"script": SCRIPT, "name": "b"}))
    assert Database.objects.count() == 1


def test_a_corrupt_file_is_refused_and_leaves_nothing(curator, sqlite_file):
    before = stored_files()
    page = curator.submit(ADD, {"file": upload("shop.db", sqlite_file[:100] + b"\xff" * 5000)})
    assert "shop.db: the SQLite file is damaged" in words(page)
    assert "Try again" not in words(page)
    assert (Database.objects.count(), stored_files()) == (0, before)


def test_a_script_cannot_attach_a_file(curator, tmp_path):
    script = f"CREATE TABLE t (x);\nATTACH '{tmp_path}/other' AS other;"
    page = curator.submit(ADD, {"file": upload("shop.sql", script)})
    assert "shop.sql, line 2: a script may not reach other files" in words(page)
    assert list(tmp_path.iterdir()) == []


def test_a_typed_script_that_fails_is_given_back_to_correct(curator):
    script = "CREATE TABLE t (x);\nINSERT INTO u VALUES (1);"
    page = curator.submit(ADD, {"script": script, "name": "shop"})
    assert "database shop, line 2: no such table: u" in words(page)
    assert curator.get(page.context["origin"]).context["form"]["script"].value() == script


def test_a_script_that_never_ends_is_stopped(curator, settings):
    settings.LIMITS = replace(settings.LIMITS, cpu_s=0.2)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    curator.submit(ADD, {"file": upload("shop.sql", f"CREATE TABLE t (x); {endless};")})
    assert last_job().error.startswith("shop.sql: the script ran past its time limit")
    assert (Database.objects.count(), held_uploads()) == (0, [])


def test_a_file_over_the_stated_limit_is_refused_on_its_field(curator, settings):
    settings.MAX_UPLOAD_BYTES = 100
    page = curator.submit(ADD, {"file": upload("big.sql", SCRIPT)})
    assert page.context["form"].errors == {"file": ["big.sql is over the limit of 0.0001 MB."]}


def test_notes_and_invariants_are_edited_and_the_file_is_not(curator, harbour):
    before = Database.objects.get()
    curator.edit(
        f"{TASKS}/database/{before.pk}/change/",
        note_5=" Hands aboard,\r\nthe skipper too ",
        invariants=["SELECT 1 FROM boat\r\nWHERE crew < 1", ""],
        sha256="0" * 64,
    )
    after = Database.objects.get()
    assert after.notes == {"boat.crew": "Hands aboard,\nthe skipper too"}
    assert after.invariants == ["SELECT 1 FROM boat\nWHERE crew < 1"]
    assert after.sha256 == before.sha256
    assert task("big_crews").versions.get().spec.database.notes == {}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT 1 FROM boat WHERE crew > 5", "returns rows, so this database itself breaks it."),
        ("SELECT crwe FROM boat", "fails: no such column: crwe."),
    ],
)
def test_an_invariant_must_hold_on_its_own_database(curator, harbour, sql, message):
    page = curator.edit(f"{TASKS}/database/{Database.objects.get().pk}/change/", invariants=[sql])
    assert page.context["adminform"].form.errors == {"invariants": [f"Invariant 1 {message}"]}


def test_the_query_box_reads_and_cannot_write(curator, harbour):
    url = f"{TASKS}/database/{Database.objects.get().pk}/query/"
    assert 'role="alert"' in curator.post(url, {"sql": "DELETE FROM boat"}).text
    assert words(curator.post(url, {"sql": "SELECT count(*) AS n FROM boat"})) == "n 4 1 row"


def test_an_abandoned_upload_is_deleted_after_a_day(curator):
    fresh = uploads.save_upload(upload("new.csv", "x"))
    default_storage.save(f"uploads/{int(time.time()) - 26 * 3600}-old", ContentFile(b"x"))
    leftovers._sweep_once_in.cache_clear()
    signals.housekeeping.send(None)
    assert held_uploads() == [fresh.key.removeprefix("uploads/")]


def test_generated_tasks_become_the_drafts_of_a_new_suite_once(curator, harbour):
    url = f"{TASKS}/database/{Database.objects.get().pk}/generate/"
    fields = {"slug": "made", "count": 2, "kind": "read", "seed": "s"}
    assert "Generated 2 of 2 tasks with the seed s." in words(curator.submit(url, fields))
    Job.objects.update(status="queued")
    runner.run(last_job().pk)
    made = Suite.objects.get(slug="made")
    assert (last_job().status, made.current, made.tasks.count()) == ("done", None, 2)
    assert Database.objects.count() == 1
    assert "There is a suite with this slug already." in words(curator.submit(url, fields))


def test_a_hidden_database_that_publishing_would_refuse_is_not_added(curator, harbour):
    url = f"{TASKS}/database/add/hidden-in/{task('fleet_size').pk}/"
    page = curator.submit(url, {"name": "x", "script": "INSERT INTO boat VALUES (1, 'A', 99, 2)"})
    assert "the task cannot be published" in words(page)
    assert not task("fleet_size").hidden_databases.exists()
