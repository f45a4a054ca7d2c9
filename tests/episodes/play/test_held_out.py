"""Playing a held-out suite, whose replies may tell nothing of a verdict."""

import pytest
from django.contrib.auth.models import User

from episodes.models import Step
from episodes.play import held_out
from referee.version import GRADER_VERSION
from tests.conftest import HARBOUR
from tests.episodes.conftest import ENDLESS, GOLD, SLOW, WRONG, reset, step


@pytest.fixture
def suite(publish):
    return publish(HARBOUR, held_out=True, entrants=[User.objects.create(username="ada")])


@pytest.fixture
def new_run(suite, declare):
    return lambda: declare(suite, ranked=True, held_out=True, max_attempts=1)


def test_even_an_entrant_cannot_practise_grade_or_list_it(suite, api_as):
    ada = api_as("ada")
    item = {"suite": "harbour@1", "task": "big_crews", "sql_query": GOLD}
    assert ada.post("/reset", item).status_code == 403
    [graded] = ada.post("/api/v1/grade", {"items": [item]}).json()["results"]
    assert graded["error"]["status"] == 403
    assert ada.get("/api/v1/suites/harbour/tasks").json()["results"] == []
    assert ada.post("/harbour/tasks", {"split": "test"}).status_code == 404


@pytest.mark.parametrize("rewards", ["step", "gain"])
def test_every_answer_gets_the_same_reply_without_being_run(api, new_run, sent, rewards):
    def replies(sql):
        base = new_run().base
        episode = reset(api, base, episode_id="e", rewards=rewards)
        first, again = (step(api, episode, sql, base, request_id="r").json() for _ in range(2))
        assert first == again
        return first, api.get(f"{base}/state").json()

    reply, state = replies(GOLD)
    assert (reply["done"], reply["reward"], state["is_solved"]) == (True, None, None)
    for sql in (WRONG, "SELEC", ENDLESS):
        assert replies(sql) == (reply, state)
    # Had the endless one been run, it would have overrun its quick try.
    assert {result for sql, _, result in sent if sql == ENDLESS} == {"graded"}
    assert set(Step.objects.values_list("verdict", flat=True)) == {Step.UNGRADED}


def test_reading_the_catalogue_still_explores(api, new_run):
    run = new_run()
    reply = step(api, reset(api, run.base), "SELECT name FROM sqlite_master", run.base).json()
    assert (["boat"] in reply["observation"]["rows"], reply["done"]) == (True, False)
    assert not held_out.has_ungraded(run)


def test_the_answers_are_graded_later_as_they_would_have_been_at_once(api, new_run):
    run, other = new_run(), new_run()
    for task, sql in {"big_crews": SLOW, "fleet_size": WRONG, "hands_by_town": "SELEC"}.items():
        step(api, reset(api, run.base, task=task), sql, run.base)
    step(api, reset(api, other.base), GOLD, other.base)
    for _ in range(2):
        held_out.grade_answers(run)
        steps = Step.objects.filter(episode__run=run).order_by("pk")
        assert [(s.verdict, s.reward) for s in steps] == [
            ("correct", 1),
            ("wrong", 0.1),
            ("error", 0),
        ]
    assert (steps[0].details.shown.rows, steps[0].grader) == (
        (("Tern",), ("Skua",)),
        GRADER_VERSION,
    )
    assert (held_out.has_ungraded(run), held_out.has_ungraded(other)) == (False, True)


def test_grading_that_is_interrupted_keeps_what_it_did(api, new_run, monkeypatch):
    monkeypatch.setattr(held_out, "_SMALLEST_CHUNK", 1)
    run = new_run()
    for task in ("big_crews", "fleet_size"):
        step(api, reset(api, run.base, task=task), WRONG, run.base)

    def stop_after_one(done, total):
        if (done, total) == (1, 2):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        held_out.grade_answers(run, stop_after_one)
    assert sorted(Step.objects.values_list("verdict", flat=True)) == [Step.UNGRADED, "wrong"]


def test_a_removed_entrant_plays_no_more_by_key_or_by_token(api, api_as, suite, new_run):
    run = new_run()
    episode = reset(api, run.base)
    suite.entrants.clear()
    assert api.post(f"{run.base}/reset").status_code == 403
    for client, base in ((api, run.base), (api_as("ada"), "")):
        assert step(client, episode, GOLD, base).status_code == 403
        assert step(client, episode, GOLD, base, explore=True).status_code == 403
        assert client.post(f"{base}/state", episode).status_code == 403
    assert not Step.objects.exists()
