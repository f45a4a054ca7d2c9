import json

import pytest

from tasks_app.curation.changes import published_hashes
from tasks_app.curation.typos import same_question
from tasks_app.jobs import imports
from tasks_app.models import Database, Job, Suite, SuiteVersion, Task, TaskVersion
from tests.admin.conftest import (
    TASKS,
    held_uploads,
    last_job,
    stored_files,
    task,
    task_fields,
    upload,
    words,
)
from tests.referee.formats.conftest import zipped

IMPORT = f"{TASKS}/suite/import/"
SCRIPT = "CREATE TABLE pet (name TEXT, age INT); INSERT INTO pet VALUES ('Rex', 3), ('Tib', 9);"
SHEET = (
    "\ufeffOur tasks;;\r\n ID ;Question;Gold SQL\r\n\r\n"
    "count;How many pets?;SELECT count(*) FROM pet\r\n"
    "typo;How old?;SELECT aeg FROM pet\r\n"
)


def preview_sheet(curator, sheet=SHEET, **options):
    sent = {"file": upload("pets.csv", sheet), "database_file": upload("pets.sql", SCRIPT)}
    return curator.submit(IMPORT, {"slug": "pets", **sent, **options})


def confirm(curator, **fields):
    preview = Job.objects.filter(kind="preview_import").latest("pk")
    return curator.submit(f"{IMPORT}{preview.pk}/", fields)


def counts():
    return [model.objects.count() for model in (Database, Task, TaskVersion, Suite, SuiteVersion)]


def hashes(slug):
    return published_hashes(Suite.objects.get(slug=slug).current)


def test_a_preview_writes_nothing_and_the_import_does_what_it_said(curator):
    page = words(preview_sheet(curator, max_attempts=7, private="on"))
    assert "Tasks 1 Skipped 1 Databases 1 Rubric arena Attempts 7 Access private" in page
    assert "typo gold_sql fails: no such column: aeg" in page
    assert counts() == [0] * 5

    assert "Published pets@1. Open it 1 skipped" in words(confirm(curator))
    version = SuiteVersion.objects.get()
    assert (version.max_attempts, version.published_by) == (7, curator.user)
    assert held_uploads() == []


def test_importing_or_confirming_again_changes_nothing(curator):
    preview_sheet(curator)
    confirm(curator)
    confirm(curator)
    assert Job.objects.filter(kind="import_suite").count() == 1
    assert "The tasks are those of pets@1." in words(preview_sheet(curator))
    assert "Nothing has changed since pets@1." in words(confirm(curator))
    assert counts() == [1] * 5


def test_a_sheet_keeps_the_settings_of_its_suite(curator):
    preview_sheet(curator, rubric="sql-env", max_attempts=7)
    confirm(curator)
    Suite.objects.update(name="Läb", description="Pets.")
    assert "Rubric sql-env Attempts 7" in words(preview_sheet(curator))
    assert "Nothing has changed since pets@1." in words(confirm(curator))
    assert Suite.objects.values_list("name", "description").get() == ("Läb", "Pets.")


@pytest.fixture
def pets(curator):
    preview_sheet(curator)
    confirm(curator)
    return Suite.objects.get()


def test_the_preview_shows_each_change_and_the_history_keeps_the_old_values(curator, pets):
    Suite.objects.create(slug="zoo", name="Zoo").places.create(task=task("count"))
    Task.objects.update(golds=["SELECT count(age) FROM pet"])
    page = words(preview_sheet(curator, max_attempts=7, entrants="curator"))
    assert "the import replaces them: count" in page
    assert "Changes to the suite Before After Max attempts 3 7 Entrants curator" in page
    assert "Changes to count Also in zoo" in page
    assert "Golds SELECT count( age ) FROM pet SELECT count( * ) FROM pet" in page
    confirm(curator)
    history = words(curator.get(f"{TASKS}/task/{task('count').pk}/history/"))
    assert (
        "Imported pets.csv" in history
        and "by curator Before After Golds SELECT count( age" in history
    )
    assert "Max attempts 3 7" in words(curator.get(f"{TASKS}/suite/{pets.pk}/history/"))


def test_a_sheet_keeps_what_was_added_in_the_admin(curator, pets):
    rows = {"name": "more", "script": "INSERT INTO pet VALUES ('Bo', 1);"}
    curator.submit(f"{TASKS}/database/add/hidden-in/{task('count').pk}/", rows)
    Task.objects.update(hint="Count them.")
    added = {"notes": {"pet.age": "In years"}, "invariants": ["SELECT 1 FROM pet WHERE age < 0"]}
    Database.objects.filter(name="pets").update(**added)
    before = task("count").spec

    page = preview_sheet(curator, database_file=upload("renamed.sql", SCRIPT))
    assert page.context["preview"].edits == []
    confirm(curator)
    assert task("count").versions.latest("number").spec == before
    assert Database.objects.count() == 2

    preview_sheet(curator, database_file=upload("pets.sql", SCRIPT.replace("Tib", "Tom")))
    confirm(curator)
    after = task("count").spec
    assert after.database.sha256 != before.database.sha256
    assert (after.database.notes, after.hidden_databases) == (
        added["notes"],
        before.hidden_databases,
    )


