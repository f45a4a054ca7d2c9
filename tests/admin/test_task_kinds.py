"""Tasks that change the database, and tasks that have an expected result and no gold."""

import pytest

from tasks_app.curation.changes import published_hashes
from tasks_app.models import Database, Job, Suite
from tests.admin.conftest import TASKS, task, task_fields, upload, words
from tests.tasks_app.conftest import run

GOLD = "UPDATE boat SET crew = crew + 1 WHERE crew < 5"
SUITE = """
databases:
  pets: {sql: "CREATE TABLE pet (name TEXT, age INT); INSERT INTO pet VALUES ('Al', 3), ('Tib', 9)"}
tasks:
  - {id: oldest, database: pets, question: "Which is oldest?", expected_results: ["name\\nTib\\n"]}
"""


def tried(curator, fields, sql):
    trial = {"trial-sql": sql, "trial-rubric": "binary"}
    return curator.post(f"{TASKS}/task/try/", fields | trial).context["trial"].turn.verdict


def imported(curator, slug, file):
    curator.submit(f"{TASKS}/suite/import/", {"slug": slug, "file": file})
    curator.submit(f"{TASKS}/suite/import/{Job.objects.latest('pk').pk}/")
    return Suite.objects.get(slug=slug).current


def test_a_write_task_is_run_tried_and_published(curator, harbour):
    fields = task_fields(question="Give each crew of under five one more hand.", golds=[GOLD])
    assert "set Kind to" in words(curator.post(f"{TASKS}/task/add/", fields))
    fields["kind"] = "write"

    box = f"{TASKS}/database/{Database.objects.get().pk}/query/"
    assert "2 rows changed" in words(curator.post(box, {"sql": GOLD, "kind": "write"}))
    assert curator.post(box, {"sql": GOLD}).context["shown"].error
    assert tried(curator, fields, "UPDATE boat SET crew = 1 + crew WHERE crew <= 4") == "correct"
    assert tried(curator, fields, "UPDATE boat SET crew = crew + 1") == "wrong"

    page = curator.submit(f"{TASKS}/task/add/", fields | {"_publish": "1"})
    assert "Published small_crews@1." in words(page) and "changes the database" in words(page)
    hidden = curator.get(f"{TASKS}/taskversion/{page.context['original'].pk}/hidden/1/")
    assert "notice bad" not in hidden.text


@pytest.mark.parametrize("format", ["zip", "csv"])
@pytest.mark.slow
def test_a_task_with_no_gold_is_imported_edited_tried_and_exported(curator, format):
    assert imported(curator, "pets", upload("suite.yaml", SUITE)).tasks_without_gold == 1
    url = f"{TASKS}/task/{task('oldest').pk}/change/"
    assert "Expected result 1 name Tib" in words(curator.edit(url, hint="By age.", _continue="1"))
    fields = curator.shown(url) | {"trial-task": task("oldest").pk}
    assert tried(curator, fields, "SELECT name FROM pet WHERE age > 5") == "correct"
    assert tried(curator, fields, "SELECT name FROM pet") == "wrong"

    curator.edit(f"{TASKS}/suite/{Suite.objects.get().pk}/change/", _publish="1")
    edited = Suite.objects.get().current
    assert "pets@2: all 1 tasks pass" in run("check_suite", "pets")
    exported = curator.get(f"{TASKS}/suiteversion/{edited.pk}/export.{format}")
    copy = imported(curator, "copy", upload(exported.filename, exported.getvalue()))
    assert published_hashes(copy) == published_hashes(edited)
