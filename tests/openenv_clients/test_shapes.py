"""The routes beside reset and step, read with OpenEnv's own types and its MCP client."""

import asyncio

import pytest

from tests.openenv_clients.solutions import FIELDS


@pytest.fixture(scope="module")
def core():
    return pytest.importorskip("openenv.core", reason="openenv is not installed")


@pytest.fixture(params=[(name, in_run) for name in FIELDS for in_run in (False, True)], ids=str)
def base(request, site, owner):
    name, in_run = request.param
    return f"{owner.create_run(name, 'shapes').env_url if in_run else site.url}/envs/{name}"


@pytest.mark.slow
def test_openenvs_types_read_what_a_base_url_says_of_itself(core, site, base):
    types, name = core.env_server.types, base.rpartition("/")[2]
    with site.client() as http:
        assert types.EnvironmentMetadata(**http.get(f"{base}/metadata").json()).name == name
        assert types.HealthResponse(**http.get(f"{base}/health").json()).status == "healthy"
        schema = types.SchemaResponse(**http.get(f"{base}/schema").json())
        assert schema.action["required"] == [FIELDS[name][1]]


@pytest.mark.slow
def test_a_listed_task_is_the_one_that_its_index_begins(site, base):
    with site.client() as http:
        [name] = http.get(f"{base}/list_environments").json()
        [split] = http.get(f"{base}/{name}/splits").json()

        def post(route, **body):
            return http.post(f"{base}/{route}", json={"split": split["name"], **body}).json()

        tasks = post(f"{name}/tasks")["tasks"]
        assert post(f"{name}/num_tasks") == {"num_tasks": len(tasks)}
        assert post(f"{name}/task_range", start=1, stop=3) == {"tasks": tasks[1:3]}
        assert post(f"{name}/task", index=4) == {"task": tasks[4]}
        assert post("reset", index=4)["metadata"]["task_id"] == tasks[4]["id"]


@pytest.mark.slow
def test_openenvs_mcp_client_lists_the_tools_and_plays(core, base):
    from openenv.core.mcp_client import MCPToolClient

    async def play():
        async with MCPToolClient(base_url=base) as client:
            with pytest.raises(RuntimeError, match="no task"):
                await client.call_tool("reset", task="nothing")
            episode_id = (await client.call_tool("reset"))["episode_id"]
            reply = await client.call_tool("answer", episode_id=episode_id, sql_query="SELEC")
            return [tool.name for tool in await client.list_tools()], reply["metadata"]["verdict"]

    assert asyncio.run(play()) == (["list_tasks", "reset", "explore", "answer"], "error")


def test_closing_an_mcp_session_names_it(site):
    with site.client() as http:

        def call(method, **params):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return http.post("/mcp", json=body).json()

        made = call("openenv/session/create")["result"]
        assert call("openenv/session/close", **made)["result"] == {**made, "closed": True}
        assert call("openenv/session/close")["error"]["code"] == -32602
