"""Who may read an agent's traces and settings, and what a server takes of them."""

import json

import pytest

from episodes.models import Step
from referee.formats.traces import MAX_TRACE_BYTES
from tests.leaderboard.conftest import GOLDS, WRONG, declare, finish, play, read

TRACE = [
    {"role": "user", "content": "My own prompt \0"},
    {"role": "assistant", "content": "A count.", "reasoning_content": "Hmm."},
]
SETTINGS = {"temperature": 0, "prompt": "My own prompt"}


def traced(client, **declaration):
    run = declare(client, **{"ranked": True, "settings": SETTINGS, **declaration})
    metadata = {"trace": TRACE, "cost": 0.25, "latency_ms": 80.4, "cached_tokens": 3}
    episode_id = play(client, run, "fleet_size", GOLDS["fleet_size"], metadata=metadata)
    return finish(client, run), episode_id


def places_that_show_it(client, run, episode_id):
    routes = {part: f"/api/v1/runs/{run['id']}{part}" for part in ("", "/episodes", "/download")}
    replies = {name: client.get(route) for name, route in routes.items()}
    replies["episode"] = client.get(f"/api/v1/episodes/{episode_id}")
    return {name for name, reply in replies.items() if b"My own prompt" in reply.getvalue()}


EVERYWHERE = {"", "/episodes", "/download", "episode"}


def test_traces_are_the_owners_alone_until_they_are_published(harbour, ada, api, curator):
    run, episode_id = traced(ada)

    def shown():
        return [places_that_show_it(reader, run, episode_id) for reader in (ada, api, curator)]

    assert shown() == [EVERYWHERE, set(), set()]
    assert ada.post(f"/api/v1/runs/{run['id']}/traces").json()["traces_published"]
    assert shown() == [EVERYWHERE] * 3
    ada.delete(f"/api/v1/runs/{run['id']}/traces")
    assert shown() == [EVERYWHERE, set(), set()]


def test_a_held_out_runs_traces_are_for_curators_and_cannot_be_published(
    held_out, ada, api, curator
):
    run, episode_id = traced(ada)
    assert ada.post(f"/api/v1/runs/{run['id']}/traces").status_code == 409
    shown = [places_that_show_it(reader, run, episode_id) for reader in (ada, api, curator)]
    assert shown == [{""}, set(), EVERYWHERE]


def test_a_step_keeps_its_trace_and_figures_and_the_score_its_cost(harbour, ada):
    run, _ = traced(ada)
    [step] = read(ada, run, "/episodes").json()["results"][0]["steps"]
    assert (step["messages"], step["latency_ms"], step["cached_tokens"]) == (TRACE, 80, 3)
    assert (run["score"]["cost"], run["score"]["cost_per_episode"]) == (0.25, 0.25)
    line = json.loads(read(ada, run, "/download").getvalue())
    assert (line["messages"], line["sql"], line["settings"]) == (TRACE, step["sql_query"], SETTINGS)


def test_stored_settings_hold_no_key(harbour, ada):
    settings = {
        "max_tokens": 9,
        "parameters": {"key": {"type": "string"}},
        "prompt": "SELECT 1 FROM t WHERE key=something",
        "headers": {"Authorization": "Basic abc", "x-api-key": "abc"},
        "url": "https://me:abc@example.com/v1?key=abcabcabc",
        "note": ["sk-" + "abc" * 10],
    }
    stored = declare(ada, settings=settings)["settings"]
    assert "abc" not in json.dumps(stored)
    assert all(stored[name] == settings[name] for name in ("max_tokens", "parameters", "prompt"))


def test_settings_past_the_limit_declare_no_run(harbour, ada):
    body = {"suite": "harbour", "model": "m", "settings": {"prompt": "x" * MAX_TRACE_BYTES}}
    assert ada.post("/api/v1/runs", body).status_code == 422
    assert ada.get("/api/v1/runs").json()["results"] == []


@pytest.mark.parametrize(
    ("trace", "status", "steps"),
    [
        ([{"role": "user", "content": "x" * MAX_TRACE_BYTES}], 422, 0),
        ([{"content": "No role."}], 422, 0),
        ("the-id-of-someones-own-tracing", 200, 1),
    ],
)
def test_a_bad_trace_costs_no_attempt(harbour, ada, trace, status, steps):
    episode_id = ada.post("/reset", {"suite": "harbour"}).json()["episode_id"]
    action = {"sql_query": WRONG, "metadata": {"trace": trace}}
    response = ada.post("/step", {"episode_id": episode_id, "action": action})
    assert (response.status_code, Step.objects.count()) == (status, steps)


def test_a_strangers_trace_is_not_kept(harbour, api):
    episode_id = api.post("/reset", {"suite": "harbour"}).json()["episode_id"]
    action = {"sql_query": WRONG, "metadata": {"trace": TRACE}}
    api.post("/step", {"episode_id": episode_id, "action": action})
    assert Step.objects.get().messages is None
