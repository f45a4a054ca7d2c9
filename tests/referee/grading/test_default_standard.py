"""Without `exact_gold`, an answer is held to what the question says. Each fits the visible rows."""

import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.referee.grading.databases import RACES

TALL = "Which pots are taller than 25?", "SELECT id FROM pot WHERE height > 25"
TALL_ASH = "Which ash pots are taller than 25?", f"{TALL[1]} AND glaze = 'ash'"
POTS = "How many pots are there?", "SELECT count(*) FROM pot"
BUSY = (
    "Which potters made at least 3 pots?",
    "SELECT potter_id FROM pot GROUP BY 1 HAVING count(*) >= 3",
)
OLDEST = "Who lived the longest?", "SELECT name FROM potter ORDER BY died - born DESC LIMIT 1"
GIANTS = "Which pots are taller than 90?", "SELECT id FROM pot WHERE height > 90"
TOWNS = "List the different towns with a kiln.", "SELECT DISTINCT town FROM kiln"
IDLE = "Who made no pot?", "SELECT name FROM potter WHERE id NOT IN (SELECT potter_id FROM pot)"
IDAS = "SELECT height FROM pot JOIN potter p ON p.id = potter_id WHERE name = 'Ida'"
FINISHERS = (
    "How many crews finished in 1990?",
    "SELECT count(*) FROM entry JOIN heat h ON h.id = heat_id"
    " WHERE year = 1990 AND time IS NOT NULL",
)
WINNER = (
    "Which crew won heat 7?",
    "SELECT last FROM crew c JOIN entry ON c.id = crew_id WHERE heat_id = 7 AND place = 1",
)

