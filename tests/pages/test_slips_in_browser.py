"""An entrant sees a slip before it counts, and can put one right afterwards."""

import pytest

from episodes.models import Run
from tests.leaderboard.conftest import GOLDS, declare, played, read
from tests.pages.browsing import choose_file, click, expect
from tests.pages.conftest import fits_a_phone, log_in

pytestmark = pytest.mark.slow

PERSIAN = "پرس\N{ZERO WIDTH NON-JOINER}وجو"


def correct(tab, run, label, text):
    tab.goto(f"/runs/{run['id']}/edit")
    tab.get_by_label(label).first.fill(text)
    click(tab, "Save", "button")


def test_a_wrong_file_is_warned_of_in_the_forms_own_words_and_can_be_withdrawn(
    tab, harbour, ada, finish_jobs
):
    log_in(tab, ada.user)
    tab.goto("/runs/new?suite=harbour")
    tab.get_by_label("Model").fill(PERSIAN)
    fenced = {task: f"```sql\n{sql}\n```" for task, sql in GOLDS.items()}
    choose_file(tab, fenced)
    expect(tab.locator(".errorlist")).to_contain_text("tick “The answers are whole replies” for")
    records = [{"key": task, "mine": sql, "theirs": sql} for task, sql in fenced.items()]
    records[1] |= {"mine": "SELECT count(*) FROM singer", "theirs": "SELECT 1"}
    choose_file(tab, records)
    expect(tab.locator(".errorlist")).to_contain_text("under “Column of the answers”")
    expect(tab.get_by_role("main")).not_to_contain_text("--")

    tab.get_by_label("Column of the answers").fill("mine, task_id=key")
    choose_file(tab, records)
    expect(tab.get_by_role("definition").first).to_have_text("a.json")
    expect(tab.get_by_role("alert")).to_contain_text(["hold a code fence", "do not compile"])
    expect(tab.get_by_role("listitem").filter(has_text="How many vessels")).to_contain_text(
        "singer"
    )
    expect(tab.get_by_role("main")).not_to_contain_text("--")
    assert fits_a_phone(tab)
    click(tab, "Submit and rank it", "button")
    expect(tab.get_by_role("term").filter(has_text="Finished")).to_be_visible()
    finish_jobs()

    click(tab, "Withdraw")
    assert fits_a_phone(tab)
    click(tab, "Withdraw it", "button")
    expect(tab.get_by_text("Its owner withdrew this run")).to_be_visible()
    expect(tab.get_by_role("link", name="Withdraw")).to_have_count(0)
    played(ada, GOLDS, model=PERSIAN)
    click(tab, "Harbour, version 1")
    expect(tab.locator("tbody tr")).to_contain_text("2 ranked runs")
    expect(tab.locator("tbody tr strong")).to_have_text("100.0%")
    expect(tab.get_by_role("listitem")).to_contain_text("Withdrawn by its owner")
    assert fits_a_phone(tab)


def test_an_owner_merges_two_entries_and_corrects_the_link_on_an_older_run(tab, harbour, ada):
    older = played(ada, GOLDS, model="Tern", url="https://example.org/typo")
    typo = played(ada, {}, model="Tren", url="https://example.org/typo")
    log_in(tab, ada.user)
    correct(tab, typo, "Model", "Tern")
    expect(tab.get_by_role("alert")).to_contain_text("This merges Tren into your entry Tern")
    assert read(ada, typo).json()["model"] == "Tren"
    assert fits_a_phone(tab)
    click(tab, "Save", "button")
    expect(tab.get_by_text("one of 2 runs")).to_be_visible()

    correct(tab, older, "Link to a paper", "https://example.org/paper")
    click(tab, "Harbour, version 1")
    link = tab.locator("tbody").get_by_role("link", name="link")
    expect(link).to_have_attribute("href", "https://example.org/paper")

    tab.goto("/runs/declare?suite=harbour")
    tab.get_by_label("Model").fill("Tren")
    click(tab, "Declare the run", "button")
    expect(tab.get_by_text("It makes a new entry, Tren.")).to_be_visible()


def test_a_held_out_run_under_a_former_name_is_told_its_entry_first(tab, held_out, ada):
    first = declare(ada, ranked=True, predictions=True, model="old")
    log_in(tab, ada.user)
    correct(tab, first, "Model", "new")
    expect(tab.get_by_role("status")).to_have_text("Saved.")
    expect(tab.get_by_role("link", name="Withdraw")).to_have_count(0)
    tab.goto("/runs/declare?suite=harbour")
    tab.get_by_label("Model").fill("old")
    click(tab, "Declare the run", "button")
    expect(tab.get_by_role("alert")).to_contain_text("It joins your entry new, formerly old")
    assert Run.objects.count() == 1
    click(tab, "Declare the run", "button")
    expect(tab.get_by_role("heading", level=1)).to_have_text("new")


def test_a_shared_run_shows_no_text_that_was_replaced(tab, harbour, ada, api):
    run = played(ada, {}, ranked=False, model="secret-name", notes="A secret note.")
    ada.patch(f"/api/v1/runs/{run['id']}", {"model": "tidy", "notes": "Greedy decoding."})
    link = ada.post(f"/api/v1/runs/{run['id']}/share").json()["share_url"]
    path = link.removeprefix("http://testserver")
    tab.goto(path)
    expect(tab.get_by_role("main")).to_contain_text("Greedy decoding.")
    assert "secret" not in tab.content() + api.get(f"/api/v1{path}").text
