import html
import re
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.test import Client
from django.utils.html import strip_tags

from tests.leaderboard.conftest import ada, bo, curator, held_out, publish_text, spider, sums

__all__ = ["ada", "bo", "curator", "held_out", "publish_text", "spider", "sums"]

PHONE = {"width": 360, "height": 700}


def words(markup):
    """What a reader sees, with single spaces."""
    return " ".join(html.unescape(strip_tags(markup.replace("><", "> <"))).split())


def seen(response, status=200):
    assert response.status_code == status
    return words(response.text)


def table(response):
    """The page's first table, as a dict for each row, keyed by its headings."""
    first = re.search(r"<table.*?</table>", response.text, re.DOTALL)[0]
    headings, *rows = (
        list(map(words, re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row, re.DOTALL)))
        for row in first.split("</tr>")[:-1]
    )
    return [dict(zip(headings, row, strict=False)) for row in rows]


def link(response, text):
    links = re.findall(r'<a\b[^>]*href="([^"]*)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
    return next(html.unescape(address) for address, label in links if words(label) == text)


def logged_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def log_in(tab, user):
    tab.goto("/leaderboards")
    cookie = logged_in(user).cookies[settings.SESSION_COOKIE_NAME]
    tab.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": tab.url}])


def fits_a_phone(page):
    page.wait_for_load_state()
    page.set_viewport_size(PHONE)
    return page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.fixture
def page(browser, site):
    """A browser tab on the shared site."""
    with _tab_on(browser, site.url) as page:
        yield page


@pytest.fixture
def tab(browser, live_server, records):
    """A browser tab on the test's own records."""
    with _tab_on(browser, live_server.url) as page:
        yield page


@contextmanager
def _tab_on(browser, url):
    """A script's error, or a request to another host, fails the test."""
    faults = []
    with browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        yield page
    assert faults == []
