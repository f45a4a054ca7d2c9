"""import_suite and export_suite, as they are typed."""

import shutil

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError

from tasks_app.models import Database, Suite, SuiteVersion, Task, TaskVersion, Typo
from tasks_app.publishing import importing
from tasks_app.snapshots import snapshot_of
from tests.conftest import HARBOUR
from tests.tasks_app.conftest import run

pytestmark = pytest.mark.usefixtures("records")


def hashes(slug):
    return [
        task.content_hash for task in snapshot_of(Suite.objects.get(slug=slug).current_id).tasks
    ]


def stored():
    counts = [model.objects.count() for model in (Database, Task, TaskVersion, Suite, SuiteVersion)]
    return counts, sorted(path for path in settings.FILES_DIR.rglob("*") if path.is_file())


@pytest.fixture
def edited(tmp_path):
    def edited(old, new):
        folder = shutil.copytree(HARBOUR, tmp_path / "edited", dirs_exist_ok=True)
        text = (HARBOUR / "suite.yaml").read_text()
        assert old in text
        (folder / "suite.yaml").write_text(text.replace(old, new))
        return folder

    return edited


def test_a_repeated_import_changes_nothing():
    assert "Published harbour@1: 3 tasks, 0 skipped" in run(
        "import_suite", HARBOUR, "--slug=harbour"
    )
    before = stored()
    assert "Unchanged: harbour@1" in run("import_suite", HARBOUR, "--slug=harbour")
    assert stored() == before


def test_an_edited_task_alone_gets_a_new_version_and_the_old_suite_version_keeps_its_own(
    harbour, edited
):
    run("import_suite", edited("How many vessels", "How many boats"), "--slug=harbour")
    old, new = (snapshot_of(version.pk).tasks for version in harbour.versions.order_by("number"))
    assert [task.number for task in new] == [1, 2, 1]
    assert old[1].question == "How many vessels are there?"


def test_a_failing_gold_is_skipped_and_listed(edited):
    output = run("import_suite", edited("count(*)", "count(crwe)"), "--slug=harbour")
    assert "skipped fleet_size: " in output and "no such column: crwe" in output
    assert "2 tasks, 1 skipped" in output


def test_a_strict_import_fails_instead_and_leaves_nothing(edited):
    before = stored()
    with pytest.raises(CommandError, match=r"fleet_size.*crwe.*Nothing was imported"):
        run("import_suite", edited("count(*)", "count(crwe)"), "--slug=harbour", "--strict")
    assert stored() == before


def test_a_dry_run_lists_the_tasks_and_writes_nothing():
    before = stored()
    output = run("import_suite", HARBOUR, "--slug=harbour", "--dry-run")
    assert "fleet_size: How many vessels are there?" in output
    assert stored() == before


def test_a_dry_run_finds_what_the_import_would(edited):
    before, folder = stored(), edited("count(*)", "count(crwe)")
    output = run("import_suite", folder, "--slug=harbour", "--dry-run")
    assert "skipped fleet_size: " in output
    assert "Would publish harbour: 2 tasks, 1 skipped" in output
    with pytest.raises(CommandError, match=r"fleet_size.*crwe.*Nothing was imported"):
        run("import_suite", folder, "--slug=harbour", "--dry-run", "--strict")
    assert stored() == before


def test_a_dry_run_says_whether_there_would_be_a_new_version(harbour):
    dry_run = ["import_suite", HARBOUR, "--slug=harbour", "--dry-run"]
    assert "No new version of harbour" in run(*dry_run)
    assert "Would publish harbour" in run(*dry_run, "--max-attempts=9")


def test_a_sheet_keeps_the_settings_of_its_suite(tmp_path):
    (tmp_path / "pets.sql").write_text("CREATE TABLE pet (age); INSERT INTO pet VALUES (3);")
    sheet = tmp_path / "o.csv"
    sheet.write_text("id,question,gold_sql,database\n0,Ages?,SELECT age FROM pet,pets")
    run("import_suite", sheet, "--slug=lab", "--rubric=sql-env", "--max-attempts=7")
    own = {"name": "Läb", "description": "Pets.", "credit": "Ada"}
    Suite.objects.update(**own)
    assert "Unchanged: lab@1" in run("import_suite", sheet, "--slug=lab")

    Suite.objects.update(source_length=5)
    run("import_suite", sheet, "--slug=lab", "--max-attempts=2")
    assert Suite.objects.filter(**own, rubric="sql-env", max_attempts=2, source_length=5).exists()
    sheet.write_text(sheet.read_text().replace("0,", "ages,"))
    run("import_suite", sheet, "--slug=lab")
    assert Suite.objects.get().source_length is None


def test_a_doubtful_gold_is_published_with_a_warning(edited):
    assert "warning big_crews: " in run("import_suite", edited("> 5", "> 50"), "--slug=harbour")


