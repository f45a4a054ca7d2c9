"""Whatever a user or a curator wrote stays text."""

import json
from urllib.parse import quote

from django.utils.html import escape

from episodes.models import Run
from leaderboard.models import Mark
from leaderboard.runs.moderating import moderate
from tasks_app.models import Suite
from tests.leaderboard.conftest import correct, declare, finish, golds, play, played, stored
from tests.pages.conftest import logged_in, seen

MARKUP = '"></title></td><marquee x=1>&amp;'


def test_markup_is_escaped_on_every_page(harbour, ada, curator):
    Suite.objects.update(name=MARKUP, description=MARKUP, credit=MARKUP)
    harbour.refresh_from_db()
    correct(harbour, "fleet_size", question=MARKUP, hint=MARKUP, slug=MARKUP)
    texts = dict.fromkeys(("model", "organisation", "notes"), MARKUP)
    run = declare(ada, ranked=True, url='https://example.org/"><marquee>', **texts)
    episode = play(ada, run, MARKUP, f"SELECT '{MARKUP}' AS [{MARKUP}]", f"SELECT [{MARKUP}]")
    finish(ada, run)
    for name in ("renamed", f"{MARKUP}!", MARKUP):
        ada.patch(f"/api/v1/runs/{run['id']}", {"model": name})
    rival = played(ada, {MARKUP: "SELECT count(*) FROM boat"}, model=MARKUP, hints=False)
    banned = played(ada, {}, **texts)
    moderate(stored(banned), Mark.DISQUALIFIED, by=curator.user, reason=MARKUP)
    for path in (
        "/",
        "/playground",
        f"/leaderboards/harbour?mode={MARKUP}&sort={MARKUP}",
        "/leaderboards/harbour",
        "/runs",
        "/runs/new",
        f"/runs/{run['id']}?failure=syntax",
        f"/runs/{banned['id']}?failure={MARKUP}",
        f"/compare?run={run['id']}&run={rival['id']}",
        f"/episodes/{episode}",
        "/leaderboards",
        f"/entries?model={quote(MARKUP)}",
        "/runs/curve",
        f"/runs/{run['id']}/edit",
        "/suites/harbour/tasks",
        f"/suites/harbour/tasks/{quote(MARKUP)}",
        "/suites/harbour/submit",
    ):
        page = logged_in(ada.user).get(path).text
        assert escape(MARKUP) in page and "<marquee" not in page, path


def test_a_stored_link_that_is_not_http_is_never_linked(client, harbour, ada):
    run = played(ada, golds("fleet_size"), url="https://example.org/paper")
    paths = ("/leaderboards/harbour", f"/runs/{run['id']}")
    assert all('href="https://example.org/paper"' in client.get(path).text for path in paths)
    Run.objects.update(url="javascript:alert(1)")
    assert not any("javascript:" in client.get(path).text for path in paths)


def test_sql_that_is_not_text_is_shown_with_escapes(client, harbour):
    def post(path, body):
        return client.post(path, json.dumps(body), content_type="application/json").json()

    episode = post("/reset", {"suite": "harbour"})["episode_id"]
    post("/step", {"episode_id": episode, "action": {"sql_query": "SELECT '\ud800\0'"}})
    assert r"SELECT '\ud800\x00'" in seen(client.get(f"/episodes/{episode}"))
