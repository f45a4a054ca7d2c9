"""A reader can see what differs, find what they look for, and keep their place."""

import pytest

from tasks_app.models import Suite
from tests.leaderboard.conftest import played, solving
from tests.pages.browsing import click, expect
from tests.pages.conftest import PHONE, fits_a_phone, log_in

pytestmark = pytest.mark.slow

CAFES = """
name: Cafés
databases:
  d:
    sql: |
      CREATE TABLE cafe (id INTEGER PRIMARY KEY, name TEXT, seats INTEGER, note TEXT);
      INSERT INTO cafe VALUES (1, 'Wren', 2, 'x'), (2, 'Auk', 4, 'y'), (3, 'Tern', 9, NULL);
tasks:
  - id: seats
    question: "Give each café's name, seats and note."
    database: d
    gold_sql: SELECT name, seats, note FROM cafe
  - {id: count, question: How many are there?, database: d, gold_sql: SELECT count(*) FROM cafe}
"""
IS_UNCOVERED = """(element) => {
  const { left, top, width, height } = element.getClientRects()[0];
  return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}"""


def test_evidence_shows_types_spaces_and_nulls_with_the_rows_that_differ_first(
    tab, publish_text, ada
):
    publish_text("cafes", CAFES)
    Suite.objects.update(public_golds=True)
    sloppy = (
        "SELECT name, seats, note FROM cafe WHERE id < 3 UNION ALL "
        "SELECT name || char(9, 32), CAST(seats AS TEXT), '' FROM cafe WHERE id >= 3"
    )
    played(ada, {"seats": sloppy}, suite="cafes", model="Modèle GPT-4.1")
    for query in ("modele gpt41", "GPT 4.1,"):
        tab.goto(f"/entries?q={query}")
        expect(tab.get_by_role("rowheader")).to_contain_text("Modèle")
    tab.goto("/suites/cafes/tasks?q=CAFE\N{RIGHT SINGLE QUOTATION MARK}S name seats?")
    expect(tab.get_by_role("rowheader")).to_contain_text("Give each café")

    tab.goto("/leaderboards/cafes")
    tab.locator("tbody").get_by_role("link", name="Modèle").click()
    click(tab, "seats, wrong")
    gold, answer = (
        tab.get_by_role("region", name=name).first.locator("tbody tr").first.locator("td")
        for name in ("The gold", "This answer")
    )
    expect(gold).to_have_text(["'Tern'", "9", "NULL"])
    expect(answer).to_have_text([r"'Tern\t '", "'9'", "''"])
    assert fits_a_phone(tab)


def test_the_curve_orders_names_by_the_value_of_their_numbers(tab, sums, ada):
    names = ["ep-0.25", "ep-0.5", "ep-1", "st-500", "st-1,200", "st-1.5k", "st-2K", "st-1e4"]
    names += ["st-1m", "v1.9", "v1.10"]
    for name in reversed(names):
        solving(ada, name, 0, ranked=False)
    log_in(tab, ada.user)
    tab.goto("/runs/curve?order=name")
    expect(tab.locator("tbody bdi")).to_have_text(names)


def test_neither_the_focus_nor_the_sorted_column_is_hidden(tab, sums, ada):
    for number in range(12):
        solving(ada, f"meta-llama/Meta-Llama-3.1-{number}B-Instruct", number % 2)
    for size, path, presses in (
        (PHONE | {"height": 400}, "/leaderboards/sums", 28),
        ({"width": 1280, "height": 300}, "/suites/sums/tasks", 12),
    ):
        tab.set_viewport_size(size)
        tab.goto(path)
        tab.locator("tbody a").last.focus()
        for _ in range(presses):
            tab.keyboard.press("Shift+Tab")
            assert tab.locator(":focus").evaluate(IS_UNCOVERED), tab.locator(":focus").inner_text()

    tab.set_viewport_size(PHONE)
    for path, column in (
        ("/suites/sums/tasks", "Strength"),
        ("/leaderboards/sums", "Mean reward"),
        ("/leaderboards/sums", "Solve rate"),
    ):
        tab.goto(path)
        click(tab, column)
        tab.wait_for_url("**sort=**")
        heading = tab.locator("[aria-sort] a")
        expect(heading).to_contain_text(column)
        expect(heading).to_be_in_viewport(ratio=0.9)
        assert heading.evaluate(IS_UNCOVERED)


def test_why_an_answer_is_wrong_is_told_only_where_the_gold_is(tab, publish_text, ada):
    task = """  - id: large
    question: Name the cafés with more than 5 seats.
    database: d
    gold_sql: SELECT name FROM cafe WHERE seats > 5
    exact_gold: false
"""
    publish_text("cafes", CAFES + task)
    run = played(ada, {"large": "SELECT name FROM cafe WHERE seats >= 5"}, suite="cafes")
    tab.goto(f"/runs/{run['id']}")
    click(tab, "large, wrong")
    expect(tab.get_by_role("heading", name="Step 1")).to_be_visible()
    expect(tab.get_by_role("main")).not_to_contain_text("seats > 5")
    Suite.objects.update(public_golds=True)
    tab.reload()
    expect(tab.locator(".counterexample .reason")).to_contain_text("seats > 5")
    assert fits_a_phone(tab)
