import subprocess
import sys
from pathlib import Path

import pytest

import referee
from tests.referee.harness import BIG_CREWS, HARBOUR


@pytest.fixture
def harbour(tmp_path):
    path = tmp_path / "harbour.sql"
    path.write_text(HARBOUR)
    return path


def test_a_file_a_gold_and_an_answer_give_a_verdict(harbour):
    outcome = referee.grade(str(harbour), BIG_CREWS, "SELECT b.name FROM boat b WHERE 5 < b.crew")
    assert (outcome.verdict, outcome.correct, outcome.reward) == ("correct", True, 1)


def test_a_task_is_prepared_once_and_grades_many(harbour, tmp_path):
    hidden = tmp_path / "edge.sql"
    hidden.write_text("INSERT INTO boat VALUES (1, 'Shag', 'Vigo', 5)")
    off_by_one = "SELECT name FROM boat WHERE crew >= 5"
    with referee.Referee() as judge:
        task = judge.task(harbour, BIG_CREWS, hidden_databases=[hidden], official="bird")
        outcomes = task.grade_many([BIG_CREWS, off_by_one, "SELEC"], rubric="sql-env")
        assert task.difference(off_by_one).index > 0
    assert [(o.verdict, o.reward, o.official) for o in outcomes] == [
        ("correct", 1, True),
        ("wrong", 0.85, True),
        ("error", -0.05, False),
    ]


def test_bad_input_names_its_cause(harbour):
    with referee.Referee() as judge:
        with pytest.raises(referee.InputError, match=r"absent\.db: No such file"):
            judge.task(harbour.with_name("absent.db"), BIG_CREWS)
        with pytest.raises(referee.InputError, match="no such column: crwe"):
            judge.task(harbour, "SELECT crwe FROM boat")
        with pytest.raises(referee.InputError, match="spider, bird"):
            judge.task(harbour, BIG_CREWS, official="Spider")
        with pytest.raises(referee.InputError, match="timeout_s"):
            judge.task(harbour, BIG_CREWS, timeout_s=-1)
        with pytest.raises(referee.InputError, match="Choose from arena"):
            judge.task(harbour, BIG_CREWS).grade(BIG_CREWS, rubric="kind")


def test_grading_imports_neither_django_nor_a_sql_parser():
    program = "import sys, referee.api, referee.sandbox.__main__; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2])
    assert {b"apsw", b"django", b"sqlglot"} & set(loaded.split()) == {b"apsw"}


def test_the_wording_and_the_rule_for_repeats_are_options(harbour):
    gold, answer = "SELECT port FROM boat", "SELECT DISTINCT port FROM boat"
    with referee.Referee() as judge:
        task = judge.task(
            harbour, gold, question="Which ports?", hint="Of boats", duplicates="ignore"
        )
        assert task.grade(answer, rubric="binary").reward == 1
        assert isinstance(task.counterexample("SELECT 'Vigo'"), referee.Counterexample)
        with pytest.raises(referee.InputError, match="count, ignore"):
            judge.task(harbour, gold, duplicates="set")
