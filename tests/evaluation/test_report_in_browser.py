from pathlib import Path

import pytest

from tests.evaluation.conftest import FLAWED, write
from tests.pages.browsing import expect
from tests.pages.conftest import fits_a_phone
from tests.referee.formats.test_spider2 import FILES as SPIDER2

pytestmark = pytest.mark.slow

LONG_NAME = "meta_llama_Meta_Llama_3_1_405B_Instruct_greedy_with_schema_linking"


@pytest.fixture
def report(evaluate, benchmark, browser):
    def report(*arguments, anchor=""):
        assert evaluate(*arguments, "--report", "a.html").returncode == 0
        page.goto(Path("a.html").absolute().as_uri() + anchor)
        return page

    with browser.new_page() as page:
        yield report


def test_a_failure_has_an_address_and_names_the_flags_that_pass_it(report):
    quoted = [*FLAWED[:2], "SELECT name || ' ', CAST(crew AS TEXT) FROM boat WHERE crew > 5", ""]
    files = write(f"{LONG_NAME}.json", FLAWED), write("quoted.json", quoted)
    page = report(*files, "--benchmark", "port", anchor="#failure-2-2")
    failure = page.locator("#failure-2-2")
    expect(failure.get_by_role("link", name="Link to this failure")).to_be_in_viewport()
    gold, answer = (
        row.locator("td").all_text_contents() for row in failure.locator(".differs").all()
    )
    assert answer == [f"{gold[0][:-1]} '", f"'{gold[1]}'"]

    page.get_by_role("link", name=f"Failures of {LONG_NAME}").click()
    counts = page.locator("#failures-1")
    expect(counts).to_be_in_viewport()
    expect(counts).to_contain_text("“Spider EX, DISTINCT removed” passes 2 of them")
    expect(counts).to_contain_text("“Spider EX, DISTINCT kept” passes 1 of them")
    expect(page.locator("#failure-1-2 .reason")).to_contain_text("crew > 5")
    assert fits_a_phone(page)
    assert page.locator("td.figure").first.bounding_box()["x"] < 200


def test_a_task_with_no_gold_shows_the_rows_that_differ(report):
    for name, text in SPIDER2.items():
        Path("lite", name).parent.mkdir(parents=True, exist_ok=True)
        Path("lite", name).write_text(text)
    answers = write("a.json", [{"instance_id": "local001", "sql": "SELECT 'Puffin'"}])
    page = report(answers, "--benchmark", "lite", anchor="#failure-1-local001")
    expect(page.locator("#failure-1-local001 .differs td")).to_have_text(
        ["'Puffin'", "2.67", "'Petrel'", "2.33", "'Puffin'"]
    )