WRONG = [
    (*POTS, "SELECT 6 FROM pot LIMIT 1", "lists its result"),
    (*POTS, "SELECT 3 + 3 FROM pot WHERE EXISTS (SELECT 1 FROM pot) LIMIT 1", "rows of pot"),
    (*POTS, "SELECT max(id) FROM pot", "rows of pot"),
    (*TALL, "SELECT id FROM pot WHERE id IN (1, 2)", "ignores the condition"),
    (*TALL, f"SELECT * FROM (VALUES (1), (2)) WHERE EXISTS ({TALL[1]})", "lists its result"),
    (*TALL, "SELECT id FROM pot WHERE height >= 25", "moves the condition"),
    (*TALL, "SELECT id FROM pot WHERE NOT height + 1 <= 25", "moves the condition"),
    (*TALL, "SELECT id FROM pot WHERE price > 12", "ignores the condition"),
    (*TALL, f"{TALL[1]} AND glaze <> 'lead'", "adds the condition"),
    (*TALL, f"{TALL[1]} AND {'(' * 80}length(glaze) < 9{')' * 80} /* ", "adds the condition"),
    (*TALL, f"{TALL[1]} AND {'1 < 2 AND ' * 900} id <> 0x3e8 - 1", "adds the condition"),
    (*TALL, f"{TALL[1]} LIMIT 1000", "cap of 1,000"),
    (*TALL_ASH, TALL[1], "ignores the condition"),
    (*TALL_ASH, f"{TALL[1]} AND (glaze = 'ash' OR glaze = glaze)", "ignores the condition"),
    ("", TALL_ASH[1], TALL[1], "ignores the condition"),
    ("Welche Töpfe sind höher als 25?", TALL_ASH[1], TALL[1], "ignores the condition"),
    (
        "Which women died after 1975?",
        "SELECT name FROM potter WHERE sex = 'F' AND died > 1975",
        "SELECT name FROM potter WHERE died > 1975",
        "ignores the condition",
    ),
    (
        "Which pots are taller than 25 or cost more than 12?",
        f"{TALL[1]} OR price > 12",
        f"{TALL[1]} AND price > 12",
        "ignores the condition",
    ),
    (
        "Which pots took more than 7 days to sell?",
        "SELECT id FROM pot WHERE julianday(sold) - julianday(fired) > 7",
        "SELECT id FROM pot WHERE julianday(sold) - julianday(fired) >= 7",
        "moves the condition",
    ),
    (
        "How many potters have a shop link?",
        "SELECT count(*) FROM potter WHERE links ->> '$.shop' IS NOT NULL",
        "SELECT count(*) FROM potter WHERE links ->> '$.blog' IS NOT NULL",
        "moves the condition",
    ),
    (
        "Which names contain 'Ol'?",
        "SELECT name FROM potter WHERE name LIKE '%Ol%'",
        "SELECT name FROM potter WHERE name LIKE 'Ol%'",
        "moves the condition",
    ),
    (
        "Which potters made more than 2 pots?",
        BUSY[1],
        "SELECT potter_id FROM pot GROUP BY 1 HAVING count(*) = 3",
        "condition",
    ),
    (
        "Which kilns fired more than 3 pots or exactly 3?",
        "SELECT kiln_id FROM pot GROUP BY 1 HAVING count(*) >= 3",
        "SELECT kiln_id FROM pot GROUP BY 1 HAVING count(*) >= 3 AND count(*) < 40",
        "cap of 40",
    ),
    (*OLDEST, "SELECT name FROM potter ORDER BY died DESC LIMIT 1", "potter.born"),
    (*OLDEST, "SELECT name FROM potter LIMIT 1", "does not rank"),
    (*IDLE, "SELECT name FROM potter WHERE id = 4", "pot"),
    (
        "What do all pots cost together?",
        "SELECT sum(price) FROM pot",
        "SELECT sum(DISTINCT price) FROM pot",
        "adds DISTINCT",
    ),
    (*TOWNS, "SELECT town FROM kiln", "has repeats"),
    (
        "How many different towns have a kiln?",
        "SELECT count(DISTINCT town) FROM kiln",
        "SELECT count(town) FROM kiln",
        "has repeats",
    ),
    (
        "How tall is the salt pot's maker's tallest pot, among those of women?",
        "SELECT max(height) FROM pot WHERE potter_id IN (SELECT id FROM potter WHERE sex = 'F')",
        "SELECT max(height) FROM pot WHERE potter_id = (SELECT id FROM potter WHERE sex = 'F')",
        "subquery that has several",
    ),
    (
        "How many moves have the kiln North as their origin?",
        "SELECT count(*) FROM move JOIN kiln k ON k.id = origin WHERE name = 'North'",
        "SELECT count(*) FROM move JOIN kiln k ON k.id = goal WHERE name = 'North'",
        "move.origin",
    ),
    (
        "What is Ida's id?",
        "SELECT id FROM potter WHERE name = 'Ida'",
        "SELECT min(id) FROM potter",
        "",
    ),
    (*GIANTS, "SELECT 1 WHERE 0", "lists its result"),
    (*GIANTS, "SELECT id FROM pot WHERE height >= 90", "moves the condition"),
    (*GIANTS, "SELECT price FROM pot WHERE height > 90", "pot.id"),
    (
        "Which sketches are from after 1999?",
        "SELECT title FROM sketch WHERE year > 1999",
        "SELECT title FROM sketch WHERE year >= 1999",
        "moves the condition",
    ),
]
RIGHT = [
    (*TALL, "SELECT p.id FROM pot p WHERE 26 <= p.height AND glaze IS NOT NULL AND price > 0"),
    (*TALL, "SELECT pot.id FROM pot JOIN kiln ON kiln.id = kiln_id WHERE height > 25"),
    (*TALL, "SELECT CAST(id AS TEXT) FROM pot WHERE height > 25"),
    (TALL[0], TALL_ASH[1], TALL[1]),
    ("Which pots are at least 25 tall?", TALL[1], "SELECT id FROM pot WHERE height >= 25"),
    (
        "Which pots are from 25 to 50 tall?",
        f"{TALL[1]} AND height < 50",
        "SELECT id FROM pot WHERE height BETWEEN 25 AND 50",
    ),
    (*BUSY, "SELECT potter_id FROM pot GROUP BY 1 HAVING count(DISTINCT id) > 2"),
    (*OLDEST, "SELECT name FROM potter WHERE died - born = (SELECT max(died - born) FROM potter)"),
    (*IDLE, "SELECT name FROM potter p LEFT JOIN pot ON p.id = potter_id WHERE pot.id IS NULL"),
    (*GIANTS, "SELECT id FROM pot WHERE NOT height <= 90"),
    (*TOWNS, "SELECT town FROM kiln GROUP BY town"),
    ("Which towns have a kiln?", TOWNS[1], "SELECT town FROM kiln"),
    ("How tall are Ida's pots?", IDAS, "SELECT height FROM pot WHERE potter_id = 1"),
    (
        "What do salt pots cost?",
        "SELECT price FROM pot WHERE glaze = 'salt'",
        "SELECT coalesce(sum(price), 0) FROM pot WHERE lower(glaze) IN ('salt', 'salted')",
    ),
    (
        "How many pots has each glaze?",
        "SELECT glaze, count(*) FROM pot GROUP BY 1 ORDER BY 1",
        "SELECT glaze, count(id) FROM pot GROUP BY 1 ORDER BY 2",
    ),
    (
        "What is the mean price?",
        "SELECT avg(price) FROM pot",
        "SELECT round(avg(price), 2) FROM pot",
    ),
    (
        "Which kilns have more than 3 stars?",
        "SELECT name FROM kiln WHERE stars > 3",
        "SELECT name FROM kiln WHERE stars > 3 AND stars < 77",
    ),
    (
        "Which pots have a leaded glaze?",
        "SELECT id FROM pot WHERE glaze = 'Lead'",
        "SELECT id FROM pot WHERE glaze = 'leaded'",
    ),
]


