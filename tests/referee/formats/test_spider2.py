import io
import json

import pytest

from referee.errors import InputError
from referee.formats import read_suite, write_sheet, write_suite
from referee.tasks.building import build_task
from referee.types import Query
from tests.referee.harness import BIG_CREWS, HARBOUR

QUESTIONS = [
    ("bq001", None),
    ("local001", "crews.md"),
    *((f"local00{number}", None) for number in (2, 3, 4, 5)),
]
RULES = [
    {"instance_id": "local001", "condition_cols": [[1, 2], [0]], "ignore_order": True},
    {"instance_id": "local002", "condition_cols": [], "ignore_order": False},
    {"instance_id": "local003", "condition_cols": [], "ignore_order": True},
]
FILES = {
    "resource/databases/spider2-localdb/harbour.sql": HARBOUR,
    "resource/documents/crews.md": "A big crew has over five hands.",
    "evaluation_suite/gold/spider2lite_eval.jsonl": "\n".join(map(json.dumps, RULES)),
    "evaluation_suite/gold/exec_result/local001_a.csv": "id,n,x\n2,Puffin,2.67\n3,Petrel,2.33\n",
    "evaluation_suite/gold/exec_result/local001_b.csv": "both\nPuffin+Petrel\n",
    "evaluation_suite/gold/sql/local001.sql": BIG_CREWS,
    "evaluation_suite/gold/exec_result/local002.csv": 'crew\n1\n3\n""\n8\n',
    "evaluation_suite/gold/exec_result/local003_a.csv": "name\nPuffin\nPetrel\n",
    "evaluation_suite/gold/sql/local003.sql": BIG_CREWS,
    "evaluation_suite/gold/sql/local004.sql": BIG_CREWS,
    "spider2-lite.jsonl": "\n".join(
        json.dumps({"instance_id": id, "db": "harbour", "question": id, "external_knowledge": doc})
        for id, doc in QUESTIONS
    ),
}


@pytest.fixture(scope="module")
def suite(bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spider2-lite")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return read_suite(folder, bench.sandbox)


@pytest.fixture(scope="module")
def built(bench, suite):
    return {task.id: build_task(task, bench.sandbox) for task in suite.tasks}


def test_the_sqlite_tasks_are_read_and_the_others_skipped(suite):
    assert (suite.name, suite.official) == ("Spider 2.0 lite", "spider2")
    assert [(t.id, len(t.golds), len(t.expected_results)) for t in suite.tasks] == [
        ("local001", 0, 2),
        ("local002", 0, 1),
        ("local003", 1, 1),
        ("local004", 1, 0),
    ]
    assert suite.tasks[0].hint == "A big crew has over five hands."
    [cloud, unanswered] = suite.skipped
    assert (cloud.id, "not on SQLite" in cloud.reason) == ("bq001", True)
    assert (unanswered.id, "no gold query" in unanswered.reason) == ("local005", True)


def test_only_a_task_with_a_gold_is_tested_on_other_data(built):
    assert (built["local001"].hidden, built["local001"].strength) == ((), 0)
    assert "no hidden database" in built["local001"].warnings[0].message
    assert built["local003"].strength > 0


JOINED_NAMES = "SELECT group_concat(name, '+' ORDER BY name DESC), 1 FROM boat WHERE crew > 5"


@pytest.mark.parametrize(
    ("id", "sql", "verdict", "official"),
    [
        ("local001", "SELECT crew / 3.0, port, name FROM boat WHERE crew > 5", "correct", True),
        ("local001", "SELECT 'Puffin+Petrel', 1 FROM port LIMIT 1", "wrong", True),
        ("local001", JOINED_NAMES, "correct", True),
        ("local001", "SELECT name, round(crew / 3.0, 1) FROM boat WHERE crew > 5", "wrong", False),
        ("local001", "SELECT name, (15 - crew) / 3.0 FROM boat WHERE crew > 5", "wrong", True),
        ("local001", BIG_CREWS, "wrong", False),
        ("local001", "SELECT name, crew FROM boat WHERE 0", "wrong", False),
        ("local002", "SELECT nullif(crew, 7) || '' FROM boat ORDER BY crew", "correct", True),
        ("local002", "SELECT nullif(crew, 7) FROM boat ORDER BY crew DESC", "wrong", False),
        ("local003", BIG_CREWS, "correct", True),
        ("local003", "VALUES ('Petrel'), ('Puffin')", "wrong", True),
        ("local004", "SELECT id, name FROM boat WHERE crew > 5", "wrong", True),
    ],
)
def test_verdicts_beside_the_benchmarks_own(bench, built, id, sql, verdict, official):
    [graded] = bench.sandbox.grade([Query.of(built[id].key, sql)])
    assert (graded.verdict, graded.official) == (verdict, official)


def test_a_difference_is_shown_but_no_counterexample_is_made(bench, built):
    sql = "SELECT name, crew / 3.0 FROM boat WHERE crew > 7"
    found = bench.sandbox.difference(built["local001"].key, sql)
    assert (found.summary, found.gold_marks) == ("The answer lacks 1 row of the gold's.", (0,))
    with pytest.raises(InputError, match="no gold query"):
        bench.sandbox.counterexample(built["local001"].key, sql)


@pytest.mark.parametrize("format", ["yaml", "csv", "jsonl"])
def test_expected_results_survive_an_export(bench, suite, tmp_path, format):
    if format == "yaml":
        write_suite(suite, bench.sandbox.store, tmp_path)
        again = read_suite(tmp_path, bench.sandbox)
    else:
        write_sheet(suite, text := io.StringIO(), format=format)
        (path := tmp_path / f"tasks.{format}").write_text(text.getvalue(), newline="")
        again = read_suite(path, bench.sandbox, database=suite.tasks[0].database)
    assert again.tasks == suite.tasks


def test_the_question_file_alone_names_what_is_missing(bench, tmp_path):
    (tmp_path / "lite.jsonl").write_text(FILES["spider2-lite.jsonl"])
    with pytest.raises(InputError, match="evaluation_suite/gold, which is not beside"):
        read_suite(tmp_path / "lite.jsonl", bench.sandbox)
