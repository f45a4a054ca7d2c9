"""Fixtures for two kinds of test: in this process (`api`, `harbour`), and against `site`."""

import os
import shutil
from functools import cache

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group, Permission, User
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from knox.models import AuthToken
from rest_framework.test import APIClient

from referee.formats import read_suite
from sqlarena.server import memory
from tasks_app import files
from tasks_app.models import Job
from tasks_app.publishing import builtin_suites, importing, new_builds
from tasks_app.snapshots import snapshot_of
from tests import processes
from tests.processes import HARBOUR
from tests.settings import POSTGRES_URL, REDIS_URL

# These may use a server, but give the same results whatever its database and broker.
SERVERLESS = {"client", "evaluation", "frameworks", "rewards", "test_snippets.py"}


def pytest_itemcollected(item):
    """Sets the markers that follow from a test's fixtures. pyproject.toml says what each means."""
    if not {"browser", "site"}.isdisjoint(item.fixturenames):
        item.add_marker("slow")
    has_records = not {"django_db_setup", "site"}.isdisjoint(item.fixturenames)
    if has_records and SERVERLESS.isdisjoint(item.path.relative_to(item.config.rootpath).parts):
        item.add_marker("deployed" if "browser" in item.fixturenames else "server")
    if item.get_closest_marker("deployed"):
        item.add_marker("server")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no core idles while the last of them ends."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def pytest_collection_finish():
    memory.collect_less_often()


@pytest.fixture(scope="session")
def worker(django_db_setup):
    """A real worker on the tests' database, when they run with a broker."""
    if not REDIS_URL:
        yield
        return
    name = connection.settings_dict["NAME"]
    url = f"{POSTGRES_URL.rpartition('/')[0]}/{name}" if POSTGRES_URL else f"sqlite:///{name}"
    process = processes.spawn(settings.DATA_DIR, {"DATABASE_URL": url}, "worker")
    processes.eventually(lambda: _grader_answers(process))
    yield
    processes.stop(process)
    processes.forget_keys(os.environ["SQLARENA_REDIS_PREFIX"])


def _grader_answers(process):
    from episodes import errors
    from episodes.dispatch import graders

    assert process.poll() is None
    try:
        return graders.grade_quickly([]) == []
    except errors.Unavailable:
        return False


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """As pytest-django's, but it keeps the permissions: making them again is most of its cost."""
    with django_db_blocker.unblock():
        yield
        kept = {ContentType, Permission, Group, Group.permissions.through}
        models = set(apps.get_models(include_auto_created=True)) - kept
        with transaction.atomic(), connection.cursor() as cursor:
            for table in sorted({model._meta.db_table for model in models}):
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        connection.close()


@pytest.fixture
def records(transactional_db, worker):
    """A database that really commits, as steps and jobs need: other threads store them."""
    yield
    snapshot_of.cache_clear()


@cache
def _built(path):
    with files.sandbox() as sandbox:
        spec = read_suite(path, sandbox)
    with files.staging() as staging:
        built = new_builds.build(spec.tasks, staging)
        new_builds.persist_files(built, staging)
    return spec, built


@pytest.fixture
def publish(records):
    """Publishes a suite folder, or a built-in suite by its slug. Each is built once a session."""

    def publish(source, slug=None, **destination):
        path = builtin_suites.FOLDER / source if isinstance(source, str) else source
        to = importing.ImportOptions(slug=slug or path.name, **destination)
        version, _ = importing.record_import(*_built(path), to)
        return version.suite

    return publish


@pytest.fixture
def harbour(publish):
    return publish(HARBOUR)


@pytest.fixture
def api(records):
    """An anonymous client that sends JSON."""
    client = APIClient()
    client.default_format = "json"
    return client


@pytest.fixture
def api_as(records):
    """A client with a token of the named user, who is its `user`."""

    def api_as(username):
        client = APIClient()
        client.default_format = "json"
        client.user, _ = User.objects.get_or_create(username=username)
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {AuthToken.objects.create(client.user)[1]}")
        return client

    return api_as


@pytest.fixture
def finish_jobs(records):
    """Waits until no job is queued or running."""
    busy = Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    return lambda: processes.eventually(lambda: not busy.exists())


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One real server for the session, with the built-in suites and harbour."""
    folder = tmp_path_factory.mktemp("site")
    with processes.services() as services, processes.prepared_site(folder, **services) as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    """Chromium, or Firefox if SQLARENA_TEST_BROWSER says so."""
    name = os.environ.get("SQLARENA_TEST_BROWSER", "chromium")
    programs = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox", "firefox-esr")}
    program = next(filter(None, map(shutil.which, programs[name])), None)
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not program:
        pytest.skip(f"no {name} on PATH")
    with pytest.MonkeyPatch.context() as patch, playwright.sync_playwright() as driver:
        # Playwright's synchronous API runs an event loop, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        if name == "firefox":
            # This channel drives a stock Firefox, over WebDriver BiDi, which cannot set a theme.
            dark = {"layout.css.prefers-color-scheme.content-override": 0}
            yield driver.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=dark
            )
        else:
            offline = ["--disable-background-networking", "--disable-quic"]
            yield driver.chromium.launch(executable_path=program, args=offline)