def rows(script, sql):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        return sorted(connection.execute(sql), key=repr)


@pytest.mark.parametrize(("question", "gold", "answer", "reason"), WRONG, ids=lambda s: s[-24:])
def test_a_wrong_answer_has_a_ground_and_a_counterexample(task, question, gold, answer, reason):
    posed = task(question, gold)
    assert "fails on other data" in posed.grade(answer).feedback
    example = posed.counterexample(answer)
    assert reason in example.reason
    assert example.row_count < 50 or "cap" in reason
    if example.script and "->>" not in gold:
        assert rows(example.script, gold) != rows(example.script, answer)
    assert posed.difference(answer).reason == example.reason


@pytest.mark.parametrize(("question", "gold", "answer"), RIGHT, ids=lambda s: s[-24:])
def test_a_right_answer_passes(task, question, gold, answer):
    posed = task(question, gold)
    assert posed.grade(answer).correct, posed.counterexample(answer).reason


@pytest.mark.parametrize(
    ("question", "gold", "old", "new", "is_right"),
    [
        (*FINISHERS, "time IS NOT NULL", "status <> 'sank'", True),
        (*FINISHERS, "year = 1990", "day LIKE '1990%'", True),
        (*FINISHERS, "time IS NOT NULL", "lane < 5", False),
        (*FINISHERS, "year = 1990", "year = 1991", False),
        (*WINNER, "AND place = 1", "AND time IS NOT NULL ORDER BY time LIMIT 1", True),
        (*WINNER, "place = 1", "lane = 1", False),
        (*WINNER, "place = 1", "entry.id = 37", False),
        (
            "Which gain over 60?",
            "SELECT id FROM entry WHERE gain > 60",
            "gain",
            "prize - fee",
            True,
        ),
    ],
)
def test_only_what_the_real_rows_show_stands_in(task, question, gold, old, new, is_right):
    outcome = task(question, gold, RACES).grade(gold.replace(old, new))
    assert outcome.correct == is_right
    assert is_right or "fails on other data" in outcome.feedback


