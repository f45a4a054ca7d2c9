"""`eval` and `audit` on PostgreSQL's databases."""

import json
from pathlib import Path

import pytest

from sqlarena.console import run_command
from sqlarena.evaluation import audit
from tests.evaluation.conftest import write
from tests.postgres import needs_postgres

pytestmark = needs_postgres

SCRIPT = """
CREATE TABLE boat (name text NOT NULL, tons numeric(4, 2) NOT NULL);
INSERT INTO boat VALUES ('Tern'::text, 2.10), ('Skua', 7.30), ('Wren', 9);
"""
HEAVY = "SELECT name FROM boat WHERE tons > 5"
# A question, its gold and an answer. psycopg's Decimal('2.10') is not the float 2.1.
CASES = [
    ("How many boats are there?", "SELECT count(*) FROM boat", "SELECT count(name)::int FROM boat"),
    ("What do they weigh?", "SELECT tons FROM boat", "SELECT tons::float FROM boat"),
    ("Which weigh over 5 tons?", HEAVY, "SELECT name FROM boat WHERE name ~ '^[SW]'"),
    ("Which weigh more than 5 tons?", HEAVY, f"{HEAVY} AND true"),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("yard.sql").write_text(SCRIPT)
    write("answers.json", {str(n): answer for n, (_, _, answer) in enumerate(CASES)})


def questions(gold_key, database_key="db_id"):
    return [{database_key: "yard", "question": q, gold_key: gold} for q, gold, _ in CASES]


@pytest.mark.parametrize("records", [questions("SQL"), questions("gold_sql", "database")])
@pytest.mark.slow
def test_birds_figure_is_its_scripts_beside_our_verdict(evaluate, records):
    where = ("--benchmark", write("dev.json", records), "--dialect", "postgres")
    [result] = json.loads(evaluate("answers.json", *where, "--json", "--report", "r.html").stdout)
    assert (result["solved"], result["metrics"]["bird_ex"]) == (3, 0.75)
    assert result["failures"]["other_data"] == 1
    assert "CREATE TABLE" in Path("r.html").read_text()


def test_the_option_is_named_though_the_first_database_is_absent(evaluate):
    records = [{"db_id": "far", "question": "Why?", "SQL": "SELECT 1"}, *questions("SQL")]
    done = evaluate("answers.json", "--benchmark", write("dev.json", records))
    assert "--dialect postgres" in done.stderr


def test_an_audit_finds_a_gold_that_gives_nothing(cache, capsys):
    empty = {"db_id": "yard", "question": "Which is the tern?", "SQL": f"{HEAVY} AND name = 'tern'"}
    where = ["--benchmark", write("dev.json", [*questions("SQL"), empty]), "--dialect", "postgres"]
    run_command(audit, ["audit", *where, "--json", "--cache", str(cache), "--processes", "1"])
    assert [doubt["task_id"] for doubt in json.loads(capsys.readouterr().out)] == ["4"]
