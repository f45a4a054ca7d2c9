"""What only a browser shows: scripts, layout and whole flows. The server is in this process."""

import csv
import json
import sqlite3

import pytest

from episodes.models import Run
from leaderboard.health.survey import survey
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import (
    GOLDS,
    SPIDER_ANSWERS,
    declare,
    golds,
    play,
    played,
    solving,
    upload,
)
from tests.pages.browsing import choose_file, click, expect
from tests.pages.conftest import PHONE, fits_a_phone, log_in

pytestmark = pytest.mark.slow

LLAMA = "meta-llama/Meta-Llama-3.1-{}B-Instruct"


def fetched(tab, name):
    """What a link gives, with the tab's cookies."""
    address = tab.get_by_role("link", name=name).get_attribute("href")
    return bytes(
        tab.evaluate(
            "async (to) => [...new Uint8Array(await (await fetch(to)).arrayBuffer())]", address
        )
    )


def test_the_board_and_compare_give_one_answer(tab, sums, ada):
    solving(ada, "uneven", 8)
    solving(ada, "uneven", 6)
    solving(ada, "weak", 0)
    tab.goto("/leaderboards/sums")
    expect(tab.locator(".rank")).to_have_text(["1", "2"])
    first, second = tab.get_by_label("First entry"), tab.get_by_label("Second entry")
    leader = first.input_value()
    first.select_option(second.input_value())
    expect(second).to_have_value(leader)
    click(tab, "Compare", "button")
    expect(tab.locator(".finding")).to_contain_text("The gap is real")
    expect(tab.locator(".finding")).to_contain_text("uneven is ahead by 87.5 points")

    solving(ada, "five", 5)
    tab.goto("/leaderboards/sums")
    expect(tab.locator(".rank")).to_have_text(["1", "1", "2"])
    first.select_option(index=2)
    click(tab, "Compare", "button")
    expect(tab.locator(".finding")).to_contain_text("The gap could be chance")


def test_a_reader_sees_why_an_answer_failed_and_reports_the_task(tab, publish, ada, bo):
    suite = publish(HARBOUR, public_golds=True)
    sloppy = "SELECT name FROM boat WHERE crew >= 5 ORDER BY crew DESC"
    played(ada, {"big_crews": sloppy})
    log_in(tab, bo.user)
    tab.goto("/leaderboards/harbour")
    expect(tab.get_by_text("Its golds are public")).to_be_visible()
    tab.get_by_role("link", name="m", exact=True).click()
    click(tab, "big_crews, wrong")
    expect(tab.locator(".gold")).to_have_text(GOLDS["big_crews"])
    expect(tab.locator(".counterexample .differs").first).to_be_visible()
    small = sqlite3.connect(":memory:")
    small.executescript(tab.locator(".counterexample pre").text_content())
    assert small.execute(sloppy).fetchall() != small.execute(GOLDS["big_crews"]).fetchall()
    assert fits_a_phone(tab)

    click(tab, "Report it as wrong")
    tab.get_by_label("What is wrong with it?").fill("Five hands should count.")
    click(tab, "Report the task", "button")
    expect(tab.get_by_role("status")).to_contain_text("reached the curators")
    assert survey(suite.current)[0].reports[0].reason == "Five hands should count."


def test_a_run_lists_the_tasks_on_which_the_two_rules_differ(tab, spider, ada, finish_jobs):
    run = played(ada, SPIDER_ANSWERS)
    finish_jobs()
    tab.goto(f"/runs/{run['id']}")
    expect(tab.locator(".tasks .disputed")).to_have_count(1)
    click(tab, "differ on 1 task")
    listed = tab.locator(".task-list li")
    expect(listed).to_contain_text(["big_crews · wrong · Passes Spider's rule and fails ours:"])
    expect(listed).to_contain_text("fails on other data")
    expect(tab.locator("#legend")).to_contain_text("differ on 1 task, with DISTINCT kept")