@pytest.mark.parametrize(
    "options, message",
    [
        (["--slug=two words"], "slug"),
        (["--slug=h", "--max-attempts=0"], "max_attempts"),
        (["--slug=h", "--entrant=nobody"], "create_token nobody"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(CommandError, match=message):
        run("import_suite", HARBOUR, *options)
    assert not Suite.objects.exists()


def test_options_override_the_file():
    User.objects.create_user("ada")
    options = ["--rubric=sql-env", "--max-attempts=7", "--held-out", "--entrant=ada"]
    run("import_suite", HARBOUR, "--slug=secret", *options)
    suite = Suite.objects.get(held_out=True, entrants__username="ada")
    assert (suite.current.rubric, suite.current.max_attempts) == ("sql-env", 7)


def test_an_open_suites_tasks_cannot_be_held_out_under_another_name(harbour):
    with pytest.raises(CommandError, match="harbour"):
        run("import_suite", HARBOUR, "--slug=secret", "--held-out")


def test_export_then_import_gives_the_same_task_versions(harbour, tmp_path):
    run("export_suite", "harbour", tmp_path / "out")
    run("import_suite", tmp_path / "out", "--slug=copy")
    assert hashes("copy") == hashes("harbour")
    assert len({version.fingerprint for version in SuiteVersion.objects.all()}) == 1


def test_a_held_out_suite_is_not_exported(publish, tmp_path):
    publish(HARBOUR, "secret", held_out=True)
    with pytest.raises(CommandError, match="held out"):
        run("export_suite", "secret", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_dry_run_shows_each_change_and_warns_of_a_rewording(harbour, edited):
    folder = edited("How many vessels", "How many boats")
    output = run("import_suite", folder, "--slug=harbour", "--rubric=binary", "--dry-run")
    assert "changed suite: rubric: 'arena' -> 'binary'" in output
    assert (
        "changed fleet_size: question: 'How many vessels are there?' -> 'How many boats" in output
    )
    assert "reworded fleet_size: " in output
    assert "reworded" not in run("import_suite", folder, "--slug=harbour", "--typo=fleet_size")
    assert Typo.objects.get().after == "How many boats are there?"


def test_columns_can_be_named(tmp_path):
    (tmp_path / "pets.sql").write_text("CREATE TABLE pet (age); INSERT INTO pet VALUES (3);")
    (tmp_path / "o.csv").write_text("id,ask,reply,database\na,Ages?,SELECT age FROM pet,pets")
    columns = ["--column=question=ask", "--column=gold_sql=reply"]
    run("import_suite", tmp_path / "o.csv", "--slug=lab", *columns)
    assert Task.objects.values_list("question", "golds").get() == ("Ages?", ["SELECT age FROM pet"])


@pytest.mark.parametrize("slug", ["harbour", "copy"])
def test_a_suites_own_sheet_imports_with_no_database_beside_it(harbour, tmp_path, slug):
    run("export_suite", "harbour", tmp_path / "tasks.csv")
    run("import_suite", tmp_path / "tasks.csv", f"--slug={slug}")
    assert hashes(slug) == [task.content_hash for task in snapshot_of(harbour.current_id).tasks]
    assert Database.objects.count() == 1


@pytest.mark.parametrize("name", ["tasks.parquet", "tasks.jsonl"])
def test_exported_rows_import_as_the_same_task_versions(harbour, tmp_path, name):
    run("export_suite", "harbour", tmp_path / name)
    assert (tmp_path / name).is_file() and (tmp_path / "databases/harbour.sqlite").is_file()
    run("import_suite", tmp_path / name, "--slug=copy")
    assert hashes("copy") == hashes("harbour")


def test_a_path_named_like_another_file_does_not_become_a_folder(harbour, tmp_path):
    with pytest.raises(CommandError, match="xlsx files are not written"):
        run("export_suite", "harbour", tmp_path / "tasks.xlsx")
    assert not list(tmp_path.iterdir())


def test_an_import_does_not_undo_an_edit_made_while_it_was_building(harbour, monkeypatch):
    def edit_meanwhile(*arguments):
        Task.objects.filter(slug="fleet_size").update(hint="Typed meanwhile.")

    monkeypatch.setattr(importing, "persist_files", edit_meanwhile)
    with pytest.raises(CommandError, match="was edited after this import had read it"):
        run("import_suite", HARBOUR, "--slug=harbour")
    assert Task.objects.get(slug="fleet_size").hint == "Typed meanwhile."


def test_a_sheet_imported_again_keeps_the_standard_that_a_curator_set(tmp_path):
    (tmp_path / "pets.sql").write_text("CREATE TABLE pet (age); INSERT INTO pet VALUES (3);")
    sheet = tmp_path / "o.csv"

    def imported(own, *options):
        rows = [f"{id},Ages?,SELECT age FROM pet,pets,{own.get(id, '')}" for id in "ab"]
        sheet.write_text("\n".join(["id,question,gold_sql,database,exact_gold", *rows]))
        run("import_suite", sheet, "--slug=lab", *options)
        return dict(Task.objects.values_list("slug", "exact_gold"))

    assert imported({}) == {"a": False, "b": False}
    Task.objects.filter(slug="a").update(exact_gold=True)
    assert imported({}) == {"a": True, "b": False}
    assert imported({"a": "no"}, "--exact-golds") == {"a": False, "b": True}
