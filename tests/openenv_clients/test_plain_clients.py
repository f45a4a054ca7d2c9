"""Clients that send no episode id: curl, a cookie jar, a socket."""

import asyncio
import json
import shutil
import subprocess

import httpx
import pytest
from websockets.asyncio.client import connect

from sqlarena.client import ArenaError, Client
from sqlarena.client.transport import tls
from tests.openenv_clients.solutions import FIELDS, episodes, solved
from tests.settings import POSTGRES_URL, REDIS_URL

CLIENTS = 50
# Made once: each new one reads every certificate again.


def curl(url, body, *options):
    if not shutil.which("curl"):
        pytest.skip("no curl on PATH")
    command = ["curl", "--silent", "--show-error", "--data", json.dumps(body), *options, url]
    return json.loads(subprocess.check_output(command))


@pytest.mark.parametrize("name", FIELDS)
def test_curl_plays_with_no_cookie_and_no_id(site, name):
    """Strangers share an address on a deployed server, so there it takes a token."""
    is_deployed = POSTGRES_URL or REDIS_URL
    options = ["--oauth2-bearer", site.token("curl")] if is_deployed else []
    episode = episodes(name)[1]
    curl(f"{site.url}/envs/{name}/reset", episode["reset"], *options)
    reply = curl(f"{site.url}/envs/{name}/step", {"action": episode["action"]}, *options)
    assert solved(episode, reply["observation"], reply["reward"], reply["done"])


@pytest.mark.slow
def test_our_own_client_still_plays_every_suite_when_an_environment_has_the_root(rooted):
    with Client(rooted.url, "") as client, client.socket() as socket:
        client.reset("harbour", "fleet_size")
        assert client.step("SELECT count(*) FROM boat").done
        assert client.state().is_solved
        with pytest.raises(ArenaError, match="native fields"):
            socket.reset()


async def with_cookies(base, episode, barrier):
    async with httpx.AsyncClient(base_url=base, timeout=120, verify=tls.context()) as http:
        await http.post("/reset", json=episode["reset"])
        await barrier.wait()
        reply = await http.post("/step", json={"action": episode["action"]})
        return reply.json(), (await http.get("/state")).json()


async def with_a_socket(base, episode, barrier):
    async with connect(f"{base.replace('http', 'ws', 1)}/ws", open_timeout=120) as socket:

        async def send(kind, data=None):
            await socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(await socket.recv())["data"]

        await send("reset", episode["reset"])
        await barrier.wait()
        return await send("step", episode["action"]), await send("state")


@pytest.mark.parametrize("client", [with_cookies, with_a_socket])
@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.slow
def test_fifty_clients_at_once_never_see_each_others_episodes(site, name, client):
    """All reset before any steps, so a shared episode would fail every client but the last."""
    chosen = (episodes(name) * CLIENTS)[:CLIENTS]

    async def play():
        base, barrier = f"{site.url}/envs/{name}", asyncio.Barrier(CLIENTS)
        return await asyncio.gather(*(client(base, episode, barrier) for episode in chosen))

    results = asyncio.run(play())
    assert len({state["episode_id"] for _, state in results}) == CLIENTS
    for episode, (reply, state) in zip(chosen, results, strict=True):
        assert solved(episode, reply["observation"], reply["reward"], reply["done"]), reply
        assert state["step_count"] == 1
