"""What the browser tests share. Importing it skips them where playwright is not installed."""

import json
import re

import pytest

from tests.accounts.conftest import PASSWORD

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
expect.set_options(timeout=60_000)


def click(tab, name, role="link"):
    tab.get_by_role(role, name=name).click()
    tab.wait_for_load_state()


def choose_file(tab, answers):
    file = {"name": "a.json", "mimeType": "text/plain", "buffer": json.dumps(answers).encode()}
    tab.get_by_label("Predictions file").set_input_files(file)
    click(tab, "Check the file", "button")


def fill_sign_up(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Email").fill(f"{username}@example.org")
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)


def sign_up(page, username):
    page.goto("/accounts/signup")
    fill_sign_up(page, username)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your account is ready")).to_be_visible()


def log_in_by_form(page, username):
    page.goto("/accounts/login")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/runs$"))
