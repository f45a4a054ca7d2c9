"""When a hidden database may fail an answer for its repeated rows alone."""

import pytest

from referee.wording.cues import asks_for_distinct

CREWS = "SELECT DISTINCT crew FROM boat WHERE port_id > 1"
WITH_REPEATS = CREWS.replace("DISTINCT ", "")
SILENT = "What crews do boats outside Oban have?"
TWINS = "INSERT INTO boat (id, port_id, crew) VALUES (1, 2, 7), (2, 3, 7)"


def test_repeats_do_not_decide_where_the_question_is_silent(lab):
    for gold, answer in ((CREWS, WITH_REPEATS), (WITH_REPEATS, CREWS)):
        trial = lab(gold, question=SILENT, hidden=[TWINS])
        assert trial.accepts(answer)
        assert trial.catches(answer.replace("> 1", "IN (2, 3, 4) AND id < 7"))
        assert not any("DISTINCT" in survivor.kind for survivor in trial.built.survivors)


@pytest.mark.parametrize(
    "wording",
    [
        {},
        {"question": "What different crews do boats outside Oban have?"},
        {"question": SILENT, "hint": "Do not repeat a number."},
    ],
)
def test_they_decide_where_the_wording_speaks_of_them_or_there_is_none(lab, wording):
    assert lab(CREWS, **wording).catches(WITH_REPEATS)


def test_they_decide_where_the_visible_answer_has_some(lab):
    gold = "SELECT crew FROM boat WHERE port_id = 1"
    once_but_for_two = f"{gold} GROUP BY crew, id = 5"
    assert lab(gold, question="What crews do Oban's boats have?").catches(once_but_for_two)


def test_they_never_decide_on_a_task_that_ignores_them(lab):
    assert lab(CREWS, question="List the distinct crews.", duplicates="ignore").accepts(
        WITH_REPEATS
    )


def test_a_count_of_repeats_is_not_a_repeated_row(lab):
    gold = "SELECT count(DISTINCT crew) FROM boat WHERE port_id > 1"
    assert lab(gold, question=SILENT).catches(gold.replace("DISTINCT", ""))


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("List the distinct towns.", True),
        ("How many different towns are there?", True),
        ("Name each town only once.", True),
        ("List the towns, without repeats.", True),
        ("Which boats sailed at least once?", False),
        ("Which boats have a port different from Oban?", False),
        ("What is the difference between their crews?", False),
    ],
)
def test_wording_that_asks_for_distinct_values(question, asks):
    assert asks_for_distinct(question) == asks
