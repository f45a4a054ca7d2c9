"""How providers really answer, played by a stand-in."""

import asyncio

import httpx
import pytest

from sqlarena.client.llm import chat
from sqlarena.client.llm.agent import ModelError
from sqlarena.client.llm.chat import Chat
from sqlarena.client.llm.providers import Endpoint
from sqlarena.client.transport import sans_io
from tests.client.stand_ins import completion, reply


@pytest.fixture
def ask(model):
    def ask(prompt="Hello", retries=5, key="", path="/v1", **body):
        async def once():
            talk = Chat(
                Endpoint(httpx.URL(model.url + path), key=key), "m", retries=retries, body=body
            )
            try:
                return await talk.complete([{"role": "user", "content": prompt}])
            finally:
                await talk.aclose()

        return asyncio.run(once())

    return ask


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that would be made, at their real lengths."""
    asked = []

    def backoff(*arguments):
        asked.append(sans_io.backoff(*arguments).seconds)
        return sans_io.Pause(0)

    monkeypatch.setattr(sans_io, "FIRST_PAUSE_S", 0.25)
    monkeypatch.setattr(chat, "backoff", backoff)
    return asked


def test_a_model_that_refuses_max_tokens_is_sent_max_completion_tokens(ask, model):
    refusal = {"error": {"message": "Unsupported: 'max_tokens'. Use 'max_completion_tokens'."}}
    model.say = lambda _: (
        httpx.Response(400, json=refusal) if "max_tokens" in model.heard[-1].json else "SELECT 1"
    )
    assert ask(max_tokens=9, retries=0).message["content"] == "SELECT 1"
    assert model.heard[-1].json["max_completion_tokens"] == 9


def test_a_pause_in_milliseconds_is_kept(ask, model, pauses):
    busy = httpx.Response(429, headers={"retry-after-ms": "4000", "retry-after": "60"})
    model.say = lambda _: "SELECT 1" if pauses else busy
    ask()
    assert 4 <= pauses[0] <= 5


def test_a_rate_limit_with_no_header_is_waited_out_for_a_minute(ask, model, pauses):
    model.say = lambda _: "SELECT 1" if sum(pauses) >= 60 else httpx.Response(429)
    assert ask().message["content"] == "SELECT 1"


@pytest.mark.parametrize(
    ("body", "status", "calls"),
    [
        ({"error": {"code": 403, "message": "flagged"}}, 403, 1),
        ({"error": {"code": 401, "message": "no key"}}, 401, 1),
        ({"error": {"code": 429, "message": "busy"}}, 429, 2),
        ({"error": "overloaded"}, 502, 2),
        ({"choices": [{"message": {"content": "SELECT na"}, "error": {"code": 502}}]}, 502, 2),
    ],
)
def test_an_error_inside_a_200_counts_as_its_own_status(ask, model, body, status, calls):
    model.say = lambda _: httpx.Response(200, json=body)
    with pytest.raises(ModelError) as raised:
        ask(retries=1)
    assert (raised.value.status, len(model.heard)) == (status, calls)


@pytest.mark.parametrize(
    "outage",
    [
        httpx.Response(500),
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json={"choices": []}),
        completion(None, None),
        completion("SELECT na", "error"),
    ],
)
def test_an_outage_is_retried_and_is_never_a_completion(ask, model, outage):
    model.say = lambda _: outage
    with pytest.raises(ModelError):
        ask(retries=1)
    assert len(model.heard) == 2


def test_a_prompt_with_more_words_than_the_endpoint_counted_tokens_seems_cut(ask, model):
    model.say = lambda _: reply(usage={"prompt_tokens": 512}, content="SELECT 1")
    assert [ask("word " * n).prompt_seems_cut for n in (400, 900)] == [False, True]


@pytest.mark.parametrize(("key", "sent"), [("", None), ("its-own", "Bearer its-own")])
def test_what_the_environment_holds_for_openai_goes_to_no_other_endpoint(
    ask, model, monkeypatch, key, sent
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: for-openai\nauthorization: for-openai")
    ask(key=key)
    [heard] = model.heard
    assert ("for-openai" in repr(heard), heard.headers.get("authorization")) == (False, sent)


def test_a_redirect_is_reported_and_not_followed(ask, model):
    model.say = lambda _: httpx.Response(307, headers={"location": f"{model.url}/elsewhere"})
    with pytest.raises(ModelError, match="307"):
        ask()
    assert len(model.heard) == 1


def test_a_call_with_no_id_and_an_object_for_arguments_is_put_in_the_usual_form(ask, model):
    call = {"function": {"name": "answer", "arguments": {"sql_query": "SELECT 1"}}}
    model.say = lambda _: reply(None, tool_calls=[call])
    [read] = ask().message["tool_calls"]
    assert (read["function"]["arguments"], len(read["id"])) == ('{"sql_query": "SELECT 1"}', 9)


def test_half_of_a_surrogate_pair_does_not_spoil_a_reply(ask, model):
    body = b'{"choices": [{"message": {"content": "a \\ud83d b"}, "finish_reason": "stop"}]}'
    model.say = lambda _: httpx.Response(200, content=body)
    assert ask().message["content"] == "a ? b"


def test_a_base_url_may_name_the_route_and_keeps_its_query(ask, model):
    with pytest.raises(ModelError, match="404") as raised:
        ask(path="/deployments/m/chat/completions?api-version=1&key=its-own")
    assert model.heard[0].path == "/deployments/m/chat/completions?api-version=1&key=its-own"
    assert "its-own" not in str(raised.value)
