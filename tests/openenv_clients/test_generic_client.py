"""OpenEnv's stock client, in its current release and in the one the public environments used.

The two cannot be installed together. SQLARENA_TEST_OLD_OPENENV names a Python that has the older.
"""

import json
import os
import subprocess

import pytest

from tests.openenv_clients import stock_player
from tests.openenv_clients.solutions import FIELDS, episodes, solved

pytestmark = [pytest.mark.slow, pytest.mark.deployed]


@pytest.fixture(params=["0.10", "0.2.3"])
def release(request):
    if request.param == "0.10":
        pytest.importorskip("openenv", reason="openenv is not installed")
        return request.param, stock_player.play
    if not (python := os.environ.get("SQLARENA_TEST_OLD_OPENENV")):
        pytest.skip("SQLARENA_TEST_OLD_OPENENV names no Python with openenv-core 0.2.3")

    def play(plan):
        command = [python, stock_player.__file__]
        return json.loads(subprocess.check_output(command, input=json.dumps(plan), text=True))

    return request.param, play


def test_all_58_tasks_are_solved_in_practice_and_in_ranked_runs(release, site, rooted, owner):
    version, play = release
    model = f"openenv {version}"
    runs = {name: owner.create_run(name, model, ranked=True) for name in FIELDS}
    plan = {f"{site.url}/envs/{name}": episodes(name) for name in FIELDS}
    plan |= {f"{run.env_url}/envs/{name}": episodes(name) for name, run in runs.items()}
    plan[rooted.url] = episodes("sql-correction-env")[:1]
    plan[site.url] = [
        {
            "reset": {"suite": "harbour", "task": "fleet_size"},
            "action": {"sql_query": "SELECT count(*) FROM boat"},
            "shown": {"verdict": "correct"},
        }
    ]

    played = play(plan)

    assert played["version"].startswith(version)
    assert sum(map(len, played["results"].values())) == 2 * 58 + 2
    for url, results in played["results"].items():
        for episode, (*result, step_count) in zip(plan[url], results, strict=True):
            assert (solved(episode, *result), step_count) == (True, 1), (episode, result)
    for (name, run), tasks in zip(runs.items(), (5, 13, 40), strict=True):
        owner.finish_run(run.id)
        board = owner.get(f"leaderboards/{name}")["results"]
        assert [row["score"]["solved"] for row in board if row["model"] == model] == [tasks]
