import time
from datetime import UTC, datetime
from uuid import uuid4

import msgspec
import pytest
from celery import Celery
from django.conf import settings

from episodes.dispatch import graders, replies
from episodes.tasks import grade
from referee.types import Query

pytestmark = [
    pytest.mark.deployed,
    pytest.mark.skipif(settings.EMBEDDED, reason="needs Redis: SQLARENA_TEST_REDIS"),
]


def test_a_reply_waits_for_its_reader_and_is_read_once():
    task_id = str(uuid4())
    replies.post(task_id, b"\xff")
    assert replies.wait(task_id, 30) == b"\xff"
    assert replies.wait(task_id, 0.05) is None


def test_a_worker_that_fails_on_a_batch_says_so_and_takes_the_next(worker):
    with pytest.raises(RuntimeError, match="A worker failed"):
        graders.grade_quickly([Query.of(key=None, sql="SELECT 1")])
    assert graders.grade_quickly([]) == []


@pytest.mark.parametrize("skew_s", [-600, 600])
def test_the_web_machines_clock_may_be_wrong(worker, monkeypatch, skew_s):
    wrong = time.time() + skew_s
    monkeypatch.setattr(time, "time", lambda: wrong)
    monkeypatch.setattr(Celery, "now", lambda app: datetime.fromtimestamp(wrong, UTC))
    assert graders.grade_quickly([]) == []


def test_a_batch_that_nobody_waits_for_is_not_graded(worker):
    def send(awaited_until):
        arguments = (msgspec.msgpack.encode([]), True, awaited_until)
        return grade.apply_async(arguments, queue=graders.QUICK_QUEUE).id

    stale, awaited = send(replies.now() - 1), send(replies.now() + 600)
    assert replies.wait(awaited, 600)
    assert replies.wait(stale, 1) is None


def test_a_reply_that_comes_after_its_batch_was_sent_again_still_counts(monkeypatch):
    ids = []

    def answer_only_the_first_and_late(arguments, task_id=None, **options):
        if ids:
            replies.post(ids[0], msgspec.msgpack.encode([]))
        ids.append(task_id)

    monkeypatch.setattr(grade, "apply_async", answer_only_the_first_and_late)
    assert graders._send([], graders.QUICK_QUEUE, True, timeouts_s=(0.05, 5)) == []
    assert len(ids) == 2
