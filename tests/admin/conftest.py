import html
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tasks_app import files, leftovers
from tasks_app.jobs import uploads
from tasks_app.models import Database, Job, Task

TASKS = "/admin/tasks_app"


def words(response):
    """A page's text, as it reads."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def upload(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def held_uploads():
    exists = default_storage.exists(uploads.FOLDER)
    return default_storage.listdir(uploads.FOLDER)[1] if exists else []


def stored_files():
    return {path for path in files.local().folder.rglob("*") if path.is_file()}


def last_job():
    return Job.objects.latest("pk")


def task_fields(**changes):
    """What a browser sends for a new task on the one database."""
    return {
        "slug": "small_crews",
        "database": Database.objects.earliest("pk").pk,
        "question": "Name the boats with a crew of under five.",
        "golds": ["SELECT name FROM boat WHERE crew < 5"],
        "exact_gold": "on",
        "difficulty": "easy",
        "split": "test",
        "clock": "2025-01-01T00:00:00Z",
        **changes,
    }


def suite_fields(tasks, **changes):
    return {
        "name": "Fleet",
        "slug": "fleet",
        "chosen": [task.pk for task in tasks],
        "rubric": "arena",
        "max_attempts": 3,
        "run_quota": 3,
        **changes,
    }


def task(slug):
    return Task.objects.get(slug=slug)


class Curator(Client):
    """A member of the Curators group, and no more, at a browser."""

    def submit(self, url, fields=None):
        """Posts a form, waits for any job that it starts, and returns the page that follows."""
        response = self.post(url, fields or {})
        self.finish_jobs()
        return self.get(response.url, follow=True) if response.status_code == 302 else response

    def shown(self, url):
        """What a change form would send as it is shown."""
        form = self.get(url).context["adminform"].form
        shown = {field.html_name: field.value() for field in form}
        return {name: value for name, value in shown.items() if value is not None}

    def edit(self, url, **changes):
        return self.submit(url, self.shown(url) | changes)


@pytest.fixture
def curator(records, finish_jobs):
    client = Curator()
    client.finish_jobs = finish_jobs
    client.user = User.objects.create_user("curator", is_staff=True)
    client.user.groups.add(Group.objects.get(name="Curators"))
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    yield client
    leftovers.delete(builds_kept=timedelta(0))
    for name in held_uploads():
        default_storage.delete(f"{uploads.FOLDER}/{name}")


PASSWORD = "only for this test"
MAKE_CURATOR = f"""
from django.contrib.auth.models import Group, User
user = User.objects.create_user("curator", password={PASSWORD!r}, is_staff=True)
user.groups.add(Group.objects.get(name="Curators"))
"""


@pytest.fixture(scope="session")
def account(site):
    site.command("shell", "--command", MAKE_CURATOR)


def log_in(page):
    page.goto("/admin/")
    page.get_by_label("Username").fill("curator")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("/admin/")


@pytest.fixture
def page(site, browser, account):
    """A browser in which the curator has logged in."""
    with browser.new_context(base_url=site.url) as context:
        context.set_default_timeout(120_000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(site.url) or faults.append(sent.url))
        page.on("dialog", lambda dialog: faults.append(dialog.type) or dialog.accept())
        log_in(page)
        yield page
        assert faults == []


def sees(page, text):
    """Text shows before the rest of its page is read, and before the page's scripts have run."""
    page.get_by_text(text).locator("visible=true").first.wait_for()
    page.wait_for_load_state()
