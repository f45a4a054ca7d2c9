import asyncio
import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.conftest import HARBOUR
from tests.episodes.conftest import GOLD

PREFIX = "io.modelcontextprotocol"


def rpc(client, method, base="", **params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return client.post(f"{base}/mcp", call).json()


def test_the_official_client_plays_an_episode(site):
    mcp = pytest.importorskip("mcp", reason="mcp is not installed")
    from mcp.client.streamable_http import streamable_http_client

    async def play():
        async with (
            streamable_http_client(f"{site.url}/mcp") as (read, write, *_),
            mcp.ClientSession(read, write) as session,
        ):

            async def call(name, **arguments):
                result = await session.call_tool(name, arguments)
                assert json.loads(result.content[0].text) == result.structuredContent
                return result.structuredContent

            assert (await session.initialize()).serverInfo.name == "sqlarena"
            tools = (await session.list_tools()).tools
            assert [tool.name for tool in tools] == ["list_tasks", "reset", "explore", "answer"]
            listed = await call("list_tasks", suite="harbour", difficulty="easy", limit=1)
            assert (listed["total"], [t["id"] for t in listed["tasks"]]) == (2, ["big_crews"])
            episode = {"episode_id": (await call("reset", suite="harbour", index=0))["episode_id"]}
            looked = await call("explore", sql_query="SELECT max(crew) FROM boat", **episode)
            assert (looked["observation"]["rows"], looked["done"]) == ([[9]], False)
            assert (await call("answer", sql_query=GOLD, **episode))["reward"] == 1.0
            late = await session.call_tool("answer", {"sql_query": GOLD, **episode})
            assert (late.isError, "is done" in late.content[0].text) == (True, True)

    asyncio.run(play())


def test_a_socket_calls_tools_and_answers_no_notification(site):
    params = {"name": "reset", "arguments": {"suite": "harbour", "index": 1}}
    with connect(f"ws://127.0.0.1:{site.port}/mcp") as socket:
        socket.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        socket.send(
            json.dumps({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params})
        )
        reply = json.loads(socket.recv())
    assert reply["id"] == 7
    assert reply["result"]["structuredContent"]["metadata"]["task_id"] == "fleet_size"


def stateless(client, method, version="2026-07-28", headers=(), **params):
    meta = {f"{PREFIX}/protocolVersion": version, f"{PREFIX}/clientCapabilities": {}}
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": meta, **params}}
    sent = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Mcp-Name": params.get("name")}
    return client.post("/mcp", call, headers={k: v for k, v in (sent | dict(headers)).items() if v})


def test_a_client_of_the_stateless_revision_needs_no_handshake(api):
    result = stateless(api, "server/discover").json()["result"]
    assert (result["supportedVersions"][0], result["resultType"]) == ("2026-07-28", "complete")


@pytest.mark.parametrize(
    ("method", "options", "status", "code"),
    [
        (
            "tools/call",
            {"name": "reset", "headers": {"Mcp-Name": "=?base64?cmVzZXQ=?="}},
            200,
            None,
        ),
        ("tools/call", {"name": "reset", "headers": {"Mcp-Name": "answer"}}, 400, -32020),
        ("tools/list", {"headers": {"Mcp-Method": "ping"}}, 400, -32020),
        ("tools/list", {"headers": {"Mcp-Method": None}}, 400, -32020),
        ("tools/list", {"headers": {"MCP-Protocol-Version": "2025-11-25"}}, 400, -32020),
        ("tools/list", {"headers": {"MCP-Protocol-Version": None}}, 400, -32020),
        ("tools/list", {"_meta": {f"{PREFIX}/protocolVersion": "2026-07-28"}}, 400, -32602),
        ("tools/list", {"version": "1900-01-01"}, 400, -32022),
        ("tools/list", {"version": "1900-01-01", "_meta": None}, 400, -32022),
        ("prompts/list", {}, 404, -32601),
        ("prompts/list", {"version": "2025-11-25", "_meta": None}, 200, -32601),
    ],
)
def test_a_status_is_the_specifications(api, method, options, status, code):
    reply = stateless(api, method, **options)
    assert (reply.status_code, reply.json().get("error", {}).get("code")) == (status, code)


@pytest.mark.parametrize(
    ("origin", "status"),
    [("https://other.example", 403), ("null", 403), ("http://[", 403), ("http://localhost:1", 200)],
)
def test_a_page_of_another_site_is_refused(api, origin, status):
    assert stateless(api, "tools/list", headers={"Origin": origin}).status_code == status


@pytest.mark.parametrize("route", ["mcp", "ws"])
def test_a_page_of_another_site_opens_no_socket(site, route):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{site.port}/{route}", origin="https://other.example")
    with connect(f"ws://127.0.0.1:{site.port}/{route}", origin=site.url):
        pass


def test_a_batch_gets_a_reply_for_each_request(api):
    told = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    asked = [{"jsonrpc": "2.0", "id": n, "method": "ping"} for n in (1, 2)]
    assert [reply["id"] for reply in api.post("/mcp", [told, *asked]).json()] == [1, 2]
    assert api.post("/mcp", [told]).status_code == 202
    assert api.post("/mcp", asked * 51).json()["error"]["code"] == -32600


@pytest.mark.parametrize(("asked", "given"), [("2025-03-26", "2025-03-26"), ([], "2025-11-25")])
def test_the_handshake_agrees_on_a_revision(api, asked, given):
    assert rpc(api, "initialize", protocolVersion=asked)["result"]["protocolVersion"] == given


def test_bad_arguments_are_a_result_and_an_unknown_tool_is_an_error(api):
    result = rpc(api, "tools/call", name="answer", arguments={"sql_query": GOLD})["result"]
    assert (result["isError"], result["content"][0]["text"]) == (True, "episode_id: Field required")
    assert rpc(api, "tools/call", name=["answer"])["error"]["code"] == -32602


def test_tool_calls_count_against_the_rate(api, harbour, settings):
    settings.ANONYMOUS_RATE = "1/hour"
    calls = [rpc(api, "tools/call", name="reset", arguments={"suite": "harbour"}) for _ in "12"]
    assert [call["result"]["isError"] for call in calls] == [False, True]


def test_a_held_out_suite_lists_no_task_even_in_its_run(api, api_as, publish, declare):
    suite = publish(HARBOUR, held_out=True, entrants=[api_as("ada").user])
    base = declare(suite, ranked=True, held_out=True, max_attempts=1).base
    assert rpc(api, "tools/call", base, name="list_tasks")["result"]["isError"]
    assert not rpc(api, "tools/call", base, name="reset")["result"]["isError"]
