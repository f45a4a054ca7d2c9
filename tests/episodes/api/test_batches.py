import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import AnonymousUser

from episodes import play
from episodes.models import Episode, Step
from episodes.player import Player
from tests.episodes.conftest import GOLD, SLOW, WRONG, reset

pytestmark = pytest.mark.usefixtures("harbour")


def post(api, route, items):
    return api.post(f"/api/v1/{route}", {"items": items}).json()["results"]


def answer(sql, **more):
    return {"suite": "harbour", "task": "big_crews", "sql_query": sql, **more}


def test_results_keep_their_order_and_a_failed_item_fails_no_other(api):
    items = [{"suite": "harbour", "index": 1}, {"suite": "harbour", "task": "x"}, 7]
    begun, missing, bad = post(api, "batch/reset", items)
    assert begun["observation"]["task_id"] == "fleet_size"
    assert (missing["error"]["status"], bad["error"]["status"]) == (404, 422)


@pytest.mark.slow
def test_a_large_batch_with_slow_queries_is_all_graded(api):
    queries = [SLOW if i in (3, 4, 5, 200) else (GOLD, WRONG)[i % 2] for i in range(300)]
    episodes = post(api, "batch/reset", [{"suite": "harbour", "task": "big_crews"}] * 300)
    items = [
        {"episode_id": episode["episode_id"], "action": {"sql_query": sql}}
        for episode, sql in zip(episodes, queries, strict=True)
    ]
    results = post(api, "batch/step", items)
    assert [r["episode_id"] for r in results] == [e["episode_id"] for e in episodes]
    assert [r["observation"]["solved"] for r in results] == [sql != WRONG for sql in queries]
    assert Step.objects.count() == 300


def test_steps_on_one_episode_are_taken_in_order(api):
    name = reset(api)["episode_id"]
    items = [{"episode_id": name, "action": {"sql_query": sql}} for sql in (WRONG, GOLD, GOLD)]
    first, second, third = post(api, "batch/step", items)
    assert (first["done"], second["done"], third["error"]["status"]) == (False, True, 409)


def test_a_batch_past_the_limit_is_a_413(api):
    assert api.post("/api/v1/grade", {"items": [answer(GOLD)] * 1025}).status_code == 413
    assert not Episode.objects.exists()


def test_grade_stores_one_finished_episode_for_each_item(api):
    results = post(api, "grade", [answer(GOLD), answer("SELECT * FROM sqlite_master"), answer("")])
    assert [r["verdict"] for r in results] == ["correct", "wrong", "error"]
    assert Step.objects.filter(done=True).count() == Episode.objects.count() == 3


def test_a_grade_item_with_a_repeated_request_id_is_counted_once(api):
    items = [answer(GOLD, request_id="a"), answer(GOLD, request_id="a"), answer(WRONG)]
    first, twin, _ = post(api, "grade", items)
    assert first == twin == post(api, "grade", items[:1])[0]
    assert Step.objects.count() == 2


def test_grade_can_store_nothing(api):
    items = [answer(GOLD, request_id="a"), answer(WRONG, request_id="a"), answer(SLOW)]
    results = api.post("/api/v1/grade", {"items": items, "store": False}).json()["results"]
    assert (Episode.objects.count(), Step.objects.count()) == (0, 0)
    assert [r["solved"] for r in results] == [True, False, True]
    assert results[0] == {**post(api, "grade", items[:1])[0], "episode_id": None}


@pytest.mark.parametrize("route", ["grade", "batch/step"])
def test_a_repeated_answer_is_graded_once_and_stored_each_time(api, sent, route):
    queries = [GOLD, WRONG, SLOW] * 60
    items = [answer(sql) for sql in queries] + [answer(GOLD, task="fleet_size")]
    if route == "batch/step":
        begun = zip(post(api, "batch/reset", items), items, strict=True)
        items = [{"episode_id": e["episode_id"], "action": action} for e, action in begun]
    solved = [r.get("observation", r)["solved"] for r in post(api, route, items)]
    assert solved == [sql != WRONG for sql in queries] + [False]
    assert sorted(sql for sql, _, result in sent if result == "graded") == sorted(
        [GOLD, GOLD, WRONG, SLOW]
    )
    assert Step.objects.count() == 181


def test_a_full_queue_is_a_503_that_stores_nothing(api, settings):
    settings.MAX_WAITING = 2
    response = api.post("/api/v1/grade", {"items": [answer(GOLD)] * 3})
    assert (response.status_code, response["Retry-After"]) == (503, "1")
    assert not Step.objects.exists()


def race(actions):
    player = Player(AnonymousUser(), "127.0.0.1")
    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(lambda action: play.step_many(player, [action])[0], actions))


def test_twenty_racing_steps_store_no_more_than_the_attempts(api):
    episode = play.Reference(reset(api)["episode_id"])
    outcomes = race([play.Action(episode=episode, sql=f"{WRONG} -- {i}") for i in range(20)])
    served = {outcome.step.sql for outcome in outcomes if isinstance(outcome, play.EpisodeView)}
    assert served == set(Step.objects.values_list("sql", flat=True))
    assert 1 <= len(served) <= 3
    assert [getattr(outcome, "status", 200) for outcome in outcomes].count(409) == 20 - len(served)


def test_racing_retries_all_get_the_one_stored_reply(api):
    episode = play.Reference(reset(api)["episode_id"])
    outcomes = race([play.Action(episode=episode, sql=WRONG, request_id="a")] * 10)
    assert {outcome.step.created_at for outcome in outcomes} == {Step.objects.get().created_at}


def test_text_that_is_not_unicode_fails_only_its_own_item(api):
    items = [answer("SELECT '\ud800'"), answer(GOLD, task="\ud800"), answer(GOLD)]
    sent = api.post("/api/v1/grade", json.dumps({"items": items}), content_type="application/json")
    wrong, refused, right = sent.json()["results"]
    assert (wrong["verdict"], refused["error"]["status"], right["solved"]) == ("error", 422, True)
