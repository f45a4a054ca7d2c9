"""A data folder that each release filled in turn, taken over by today's code.

Their code comes out of the repository's history. The first runs as a real server. The second only
runs a script, since a server would build the built-in suites and take the jobs that were left.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests import processes
from tests.processes import CHECKOUT, Site

FIRST, SECOND = "f718140", "23e2040"
GOLD = "SELECT name FROM boat WHERE crew > 5 ORDER BY crew DESC"
FAILS_ON_HIDDEN_DATA = GOLD.replace("> 5", ">= 5")
# Generator 1 built no database against a condition that an answer adds.
PASSED_UNEXAMINED = GOLD.replace("ORDER", "AND name <> 'Okafor' ORDER")
ANSWERS = (GOLD, FAILS_ON_HIDDEN_DATA, PASSED_UNEXAMINED, "SELECT 1", "SELEC")
BUILT_IN = ("sql-env", "sql-query-env", "sql-correction-env")


@dataclass
class Stored:
    """What the release said of the things that it stored."""

    token: str
    finished_run: dict
    built_in_run: dict
    open_run: dict
    open_episode: str
    grades: list
    replies: dict
    exported: Path
    waiting_run: str = ""
    second: dict | None = None


def grades(http):
    items = [{"suite": "harbour@1", "task": "big_crews", "sql_query": sql} for sql in ANSWERS]
    results = post(http, "/api/v1/grade", items=items)["results"]
    return [(result["verdict"], result["reward"], result["feedback"]) for result in results]


def post(http, route, **body):
    return http.post(route, json=body).raise_for_status().json()


def get(http, route):
    return http.get(route).raise_for_status().json()


@pytest.fixture(scope="package")
def releases(tmp_path_factory):
    return {commit: _unpacked(commit, tmp_path_factory) for commit in (FIRST, SECOND)}


def _unpacked(commit, tmp_path_factory):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
    assert archive.returncode == 0, f"{commit} is not in this clone: git fetch --unshallow"
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="package")
def upgraded(releases, tmp_path_factory):
    """Today's server on the releases' data, as `upgraded.http`, and `upgraded.stored`."""
    folder = tmp_path_factory.mktemp("upgraded")
    with processes.services() as services:
        # Whether a worker graded makes no difference to what is stored.
        settings = {**services, "CELERY_BROKER_URL": "", "PYTHONPATH": str(releases[FIRST])}
        with Site(folder, **settings) as old:
            stored = _fill(old, releases[FIRST] / "tests" / "harbour")
        stored.waiting_run = _run(old, "leave_jobs.py", releases[FIRST])
        stored.second = json.loads(_run(old, "second_release.py", releases[SECOND]))
        with Site(folder, port=old.port, **services) as site, site.client(stored.token) as http:
            site.stored, site.http = stored, http
            yield site


def _run(site, script, release):
    """The last line that a script prints in a release's shell."""
    path = str(Path(__file__).with_name(script))
    code = f"import runpy; runpy.run_path({path!r}, run_name='__main__')"
    return site.command("shell", "-v0", "-c", code, PYTHONPATH=str(release)).stdout.splitlines()[-1]


def _fill(site, harbour):
    exported = site.folder / "exported"
    site.command("import_suite", harbour, "--slug", "harbour")
    site.command("export_suite", "harbour", exported)
    site.command("import_suite", exported, "--slug", "copy")
    token = site.token("ada")
    with site.client(token) as http:
        finished = _play(http, "harbour", "finished", "big_crews", [FAILS_ON_HIDDEN_DATA, GOLD])
        basics = "SELECT name, email FROM customers WHERE city = 'New York' ORDER BY name"
        built_in = _play(http, "sql-env", "built-in", "select_basics", [basics])
        for run in (finished, built_in):
            post(http, f"/api/v1/runs/{run['id']}/finish")
        episode = post(http, "/reset", suite="harbour", task="big_crews")["episode_id"]
        post(http, "/step", episode_id=episode, action={"sql_query": "SELECT 1"})
        routes = [
            *(f"/api/v1/suites/{slug}@1/tasks" for slug in ("harbour", *BUILT_IN)),
            *(f"/api/v1/runs/{run['id']}" for run in (finished, built_in)),
            f"/api/v1/runs/{finished['id']}/episodes",
            "/api/v1/suites/harbour@1",
        ]
        return Stored(
            token=token,
            finished_run=finished,
            built_in_run=built_in,
            open_run=_play(http, "harbour", "open", "big_crews", ["SELECT 1"]),
            open_episode=episode,
            grades=grades(http),
            replies={route: get(http, route) for route in routes},
            exported=exported,
        )


def _play(http, suite, model, task, queries):
    run = post(http, "/api/v1/runs", suite=suite, model=model, ranked=True)
    episode = post(http, f"{run['env_url']}/reset", task=task)["episode_id"]
    for sql in queries:
        post(http, f"{run['env_url']}/step", episode_id=episode, action={"sql_query": sql})
    return run
