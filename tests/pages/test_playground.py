"""The playground in a real browser, against a real server."""

import re
from urllib.parse import urljoin

import httpx
import pytest

from tasks_app.models import Suite
from tests.leaderboard.conftest import GOLDS, WRITES, WRONG
from tests.pages.browsing import expect, log_in_by_form, sign_up
from tests.pages.conftest import fits_a_phone
from tests.processes import HARBOUR, eventually

pytestmark = pytest.mark.slow

STEP = "**/api/v1/batch/step"
PHONE = {"width": 360, "height": 640}


def begin(page, suite="harbour", task="big_crews"):
    page.goto(f"/playground?suite={suite}&task={task}")
    expect(page.locator("#budget")).to_contain_text("left")


def submit(page, sql):
    page.get_by_label("Your query").fill(sql)
    page.get_by_role("button", name="Submit answer").click()


def attempts_stored(page):
    episode = page.get_by_role("link", name="Transcript").get_attribute("href")
    return len(page.request.get(f"/api/v1{episode}").json()["steps"])


def lose_the_next_reply(page):
    """The request reaches the server. Over BiDi, `page.route` could not send its body on."""
    page.evaluate(
        """() => {
          const send = window.fetch;
          window.fetch = async (...request) => {
            window.fetch = send;
            await send(...request);
            throw new TypeError("Failed to fetch");
          };
        }"""
    )


def test_a_person_explores_and_solves_a_task(page):
    begin(page, task="fleet_size")
    expect(page.locator("#schema")).to_contain_text("CREATE TABLE boat")

    page.get_by_label("Your query").fill("SELECT '<b>x</b>', NULL, 9007199254740993, 2.0")
    page.get_by_role("button", name="Explore").click()
    expect(page.locator("#budget")).to_have_text("3 attempts and 9 explorations left")
    page.reload()
    expect(page.get_by_role("cell")).to_have_text(["<b>x</b>", "NULL", "9007199254740993", "2.0"])

    page.get_by_label("Your query").fill(GOLDS["fleet_size"])
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict")).to_have_text(["correct", "explored"])
    expect(page.get_by_text("Solved.")).to_be_visible()

    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("task=hands_by_town"))
    expect(page.locator("#schema")).to_contain_text("The schema is not shown")


def test_a_repair_starts_from_the_broken_query(page):
    begin(page, "sql-correction-env", "easy_001")
    expect(page.get_by_label("Your query")).to_have_value(page.locator("#broken").text_content())
    page.get_by_role("button", name="Submit answer").click()
    expect(page.locator(".verdict")).to_have_text("error")


def test_a_reload_keeps_the_episode_and_the_draft_until_one_starts_again(page):
    begin(page)
    submit(page, WRONG)
    expect(page.locator(".verdict")).to_have_text("wrong")
    expect(page.get_by_role("button", name="Show the gold")).to_have_count(0)
    page.get_by_label("Your query").fill("SELECT half_written")
    page.get_by_role("link", name="Transcript").click()
    expect(page.locator(".step pre")).to_have_text(WRONG)
    begin(page)
    page.reload()
    expect(page.locator(".verdict")).to_have_text("wrong")
    expect(page.locator("#budget")).to_contain_text("2 attempts")
    expect(page.get_by_label("Your query")).to_have_value("SELECT half_written")

    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#budget")).to_contain_text("3 attempts")
    expect(page.locator(".verdict")).to_have_count(0)


def test_a_blank_query_and_a_second_click_spend_nothing(page):
    begin(page)
    for blank in (" \n", "-- later\n;"):
        submit(page, blank)
        expect(page.get_by_role("alert")).to_contain_text("Write a query first")

    held = []
    page.route(STEP, lambda route: held.append(route), times=1)
    page.get_by_label("Your query").fill(WRONG)
    button = page.get_by_role("button", name="Submit answer")
    with page.expect_request(STEP):
        button.dblclick()
    expect(page.get_by_text("Grading…")).to_be_visible()
    expect(button).to_be_disabled()
    # Playwright calls a route's handler only while it is asked for something.
    eventually(lambda: page.title() and held)[0].continue_()
    expect(page.locator(".verdict")).to_have_text("wrong")
    button.click()
    expect(page.locator("#busy")).to_be_hidden()
    assert attempts_stored(page) == 1


def test_after_a_lost_reply_a_step_counts_once_and_its_verdict_is_shown(page):
    begin(page)
    lose_the_next_reply(page)
    submit(page, WRONG)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#budget")).to_contain_text("2 attempts")

    lose_the_next_reply(page)
    submit(page, "SELEC")
    expect(page.get_by_role("alert")).to_contain_text("No reply came")
    lose_the_next_reply(page)
    page.get_by_role("button", name="Submit answer").click()
    expect(page.get_by_role("alert")).to_contain_text("No reply came")
    page.reload()
    expect(page.locator("#budget")).to_contain_text("1 attempt ")

    lose_the_next_reply(page)
    submit(page, GOLDS["big_crews"])
    expect(page.get_by_role("alert")).to_contain_text("No reply came")
    submit(page, "SELECT 'a second thought'")
    expect(page.locator(".verdict")).to_have_text(["correct", "error", "wrong"])
    assert attempts_stored(page) == 3


