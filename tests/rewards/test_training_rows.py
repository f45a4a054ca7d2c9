"""Rows that were written from a suite are graded as its tasks are."""

import json

import pyarrow.parquet
import pytest
from msgspec.structs import replace

from referee.errors import InputError
from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.spec import SuiteSpec, TaskSpec
from referee.store import Store
from referee.tasks.hashing import without_wording
from referee.tasks.intake.databases import add_script
from sqlarena.rewards import Reward
from sqlarena.training_rows import write_rows
from tests.postgres import needs_postgres

SCRIPT = """
CREATE TABLE boat(name TEXT NOT NULL, crew INT NOT NULL);
INSERT INTO boat VALUES ('Tern', 9), ('Skua', 7), ('Wren', 2);
"""
BIG = "SELECT name FROM boat WHERE crew > 5"
SINK = "DELETE FROM boat WHERE crew > 5"
# Each task's fields, a right answer and a wrong one.
CASES = [
    ({"golds": (BIG, f"{BIG} ORDER BY 1")}, f"{BIG} AND crew <> 6", f"{BIG} AND crew <> 8"),
    ({"golds": (SINK,), "kind": "write"}, f"{SINK};\nTo check:\n{BIG}", "DELETE FROM boat"),
    (
        {"golds": ("SELECT date('now'), count(*) FROM boat",), "clock": "2030-05-06T00:00:00Z"},
        "SELECT '2030-05-06', count(*) FROM boat",
        "SELECT '2025-01-01', count(*) FROM boat",
    ),
]


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox(Store(tmp_path_factory.mktemp("store"))) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def suite(sandbox):
    database = add_script(sandbox, SCRIPT, name="har/bour")
    database = replace(database, invariants=("SELECT * FROM boat WHERE crew = 6",))
    hidden = add_script(sandbox, "INSERT INTO boat VALUES ('Auk', 8)", name="b", schema_of=database)
    common = {"question": "Which?", "database": database, "hidden_databases": (hidden,)}
    tasks = (TaskSpec(id=str(n), **common, **fields) for n, (fields, *_) in enumerate(CASES))
    return SuiteSpec(name="Port", tasks=tuple(tasks))


@pytest.mark.parametrize("name", ["rows.parquet", "rows.jsonl"])
def test_trl_and_verl_grade_each_row_by_its_own_task(suite, sandbox, tmp_path, name):
    write_rows(suite, sandbox.store, path := tmp_path / name)
    if path.suffix == ".parquet":
        rows = pyarrow.parquet.read_table(path).to_pylist()
    else:
        rows = list(map(json.loads, path.read_text().splitlines()))
    assert "2030-05-06" in rows[2]["prompt"][-1]["content"]
    assert not any(BIG in json.dumps(row["prompt"]) for row in rows)
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    prompts = columns.pop("prompt")
    with Reward(cache=tmp_path / "cache") as reward:
        for place, expected in ((1, 1), (2, 0)):
            answers = [case[place] for case in CASES]
            assert reward.trl(prompts=prompts, completions=answers, **columns) == [expected] * 3
            for row, answer in zip(rows, answers, strict=True):
                truth = row["reward_model"]["ground_truth"]
                scored = reward.verl(row["data_source"], answer, truth, row["extra_info"])
                assert scored == {"score": expected, "acc": expected, "bad_row": 0}


def test_written_rows_are_read_back_as_the_same_tasks(suite, sandbox, tmp_path):
    write_rows(suite, sandbox.store, path := tmp_path / "rows.jsonl")
    read = read_suite(path, sandbox).tasks
    assert list(map(without_wording, read)) == list(map(without_wording, suite.tasks))


def test_rows_that_were_moved_find_their_databases_in_rewards_folder(suite, sandbox, tmp_path):
    write_rows(suite, sandbox.store, tmp_path / "old/rows.jsonl")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    row = json.loads((moved / "rows.jsonl").read_text().splitlines()[0])
    with Reward(moved / "databases", cache=tmp_path / "cache") as reward:
        assert reward.score_many([row | {"completion": BIG}])[0].correct


def test_another_database_of_the_same_name_is_not_written_over(suite, sandbox, tmp_path):
    (tmp_path / "databases").mkdir()
    (mine := tmp_path / "databases/har_bour.sqlite").write_text("mine")
    with pytest.raises(InputError, match="is another database"):
        write_rows(suite, sandbox.store, tmp_path / "rows.jsonl")
    assert mine.read_text() == "mine" and not (tmp_path / "rows.jsonl").exists()


def test_ehrsqls_rows_mean_what_its_script_makes_of_them(tmp_path):
    gold = "select strftime('%y', current_time), count(*) from boat"
    row = {"db_id": SCRIPT, "query": gold, "is_impossible": False}
    answers = [gold, "SELECT '2105', count(*) FROM boat", "SELECT NULL, count(*) FROM boat"]
    with Reward(cache=tmp_path) as reward:
        results = reward.score_many(row | {"completion": answer} for answer in answers)
    assert [result.correct for result in results] == [True, True, False]


@needs_postgres
@pytest.mark.slow
def test_a_row_keeps_its_dialect(sandbox, tmp_path):
    database = add_script(sandbox, SCRIPT, name="harbour", dialect="postgres")
    gold = "SELECT name::text FROM boat WHERE crew > 5"
    task = TaskSpec(id="a", question="Which?", database=database, golds=(gold,), exact_gold=False)
    write_rows(SuiteSpec(name="Port", tasks=(task,)), sandbox.store, tmp_path / "rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text())
    assert "PostgreSQL" in row["prompt"][0]["content"]
    with Reward(cache=tmp_path / "cache") as reward:
        assert reward.score_many([row | {"completion": gold}])[0].correct
