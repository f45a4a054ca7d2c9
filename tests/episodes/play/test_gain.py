"""`gain`, the default under our own rubrics: rewards that sum to the episode's return."""

import pytest

from episodes.models import Step
from sqlarena.client import ArenaError, LocalEnvironment
from tests.conftest import HARBOUR
from tests.episodes.conftest import GOLD, WRONG, reset, step

CATALOGUE = "SELECT name FROM sqlite_master"
# It runs, and its four rows hold the gold's two.
OVERLAP = 0.1 + 0.4 * (2 * 2 / (4 + 2))


def test_each_attempt_earns_what_it_adds_and_is_stored_with_its_own_reward(api, harbour):
    episode = reset(api)
    queries = [WRONG, CATALOGUE, "SELEC", GOLD]
    replies = [step(api, episode, sql, request_id=sql).json() for sql in queries]
    assert [r["reward"] for r in replies] == pytest.approx([OVERLAP, 0, 0, 1 - OVERLAP], abs=1e-6)
    own = [r["observation"]["attempt_reward"] for r in replies]
    assert own == pytest.approx([OVERLAP, None, 0, 1], abs=1e-6)
    assert step(api, episode, GOLD, request_id=GOLD).json() == replies[-1]
    assert api.get("/state").json()["accumulated_reward"] == 1.0
    assert Step.objects.get(done=True).reward == 1.0


def test_a_negative_first_reward_is_paid_and_later_made_up(api, publish):
    publish("sql-env")
    base = "/envs/sql-env"
    episode = api.post(f"{base}/reset", {"rewards": "gain"}).json()
    replies = [step(api, episode, sql, base).json() for sql in ("SELEC", "SELEC", "SELECT 1")]
    first, second, third = (reply["reward"] for reply in replies)
    assert (first, second) == (-0.05, 0)
    assert first + third == pytest.approx(replies[-1]["metadata"]["best_reward"])


def test_a_public_environments_rubric_pays_each_attempt_its_own(api, publish):
    publish("sql-env")
    episode = api.post("/reset", {"suite": "sql-env"}).json()
    assert [step(api, episode, "SELEC").json()["reward"] for _ in range(2)] == [-0.05, -0.05]


def test_a_batch_pays_gains_too(api, harbour):
    items = [{"suite": "harbour", "task": "big_crews", "rewards": r} for r in ("gain", "step")]
    begun = api.post("/api/v1/batch/reset", {"items": items}).json()["results"]
    items = [{"episode_id": e["episode_id"], "action": {"sql_query": WRONG}} for e in begun * 2]
    results = api.post("/api/v1/batch/step", {"items": items}).json()["results"]
    paid = [OVERLAP, OVERLAP, 0, OVERLAP]
    assert [r["reward"] for r in results] == pytest.approx(paid, abs=1e-6)


@pytest.mark.parametrize(("sql", "explore"), [(GOLD, True), (CATALOGUE, False)])
def test_running_out_of_explorations_is_feedback(api, harbour, settings, sql, explore):
    settings.MAX_EXPLORATIONS = 1
    episode = reset(api, rewards="gain")
    step(api, episode, WRONG)
    step(api, episode, sql, explore=explore)
    reply = step(api, episode, sql, explore=explore).json()
    seen = reply["observation"]
    assert (reply["reward"], reply["done"], seen["rows"]) == (0, False, [])
    assert "Send an answer" in seen["feedback"]
    assert (seen["attempts_remaining"], Step.objects.count()) == (2, 2)
    assert step(api, episode, GOLD).json()["done"]
    assert step(api, episode, sql, explore=explore).status_code == 409


def test_another_word_is_a_422(api, harbour):
    assert api.post("/reset", {"suite": "harbour", "rewards": "sum"}).status_code == 422


@pytest.mark.parametrize("route", ["metadata", "schema", "openapi.json"])
def test_a_base_url_tells_of_it(api, route):
    assert "sums rewards" in api.get(f"/envs/sql-env/{route}").content.decode()


def test_a_local_environment_pays_and_refuses_as_a_server_does():
    with LocalEnvironment(HARBOUR) as local:
        local.reset(difficulty="EASY", index=0, rewards="gain")
        looks = [local.step(GOLD, explore=True) for _ in range(11)]
        assert [len(look.observation.rows) for look in looks] == [2] * 10 + [0]
        paid = [local.step(sql).reward for sql in (WRONG, WRONG, GOLD)]
        assert paid == pytest.approx([OVERLAP, 0, 1 - OVERLAP], abs=1e-6)
        local.reset(task="big_crews")
        replies = [local.step(WRONG) for _ in range(2)]
        assert [r.reward for r in replies] == pytest.approx([OVERLAP, 0], abs=1e-6)
        assert replies[1].observation.attempt_reward == pytest.approx(OVERLAP, abs=1e-6)
        for bad in ({"rewards": "sum"}, {"difficulty": "trivial"}, {"index": -1}):
            with pytest.raises(ArenaError) as refusal:
                local.reset(**bad)
            assert refusal.value.status == 422
