import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from referee.errors import InputError
from referee.formats import read_suite, write_sheet, write_suite
from referee.spec import Difficulty, SuiteSpec, TaskSpec
from referee.tasks.hashing import content_hash
from referee.tasks.intake import databases
from tests.public_data import ROOT, needs_public_data
from tests.referee.formats.conftest import HARBOUR

PIECES = [*"=+-@'\",;|#:[]{}\\~ \t\né🦆\x85\u2028\ufeff\x07", "null", "007", "id", "SELECT"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(str.strip).filter(bool)
names = texts.filter(str.isprintable)


@pytest.fixture(scope="module")
def harbour(sandbox):
    database = databases.add_script(sandbox, HARBOUR, name="har/bour")
    return replace(database, notes={"boat.crew": "Aboard"}, invariants=("SELECT 1 WHERE 0",))


@pytest.fixture(scope="module")
def task(harbour):
    return TaskSpec(
        id="007",
        question="Name the boats.",
        database=harbour,
        golds=("SELECT name\nFROM boat", "SELECT name, crew FROM boat"),
        difficulty=Difficulty.HARD,
        split="train",
        tags=("a, b", "c"),
        hint="null",
        broken_query="-- Names.\nSELECT nmae FROM boat",
        blind=True,
        max_attempts=7,
        timeout_s=0.5,
        ordered=False,
        column_order=True,
        decimals=0,
        duplicates="ignore",
        clock="2020-02-29T12:00:00Z",
        official="bird",
        exact_gold=False,
    )


def through_folder(suite, sandbox, folder):
    write_suite(suite, sandbox.store, folder)
    return read_suite(folder, sandbox)


def through_sheet(suite, sandbox, folder, format):
    path = folder / f"tasks.{format}"
    with path.open("w", newline="", encoding="utf-8") as file:
        write_sheet(suite, file, format=format)
    return read_suite(path, sandbox, database=suite.tasks[0].database)


def test_a_folder_keeps_every_field(task, harbour, sandbox, tmp_path):
    hidden = databases.add_script(
        sandbox, "INSERT INTO boat VALUES ('Auk', 1)", name="few", schema_of=harbour
    )
    suite = SuiteSpec(
        name="Port",
        tasks=(replace(task, hidden_databases=(hidden,)), replace(task, id="2", official="")),
        description="Boats.",
        credit="The harbour office",
        rubric="sql-env",
        max_attempts=1,
        official="bird",
        source_length=9,
    )
    assert through_folder(suite, sandbox, tmp_path) == suite


def test_two_databases_of_one_name_stay_apart(task, harbour, sandbox, tmp_path):
    other = databases.add_script(sandbox, "CREATE TABLE buoy (id)", name=harbour.name)
    suite = SuiteSpec(name="Port", tasks=(task, replace(task, id="2", database=other)))
    again = through_folder(suite, sandbox, tmp_path)
    assert list(map(content_hash, again.tasks)) == list(map(content_hash, suite.tasks))


@pytest.mark.parametrize("format", ["csv", "jsonl", "yaml"])
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(rows=st.lists(st.tuples(names, texts, texts), min_size=1, unique_by=lambda row: row[0]))
def test_awkward_text_reads_back_the_same(task, sandbox, tmp_path_factory, format, rows):
    tasks = tuple(
        replace(task, id=id, question=question, golds=(gold,), tags=(id,))
        for id, question, gold in rows
    )
    suite, folder = SuiteSpec(name="Port", tasks=tasks), tmp_path_factory.mktemp("export")
    if format == "yaml":
        assert through_folder(suite, sandbox, folder).tasks == tasks
    else:
        assert through_sheet(suite, sandbox, folder, format).tasks == tasks


@pytest.mark.parametrize("text", ["=1+1", "+1", "-- why", "@SUM(A1)"])
def test_a_cell_is_never_a_formula(task, text):
    file = io.StringIO()
    write_sheet(SuiteSpec(name="Port", tasks=(replace(task, question=text),)), file, format="csv")
    [row] = csv.DictReader(io.StringIO(file.getvalue()))
    assert row["question"] == f"'{text}"


def test_a_sheet_does_not_drop_hidden_databases_silently(task, harbour, sandbox, tmp_path):
    task = replace(task, hidden_databases=(replace(harbour, name="few"),))
    with pytest.raises(InputError, match="row 2: there is no database file 'few'"):
        through_sheet(SuiteSpec(name="Port", tasks=(task,)), sandbox, tmp_path, "csv")


@needs_public_data
def test_an_exported_benchmark_keeps_its_content_hashes(sandbox, tmp_path):
    suite = read_suite(ROOT / "data/bird", sandbox)
    again = through_folder(suite, sandbox, tmp_path)
    assert list(map(content_hash, again.tasks)) == list(map(content_hash, suite.tasks))
    assert (again.official, again.source_length) == ("bird", 1534)
