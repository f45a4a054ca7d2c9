import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from testbed.processes import CHECKOUT
from tests.evaluation.conftest import (
    BIG_CREWS,
    BOATS,
    COUNT,
    FLAWED,
    GOLDS,
    TOWNS,
    make_database,
    write,
)
from tests.referee.formats.test_spider2 import FILES as SPIDER2
from tests.referee.harness import BIG_CREWS as BIG_BOATS


def test_our_verdict_stands_beside_both_of_spiders_figures(evaluate, benchmark):
    done = evaluate(write("flawed.json", FLAWED), "--benchmark", benchmark, "--json")
    [result] = json.loads(done.stdout)
    assert (result["file"], result["tasks"], result["solved"]) == ("flawed.json", 3, 1)
    assert result["metrics"] == {"spider_ex": 1, "spider_ex_keep_distinct": pytest.approx(2 / 3)}
    assert (result["ci_low"], result["ci_high"]) == pytest.approx((0.0615, 0.7923), abs=1e-4)
    assert result["by_database"]["harbour"]["metrics"] == result["metrics"]
    assert list(result["by_difficulty"]) == ["medium"]
    assert "Skipped question 3: gold_sql fails: no such column: tonnage" in done.stderr


def test_spiders_test_suite_is_used_where_it_stands_beside_the_database(evaluate, benchmark):
    other = BOATS + "INSERT INTO boat VALUES ('Auk', 'Cork', 4);"
    make_database(benchmark / "database/harbour/harbour_1.sqlite", other)
    done = evaluate(write("flawed.json", FLAWED), "--benchmark", benchmark, "--json")
    metrics = json.loads(done.stdout)[0]["metrics"]
    assert (metrics["spider_ex"], metrics["spider_test_suite"]) == (1, pytest.approx(2 / 3))


def test_another_data_set_gets_birds_figures_too_and_columns_reach_both_files(evaluate, benchmark):
    rows = [{"db": "harbour", "ask": q, "truth": sql} for q, sql in GOLDS.items()][:3]
    answers = [{"ask": q, "mine": sql} for q, sql in zip(GOLDS, FLAWED[:3], strict=False)]
    answers[2]["mine"] = "SELECT name FROM boat WHERE crew > 5"
    columns = [f"--column={choice}" for choice in ("question=ask", "gold_sql=truth", "sql=mine")]
    files = write("a.json", answers[::-1]), "--benchmark", write("port/other.json", rows)
    metrics = json.loads(evaluate(*files, *columns, "--column=database=db", "--json").stdout)[0][
        "metrics"
    ]
    # The third has half of each row: precision 1, recall 1/2.
    assert (metrics["bird_ex"], metrics["bird_soft_f1"]) == pytest.approx((2 / 3, (2 + 2 / 3) / 3))


def test_answers_with_only_a_question_id_are_graded_in_any_order(evaluate, benchmark):
    rows = [
        {"question_id": id, "db_id": "harbour", "question": question, "SQL": sql}
        for id, (question, sql) in zip((1471, 0, 12), GOLDS.items(), strict=False)
    ]
    answers = [{"question_id": row["question_id"], "pred": row["SQL"]} for row in rows[::-1]]
    done = evaluate(
        write("a.json", answers), "--benchmark", write("port/mini.json", rows), "--json"
    )
    assert json.loads(done.stdout)[0]["solved"] == 3


def test_samples_give_pass_at_k_and_a_majority_vote(evaluate, benchmark):
    samples = {
        "0": ["SELECT 7", COUNT, "SELECT count(name) FROM boat"],
        "1": ["SELECT nothing", "SELECT nothing", TOWNS],
        "2": [BIG_CREWS, "SELECT 1", "SELECT 1.0"],
    }
    replies = {id: [f"```sql\n{sql}\n```" for sql in given] for id, given in samples.items()}
    done = evaluate(write("a.json", replies), "--benchmark", benchmark, "--replies", "--json")
    [result] = json.loads(done.stdout)
    assert (result["samples"], result["solved"]) == (3, pytest.approx(4 / 3))
    figures = [result["metrics"][name] for name in ("pass@1", "pass@2", "pass@3", "majority")]
    assert figures == pytest.approx([4 / 9, (1 + 2 / 3 + 2 / 3) / 3, 1, 2 / 3])


@pytest.fixture
def two_files(benchmark):
    names = write("gold_1.json", [COUNT, TOWNS, BIG_CREWS, ""]), write("=a|b&c.json", FLAWED)
    return *names, "--benchmark", benchmark