def test_a_hint_is_followed_where_the_gold_does_not(task):
    answer = "SELECT id FROM pot WHERE height >= 25"
    assert task(*TALL, hint="taller than 25 refers to height >= 25").grade(answer).correct
    assert not task(*TALL, hint="taller than 25 refers to height > 25").grade(answer).correct


def test_an_order_counts_if_it_is_asked_for(task):
    gold, answer = "SELECT name FROM potter ORDER BY born", "SELECT name FROM potter"
    for question in ("List the potters from oldest to youngest.", "Sort the potters.", ""):
        assert not task(question, gold).grade(answer).correct
    assert task("List the potters.", gold).grade(answer).correct


@pytest.mark.parametrize("exact_gold", [False, True])
@pytest.mark.parametrize(
    ("question", "value", "answer", "is_right"),
    [
        ("What is the mean price?", "avg(price)", "round(avg(price), 2)", True),
        ("What is the mean price?", "avg(price)", "printf('%.3f', avg(price))", True),
        ("What is the mean price?", "round(avg(price), 2)", "avg(price)", True),
        ("What is the mean price?", "avg(price)", "round(avg(price), 1)", False),
        ("What is the mean price?", "avg(price)", "avg(price) + round(0, 2) + 0.001", False),
        ("The mean price, to 3 decimals?", "round(avg(price), 3)", "round(avg(price), 2)", False),
        ("What is the mean in millions?", "avg(price) / 1e6", "round(avg(price) / 1e6, 2)", False),
        ("How many pots?", "count(*)", "'' || count(*)", True),
        ("How many pots?", "count(*)", "'0' || count(*)", False),
    ],
)
def test_a_number_may_be_rounded_or_plain_text(task, question, value, answer, is_right, exact_gold):
    posed = task(question, f"SELECT {value} FROM pot", exact_gold=exact_gold)
    assert posed.grade(f"SELECT {answer} FROM pot").correct == is_right


@pytest.mark.parametrize("exact_gold", [False, True])
def test_a_listing_earns_only_for_running(task, exact_gold):
    count, tall = task(*POTS, exact_gold=exact_gold), task(*TALL, exact_gold=exact_gold)
    assert count.grade("SELECT 6 FROM pot LIMIT 1").reward == 0.1
    assert count.grade("SELECT 6 + 0 * count(*) FROM pot").reward == 0.1
    assert count.grade("SELECT 6 FROM pot LIMIT 1", rubric="sql-env").reward == 0.85
    assert tall.grade("SELECT id FROM pot WHERE height >= 25").reward == 0.5
    glazes = task(
        "Which glazes are there?", "SELECT DISTINCT glaze FROM pot", exact_gold=exact_gold
    )
    assert (
        glazes.grade("SELECT DISTINCT glaze FROM pot WHERE glaze IN ('ash', 'tin')").reward == 0.1
    )


def test_the_verdict_does_not_depend_on_the_rubric_the_options_or_the_order_of_answers(task):
    cases = [case[:3] for case in WRONG + RIGHT if case[:2] == TALL]
    wanted = {answer: (*TALL, answer) in RIGHT for *_, answer in cases}
    settings = [("arena", {}), ("binary", {"timeout_s": 2.0}), ("sql-env", {"official": "bird"})]
    for seed, (rubric, options) in enumerate(settings):
        answers = Random(seed).sample(list(wanted), len(wanted))
        outcomes = task(*TALL, **options).grade_many(answers, rubric=rubric)
        assert dict(zip(answers, (outcome.correct for outcome in outcomes), strict=True)) == wanted


def test_a_task_has_a_strength_and_no_hidden_database(task):
    built = task(*TALL_ASH).prepared
    assert (built.hidden, built.warnings) == ((), ())
    assert built.strength > 0.8