def test_a_reader_finds_a_task_a_model_and_an_owner(tab, harbour, sums, ada):
    played(ada, golds("big_crews", "hands_by_town"), model="a/b?c")
    solving(ada, "A/B?C", 2)
    tab.goto("/")
    click(tab, "Leaderboards")
    tab.get_by_role("link", name="Harbour", exact=True).click()
    click(tab, "Tasks")
    click(tab, "Solve rate")
    expect(tab.get_by_role("rowheader").first).to_contain_text("fleet_size")
    tab.get_by_label("Search the tasks").fill("CREW largest")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("rowheader")).to_have_count(1)
    assert fits_a_phone(tab)
    click(tab, "Name the boats")
    expect(tab.locator(".schema")).to_contain_text("CREATE TABLE boat")
    expect(tab.get_by_role("row", name="a/b?c")).to_contain_text("solved")
    click(tab, "a/b?c")
    click(tab, "On other suites")
    expect(tab.locator("tbody tr")).to_contain_text(["Harbour", "Sums"])
    tab.get_by_role("link", name="ada").first.click()
    expect(tab.get_by_role("heading")).to_have_text("Entries by ada")
    click(tab, "every board")
    tab.get_by_label("Words of a model").fill("?C a/")
    tab.keyboard.press("Enter")
    expect(tab.locator("tbody tr")).to_contain_text(["Harbour", "Sums"])


def test_a_researcher_sees_checkpoints_as_a_curve_and_shares_one(tab, sums, ada, api):
    for step, solved in ((1000, 7), (900, 3)):
        solving(ada, f"step-{step}", solved, ranked=False)
    log_in(tab, ada.user)
    tab.goto("/runs")
    click(tab, "Compare checkpoints")
    tab.get_by_label("Order").select_option("name")
    click(tab, "Show", "button")
    expect(tab.locator("tbody tr")).to_contain_text(["step-900", "+50.0"])
    earlier, later = (dot.bounding_box() for dot in tab.locator(".curve circle").all())
    assert later["x"] > earlier["x"] and later["y"] < earlier["y"]
    click(tab, "step-1000")
    click(tab, "Share by a link", "button")
    link = tab.locator("#share-url").inner_text()
    assert api.get(link).status_code == 200
    click(tab, "Revoke the link", "button")
    expect(tab.get_by_role("status")).to_have_text("The link is revoked.")
    assert api.get(link).status_code == 404


def test_an_entrant_is_warned_of_a_slip_and_corrects_their_entry(tab, harbour, ada, finish_jobs):
    upload(ada, declare(ada, ranked=True), GOLDS)
    finish_jobs()
    log_in(tab, ada.user)
    tab.goto("/leaderboards/harbour")
    click(tab, "How to submit")
    template = map(json.loads, fetched(tab, "Download a template").splitlines())
    assert list(template) == [{"task_id": task, "sql": ""} for task in GOLDS]
    click(tab, "Submit predictions")
    tab.get_by_label("Model").fill("m")
    choose_file(tab, golds("fleet_size"))
    expect(tab.get_by_role("alert")).to_contain_text(["answers 1 of 3", "falls to 66.7%"])
    assert fits_a_phone(tab)
    click(tab, "Cancel")
    click(tab, "Submit predictions")
    tab.get_by_label("Suite").select_option("harbour")
    tab.get_by_label("Model").fill("another")
    choose_file(tab, GOLDS)
    expect(tab.get_by_role("alert")).to_contain_text("You sent these same answers before")
    click(tab, "Cancel")
    tab.get_by_role("link", name="m", exact=True).click()
    click(tab, "Correct or rename")
    tab.get_by_label("Model").fill("Tern 7B")
    click(tab, "Save", "button")
    click(tab, "Harbour, version 1")
    expect(tab.get_by_role("row", name="Tern 7B")).to_contain_text("formerly m")
    expect(tab.get_by_role("row", name="Tern 7B")).to_contain_text("100.0%")


def test_finishing_a_half_played_run_asks(tab, harbour, ada):
    run = declare(ada, ranked=True)
    play(ada, run, "fleet_size", GOLDS["fleet_size"])
    log_in(tab, ada.user)
    tab.goto(f"/runs/{run['id']}")
    tab.get_by_text("finishing early").click()
    click(tab, "Finish the run now", "button")
    expect(tab.get_by_text("The other 2 will count as wrong")).to_be_visible()
    assert Run.objects.get().status == "open"
    click(tab, "Finish it", "button")
    expect(tab.get_by_role("term").filter(has_text="Finished")).to_be_visible()


