"""A curator can see what happened, and can put a slip right."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest

from tests.admin.conftest import TASKS, sees

pytestmark = pytest.mark.slow

PETS = """
CREATE TABLE owner (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE pet (name TEXT NOT NULL, age INTEGER NOT NULL, owner_id INTEGER REFERENCES owner);
INSERT INTO owner VALUES (1, 'Ada'), (2, 'Bo{}');
INSERT INTO pet VALUES ('Rex', 3, 1), ('Tom', 9, 2), ('Kit', 7, 1), ('Pip', 1, 2);
"""
OLD = "SELECT name FROM pet WHERE age > 5"
ROWS = {
    "old": f"Name the pets that are older than 5.,{OLD}",
    "pets": "How many pets are there?,SELECT count(*) FROM pet",
    "owners": "Name the owners.,SELECT name FROM owner",
}
_numbers = count()


def press(page, name):
    """Presses a button that sends a form, and waits for the page that follows."""
    button = page.get_by_role("button", name=name)
    button.wait_for()
    with page.expect_navigation():
        button.click()


def preview(page, slug, name, content, *, database=None, private=False):
    page.goto(f"{TASKS}/suite/import/")
    for field, file, text in (("file", name, content), ("database_file", "pets.sql", database)):
        if text:
            page.locator(f"#id_{field}").set_input_files(
                {"name": file, "mimeType": "text/plain", "buffer": text.encode()}
            )
    page.locator("#id_slug").fill(slug)
    page.locator("#id_private").set_checked(private)
    page.locator("#content .submit-row .default").click()


def upload(page, slug, *file, **options):
    preview(page, slug, *file, **options)
    press(page, "Import and publish")
    sees(page, f" {slug}@")


def sheet(slug, rows):
    return "\n".join(["id,question,gold_sql", *(f"{slug}-{id},{row}" for id, row in rows.items())])


@pytest.fixture
def pets(page):
    """Imports a new suite, on a database of its own that is called pets. Gives its slug."""

    def pets(**options):
        slug = f"pets{next(_numbers)}"
        upload(page, slug, f"{slug}.csv", sheet(slug, ROWS), database=PETS.format(slug), **options)
        return slug

    return pets


def go_to(page, model, name):
    page.goto(f"{TASKS}/{model}/?q={name}")
    with page.expect_navigation():
        page.locator("#result_list").get_by_role("link", name=name, exact=True).first.click()


def in_another_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def golds(page):
    return [editor.input_value() for editor in page.locator("[name=golds]").all()]


def chosen(page):
    return [text.split()[0] for text in page.locator("#id_chosen_to option").all_inner_texts()]


def choose(page, id, side="from", button="add"):
    option = page.locator(f"#id_chosen_{side} option", has_text=f"{id} ·")
    page.locator(f"#id_chosen_{side}").select_option(option.get_attribute("value"))
    page.locator(f"#id_chosen_{button}").click()


def try_query(page, sql):
    page.get_by_label("Query to try").fill(sql)
    page.get_by_role("button", name="Try it").click()


def test_two_curators_additions_and_removals_are_both_kept(page, pets, site):
    slug, source = pets(), pets()
    users = "for name in 'xyz': User.objects.create_user(name * 3)"
    site.command("shell", "--command", users)
    go_to(page, "suite", slug)
    page.get_by_label("Entrants").fill("xxx")
    press(page, "Save draft")

    other = in_another_tab(page)
    choose(other, f"{source}-old")
    choose(other, f"{slug}-pets", "to", "remove")
    other.get_by_label("Entrants").fill("yyy")
    other.get_by_label("Description").fill("Theirs.")
    press(other, "Save draft")

    choose(page, f"{source}-owners")
    page.get_by_label("Entrants").fill("xxx, zzz")
    page.get_by_label("Description").fill("Mine.")
    press(page, "Save draft")
    assert page.get_by_text("You both changed this.").count() == 3
    assert "replaces theirs" in page.locator(".field-description .errorlist").inner_text()
    press(page, "Save draft")
    sees(page, "changed successfully")
    assert chosen(page) == [f"{slug}-old", f"{slug}-owners", f"{source}-old", f"{source}-owners"]
    assert page.get_by_label("Entrants").input_value() == "yyy, zzz"


@pytest.mark.parametrize(
    ("noun", "query"), [("gold", OLD + " AND {}"), ("invariant", "SELECT {} WHERE 0")]
)
def test_two_curators_golds_and_invariants_are_both_kept(page, pets, noun, query):
    go_to(page, "task", f"{pets()}-old")
    if noun == "invariant":
        page.goto(f"{TASKS}/database/{page.locator('#id_database').input_value()}/change/")
    for number, tab in enumerate([in_another_tab(page), page], 1):
        tab.get_by_role("button", name=f"Add another {noun}").click()
        tab.locator(f"[name={noun}s]").last.fill(query.format(number))
        with tab.expect_navigation():
            tab.locator(".submit-row [name=_continue]").click()
    sees(page, "additions and removals of both")
    page.locator(".submit-row [name=_continue]").click()
    sees(page, "changed successfully")
    kept = [editor.input_value() for editor in page.locator(f"[name={noun}s]").all()]
    assert kept[-2:] == [query.format(2), query.format(1)]


def test_a_typo_in_a_sheet_loses_nothing_and_its_export_imports(page, pets):
    slug = pets()
    go_to(page, "task", f"{slug}-old")
    url = page.url
    page.get_by_role("link", name="Add a hidden database").click()
    for age, tab in enumerate([in_another_tab(page), page], 5):
        tab.get_by_label("Or a script").fill(f"INSERT INTO pet VALUES ('{slug}', {age}, NULL)")
        press(tab, "Add the database")
        sees(tab, "was added")
    sees(page, f"{slug}-old-hidden-2 was added")

    database = PETS.format(slug)
    for rows in (ROWS | {"old": ROWS["old"].replace("age", "aeg")}, ROWS):
        upload(page, slug, "again.csv", sheet(slug, rows), database=database)
        if rows != ROWS:
            sees(page, "The suite keeps this task as it was.")
        go_to(page, "suite", slug)
        assert chosen(page) == [f"{slug}-{id}" for id in ROWS]
    page.goto(url)
    assert page.locator("#id_hidden_databases option").count() == 2

    page.goto(f"{TASKS}/suiteversion/?q={slug}")
    page.get_by_role("link", name=f"{slug}@2").click()
    exported = page.get_by_role("link", name="Tasks as CSV").get_attribute("href")
    text = page.request.get(exported).text()
    assert f"{slug}-old-hidden-2" in text
    upload(page, slug, "exported.csv", text)
    sees(page, "Nothing has changed since")


def fill_new_task(page, id, gold="SELECT 7"):
    page.goto(f"{TASKS}/task/add/")
    page.get_by_label("Id:").fill(id)
    page.get_by_label("Database:").select_option(index=1)
    page.get_by_label("Question").fill("What is seven?")
    page.locator("#id_golds").fill(gold)


def count_tasks(page, id):
    page.goto(f"{TASKS}/task/?q={id}")
    return page.locator("#result_list").get_by_role("link", name=id, exact=True).count()


def test_back_and_save_adds_no_second_task(page):
    fill_new_task(page, "once")
    press(page, "Save draft")
    url = page.url
    page.go_back()
    press(page, "Save draft")
    assert page.url == url
    page.go_back()
    page.get_by_label("Question").fill("What is 7?")
    press(page, "Save draft")
    sees(page, "This task was added already")
    page.get_by_label("Id:").fill("twice")
    press(page, "Save draft")
    assert (count_tasks(page, "once"), count_tasks(page, "twice")) == (1, 1)


def test_a_new_task_sent_several_times_at_once_is_added_once(page, site):
    fill_new_task(page, "raced")
    form = page.evaluate("() => Object.fromEntries(new FormData(document.forms.task_form))")
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}

    def send(_):
        url = f"{site.url}{TASKS}/task/add/"
        return httpx.post(url, data=form, cookies=cookies, timeout=120).status_code

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(send, range(4))) == {302}
    assert count_tasks(page.context.new_page(), "raced") == 1


def test_a_private_task_is_labelled_and_joins_a_public_suite_only_when_confirmed(page, pets):
    secret, slug = pets(private=True), pets()
    go_to(page, "suite", slug)
    assert page.locator("#id_chosen_from option", has_text=f"in private {secret}").count() == 3
    choose(page, f"{secret}-old")
    press(page, "Save draft")
    sees(page, f"of the private suite {secret}")
    assert f"{secret}-old" not in chosen(in_another_tab(page))
    page.get_by_label("Yes, show them").check()
    press(page, "Save draft")
    assert f"{secret}-old" in chosen(in_another_tab(page))

    page.goto(f"{TASKS}/task/?q={secret}-owners")
    page.locator("#action-toggle").check()
    page.locator("[name=action]").select_option("add_to_suite")
    page.locator("button[name=index]").click()
    page.get_by_label("Suite:").select_option(label=slug)
    press(page, "Add to the suite")
    page.get_by_label("Yes, show them").check()
    press(page, "Add to the suite")
    sees(page, "Tasks added: 1.")

    preview(page, "copied", "copy.csv", sheet(secret, ROWS), database=PETS.format(secret))
    sees(page, f"of the private suite {secret}")


def test_namesakes_can_be_told_apart_and_a_report_shows_on_the_first_page(page, pets):
    first, second = pets(), pets()
    page.goto(f"{TASKS}/task/?q=-old")
    sees(page, f"in {first}, on pets (")
    sees(page, f"in {second}, on pets (")
    page.goto(f"{TASKS}/task/add/")
    assert page.locator("#id_database option", has_text="pets (").first.inner_text().count("added")

    page.goto(f"/suites/{first}/tasks/{first}-old")
    page.locator("form[action='#report'] textarea").fill("Five is old too.")
    press(page, "Report the task")
    page.goto("/admin/")
    sees(page, "Five is old too.")
    page.get_by_role("link", name=f"{first}-old in {first}@1").click()
    press(page, "Dismiss")
    page.goto("/admin/")
    assert "Five is old too." not in page.content()


def test_a_write_saved_as_a_read_points_to_kind(page, pets):
    go_to(page, "task", f"{pets()}-old")
    page.locator("#id_golds").fill("DELETE FROM pet WHERE age > 5")
    page.get_by_role("button", name="Run the gold").click()
    sees(page, "This gold changes the database.")
    press(page, "Save draft")
    assert "set Kind to" in page.locator(".field-kind .errorlist").inner_text()


def test_one_click_accepts_a_failed_answer_or_keeps_a_database_against_a_passed_one(page, pets):
    slug = pets()
    go_to(page, "task", f"{slug}-pets")
    page.get_by_label("Id:").fill(f"{slug}-counted")
    try_query(page, "SELECT count(1) FROM pet")
    press(page, "keep a database against it")
    sees(page, "The exact search finds no database")
    assert page.get_by_label("Id:").input_value() == f"{slug}-counted"

    go_to(page, "task", f"{slug}-owners")
    # A join more or less fails only where the gold is exact.
    passing = "SELECT name FROM owner WHERE id IN (SELECT owner_id FROM pet)"
    try_query(page, passing)
    press(page, "keep a database against it")
    sees(page, f"The hidden database {slug}-owners-hidden was added.")
    try_query(page, passing)
    page.get_by_role("button", name="Accept as another gold").wait_for()
    with page.expect_navigation():
        page.get_by_label("Id:").press("Enter")
    assert golds(page) == ["SELECT name FROM owner"]

    other = "SELECT name, id\nFROM owner"
    try_query(page, other)
    press(page, "Accept as another gold")
    assert golds(page) == ["SELECT name FROM owner", other]


def test_a_played_answer_is_accepted_from_its_episode(page, pets, site):
    slug, answer = pets(), "SELECT name, age FROM pet WHERE age > 5"
    with site.client() as agent:
        episode = agent.post("/reset", json={"suite": slug, "task": f"{slug}-old"}).json()
        step = {"episode_id": episode["episode_id"], "action": {"sql_query": answer}}
        agent.post("/step", json=step).raise_for_status()
    for _ in range(2):
        page.goto(f"/admin/episodes/episode/{episode['episode_id']}/change/")
        press(page, "Accept as another gold")
    assert golds(page) == [OLD, answer]


def test_a_writes_old_and_new_values_are_shown_whole(page):
    gold = "UPDATE pet SET age = age + 1, name = name || ' the Elder of the House' WHERE age > 5"
    rows = f'id,question,gold_sql,kind\nelders,Age the pets over 5.,"{gold}",write'
    upload(page, "elders", "elders.csv", rows, database=PETS.format("elders"))
    go_to(page, "task", "elders")
    sees(page, "2 rows changed")
    cell = page.get_by_text('"age": {"old": 9, "new": 10}').first
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    try_query(page, gold.replace("+ 1", "+ 2"))
    sees(page, '"age": {"old": 9, "new": 11}')