def test_logging_in_and_out_in_another_tab_leaves_the_page_working(page):
    begin(page)
    other = page.context.new_page()
    sign_up(other, "two-tabs")
    submit(page, WRONG)
    expect(page.locator(".verdict")).to_have_text("wrong")

    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#budget")).to_contain_text("3 attempts")
    other.get_by_role("button", name="Log out").click()
    expect(other.get_by_role("link", name="Log in")).to_be_visible()
    submit(page, GOLDS["big_crews"])
    expect(page.get_by_role("alert")).to_contain_text("no longer logged in")
    log_in_by_form(other, "two-tabs")
    page.get_by_role("button", name="Submit answer").click()
    expect(page.locator(".verdict")).to_have_text("correct")


def test_on_a_phone_the_verdict_comes_into_view(page):
    page.set_viewport_size(PHONE)
    begin(page, "sql-query-env", "easy_01")
    submit(page, "SELECT *\n" + "\n" * 40 + "FROM employees")
    expect(page.locator(".verdict")).to_be_in_viewport(ratio=1)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_suite_with_public_golds_shows_why_an_answer_is_wrong(tab, publish):
    publish(HARBOUR, public_golds=True)
    begin(tab)
    submit(tab, "VALUES ('Tern'), ('Skua')")
    expect(tab.locator(".verdict")).to_have_text("wrong")
    expect(tab.locator(".step")).not_to_contain_text("crew > 5")
    tab.get_by_role("button", name="Show the gold and why").click()
    expect(tab.locator(".why")).to_contain_text("crew > 5")
    expect(tab.locator(".why")).to_contain_text("A counterexample")


def test_a_write_shows_what_it_changed_and_why_that_is_wrong(tab, publish_text):
    suite = publish_text("writes", WRITES)
    Suite.objects.filter(pk=suite.pk).update(public_golds=True)
    begin(tab, "writes", "raise")
    expect(tab.get_by_text("The answer changes the database")).to_be_visible()
    submit(tab, "UPDATE boat SET crew = crew + 1")
    expect(tab.locator(".step > .note")).to_contain_text("2 changes")
    expect(tab.get_by_role("region", name="Result")).to_contain_text("2 rows changed")

    # A duplicated tab has the same episode, and takes a step of which this tab is not told.
    episode = tab.get_by_role("link", name="Transcript").get_attribute("href").rpartition("/")[2]
    elsewhere = {"episode_id": episode, "action": {"sql_query": "SELECT 1", "explore": True}}
    httpx.post(urljoin(tab.url, "/step"), json=elsewhere, timeout=60).raise_for_status()
    submit(tab, "UPDATE boat SET crew = crew + 1 WHERE crew >= 5")
    expect(tab.locator(".step > header h3")).to_have_text(["Step 3", "Step 2", "Step 1"])
    tab.get_by_role("button", name="Show the gold and why").first.click()
    example = tab.locator(".counterexample")
    expect(example).to_contain_text("The gold\N{RIGHT SINGLE QUOTATION MARK}s changes")
    expect(example.locator(".differs").first).to_contain_text("boat")
    assert fits_a_phone(tab)


def test_the_picker_shows_the_task_that_is_played(page):
    begin(page)
    picker = page.get_by_label("Task", exact=True)
    picker.select_option("fleet_size")
    expect(page.locator(".question")).to_have_text("How many vessels are there?")
    page.go_back()
    expect(page.locator(".question")).to_contain_text("Name the boats")
    expect(picker).to_have_value("big_crews")

    picker.press("ArrowDown")
    expect(picker).to_have_value("fleet_size")
    submit(page, GOLDS["big_crews"])
    expect(page.locator(".verdict")).to_have_text("correct")
    expect(picker).to_have_value("big_crews")


def test_a_duplicated_tab_keeps_count_of_the_attempts(page):
    begin(page)
    # A window that a page opens starts with a copy of its storage, as a duplicated tab does.
    with page.context.expect_page() as opened:
        page.evaluate("() => void window.open(location.href)")
    twin = opened.value
    expect(twin.locator("#budget")).to_contain_text("3 attempts")
    submit(twin, WRONG)
    expect(page.locator("#budget")).to_have_text("2 attempts and 10 explorations left")
    expect(page.locator(".step .reward")).to_have_text(twin.locator(".step .reward").inner_text())

    page.goto("/leaderboards")
    submit(twin, GOLDS["big_crews"])
    expect(twin.get_by_text("Solved.")).to_be_visible()
    page.go_back()
    expect(page.locator(".verdict")).to_have_text(["correct", "wrong"])
    expect(page.get_by_text("Solved.")).to_be_visible()
