from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from episodes.models import Run
from leaderboard.models import Score
from leaderboard.scores import spider_ex
from tasks_app.jobs import runner
from tasks_app.models import Job
from tasks_app.progress import unreported
from tasks_app.turns import TurnOver
from tests.leaderboard.conftest import (
    SPIDER_ANSWERS,
    declare,
    entries,
    patches_a_job,
    played,
    upload,
)


def both(client):
    return [
        (e["score"]["official_solved"], e["score"]["spider_ex_solved"]) for e in entries(client)
    ]


def test_a_file_and_an_agent_get_both_figures(spider, ada, finish_jobs):
    upload(ada, declare(ada, ranked=True), SPIDER_ANSWERS)
    played(ada, SPIDER_ANSWERS)
    finish_jobs()
    assert both(ada) == [(1, 2), (1, 2)]


def test_an_older_score_gets_the_second_figure_after_the_upgrade(spider, ada, finish_jobs):
    played(ada, SPIDER_ANSWERS)
    played(ada, {})
    finish_jobs()
    Score.objects.filter(played__gt=0).update(spider_ex=None)
    assert both(ada) == [(0.5, None)]
    migration = import_module("leaderboard.migrations.0006_complete_old_records")
    Run.objects.update(finished_at=timezone.now() - timedelta(days=1))
    migration.queue_spider_figures(apps, None)
    runner.resume_interrupted()
    finish_jobs()
    assert both(ada) == [(0.5, 1)]


@patches_a_job
def test_a_slow_count_is_left_to_a_job_that_goes_on_after_its_turn(
    spider, ada, finish_jobs, monkeypatch
):
    def end_turn(done, total):
        if done == total:
            raise TurnOver

    monkeypatch.setattr(spider_ex, "QUICKLY_S", -1)
    monkeypatch.setattr(spider_ex, "_start", lambda run: None)
    upload(ada, declare(ada, ranked=True), SPIDER_ANSWERS)
    finish_jobs()
    job = Job.objects.create(arguments={"run": str(Run.objects.get().pk)}, status="failed")
    with pytest.raises(TurnOver):
        spider_ex.JOB.run(job, end_turn)
    assert both(ada) == [(1, None)]
    job.refresh_from_db()
    monkeypatch.setattr(spider_ex, "spider_ex", None)
    spider_ex.JOB.run(job, unreported)
    assert both(ada) == [(1, 2)]
