import pytest

from tests.pages.browsing import expect
from tests.pages.test_playground import begin, submit
from tests.postgres import needs_postgres


@needs_postgres
@pytest.mark.slow
def test_a_person_solves_a_postgresql_task_in_the_playground(page):
    begin(page, "sql-postgres", "shows_with_music")
    expect(page.locator("main")).to_contain_text("PostgreSQL")
    submit(page, "SELECT title FROM shows WHERE tags @> '{music}'")
    expect(page.locator(".verdict")).to_have_text("correct")
