"""The account pages in a real browser, against a real server."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import httpx
import pytest

from tests.accounts.conftest import PASSWORD
from tests.pages.browsing import expect, fill_sign_up, log_in_by_form, sign_up

pytestmark = pytest.mark.slow


def test_signing_up_twice_over_returns_to_where_the_visitor_was_going(page):
    page.goto("/runs/new?suite=harbour")
    page.get_by_role("link", name="Sign up").click()
    fill_sign_up(page, "double-clicker")
    # A double click sends the form twice, and the browser drops the first reply with its cookies.
    page.evaluate(
        "() => { const form = document.querySelector('main form'); return fetch(location.href, "
        "{method: 'POST', body: new FormData(form), credentials: 'omit', redirect: 'manual'}) }"
    )
    page.get_by_role("button", name="Sign up").click()
    expect(page.get_by_text("Your account is ready")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/runs/new\?suite=harbour$"))


def test_a_member_names_a_token_and_changes_their_address(site, page):
    sign_up(page, "token-keeper")
    log_in_by_form(page.context.new_page(), "token-keeper")
    page.get_by_label("Name").fill("GPU box")
    make = page.get_by_role("button", name="Make a token")
    sent = make.evaluate("({ form }) => String(new URLSearchParams(new FormData(form)))")
    make.click()
    token = page.locator("#token").inner_text()
    # What a reload sends, which Firefox would first ask about.
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Origin": site.url}
    assert token in page.request.post(page.url, data=sent, headers=headers).text()

    with site.client(token) as api:
        api.get("/api/v1/runs").raise_for_status()
    page.get_by_role("link", name="Change email address").click()
    page.get_by_label("New email address").fill("moved@example.org")
    page.get_by_label("Your password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("moved@example.org")).to_be_visible()
    expect(page.get_by_role("row", name="GPU box")).to_have_count(1)
    expect(page.get_by_role("row", name="GPU box")).not_to_contain_text("No use recorded")


def log_in_again(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_revoking_after_the_login_has_expired_says_that_nothing_was_revoked(site, page):
    sign_up(page, "late-revoker")
    page.get_by_role("button", name="Make a token").click()
    with site.client(page.locator("#token").inner_text()) as api:
        run = api.post("/api/v1/runs", json={"suite": "harbour", "model": "m"}).json()
        link = api.post(f"/api/v1/runs/{run['id']}/share").json()["share_url"]
        for path, is_live in (
            (f"/runs/{run['id']}", lambda: httpx.get(link, timeout=60).is_success),
            ("/accounts/me", lambda: api.get("/api/v1/runs").is_success),
        ):
            page.goto(path)
            page.context.clear_cookies(name="sessionid")
            revoke = page.get_by_role("button", name="Revoke")
            revoke.click()
            expect(page.get_by_role("status")).to_contain_text("nothing was revoked")
            log_in_again(page, "late-revoker")
            expect(page).to_have_url(path)
            expect(page.get_by_role("status")).to_contain_text("nothing was revoked")
            assert is_live()
            revoke.click()
            expect(page.get_by_role("status")).to_contain_text(re.compile("(is|been) revoked"))
            assert not is_live()


def fill_password_change(page, old, new):
    page.goto("/accounts/password")
    page.get_by_label("Old password").fill(old)
    for field in page.get_by_label("New password").all():
        field.fill(new)
    return page.get_by_role("button", name="Change the password")


def test_a_double_click_changes_the_password_and_stays_logged_in(site, page):
    sign_up(page, "twice-changer")
    passwords = [PASSWORD, "second-harbour-light", "third-harbour-light"]
    # The second click comes while the first is being answered, and then after it.
    for (old, new), waits in zip(pairwise(passwords), (False, True), strict=True):
        button = fill_password_change(page, old, new)
        fields = button.evaluate("({ form }) => Object.fromEntries(new FormData(form))")
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        with ThreadPoolExecutor() as threads:
            first = threads.submit(httpx.post, page.url, data=fields, cookies=cookies, timeout=60)
            if waits:
                first.result()
            button.click()
        expect(page.get_by_role("status")).to_contain_text("Your password has been changed")
        page.reload()
        expect(page.get_by_role("heading", name="twice-changer")).to_be_visible()

    button = fill_password_change(page, passwords[-1], PASSWORD)
    page.context.clear_cookies(name="sessionid")
    button.click()
    expect(page.get_by_role("status")).to_contain_text("your password is unchanged")
