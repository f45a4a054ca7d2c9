"""What every way of playing has in common."""

import asyncio
import subprocess
import sys
from contextlib import closing

import pytest

from sqlarena.client import (
    Answer,
    ArenaError,
    AsyncClient,
    AsyncSocket,
    Client,
    LocalEnvironment,
    Socket,
)
from tests.client.harbour import BIG_CREWS, FLEET_SIZE
from tests.conftest import HARBOUR
from tests.processes import CHECKOUT


class Awaited:
    def __init__(self, client, loop):
        self._client, self._loop = client, loop

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._loop.run(getattr(self._client, name)(*args, **kwargs))


@pytest.fixture(scope="module")
def local():
    with LocalEnvironment(HARBOUR) as local:
        yield local


@pytest.fixture(params=[Client, Socket, AsyncClient, AsyncSocket, LocalEnvironment])
def player(request, site, local):
    if request.param is LocalEnvironment:
        yield local
        return
    with asyncio.Runner() as loop:
        made = request.param(site.url)
        is_async = request.param in (AsyncClient, AsyncSocket)
        with closing(Awaited(made, loop) if is_async else made) as player:
            yield player


def test_an_episode_is_played_to_its_solution(player):
    begun = player.reset("harbour", "big_crews")
    assert (begun.reward, begun.done, begun.observation.hint) == (None, False, "Filter, then sort.")
    looked = player.step("SELECT max(crew) FROM boat", explore=True)
    assert (looked.observation.rows, looked.observation.verdict) == (((9,),), None)
    listed = player.step("VALUES ('Tern'), ('Skua')")
    assert (listed.observation.verdict, listed.observation.attempts_remaining) == ("wrong", 2)
    solved = player.step(BIG_CREWS)
    assert (solved.observation.attempt_reward, solved.done, solved.metadata.best_reward) == (
        1.0,
        True,
        1.0,
    )
    state = player.state()
    assert (state.step_count, state.attempts, state.is_solved) == (3, 2, True)
    with pytest.raises(ArenaError, match="done") as refusal:
        player.step(BIG_CREWS)
    assert refusal.value.status == 409


def test_gain_rewards_add_up_to_the_return(player):
    player.reset("harbour", "big_crews", rewards="gain")
    rewards = [player.step(sql).reward for sql in (*["SELECT name FROM boat"] * 2, BIG_CREWS)]
    assert (rewards[1], sum(rewards)) == (0, pytest.approx(1))


def test_an_answer_can_be_graded_and_not_stored(client):
    [grade] = client.grade([Answer("harbour", "fleet_size", FLEET_SIZE)], store=False)
    assert (grade.solved, grade.episode_id) == (True, None)


def test_a_run_is_corrected_shared_and_given_a_new_key(client):
    run = client.create_run("harbour", "corrected")
    assert client.correct_run(run.id, model="renamed").model == "renamed"
    assert client.renew_run_key(run.id).env_url not in (None, run.env_url)
    client.finish_run(run.id)
    assert client.share_run(run.id).share_url
    assert client.share_run(run.id, shared=False).share_url is None


def test_an_earlier_episode_goes_on_by_its_id(player):
    first = player.reset("harbour", "fleet_size")
    player.reset("harbour", "big_crews")
    assert player.step(FLEET_SIZE, episode_id=first.episode_id).done
    assert not player.state().done


def test_a_blind_task_shows_no_schema_and_no_hint(player):
    seen = player.reset("harbour", "hands_by_town").observation
    assert (seen.schema, seen.hint) == (None, None)
    assert player.step("SELECT name FROM sqlite_master").observation.attempts_remaining == 3


def test_an_unknown_task_names_a_near_one(player):
    with pytest.raises(ArenaError, match="Did you mean big_crews") as refusal:
        player.reset("harbour", "big_crew")
    assert refusal.value.status == 404


def test_a_misspelt_keyword_is_not_ignored(player):
    with pytest.raises(TypeError):
        player.reset("harbour", dificulty="easy")


@pytest.mark.parametrize("sql", ["SELECT '\ud800'", "SELECT 1\0", ""])
def test_text_that_is_no_query_gets_a_verdict(player, sql):
    player.reset("harbour", "fleet_size")
    assert player.step(sql).observation.verdict == "error"


def test_a_step_before_any_reset_says_to_reset(client):
    with pytest.raises(ArenaError, match="reset first"):
        client.step(FLEET_SIZE)


def test_a_base_url_of_a_public_environment_names_its_suite(site):
    with Client(f"{site.url}/envs/sql-query-env/") as client, client.socket() as socket:
        assert {p.reset().observation.suite for p in (client, socket)} == {"sql-query-env"}


def test_a_seed_opens_the_same_episode_in_process_as_on_a_server(client, local):
    for choice in [{"seed": n} for n in range(12)] + [{"difficulty": "easy", "index": 1}]:
        here, there = (player.reset("harbour", **choice).observation for player in (local, client))
        assert here == there


def test_a_built_in_suite_gives_the_same_steps_in_process_as_on_a_server(client):
    queries = ["SELEC", "SELECT * FROM customers", "SELECT name, email FROM customers ORDER BY 1"]
    with LocalEnvironment("sql-env") as local:
        assert len(local.task_ids) == 5
        for player in (local, client):
            player.reset("sql-env", "select_basics")
        for sql in queries:
            here, there = local.step(sql), client.step(sql)
            assert (here.observation, here.reward) == (there.observation, there.reward)


def test_a_suite_that_is_not_there_names_the_built_in_ones():
    with pytest.raises(ArenaError, match="sql-query-env"):
        LocalEnvironment("sql-nev")


def test_the_client_imports_no_django_and_leaves_no_file(tmp_path):
    script = f"""
import sys, sqlarena.client.cli.run, sqlarena.client.cli.submit
sqlarena.client.LocalEnvironment({str(HARBOUR)!r}).reset()
assert not {{"django", "celery"}} & set(sys.modules)
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=CHECKOUT, env={"TMPDIR": str(tmp_path)}, check=True
    )
    assert not list(tmp_path.iterdir())
