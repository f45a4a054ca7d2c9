"""A run that plays one split, or its first tasks, is scored on those."""

import pytest

from episodes.models import Run
from leaderboard.regrades import regrading
from tasks_app.publishing import versions
from tests.leaderboard.conftest import correct, declare, finish, play, read, solving, stored


@pytest.fixture
def splits(sums):
    sums.tasks.filter(slug__in=["t1", "t4", "t5", "t7"]).update(split="dev")
    versions.publish_suite(sums)
    return sums


def test_it_is_given_and_scored_on_its_own_tasks(ada, splits):
    run = declare(ada, suite="sums", split="dev", limit=3, samples=2)
    begun = [ada.post(f"{run['env_url']}/reset") for _ in range(7)]
    assert [r.json()["metadata"]["task_id"] for r in begun[:6:2]] == ["t1", "t4", "t5"]
    assert begun[6].status_code == 409
    assert ada.post(f"{run['env_url']}/reset", {"task": "t7"}).status_code == 404
    for task, sample in ((1, 0), (1, 1), (4, 0)):
        play(ada, run, f"t{task}", f"SELECT x + {task} FROM t", sample=sample)
    done = finish(ada, run)
    score = done["score"]
    assert (score["tasks"], score["solve_rate"], done["progress"]["total"]) == (3, 0.5, 6)
    assert (score["failures"], score["by_difficulty"][0]["tasks"]) == ({"unplayed": 3}, 3)
    assert score["passes"][-1]["pass_at_k"] == pytest.approx(2 / 3)


def test_it_is_plotted_at_its_own_rate_and_compared_only_with_its_like(ada, client, sums):
    first = solving(ada, "first", 1, ranked=False, limit=4)
    whole = solving(ada, "whole", 2, ranked=False)
    second = solving(ada, "second", 3, ranked=False, limit=4)
    client.force_login(ada.user)
    points = client.get("/runs/curve").context["checkpoints"]
    assert [(p.estimate.value, p.change) for p in points] == [
        (0.25, None),
        (0.25, None),
        (0.75, 0.5),
    ]
    assert len(client.get(f"/runs/{first['id']}").context["tiles"]) == 4
    assert read(ada, second, f"/compare/{first['id']}").json()["difference"] == 0.5
    assert read(ada, second, f"/compare/{whole['id']}").status_code == 409


def test_a_regrade_keeps_the_part(ada, sums):
    run = solving(ada, "m", 2, ranked=False, limit=2)
    regrading.regrade(regrading.plan(correct(sums, "t7", question="Add seven.")))
    score = Run.objects.get(regraded_from=stored(run)).score
    assert (score.tasks, score.solved, score.changed_tasks) == (2, 2, 0)


@pytest.mark.parametrize("body", [{"limit": 2, "ranked": True}, {"split": "dve"}, {"limit": 0}])
def test_a_ranked_or_empty_part_is_refused(ada, sums, body):
    assert ada.post("/api/v1/runs", {"suite": "sums", "model": "m", **body}).status_code == 422
