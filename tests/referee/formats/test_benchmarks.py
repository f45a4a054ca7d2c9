import json
import shutil
from collections import Counter

import pytest

from referee.errors import InputError
from referee.formats import read_suite
from referee.tasks.intake import databases
from tests.public_data import ROOT, needs_public_data
from tests.referee.formats.conftest import HARBOUR

SPIDER = {"db_id": "harbour", "question": "How many?", "query": "SELECT count(*) FROM boat"}
BIRD = {"question_id": 90, "db_id": "harbour", "question": "How many?", "SQL": "SELECT 1"}


@pytest.fixture
def lay_out(tmp_path, sandbox):
    def lay_out(questions, databases_folder):
        home = tmp_path / databases_folder / "harbour"
        home.mkdir(parents=True)
        stored = databases.add_script(sandbox, HARBOUR, name="harbour").sha256
        shutil.copyfile(sandbox.store.path(stored), home / "harbour.sqlite")
        (tmp_path / "dev.json").write_text(json.dumps(questions))
        return home

    return lay_out


def test_positions_survive_skipped_questions(lay_out, tmp_path, sandbox):
    lay_out([SPIDER | {"db_id": "zoo"}, SPIDER, SPIDER | {"query": ""}, SPIDER], "database")
    suite = read_suite(tmp_path, sandbox)
    assert [(task.id, task.official) for task in suite.tasks] == [("1", "spider"), ("3", "spider")]
    assert [skipped.id for skipped in suite.skipped] == ["0", "2"]
    assert "database/zoo/zoo.sqlite" in suite.skipped[0].reason
    assert (suite.source_length, suite.max_attempts, suite.official) == (4, 1, "spider")


def test_birds_evidence_is_the_hint_and_its_descriptions_are_notes(lay_out, tmp_path, sandbox):
    home = lay_out([BIRD | {"evidence": "Count.", "difficulty": "challenging"}], "dev_databases")
    (home / "database_description").mkdir()
    (home / "database_description" / "Boat.csv").write_bytes(
        b"\xef\xbb\xbforiginal_column_name,column_name,column_description,data_format,"
        b"value_description\r\n"
        b'Crew ,crew,people aboard,integer,"\x95 0: laid up\r\n\x95 1: solo"\r\n'
        b"name,caf\xc3\xa9 name\r\n\r\n"
        b"draught,,not in the table,,\r\n"
    )
    [task] = read_suite(tmp_path / "dev.json", sandbox).tasks
    assert (task.id, task.hint, task.difficulty, task.timeout_s) == ("0", "Count.", "hard", 30)
    assert task.database.notes == {
        "boat.crew": "people aboard; 0: laid up 1: solo",
        "boat.name": "café name",
    }


def test_bird_ignores_repeated_rows_unless_it_asks_for_distinct_values(lay_out, tmp_path, sandbox):
    lay_out([BIRD, BIRD | {"question": "List the distinct crews."}], "dev_databases")
    assert [task.duplicates for task in read_suite(tmp_path, sandbox).tasks] == ["ignore", "count"]


def test_descriptions_saved_from_a_spreadsheet_are_still_notes(lay_out, tmp_path, sandbox):
    home = lay_out([{}, BIRD], "dev_databases")
    (home / "database_description").mkdir()
    (home / "database_description" / "boat.csv").write_text(
        "Boats\nOriginal column name;Column description\ncrew;people, aboard;stray\n"
    )
    assert read_suite(tmp_path, sandbox).tasks[0].database.notes == {"boat.crew": "people, aboard"}


def test_a_database_name_cannot_lead_out_of_the_folder(lay_out, tmp_path, sandbox):
    lay_out([SPIDER, SPIDER | {"db_id": "../../elsewhere"}], "database")
    [skipped] = read_suite(tmp_path, sandbox).skipped
    assert "outside the suite's folder" in skipped.reason


def test_a_benchmark_with_no_database_at_all_is_refused(lay_out, tmp_path, sandbox):
    lay_out([SPIDER], "elsewhere")
    with pytest.raises(InputError, match=r"none of its 1 questions.*database/harbour"):
        read_suite(tmp_path, sandbox)


def test_the_wrong_format_is_named(lay_out, tmp_path, sandbox):
    lay_out([SPIDER], "database")
    with pytest.raises(InputError, match=r"`query` \(format spider\)"):
        read_suite(tmp_path, sandbox, format="bird")


@needs_public_data
def test_spider_dev_gives_972_tasks(sandbox):
    suite = read_suite(ROOT / "data/spider", sandbox)
    assert (len(suite.tasks), len(suite.skipped), suite.source_length) == (972, 62, 1034)
    assert all("wta_1" in skipped.reason for skipped in suite.skipped)


@needs_public_data
def test_spiders_levels_match_its_published_counts(lay_out, tmp_path, sandbox):
    questions = json.loads((ROOT / "data/spider/dev.json").read_text())
    lay_out([question | {"db_id": "harbour"} for question in questions], "database")
    levels = Counter(task.difficulty for task in read_suite(tmp_path, sandbox).tasks)
    assert levels == {"easy": 248, "medium": 446, "hard": 174, "expert": 166}


@needs_public_data
@pytest.mark.parametrize(
    ("path", "tasks", "length"), [("bird", 129, 1534), ("bird/mini_dev_sqlite.json", 52, 500)]
)
def test_bird_gives_its_superhero_questions(sandbox, path, tasks, length):
    suite = read_suite(ROOT / "data" / path, sandbox)
    assert (len(suite.tasks), suite.source_length, suite.official) == (tasks, length, "bird")
    assert "centimeter" in suite.tasks[0].database.notes["superhero.height_cm"]
