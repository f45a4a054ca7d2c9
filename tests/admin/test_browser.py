import pytest

from tests.admin.conftest import log_in, sees
from tests.public_data import ROOT, needs_public_data

pytestmark = pytest.mark.slow


@needs_public_data
def test_a_curator_takes_chinook_from_a_file_to_a_task_that_an_agent_solves(page, site):
    page.get_by_role("link", name="Add a database").click()
    page.get_by_label("File").set_input_files(ROOT / "data/chinook/chinook.sqlite")
    page.get_by_role("button", name="Add the database").click()
    sees(page, "For Those About To Rock We Salute You")

    page.get_by_role("link", name="Write a task").click()
    page.get_by_label("Id:").fill("brazilians")
    page.get_by_label("Question").fill("Give the last name of each customer in Brazil.")
    gold = page.locator("#id_golds")
    gold.fill("SELECT LastName FROM Customer WHERE Contry = 'Brazil'")
    assert page.locator(".sql-keyword").all_inner_texts()[:3] == ["SELECT", "FROM", "WHERE"]
    page.get_by_role("button", name="Save draft").click()
    sees(page, "The gold fails: no such column: Contry.")

    gold.fill("SELECT LastName FROM Customer WHERE 'Brazil' = ")
    page.locator(".schema summary", has_text="Customer").click()
    page.get_by_role("button", name="Country", exact=True).click()
    gold.press("Control+Enter")
    sees(page, "Gonçalves")
    page.get_by_label("Query to try").fill(
        "SELECT LastName FROM Customer WHERE CustomerId IN (1, 10, 11, 12, 13)"
    )
    page.get_by_role("button", name="Try it").click()
    page.get_by_role("heading", name="Hidden database").filter(has_text="tells it").wait_for()
    sees(page, "A counterexample of")
    page.get_by_role("button", name="Save draft").click()
    sees(page, "Never published.")

    page.goto("/admin/")
    page.get_by_role("link", name="Make a suite").click()
    page.get_by_label("Name:").press_sequentially("Music")
    page.locator("#id_chosen_input").press_sequentially("brazilians")
    page.locator("#id_chosen_add_all").click()
    page.get_by_role("button", name="Save and publish").click()
    sees(page, "Published music@1.")

    page.set_viewport_size({"width": 360, "height": 700})
    for path in (page.url, "/admin/"):
        page.goto(path)
        assert page.locator("#content").bounding_box()["width"] == 360
        assert page.evaluate("() => document.documentElement.scrollWidth") == 360

    with site.client() as agent:
        begun = agent.post("/reset", json={"suite": "music"}).json()
        assert begun["observation"]["task_id"] == "brazilians"
        action = {"sql_query": "select c.lastname from customer c where country in ('Brazil')"}
        step = agent.post("/step", json={"episode_id": begun["episode_id"], "action": action})
    assert (step.json()["observation"]["verdict"], step.json()["reward"]) == ("correct", 1.0)


def test_nothing_typed_is_lost_to_a_double_click_another_tab_or_an_expired_session(page):
    page.goto("/admin/tasks_app/task/add/")
    page.get_by_label("Id:").fill("sevens")
    page.get_by_label("Database:").select_option(index=1)
    page.get_by_label("Question").fill("What is sevn?")
    page.locator("#id_golds").fill("SELECT 7")
    page.get_by_role("button", name="Save and publish").dblclick()
    sees(page, "Published sevens@1.")
    page.goto("/admin/tasks_app/task/?q=sevens")
    page.get_by_role("link", name="sevens", exact=True).click()

    other = page.context.new_page()
    other.goto(page.url)
    other.locator("#id_golds").fill("SELECT 3 + 4")
    other.get_by_role("button", name="Save draft").click()
    sees(other, "changed successfully")

    page.get_by_label("Question").fill("What is seven?")
    sees(page, "will be unranked")
    page.get_by_label("only corrects a typo").check()
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Save draft").click()
    sees(page, "You are logged out.")
    log_in(other)
    page.get_by_role("button", name="Save draft").click()
    sees(page, "This task was changed after you opened it")

    page.get_by_role("link", name="Add a hidden database").click()
    sees(page, "were saved as a draft")
    sees(page, "What is seven?")
    sees(page, "SELECT 3 + 4")