def test_an_entrant_of_a_held_out_suite_answers_its_questions_with_a_file(
    tab, held_out, ada, finish_jobs
):
    log_in(tab, ada.user)
    tab.goto("/leaderboards/harbour")
    expect(tab.get_by_role("link", name="Tasks")).to_have_count(0)
    click(tab, "How to submit")
    click(tab, "Declare a run")
    tab.get_by_label("Model").fill("m")
    click(tab, "Declare the run", "button")
    asked = map(json.loads, fetched(tab, "Download its questions").splitlines())
    tab.goto("/leaderboards/harbour")
    click(tab, "Submit predictions")
    click(tab, "Open that run")
    click(tab, "Upload the answers")
    choose_file(tab, {question["task_id"]: GOLDS[question["task_id"]] for question in asked})
    expect(tab.get_by_text("Costs 0; you have 2 of 3 left")).to_be_visible()
    click(tab, "Submit and rank it", "button")
    expect(tab.locator(".figures")).to_contain_text("100.0%")
    finish_jobs()
    assert Run.objects.count() == 1


def test_a_private_board_does_not_call_itself_open(tab, publish, ada):
    publish(HARBOUR, private=True, entrants=[ada.user])
    log_in(tab, ada.user)
    tab.goto("/leaderboards/harbour")
    expect(tab.get_by_role("main")).to_contain_text("This board is private")
    expect(tab.get_by_role("main")).not_to_contain_text("open")


def test_a_file_with_a_line_for_each_task_is_read_and_told_what_the_suite_skips(
    tab, publish_text, ada
):
    task = "{{id: '{}', question: Add {}., database: d, gold_sql: SELECT x + {} FROM t}}"
    tasks = ", ".join(task.format(n, n, n) for n in (0, 2, 3))
    databases = "{d: {sql: 'CREATE TABLE t (x INTEGER); INSERT INTO t VALUES (1)'}}"
    publish_text("gaps", f"name: Gaps\nsource_length: 4\ndatabases: {databases}\ntasks: [{tasks}]")
    log_in(tab, ada.user)
    tab.goto("/runs/new?suite=gaps")
    tab.get_by_label("Model").fill("m")
    lines = "".join(f"SELECT {n} + x FROM t\n" for n in (0, 2, 3)).encode()
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": lines}
    tab.get_by_label("Predictions file").set_input_files(file)
    click(tab, "Check the file", "button")
    tab.get_by_text("The suite skips 1 of").click()
    expect(tab.get_by_text("Numbered from 0: 1", exact=True)).to_be_visible()
    click(tab, "Submit and rank it", "button")
    expect(tab.get_by_role("term").filter(has_text="Finished")).to_be_visible()
    expect(tab.locator(".figures dd").first).to_contain_text("100.0% 43.9%")


def test_a_board_of_long_and_foreign_names_can_be_read_on_a_phone(tab, harbour, ada):
    for name in (*map(LLAMA.format, (1, 3, 8, 70, 405)), "模型", "נבון 7"):
        played(ada, {}, model=name, organisation="מעבדה")
    tab.set_viewport_size(PHONE | {"height": 400})
    tab.goto("/leaderboards/harbour?mode=agent-3-explore-hints")
    cut_off = "(all) => all.filter((one) => one.scrollWidth > one.clientWidth).length"
    assert tab.locator(".chart .label").count() == 7
    assert tab.locator(".chart .label").evaluate_all(cut_off) == 0

    chosen = tab.locator(".pair .chosen:visible")
    expect(chosen).to_contain_text([LLAMA.format(1), LLAMA.format(3)])

    row, box = tab.get_by_role("row", name="נבון"), tab.locator("#table")
    box.evaluate("(box) => box.scrollTo(10000, 10000)")
    frame, name = box.bounding_box(), row.get_by_role("rowheader").bounding_box()
    heading = tab.get_by_role("columnheader", name="Mean reward").bounding_box()
    assert box.evaluate("(box) => Math.min(box.scrollLeft, box.scrollTop)") > 100
    assert (name["x"], heading["y"]) == pytest.approx((frame["x"], frame["y"]), abs=1)

    assert fits_a_phone(tab)
    tab.set_viewport_size({"width": 1280, "height": 800})
    expect(chosen).to_have_count(0)
    # Without isolation, the figure after a right-to-left name is drawn on its left.
    label = tab.get_by_label("First entry").locator("option").last.text_content()
    assert "\N{FIRST STRONG ISOLATE}נבון 7\N{POP DIRECTIONAL ISOLATE} · ada" in label
    organisation, owner = (part.bounding_box() for part in row.locator("small bdi").all())
    assert organisation["x"] < owner["x"]
    expect(tab.get_by_role("link", name="harbour@1?mode=agent-3-explore-hints")).to_be_visible()
    sheet = fetched(tab, "CSV")
    assert sheet.startswith(b"\xef\xbb\xbf")
    assert "模型" in [
        row["model"] for row in csv.DictReader(sheet.decode("utf-8-sig").splitlines())
    ]
