from concurrent.futures import Future

import pytest
from django.forms import model_to_dict

from episodes.models import Run, Step
from episodes.play import Action, EpisodeView, Reference, begin_step
from episodes.player import Player
from leaderboard.models import Score
from tasks_app.signals import housekeeping
from tests.leaderboard.conftest import (
    BROKEN,
    GOLDS,
    WRONG,
    declare,
    entries,
    expire,
    finish,
    golds,
    play,
    played,
    read,
    stored,
)


def test_a_score_averages_every_sample_and_counts_the_unplayed_as_wrong(harbour, ada):
    run = declare(ada, samples=2)
    tokens = {"prompt_tokens": 100, "completion_tokens": 10}
    play(ada, run, "big_crews", GOLDS["big_crews"], metadata=tokens)
    play(ada, run, "big_crews", WRONG, GOLDS["big_crews"], metadata=tokens)
    play(ada, run, "fleet_size", "SELECT sql FROM sqlite_master", GOLDS["fleet_size"])
    play(ada, run, "fleet_size", WRONG, BROKEN)
    play(ada, run, "hands_by_town", GOLDS["hands_by_town"], explore=True)

    finished = finish(ada, run)

    score = finished["score"]
    assert finished["progress"] == {"done": 4, "total": 6}
    assert (score["tasks"], score["solved"], score["solve_rate"]) == (3, 1.5, 0.5)
    assert score["first_attempt_rate"] == pytest.approx(2 / 6)
    assert score["mean_reward"] == pytest.approx(3.1 / 6, abs=1e-6)
    assert score["mean_attempts"] == 6 / 4
    assert (score["prompt_tokens"], score["completion_tokens"]) == (300, 30)
    assert score["tokens_per_episode"] == 165
    assert score["failures"] == {"unplayed": 2, "error": 1}
    assert score["official_solved"] is None
    assert score["by_difficulty"] == [
        {"difficulty": "easy", "tasks": 2, "solved": 1.5, "solve_rate": 0.75},
        {"difficulty": "hard", "tasks": 1, "solved": 0, "solve_rate": 0},
    ]
    assert score["passes"][-1] == pytest.approx({"k": 2, "pass_at_k": 2 / 3, "pass_hat_k": 1 / 3})


def test_a_run_with_nothing_played_scores_nothing(harbour, ada):
    score = played(ada, {})["score"]
    assert (score["solved"], score["ci_low"], score["mean_reward"]) == (0, 0, 0)
    assert score["mean_attempts"] is score["prompt_tokens"] is None


def test_a_finished_run_takes_no_more_steps_and_finishing_again_changes_nothing(harbour, ada):
    run = declare(ada)
    episode_id = play(ada, run, "fleet_size")
    finished = finish(ada, run)
    late = {"episode_id": episode_id, "action": {"sql_query": GOLDS["fleet_size"]}}
    assert ada.post(f"{run['env_url']}/step", late).status_code == 409
    assert finish(ada, run) == finished


def test_an_open_run_shows_its_progress_and_its_score_so_far(harbour, ada):
    run = declare(ada, ranked=True)
    play(ada, run, "fleet_size", GOLDS["fleet_size"])
    play(ada, run, "big_crews", WRONG)
    shown = read(ada, run).json()
    assert (shown["progress"]["done"], shown["score"]["solved"]) == (1, 1)
    assert entries(ada) == []


@pytest.mark.parametrize("noticed_by", ["board", "run", "list", "episode", "housekeeping"])
def test_a_run_left_open_counts_as_finished_from_its_deadline(harbour, ada, api, noticed_by):
    run, on_time = declare(ada, ranked=True), declare(ada, ranked=True)
    episode_id = play(ada, run, "fleet_size", GOLDS["fleet_size"])
    deadline = expire(run)
    {
        "board": lambda: entries(api),
        "run": lambda: read(api, run),
        "list": lambda: ada.get("/api/v1/runs"),
        "episode": lambda: api.get(f"/api/v1/episodes/{episode_id}"),
        "housekeeping": lambda: housekeeping.send(None),
    }[noticed_by]()
    assert (stored(run).finished_at, stored(run).score.solved) == (deadline, 1)
    assert stored(on_time).status == Run.Status.OPEN


def test_a_lost_score_is_rebuilt_from_the_steps(harbour, ada):
    played(ada, {**golds("big_crews"), "fleet_size": WRONG})
    board, score = entries(ada), Score.objects.get()
    Score.objects.all().delete()
    assert entries(ada) == board
    assert model_to_dict(Score.objects.get()) == model_to_dict(score)
    assert Score.objects.get().results == score.results


def test_a_ranked_run_cannot_be_deleted_or_unranked(harbour, ada):
    path = f"/api/v1/runs/{declare(ada, ranked=True)['id']}"
    assert ada.delete(path).status_code == 405
    assert ada.patch(path, {"ranked": False}).status_code == 422


def test_steps_that_race_a_finish_are_either_scored_or_refused(harbour, ada):
    run = declare(ada, samples=24)
    episodes = [play(ada, run, "fleet_size") for _ in range(24)]
    player = Player.in_run(stored(run).key)
    steps = []
    for number, episode_id in enumerate(episodes):
        action = Action(episode=Reference(episode_id), sql=GOLDS["fleet_size"])
        steps.append(Future())
        begin_step(player, action, steps[-1].set_result)
        if number == 0:
            steps[0].result()
        elif number == 16:
            finish(ada, run)
    acknowledged = sum(isinstance(step.result(), EpisodeView) for step in steps)
    assert 1 <= acknowledged <= 17
    assert stored(run).score.solved == acknowledged == Step.objects.count()
