import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission, User

from episodes.models import Episode, Run, Step, Usage
from leaderboard.models import Board, Moderation, Score, SuiteHealth
from tasks_app.models import Database, Job, Suite, SuiteEntry, SuiteVersion, Task, TaskVersion
from tasks_app.templatetags.workbench import admin_url
from tests.admin.conftest import TASKS, task
from tests.leaderboard.conftest import declare, finish, play

MODELS = [
    model
    for label in ("tasks_app", "episodes", "leaderboard")
    for model in apps.get_app_config(label).get_models()
    if admin.site.is_registered(model)
]
MARKUP = "<img src=x>"


def list_url(model):
    return f"/admin/{model._meta.app_label}/{model._meta.model_name}/"


def own_pages():
    """The workbench's own views, with any id: permission is checked first."""
    ids = {"int": "1", "slug": "zip", "uuid": "00000000-0000-0000-0000-000000000000"}
    return [
        list_url(model) + re.sub(r"<(\w+):\w+>", lambda match: ids[match[1]], str(page.pattern))
        for model in MODELS
        for page in admin.site.get_model_admin(model).pages()
    ]


@pytest.fixture
def run(harbour, curator, api_as):
    """The curator's own run, with markup wherever a user can write."""
    Task.objects.update(question=MARKUP)
    Suite.objects.update(name=MARKUP)
    Database.objects.update(name=MARKUP, notes={"boat.crew": MARKUP})
    curator.edit(admin_url(harbour), _publish="1")
    client = api_as("curator")
    declared = declare(client, model=MARKUP, notes=MARKUP, ranked=True)
    queries = [f"SELECT '{MARKUP}' AS [{MARKUP}] FROM boat", "SELECT '\0\ud800'"]
    play(client, declared, "fleet_size", *queries)
    finish(client, declared)
    decision = {"decision": "verified", "reason": MARKUP}
    curator.submit(f"/admin/episodes/run/{declared['id']}/moderate/", decision)
    return Run.objects.get()


@pytest.mark.slow
def test_every_page_opens_for_a_curator_with_text_as_text_and_no_run_key(curator, run):
    version, fleet = run.suite_version, task("fleet_size").versions.latest("pk")
    urls = [
        *("/admin/", f"{TASKS}/", f"{TASKS}/suite/import/"),
        *(f"{list_url(model)}add/" for model in (Database, Task, Suite)),
        *(list_url(model) for model in MODELS if model is not Usage),
        *(admin_url(row) for model in MODELS for row in model.objects.order_by("-pk")[:2]),
        f"{TASKS}/database/{fleet.database_id}/schema/",
        f"{TASKS}/database/add/hidden-in/{fleet.task_id}/",
        f"{TASKS}/taskversion/{fleet.pk}/hidden/1/",
        f"/admin/leaderboard/board/{version.pk}/regrade/",
        f"/admin/leaderboard/suitehealth/{version.pk}/task/{fleet.pk}/",
    ]
    for url in urls:
        page = curator.get(url)
        assert page.status_code == 200, url
        assert MARKUP not in page.text, url
        assert run.key not in page.text, url
    assert curator.get(f"{list_url(Run)}?key__startswith={run.key[0]}").status_code == 400


def test_a_curator_cannot_reach_accounts_or_tokens(curator):
    for page in ("auth/user", "auth/group", "knox/authtoken", "episodes/usage"):
        assert curator.get(f"/admin/{page}/").status_code == 403


def test_staff_with_no_permission_reach_no_page(curator):
    curator.user.groups.clear()
    for url in [*own_pages(), *map(list_url, MODELS), f"{TASKS}/database/add/"]:
        assert (curator.get(url).status_code, curator.post(url).status_code) == (403, 403), url


def test_staff_who_may_only_view_see_drafts_and_change_nothing(curator, harbour):
    curator.user.groups.clear()
    curator.user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    for record in (harbour, task("big_crews"), Database.objects.get()):
        assert curator.get(admin_url(record)).status_code == 200
        assert curator.post(admin_url(record)).status_code == 403
    writing = re.compile("import|add|retry|regrade|accept|moderate|open|generate")
    for url in filter(writing.search, own_pages()):
        assert curator.post(url).status_code == 403, url
    curator.post(f"{TASKS}/task/", {"action": "publish", "_selected_action": task("big_crews").pk})
    assert not Job.objects.exists()


def test_not_even_a_superuser_changes_or_deletes_what_was_published_or_played(curator, run):
    User.objects.update(is_superuser=True)
    frozen = [TaskVersion, SuiteVersion, SuiteEntry, Board, SuiteHealth]
    frozen += [Run, Episode, Step, Score, Moderation]
    for model in frozen:
        assert curator.post(admin_url(model.objects.first())).status_code == 403, model
        assert curator.get(f"{list_url(model)}add/").status_code == 403, model
    for model in [*frozen, Database, Task, Suite]:
        url = f"{list_url(model)}{model.objects.first().pk}/delete/"
        assert curator.post(url, {"post": "yes"}).status_code == 403, model


def test_a_draft_that_was_never_published_can_be_deleted(curator, harbour):
    draft = Task.objects.create(slug="draft", golds=["SELECT 1"], database=Database.objects.get())
    harbour.places.create(task=draft)
    curator.post(f"{TASKS}/task/{draft.pk}/delete/", {"post": "yes"})
    assert (Task.objects.count(), harbour.places.count()) == (3, 3)
