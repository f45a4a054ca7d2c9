"""A wrong answer's evidence is small, keeps the rules, and can be checked by anyone."""

import sqlite3
from contextlib import closing

import pytest

from tests.referee.hidden.harness import BIG_CREWS, SHOP

ODD = """
CREATE TABLE "a b"("k""ey" TEXT PRIMARY KEY, n REAL, twice AS (n * 2), pic BLOB) WITHOUT ROWID;
CREATE TABLE log(entry);
CREATE TRIGGER noted AFTER INSERT ON "a b" BEGIN INSERT INTO log VALUES (1); END;
CREATE VIEW heavy AS SELECT * FROM "a b" WHERE twice > 3 -- a comment
;
INSERT INTO "a b" VALUES ('it''s', 0.1, x'00ff'), ('café', 2.5, NULL), ('x', 7.25, x'01');
"""


def evidence(trial, answer):
    return trial.sandbox.counterexample(trial.built.key, answer)


def replayed(example, *queries):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(example.script)
        return [tuple(connection.execute(sql)) for sql in queries]


@pytest.mark.parametrize(
    "answer",
    [
        "SELECT name FROM boat WHERE crew > 10",
        "SELECT name FROM boat WHERE crew >= 5",
        f"{BIG_CREWS} AND name <> 'Okafor'",
        "SELECT name, crew FROM boat WHERE crew > 5",
    ],
    ids=["visible", "hidden", "searched", "columns"],
)
def test_the_script_shows_the_difference_in_a_row_or_two(lab, answer):
    example = evidence(lab(), answer)
    gold, offered, orphans = replayed(
        example, BIG_CREWS, answer, "SELECT 1 FROM boat WHERE port_id NOT IN (SELECT id FROM port)"
    )
    assert (gold, offered) == (example.gold.rows, example.answer.rows)
    assert gold != offered
    assert (example.row_count, orphans) == (2, ())
    assert [table.name for table in example.tables] == ["port", "boat"]


@pytest.mark.parametrize("answer", [f"{BIG_CREWS} AND id > 0", "SELEC", "DELETE FROM boat"])
def test_there_is_none_for_an_answer_that_is_right_or_does_not_run(lab, answer):
    assert evidence(lab(), answer) is None


def test_an_answer_that_fails_on_other_rows_shows_its_error(lab):
    example = evidence(lab(), f"{BIG_CREWS} AND iif(name = 'Okafor', json(name), 1)")
    assert "JSON" in example.answer.error
    assert "'Okafor'" in example.script


def test_a_database_that_the_search_built_has_no_digest(lab):
    trial = lab()
    found = trial.sandbox.difference(trial.built.key, f"{BIG_CREWS} AND name <> 'Okafor'")
    assert (found.index, found.database) == (len(trial.built.hidden) + 1, "")
    assert {found.gold.rows[n] for n in found.gold_marks} == {("Okafor",)}


def test_totals_and_invariants_still_hold(lab):
    gold = "SELECT max(total) FROM bill"
    rule = "SELECT 1 WHERE (SELECT count(*) FROM buyer) < 3"
    example = evidence(lab(gold, SHOP, invariants=[rule]), "SELECT min(total) FROM bill")
    added = "SELECT sum(price * units) FROM line WHERE bill_id = bill.id"
    assert replayed(example, rule, f"SELECT 1 FROM bill WHERE total IS NOT ({added})") == [(), ()]
    assert {table.name: len(table.rows) for table in example.tables} == {
        "buyer": 3,
        "bill": 2,
        "line": 2,
    }


def test_an_odd_schema_is_written_out_so_that_it_runs(lab):
    gold, answer = 'SELECT "k""ey", n FROM heavy', 'SELECT "k""ey", n FROM "a b"'
    example = evidence(lab(gold, ODD), answer)
    assert replayed(example, gold, answer, "SELECT * FROM log") == [(), example.answer.rows, ()]
    assert example.row_count == 1


def test_a_large_cap_is_shown_by_a_sentence_and_a_count(lab):
    example = evidence(lab(), f"{BIG_CREWS} LIMIT 1000")
    assert example.gold_total > example.answer_total == 1000
    assert example.summary == (
        f"The answer stops at 1,000 rows. On a larger database the gold has {example.gold_total:,}."
    )
    assert evidence(lab(), f"{BIG_CREWS} LIMIT 4").row_count in range(5, 11)
