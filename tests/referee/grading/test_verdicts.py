"""When an answer's result is the gold's."""

import pytest

PORTS = "SELECT port FROM boat"
RANKED = "SELECT name FROM boat ORDER BY crew DESC"


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("SELECT name, crew FROM boat", "SELECT crew AS name, name AS crew FROM boat"),
        ("SELECT id, id, name FROM boat", "SELECT id, name, id FROM boat ORDER BY 2"),
        (PORTS, f"{PORTS} ORDER BY port DESC"),
        (f"SELECT * FROM ({RANKED})", "SELECT name FROM boat ORDER BY crew"),
        ("SELECT rank() OVER (ORDER BY id) FROM boat", "SELECT id FROM boat ORDER BY id DESC"),
        (f"{PORTS} WHERE name != ' ORDER BY ' -- ORDER BY", f"{PORTS} ORDER BY id DESC"),
        ("SELECT 1", "SELECT 1.0"),
        ("SELECT 0.1 + 0.2 + 0.3", "SELECT 0.3 + 0.2 + 0.1"),
        ("SELECT 1e15", "SELECT 1e15 + 1000"),
        ("SELECT 0", "SELECT 1e-10"),
        ("SELECT 1e999, NULL, x'00'", "SELECT x'00', 2e999, NULL"),
        ("VALUES (0.3, 'a'), (0.1 + 0.2, 'b')", "VALUES ('b', 0.3), ('a', 0.1 + 0.2)"),
        ("SELECT CAST(x'5a6feb' AS TEXT)", "SELECT 'Zo' || CAST(x'eb' AS TEXT)"),
    ],
)
def test_form_does_not_matter(bench, gold, answer):
    assert bench.verdict(answer, gold) == "correct"


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("SELECT DISTINCT port FROM boat", PORTS),
        (PORTS, "SELECT DISTINCT port FROM boat"),
        (PORTS, f"{PORTS} UNION ALL {PORTS}"),
        ("VALUES (1), (1), (2)", "VALUES (1), (2), (2)"),
        (RANKED, "SELECT name FROM boat ORDER BY crew"),
        ("SELECT id, crew FROM boat", "SELECT min(id, crew), max(id, crew) FROM boat"),
        ("VALUES (1, 'a'), (2, 'b')", "VALUES (1, 'b'), (2, 'a')"),
        ("SELECT id, id, crew FROM boat", "SELECT id, crew, crew FROM boat"),
        (PORTS, "SELECT port, port FROM boat"),
        ("SELECT id, port FROM boat", PORTS),
        (f"{PORTS} WHERE 0", "SELECT id, port FROM boat WHERE 0"),
        ("SELECT 1", "SELECT '01'"),
        ("SELECT 1.5", "SELECT '1,5'"),
        ("SELECT 'a'", "SELECT 'A'"),
        ("SELECT 'a'", "SELECT 'a '"),
        ("SELECT 'a'", "SELECT x'61'"),
        ("SELECT NULL", "SELECT 0"),
        ("SELECT NULL", "SELECT ''"),
        ("SELECT 1.0", "SELECT 1.00000001"),
        ("SELECT 1e999", "SELECT 1e308"),
        ("SELECT 9007199254740993", "SELECT 9007199254740992"),
        ("VALUES (10000000000), (0.5)", "VALUES (10000000001), (0.5)"),
        ("SELECT CAST(x'5a6feb' AS TEXT)", "SELECT CAST(x'5a6fec' AS TEXT)"),
        ("SELECT CAST(x'5a6feb' AS TEXT)", "SELECT 'Zoë'"),
        ("SELECT 'a' || char(0) || 'b'", "SELECT 'a' || char(0) || 'c'"),
    ],
)
def test_content_does(bench, gold, answer):
    assert bench.verdict(answer, gold) == "wrong"


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        ("2.33", "7 / 3.0", "correct"),
        ("2.68", "2.675", "correct"),
        ("2.67", "2.675", "correct"),
        ("2", "2.004", "correct"),
        ("2.33", "2.34", "wrong"),
        ("2.33", "2.3351", "wrong"),
    ],
)
def test_decimals_allow_half_a_unit(bench, gold, answer, verdict):
    assert bench.verdict(f"SELECT {answer}", f"SELECT {gold}", decimals=2) == verdict


def test_a_task_can_insist_on_the_order_of_columns(bench):
    gold = "SELECT name, crew FROM boat"
    assert bench.verdict("SELECT crew, name FROM boat", gold, column_order=True) == "wrong"
    assert bench.verdict(f"{gold} ORDER BY name", gold, column_order=True) == "correct"


def test_a_task_can_overrule_whether_order_matters(bench):
    assert bench.verdict("SELECT name FROM boat", RANKED, ordered=False) == "correct"
    assert bench.verdict("VALUES (2), (1)", "VALUES (1), (2)", ordered=True) == "wrong"


def test_a_gold_that_reads_the_clock_is_graded_at_the_tasks_time(bench):
    loans = "CREATE TABLE loan(day); INSERT INTO loan VALUES ('2020-05-01'), ('2020-05-28')"
    recent = "SELECT day FROM loan WHERE day > date('now', '-{} days')"
    task = {"gold": recent.format(7), "script": loans, "clock": "2020-06-01"}
    assert bench.verdict(recent.format(8), **task) == "correct"
    assert bench.verdict(recent.format(60), **task) == "wrong"
