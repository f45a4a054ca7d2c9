"""Which standard a task gets from each kind of file."""

import json

import pytest

from referee.errors import InputError
from referee.formats import read_suite
from tests.referee.formats.conftest import WRITERS

GOLD = "SELECT name FROM boat"
ROW = {"question": "Boats?", "gold_sql": GOLD, "database": "harbour"}


def standards(path, sandbox, **options):
    return [task.exact_gold for task in read_suite(path, sandbox, **options).tasks]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_rows_own_value_wins_and_a_write_is_always_exact(folder, sandbox, suffix):
    read, write = ROW | {"kind": "read"}, ROW | {"kind": "write", "gold_sql": "DELETE FROM boat"}
    rows = [read | {"exact_gold": own} for own in (None, True, False)]
    path = folder / f"tasks{suffix}"
    path.write_bytes(WRITERS[suffix]([*rows, write | {"exact_gold": False}]))
    assert standards(path, sandbox) == [False, True, False, True]
    assert standards(path, sandbox, exact_golds=True) == [True, True, False, True]


@pytest.mark.parametrize("key", ["query", "SQL"])
def test_a_benchmark_is_held_to_its_questions(folder, sandbox, key):
    row = {"db_id": "harbour", "question": "Boats?", key: GOLD}
    (path := folder / "dev.json").write_text(json.dumps([row, row | {"exact_gold": True}]))
    assert standards(path, sandbox) == [False, True]
    assert standards(path, sandbox, exact_golds=True) == [True, True]


def test_a_suite_file_is_exact_unless_a_task_says_otherwise(folder, sandbox):
    tasks = [ROW | {"id": "a"}, ROW | {"id": "b", "exact_gold": False}]
    suite = {"official": "bird", "databases": {"harbour": {"file": "harbour.sql"}}, "tasks": tasks}
    (folder / "suite.yaml").write_text(json.dumps(suite))
    assert standards(folder, sandbox) == [True, False]


def test_a_misspelt_heading_is_refused_and_a_curators_own_is_not(folder, sandbox):
    path = folder / "tasks.csv"
    path.write_bytes(WRITERS[".csv"]([ROW | {"alt_gold": GOLD}]))
    assert standards(path, sandbox) == [False]
    path.write_bytes(WRITERS[".csv"]([ROW | {"exact_golds": "yes"}]))
    with pytest.raises(InputError, match="Did you mean exact_gold"):
        read_suite(path, sandbox)
