"""What an import keeps of a curator's work."""

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from tasks_app.curation import history
from tasks_app.jobs import databases
from tasks_app.models import Database, Suite, Task
from tasks_app.publishing import builtin_suites
from tests.conftest import HARBOUR
from tests.tasks_app.conftest import run

pytestmark = pytest.mark.usefixtures("records")

PETS = "CREATE TABLE pet (name TEXT, age INT); INSERT INTO pet VALUES ('Rex', 3), ('Tom', 9);"
SHEET = """id,question,gold_sql,database
a,Names?,SELECT name FROM pet,pets
b,How many?,SELECT count(*) FROM pet,pets
c,Any?,SELECT max(name) FROM pet,pets
"""


@pytest.fixture
def imported(tmp_path):
    def imported(script=PETS, sheet=SHEET):
        (tmp_path / "pets.sql").write_text(script)
        (tmp_path / "tasks.csv").write_text(sheet)
        return run("import_suite", tmp_path / "tasks.csv", "--slug=pets")

    imported()
    return imported


def add_hidden(name):
    script = f"INSERT INTO pet VALUES ('{name}', 1)"
    return databases.add(databases.JobArguments(name, script, Task.objects.get(slug="b").pk), None)


@pytest.mark.parametrize("slip", [("count(*)", "count(aeg)"), ("pet,pets\nc", "pet,ptes\nc")])
def test_a_skipped_row_leaves_its_task_in_its_place(imported, slip):
    output = imported(sheet=SHEET.replace(*slip))
    assert "keeps this task as it was" in output and "Unchanged: pets@1: 3 tasks" in output


def test_a_changed_schema_keeps_the_invariants_that_still_run(imported):
    kept = "SELECT 1 FROM pet WHERE name = ''"
    Database.objects.update(invariants=[kept, "SELECT 1 FROM pet WHERE age < 0"])
    imported(PETS.replace("age", "years"))
    assert Task.objects.get(slug="a").database.invariants == [kept]


def test_a_changed_schema_drops_no_hidden_database_unless_asked(imported):
    add_hidden("few")
    imported(PETS + "CREATE INDEX by_age ON pet (age);")
    assert Task.objects.get(slug="b").hidden_databases.count() == 1
    renamed = PETS.replace("age", "years")
    with pytest.raises(CommandError, match=r"of task b no longer fit pets.*pet\.age"):
        imported(renamed)
    imported(renamed, SHEET.replace("database", "database,hidden_databases"))
    assert not Task.objects.get(slug="b").hidden_databases.exists()


def test_a_sheet_tells_apart_hidden_databases_of_one_name(imported, tmp_path):
    hidden = {add_hidden("one"), add_hidden("two")}
    Database.objects.exclude(name="pets").update(name="same")
    imported()
    (out := tmp_path / "out").mkdir()
    run("export_suite", "pets", out / "tasks.csv")
    run("import_suite", out / "tasks.csv", "--slug=copy", "--strict")
    assert set(Task.objects.get(slug="b", suites__slug="copy").hidden_databases.all()) == hidden


def test_a_public_copy_of_a_private_task_is_warned_of(publish):
    publish(HARBOUR, "secret", private=True)
    arguments = ["import_suite", HARBOUR, "--slug=copy", "--dry-run"]
    assert "warning big_crews: It is in the private suite secret" in run(*arguments)
    assert "private suite" not in run(*arguments, "--private")


def test_a_public_copy_of_a_private_task_is_published_only_when_asked_for(publish):
    publish(HARBOUR, "secret", private=True)
    arguments = ["import_suite", HARBOUR, "--slug=copy"]
    with pytest.raises(CommandError, match=r"in the private suite secret.*--disclose"):
        run(*arguments)
    assert not Suite.objects.filter(slug="copy").exists()
    assert "Published copy@1" in run(*arguments, "--disclose")
    assert "Unchanged" in run(*arguments)


def test_a_built_in_suite_that_a_curator_edited_is_not_loaded_over(imported):
    Suite.objects.update(slug="sql-env")
    assert "sql-env" in builtin_suites.outdated()
    with history.recording(task := Task.objects.first(), User.objects.create(), "Edited"):
        task.hint = "An hour's work."
        task.save()
    assert "sql-env" not in builtin_suites.outdated()
