"""Grading over all of a task's databases."""

import pytest
from msgspec.structs import replace

from referee.answer_key import databases_of
from referee.errors import InputError
from referee.types import Graded, Intent, Query, Shown, Ungraded, Verdict
from tests.referee.harness import BIG_CREWS, COUNT_UP, ENDLESS, HARBOUR, SLOW_MATCH

EDGE = "INSERT INTO boat VALUES (1, 'MARKER', 'Vigo', 5), (2, 'Shag', 'Vigo', 6)"
OTHER = "INSERT INTO boat VALUES (1, 'Tystie', 'Brest', 9), (2, 'Smew', 'Brest', 2)"


def only_on_hidden_data(expression):
    return f"{BIG_CREWS} AND CASE WHEN name = 'Shag' THEN {expression} ELSE 1 END"


def test_an_answer_must_hold_on_every_database(bench):
    answer = "SELECT name FROM boat WHERE crew >= 5"
    assert bench.verdict(answer, hidden=[OTHER]) == "correct"
    assert bench.verdict(answer, hidden=[OTHER, EDGE]) == "wrong"
    assert bench.verdict("SELECT name FROM boat WHERE crew >= 6", hidden=[OTHER, EDGE]) == "correct"


@pytest.mark.parametrize(
    "mishap",
    [
        "json_extract('{}', (SELECT min(name) FROM boat))",
        "length(zeroblob(crew * 1000000))",
        f"({ENDLESS})",
        SLOW_MATCH.replace("900000", "900000 + crew"),
    ],
    ids=["error", "overflow", "timeout", "kill"],
)
def test_any_failure_on_hidden_data_looks_like_a_plain_mismatch(bench, mishap):
    task = {"hidden": [OTHER, EDGE], "timeout_s": 0.1}
    mismatch = bench.grade(only_on_hidden_data("0"), **task)
    graded = bench.grade(only_on_hidden_data(mishap), **task)
    assert (graded.verdict, graded.fit.matches) == ("wrong", True)
    assert replace(graded, cpu_ms=0) == replace(mismatch, cpu_ms=0)
    assert graded.cpu_ms < 100


def test_running_out_of_a_quick_budget_on_hidden_data_is_no_verdict(bench):
    query = Query.of(bench.key(hidden=[EDGE]), only_on_hidden_data(f"({ENDLESS})"))
    assert bench.sandbox.grade_within([query], budget_s=0.01, max_overruns=1) == [
        Ungraded.NEEDS_MORE_TIME
    ]


def test_grading_stops_at_the_first_disagreement(bench):
    never_opened = f"{OTHER}, (3, 'Scaup', 'Vigo', 1)"
    key = bench.key(hidden=[EDGE, never_opened])
    store = bench.sandbox.store
    store.path(databases_of(store, key)[2]).unlink()
    assert bench.sandbox.grade([Query.of(key, only_on_hidden_data("0"))])[0].verdict == "wrong"


def test_an_answer_must_match_the_same_gold_everywhere(bench):
    task = {"gold": ("SELECT min(crew) FROM boat", "SELECT max(crew) FROM boat"), "hidden": [OTHER]}
    assert bench.verdict("SELECT min(crew + 0) FROM boat", **task) == "correct"
    assert bench.verdict("SELECT max(crew + 0) FROM boat", **task) == "correct"
    assert (
        bench.verdict("SELECT iif(count(*) = 4, min(crew), max(crew)) FROM boat", **task) == "wrong"
    )


def test_partial_credit_comes_from_the_closest_gold(bench):
    golds = ("SELECT id, port FROM boat", "SELECT name FROM boat")
    fit = bench.grade(BIG_CREWS, golds).fit
    assert (fit.gold_columns, fit.gold_rows, fit.shared_rows) == (1, 4, 2)


def test_a_curator_sees_the_first_database_that_differs(bench):
    key = bench.key(hidden=[OTHER, EDGE])
    found = bench.sandbox.difference(key, "SELECT name FROM boat WHERE crew >= 5 ORDER BY id")
    assert (found.index, found.database) == (2, databases_of(bench.sandbox.store, key)[2])
    assert (found.gold.rows, found.answer.rows) == ((("Shag",),), (("MARKER",), ("Shag",)))
    assert bench.sandbox.difference(key, BIG_CREWS) is None
    assert "no such column" in bench.sandbox.difference(key, "SELECT x").answer.error


def test_a_curator_can_preview_any_query_within_the_limits(bench):
    digest = bench.database(HARBOUR).sha256
    assert bench.sandbox.preview(digest, "SELECT count(*) FROM boat").rows == ((4,),)
    assert "not allowed" in bench.sandbox.preview(digest, "DELETE FROM boat").error
    assert "rows" in bench.sandbox.preview(digest, f"{COUNT_UP} SELECT i FROM n").error


def test_the_same_task_gives_the_same_key_whatever_its_text_holds(bench):
    gold = "SELECT CAST(x'ff' AS TEXT), x'00', 1e999, random() FROM boat ORDER BY port LIMIT 1"
    key = bench.key(gold, hidden=[OTHER])
    assert bench.key(gold, hidden=[OTHER]) == key
    assert databases_of(bench.sandbox.store, key)[0] == bench.database(HARBOUR).sha256


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"gold": "SELECT crwe FROM boat"}, "gold_sql fails: no such column: crwe"),
        ({"gold": ENDLESS, "timeout_s": 0.01}, "time limit"),
        ({"gold": only_on_hidden_data("json('{')"), "hidden": [EDGE]}, "on hidden database 1"),
        ({"clock": "noon"}, "clock 'noon'"),
    ],
)
def test_a_task_that_cannot_be_solved_gets_no_key(bench, task, message):
    with pytest.raises(InputError, match=message):
        bench.key(**task)


@pytest.mark.parametrize("sql", ["SELECT name FROM sqlite_master", "PRAGMA table_info(boat)"])
def test_classifying_an_exploration_runs_it_as_a_step_would(bench, sql):
    classified, stepped = (bench.grade(sql, intent=i) for i in (Intent.CLASSIFY, Intent.STEP))
    assert (classified.verdict, classified.shown) == (None, stepped.shown)
    assert classified.shown.rows


@pytest.mark.parametrize("sql", [BIG_CREWS, ENDLESS, "SELEC", "", "SELECT '\ud800'"], ids=ascii)
def test_classifying_an_attempt_tells_nothing_of_it(bench, sql):
    assert bench.grade(sql, intent=Intent.CLASSIFY) == Graded(Verdict.WRONG, Shown())


def test_a_long_difference_gives_its_totals_and_shows_the_rows_that_differ(bench):
    gold = f"{COUNT_UP} SELECT i, -i FROM n LIMIT 200"
    answer = f"{COUNT_UP} SELECT -i, iif(i = 150, 0, i) FROM n LIMIT 201"
    found = bench.sandbox.difference(bench.key(gold), answer)
    assert (found.gold_total, found.answer_total, len(found.gold.rows)) == (200, 201, 50)
    assert [found.gold.rows[n] for n in found.gold_marks] == [(150, -150)]
    assert [found.answer.rows[n] for n in found.answer_marks] == [(-150, 0), (-201, 201)]
    assert (
        found.summary
        == "The answer lacks 1 row of the gold's and has 2 rows that the gold does not."
    )


def test_a_difference_in_order_marks_the_rows_out_of_place(bench):
    key = bench.key("SELECT id FROM boat ORDER BY id")
    found = bench.sandbox.difference(key, "VALUES (1), (3), (2), (4)")
    assert (found.gold_marks, found.answer_marks) == ((0, 1), (0, 1))
    assert "another order" in found.summary