@pytest.mark.parametrize("large", [5000, 0])
def test_a_preview_cannot_be_confirmed_after_a_draft_was_edited(curator, pets, monkeypatch, large):
    monkeypatch.setattr("tasks_app.models.suite.LARGE", large)
    preview_sheet(curator)
    curator.edit(f"{TASKS}/task/{task('count').pk}/change/", golds=["SELECT count(age) FROM pet"])
    page = words(confirm(curator))
    assert "this preview is out of date" in page
    assert "Task count: Edited" in page and "count( age )" in page
    assert task("count").golds == ["SELECT count(age) FROM pet"]

    assert "the import replaces them: count" in words(confirm(curator, again="1"))
    confirm(curator)
    assert task("count").golds == ["SELECT count(*) FROM pet"]


def test_an_edit_made_while_the_import_waits_is_not_undone(curator, pets, monkeypatch):
    preview_sheet(curator)
    Task.objects.update(golds=["SELECT count(age) FROM pet"])
    monkeypatch.setattr(imports, "is_stale", lambda preview: False)
    assert "was edited after this import had read it" in words(confirm(curator))
    assert task("count").golds == ["SELECT count(age) FROM pet"]
    assert held_uploads()


def test_the_preview_warns_of_a_rewording_and_takes_a_typo_mark(curator, pets):
    page = preview_sheet(curator, SHEET.replace("many pets", "many pets are there"))
    assert "1 question is reworded" in words(page)
    confirm(curator, typos=[page.context["preview"].rewordings[0].key])
    assert same_question(task("count").pk, "How many pets?", "How many pets are there?")


def test_a_discarded_upload_is_deleted(curator):
    before = stored_files()
    preview_sheet(curator)
    assert len(held_uploads()) == 2
    curator.submit(f"{IMPORT}{last_job().pk}/", {"discard": "1"})
    assert (stored_files(), counts()) == (before, [0] * 5)


def test_a_preview_refuses_what_the_import_would_and_leaves_nothing(curator):
    before = stored_files()
    row = {"id": "a", "question": "Names?", "gold_sql": "SELECT name FROM pet", "database": "pets"}
    rows = [row, row | {"id": "b", "broken_query": "SELECT pet.name FROM pet"}]
    content = zipped({"pets.sql": SCRIPT, "tasks.jsonl": "\n".join(map(json.dumps, rows))})
    fields = {"slug": "pets", "file": upload("pets.zip", content), "strict": "on"}
    assert "broken_query already solves" in words(curator.submit(IMPORT, fields))
    assert (counts(), stored_files()) == ([0] * 5, before)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"PK but no more", "bad.zip: not a zip, or a damaged one"),
        (lambda: zipped({"../suite.yaml": "tasks: []"}), "would land outside the suite's folder"),
        (lambda: zipped({"suite.yaml": bytes(51_000_000)}), "bad.zip: would unpack to 51 MB"),
    ],
    ids=["corrupt", "escapes", "swells"],
)
def test_a_bad_zip_is_refused_and_leaves_nothing(curator, content, message):
    before = stored_files()
    page = curator.submit(IMPORT, {"slug": "bad", "file": upload("bad.zip", content())})
    assert message in words(page)
    assert (counts(), stored_files()) == ([0] * 5, before)


def test_a_refused_import_keeps_the_choices_that_were_made(curator):
    page = preview_sheet(curator, strict="on", held_out="on", entrants="curator")
    assert "task typo: gold_sql fails: no such column: aeg. Nothing was imported." in words(page)
    form = curator.get(page.context["origin"]).context["form"]
    kept = [form[name].value() for name in ("slug", "held_out", "entrants")]
    assert kept == ["pets", True, "curator"]


def test_a_suite_file_with_no_name_takes_its_slug(curator):
    written = {"id": "a", "question": "Names?", "gold_sql": "SELECT name FROM pet", "database": "d"}
    content = json.dumps({"databases": {"d": {"sql": SCRIPT}}, "tasks": [written]})
    page = curator.submit(IMPORT, {"slug": "pets", "file": upload("suite.yaml", content)})
    assert page.context["preview"].name == "pets"


@pytest.mark.parametrize("format", ["zip", "csv", "jsonl"])
@pytest.mark.slow
def test_export_then_import_gives_the_same_content_hashes(curator, harbour, format):
    database = Database.objects.get()
    invariants = ["SELECT 1 FROM boat\r\nWHERE crew < 0"]
    curator.edit(f"{TASKS}/database/{database.pk}/change/", note_5="Hands", invariants=invariants)
    golds = ["SELECT name\r\nFROM boat\r\n", "SELECT id FROM boat"]
    typed = task_fields(question="=Name\r\nthem ", golds=golds, tags="a, b", timeout_s=2)
    curator.submit(f"{TASKS}/task/add/", typed)
    harbour.places.create(task=task("small_crews"), position=3)
    curator.edit(f"{TASKS}/suite/{harbour.pk}/change/", _publish="1")
    harbour.refresh_from_db()

    exported = curator.get(f"{TASKS}/suiteversion/{harbour.current_id}/export.{format}")
    fields = {"slug": "copy", "file": upload(exported.filename, exported.getvalue())}
    curator.submit(IMPORT, fields | {"database": database.pk} if format == "jsonl" else fields)
    confirm(curator)
    assert len(hashes("copy")) == 4
    assert hashes("copy") == hashes("harbour")


def test_a_refused_sheet_is_advised_in_the_forms_own_words(curator):
    page = words(preview_sheet(curator, "ask;reply\nHow many pets?;SELECT count(*) FROM pet\n"))
    assert "=NAME” under “Columns”" in page
    assert "--column" not in page
