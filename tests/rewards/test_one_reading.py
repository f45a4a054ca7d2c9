"""`Reward` and the reader of files make the same task of the same row."""

import json
from datetime import datetime

import pytest
from msgspec.structs import replace

from referee.errors import InputError
from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.hashing import without_wording
from sqlarena.rewards import Reward
from sqlarena.rewards.rows import read_row
from tests.postgres import needs_postgres

BIG = "SELECT name FROM boat WHERE crew > 5"
ROW = {"db_name": "harbour", "question": "Which boats are big?", "gold_query": BIG}
PACKED = json.dumps(
    {
        "options": {"decimals": 2, "duplicates": "ignore"},
        "invariants": ["SELECT * FROM boat WHERE crew = 6"],
        "hidden_databases": ["other"],
    }
)


def script(crew):
    return f"CREATE TABLE boat(name TEXT, crew INT); INSERT INTO boat VALUES ('Tern', {crew});"


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox(Store(tmp_path_factory.mktemp("store"))) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("databases")
    files = [
        *("harbour.sql", "other.sql", "dev_databases/port/port.sql"),
        *("Spider-DK/database/harbour.sql", "spider/database/harbour.sql"),
        *("bird/dev/dev_databases/harbour.sql", "bird/train/train_databases/harbour.sql"),
    ]
    for crew, name in enumerate(files, 10):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(script(crew))
    return folder


@pytest.fixture(scope="module")
def reward(folder, tmp_path_factory):
    with Reward(folder, cache=tmp_path_factory.mktemp("cache")) as reward:
        yield reward


def from_reward(reward, row):
    task, rows = read_row({**row, "completion": ""}, {}).task, reward._grader
    return rows._tasks(rows.graders.current(), [task])[task]


@pytest.fixture
def both(reward, folder, sandbox, tmp_path):
    def both(**columns):
        (path := tmp_path / "rows.jsonl").write_text(json.dumps(row := ROW | columns))
        [read] = read_suite(path, sandbox, database=folder).tasks
        given = from_reward(reward, row)
        assert replace(without_wording(given), question=given.question, hint=given.hint) == replace(
            without_wording(read), question=read.question, hint=read.hint
        )
        return read

    return both


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"kind": " Write", "gold_query": "DELETE FROM boat"},
            {"kind": "write", "exact_gold": True},
        ),
        ({"kind": "lookup"}, {"kind": "read", "exact_gold": False}),
        ({"exact_gold": "Yes"}, {"exact_gold": True}),
        ({"exact_gold": "1.0", "ordered": "no"}, {"exact_gold": True, "ordered": False}),
        ({"Column Order": True, "decimals": "3"}, {"column_order": True, "decimals": 3}),
        ({"duplicates": "Ignore", "timeout_s": "2,5"}, {"duplicates": "ignore", "timeout_s": 2.5}),
        ({"clock": "2030-05-06 09:30 UTC"}, {"clock": "2030-05-06T09:30:00Z"}),
        ({"ordered": None, "decimals": ""}, {"ordered": None, "decimals": None}),
        ({"gold_query": f"{BIG};{BIG}0"}, {"golds": (BIG, f"{BIG}0")}),
        ({"gold_query": json.dumps([BIG, f"{BIG}0"])}, {"golds": (BIG, f"{BIG}0")}),
        ({"external_knowledge": ["Big: over 5.", 7, "Ask."]}, {"hint": "Big: over 5.\nAsk."}),
        ({"task_options": PACKED, "decimals": 4}, {"decimals": 4, "duplicates": "ignore"}),
        ({"task_options": PACKED, "decimals": None}, {"decimals": 2}),
        ({"extra_info": {"task_options": PACKED}}, {"decimals": 2}),
    ],
)
def test_a_rows_columns_mean_the_same(both, columns, expected):
    task = both(**columns)
    assert {name: getattr(task, name) for name in expected} == expected


def test_a_written_row_keeps_its_invariants_and_hidden_databases(both):
    task = both(task_options=PACKED)
    assert task.database.invariants == ("SELECT * FROM boat WHERE crew = 6",)
    assert [database.name for database in task.hidden_databases] == ["other"]


@pytest.mark.parametrize(
    ("columns", "crew"),
    [
        ({}, 10),
        ({"db_name": "port"}, 12),
        ({"data": "spider"}, 14),
        ({"data": {"own": 1}, "data_source": "bird"}, 16),
        ({"db_name": "absent", "sql_context": script(3)}, 3),
    ],
)
def test_a_rows_database_is_the_same(both, sandbox, columns, crew):
    shown = sandbox.preview(both(**columns).database.sha256, "SELECT crew FROM boat")
    assert [list(row) for row in shown.rows] == [[crew]]


@needs_postgres
@pytest.mark.slow
def test_a_written_row_keeps_its_dialect(both):
    packed = json.dumps({"options": {"dialect": "postgres"}})
    assert both(task_options=packed).database.dialect == "postgres"


@pytest.mark.parametrize(
    "packed",
    [
        "{",
        '{"options": {"id": "other"}}',
        '{"options": {"dialect": "oracle"}}',
        '{"invariants": ["SELECT \\u0000"]}',
    ],
)
def test_both_refuse_bad_task_options(reward, both, packed):
    with pytest.raises(InputError, match="task_options are not valid"):
        both(task_options=packed)
    with pytest.raises(InputError, match="task_options are not valid"):
        from_reward(reward, ROW | {"task_options": packed})


def test_a_clock_may_have_become_a_timestamp(reward):
    task = from_reward(reward, ROW | {"clock": datetime(2030, 5, 6)})
    assert task.clock == "2030-05-06T00:00:00Z"


def test_a_list_is_no_number(reward):
    with pytest.raises(InputError, match="decimals must be a number"):
        from_reward(reward, ROW | {"decimals": [2]})


def test_a_column_of_ones_own_can_be_left_out(folder, tmp_path):
    row = ROW | {"ordered": "2021-03-04", "completion": BIG}
    with Reward(folder, cache=tmp_path) as reward, pytest.raises(InputError, match="'ordered': ''"):
        reward.score_many([row])
    with Reward(folder, cache=tmp_path, columns={"ordered": ""}) as reward:
        assert reward.score_many([row])[0].correct
