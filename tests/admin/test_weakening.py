"""Publishing says when a task lets more wrong answers pass than it did."""

from tasks_app.models import Database
from tasks_app.templatetags.workbench import admin_url
from tests.admin.conftest import TASKS, task, words
from tests.tasks_app.conftest import run


def test_an_invariant_that_lets_a_mutant_pass_is_warned_of(curator, tmp_path):
    (tmp_path / "pets.sql").write_text(
        "CREATE TABLE pet (name TEXT, age INT); INSERT INTO pet VALUES ('Rex', 3), ('Tom', 9);"
    )
    (sheet := tmp_path / "o.csv").write_text(
        "id,question,gold_sql,database\nold,Who is over 5?,SELECT name FROM pet WHERE age > 5,pets"
    )
    arguments = ["import_suite", sheet, "--slug=pets", "--exact-golds"]
    assert "weaker" not in run(*arguments)
    Database.objects.update(invariants=["SELECT 1 FROM pet WHERE age = 5"])
    assert "warning old: It has become weaker." in run(*arguments, "--dry-run")
    page = curator.edit(admin_url(task("old").suites.get()), _publish="1")
    assert "1 task has become weaker: old:" in words(page)


def test_giving_up_an_exact_gold_is_warned_of_and_a_label_is_not(curator, harbour):
    url = admin_url(task("big_crews"))
    assert "weaker" not in words(curator.edit(url, tags="crew", _publish="1"))
    page = words(curator.edit(url, exact_gold="", _publish="1"))
    assert "big_crews: Its gold is no longer exact" in page and "Question standard" in page

    curator.edit(admin_url(task("fleet_size")), exact_gold="")
    chosen = [task("big_crews").pk, task("fleet_size").pk]
    page = curator.submit(f"{TASKS}/task/", {"action": "publish", "_selected_action": chosen})
    assert "1 task has become weaker: fleet_size:" in words(page)