@pytest.mark.parametrize(
    ("style", "cells"),
    [
        ("text", ["=a|b&c", "1 of 3", "33.3%", "+66.7", "0.500"]),
        ("markdown", ["| gold_1 ", r"| =a\|b\&c", "Spider EX, DISTINCT removed |"]),
        ("latex", [r"gold\_1", r"b\&c", r"33.3\%", r"\toprule", "p & Significant"]),
    ],
)
def test_files_are_compared_in_each_style(evaluate, two_files, style, cells):
    printed = " ".join(evaluate(*two_files, "--table", style).stdout.split())
    assert [cell for cell in cells if cell not in printed] == []


def test_no_row_of_latex_begins_like_an_option_of_the_line_break(evaluate, benchmark):
    names = write("[a].json", FLAWED), write("*b.json", FLAWED)
    printed = evaluate(*names, "--benchmark", benchmark, "--table", "latex").stdout
    starts = {line.split()[0] for line in printed.splitlines() if line.endswith("\\\\")}
    assert starts == {"File", "{}[a]", "{}*b", "Difficulty", "medium", "Database", "harbour"}


def test_csv_is_one_table_and_holds_no_formula(evaluate, two_files):
    rows = list(csv.DictReader(io.StringIO(evaluate(*two_files, "--table", "csv").stdout)))
    assert [
        (row["file"], row["difficulty"], row["database"], row["solved"]) for row in rows[3:]
    ] == [
        ("'=a|b&c.json", "", "", "1"),
        ("'=a|b&c.json", "medium", "", "1"),
        ("'=a|b&c.json", "", "harbour", "1"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.json", "--benchmark", "port"], "b.json: No such file"),
        (["a.json", "--benchmark", "dock"], "dock: there is no such file"),
        (["port/dev.json", "--benchmark", "port"], "looks like a file of questions"),
        (["a.json", "--benchmark", "port", "--report", "a.json"], "ends in .html"),
        (["a.json", "--benchmark", "port", "--report", "no/a.html"], "a folder that exists"),
        (["a.json", "--benchmark", "port", "--split", "dev"], "no split 'dev'. It has test"),
        (["a.json", "--benchmark", "port", "--column", "sql"], "NAME=THEIRS"),
        (["a.json", "--benchmark", "port", "--column", "question=ask"], "no column 'ask'"),
    ],
)
def test_a_mistake_is_one_line(evaluate, benchmark, arguments, message):
    write("a.json", FLAWED)
    done = evaluate(*arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, message in line) == (1, "", True)


@pytest.mark.slow
def test_the_example_shows_two_answers_that_only_hidden_databases_catch(evaluate):
    suite = CHECKOUT / "tasks_app/builtin/sql-query-env"
    done = evaluate(CHECKOUT / "examples/predictions.jsonl", "--benchmark", suite, "--json")
    [result] = json.loads(done.stdout)
    assert (result["solved"], result["metrics"]["bird_ex"]) == (9, pytest.approx(11 / 13))


def test_spider2_takes_a_folder_of_answers_and_says_which_tasks_have_no_gold(evaluate, benchmark):
    answers = {
        "bq001": "SELECT 1",
        "local001": "```sql\nSELECT 'Puffin+Petrel'\n```",
        "local002": "SELECT 7",
        "local003": BIG_BOATS,
    }
    files = {f"lite/{name}": text for name, text in SPIDER2.items()}
    for name, text in (files | {f"mine/{id}.sql": sql for id, sql in answers.items()}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    records = write("a.json", [{"instance_id": id, "sql": sql} for id, sql in answers.items()])
    done = evaluate("mine", records, "--benchmark", "lite", "--json", "--report", "a.html")
    folder, file = json.loads(done.stdout)
    assert (folder["tasks"], folder["solved"], folder["without_gold"]) == (4, 1, 2), "one is listed"
    assert (folder["metrics"], file["metrics"]) == ({"spider2_ex": 0.5}, {"spider2_ex": 0.25})
    footnote = "2 of the 4 tasks have an expected result and no gold"
    assert footnote in Path("a.html").read_text()
    assert footnote in evaluate("mine", "--benchmark", "lite").stdout


def test_writes_get_our_verdict_and_a_vote_on_their_changes(evaluate, benchmark):
    gold = "DELETE FROM boat WHERE crew > 5"
    task = {"question": "Drop crews of over 5.", "gold_sql": gold, "kind": "write", "db": "harbour"}
    replies = ["DELETE FROM boat", f"`{gold}`\nCheck:\n{COUNT}", "DELETE FROM boat WHERE 5 < crew"]
    files = write("a.json", {"0": replies}), "--benchmark", write("port/writes.json", [task])
    [result] = json.loads(evaluate(*files, "--replies", "--json", "--report", "a.html").stdout)
    assert result["metrics"] == pytest.approx(
        {"pass@1": 2 / 3, "pass@2": 1, "pass@3": 1, "majority": 1}
    )
    assert "Counterexample" in Path("a.html").read_text()


def test_django_is_never_imported():
    code = "import sys, sqlarena.evaluation.cli; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
