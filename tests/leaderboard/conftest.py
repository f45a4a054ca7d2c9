import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from threading import Barrier

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.utils import timezone

from episodes.models import Run
from tasks_app.publishing import versions
from tests.conftest import HARBOUR
from tests.settings import REDIS_URL

SUMS = Path(__file__).parent / "sums"

GOLDS = {
    "big_crews": "SELECT name FROM boat WHERE crew > 5 ORDER BY crew DESC",
    "fleet_size": "SELECT count(*) FROM boat",
    "hands_by_town": "SELECT town, sum(crew) FROM boat JOIN port ON port.id = port_id GROUP BY 1",
}
WRONG = "SELECT 'no', 'such', id FROM port"
"""It runs and shares no row with any gold, so `arena` gives it 0.1."""
BROKEN = "SELECT FROM"
SPIDER_ANSWERS = {
    "big_crews": "SELECT name FROM boat WHERE crew >= 5 ORDER BY crew DESC",
    "fleet_size": "SELECT count(DISTINCT port_id) FROM boat",
}
"""Both are wrong. Spider's rule passes the first, and the second once DISTINCT is removed."""
WRITES = """
name: Writes
databases:
  d:
    sql: |
      CREATE TABLE boat (id INTEGER PRIMARY KEY, name TEXT, crew INTEGER);
      INSERT INTO boat VALUES (1, 'Wren', 2), (2, 'Tern', 9);
tasks:
  - id: raise
    kind: write
    question: Give each boat with over five hands one more.
    database: d
    gold_sql: UPDATE boat SET crew = crew + 1 WHERE crew > 5
  - {id: names, question: Name the boats., database: d, expected_results: ["name\\nWren\\nTern"]}
"""
"""A task that writes, and one that has no gold."""

patches_a_job = pytest.mark.skipif(bool(REDIS_URL), reason="a worker would not see the patch")


def golds(*tasks):
    return {task: GOLDS[task] for task in tasks}


def declare(client, **body):
    response = client.post("/api/v1/runs", {"suite": "harbour", "model": "m", **body})
    assert response.status_code == 201, response.json()
    return response.json()


def play(client, run, task, *queries, sample=None, **action):
    """Sends the queries in one episode, and returns its id."""
    begun = client.post(f"{run['env_url']}/reset", {"task": task, "sample": sample})
    assert begun.status_code == 200, begun.json()
    episode_id = begun.json()["episode_id"]
    for sql in queries:
        body = {"episode_id": episode_id, "action": {"sql_query": sql, **action}}
        assert client.post(f"{run['env_url']}/step", body).status_code == 200
    return episode_id


def finish(client, run):
    response = client.post(f"/api/v1/runs/{run['id']}/finish")
    assert response.status_code == 200, response.json()
    return response.json()


def played(client, answers, **declaration):
    """A finished run, ranked unless told otherwise, with one answer for each of these tasks."""
    run = declare(client, **{"ranked": True, **declaration})
    for task, sql in answers.items():
        play(client, run, task, sql)
    return finish(client, run)


def solving(client, model, count, **declaration):
    """A run on `sums` that solves its first tasks."""
    answers = {f"t{n}": f"SELECT x + {n} FROM t" for n in range(count)}
    return played(client, answers, suite="sums", model=model, **declaration)


def read(client, run, part=""):
    return client.get(f"/api/v1/runs/{run['id']}{part}")


def upload(client, run, content):
    body = json.dumps(content) if isinstance(content, dict) else content
    return client.post(f"/api/v1/runs/{run['id']}/predictions", body, content_type="text/plain")


def entries(client, suite="harbour", **query):
    response = client.get(f"/api/v1/leaderboards/{suite}", query)
    assert response.status_code == 200, response.json()
    return response.json()["results"]


def stored(run):
    return Run.objects.get(pk=run["id"])


def expire(run):
    deadline = timezone.now() - timedelta(hours=1)
    Run.objects.filter(pk=run["id"]).update(deadline=deadline)
    return deadline


def at_once(*actions):
    """What each returns, from a thread and a connection of its own."""
    ready = Barrier(len(actions))

    def act(action):
        ready.wait()
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(act, actions))


def correct(suite, task, **changes):
    """Edits a draft task and publishes its suite."""
    suite.tasks.filter(slug=task).update(**changes)
    return versions.publish_suite(suite)


@pytest.fixture
def ada(api_as):
    return api_as("ada")


@pytest.fixture
def bo(api_as):
    return api_as("bo")


@pytest.fixture
def curator(api_as):
    client = api_as("curator")
    client.user.is_staff = True
    client.user.save()
    client.user.user_permissions.add(Permission.objects.get(codename="change_suite"))
    return client


@pytest.fixture
def held_out(publish, ada):
    """Harbour held out, with ada its only entrant."""
    return publish(HARBOUR, held_out=True, entrants=[ada.user])


@pytest.fixture
def publish_text(publish, tmp_path):
    def publish_text(slug, text):
        (tmp_path / slug).mkdir()
        (tmp_path / slug / "suite.yaml").write_text(text)
        return publish(tmp_path / slug)

    return publish_text


@pytest.fixture
def sums(publish):
    """Eight tasks, which are enough for a significant gap."""
    return publish(SUMS)


@pytest.fixture
def spider(harbour):
    """Harbour under Spider's own rule, as three of its 1,034 questions."""
    harbour.official, harbour.source_length = "spider", 1034
    harbour.save()
    harbour.tasks.update(official="spider")
    versions.publish_suite(harbour)
    return harbour
