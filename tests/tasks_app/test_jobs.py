import threading
from collections import deque
from datetime import timedelta
from itertools import count
from types import SimpleNamespace

import pytest
from django.utils import timezone

from referee.errors import InputError
from tasks_app import turns
from tasks_app.jobs import registry, runner
from tasks_app.jobs.registry import JobKind
from tasks_app.models import Job


def add_up(job, report):
    numbers = job.arguments["numbers"]
    if not numbers:
        raise InputError("There is nothing to add.")
    report(1, len(numbers))
    return sum(numbers)


@pytest.fixture
def queued(transactional_db, monkeypatch):
    """Jobs run here when they are sent, since no worker knows this kind."""
    monkeypatch.setitem(registry._kinds, "test-sum", JobKind("test-sum", add_up))
    monkeypatch.setattr(runner, "_send", runner.run)
    return lambda numbers, **fields: Job.objects.create(
        kind="test-sum", title="Sum", arguments={"numbers": numbers}, **fields
    )


def outcome(job):
    job.refresh_from_db()
    return job.status, job.result if job.status == "done" else job.error


def test_a_job_records_its_result_and_is_claimed_once(queued):
    job = queued([1, 2, 3])
    runner.run(job.pk)
    runner.run(job.pk)
    assert outcome(job) == ("done", 6)
    assert (job.tries, job.done, job.total) == (1, 3, 3)


def test_bad_input_fails_the_job_with_its_message(queued):
    job = queued([])
    runner.run(job.pk)
    assert outcome(job) == ("failed", "There is nothing to add.")


def test_a_silent_job_is_run_again_and_a_live_one_is_left_alone(queued):
    long_ago = timezone.now() - timedelta(minutes=5)
    silent, live = queued([4], status="running"), queued([5], status="running")
    Job.objects.filter(pk=silent.pk).update(seen_at=long_ago)
    runner.resume_interrupted()
    assert (outcome(silent), outcome(live)) == (("done", 4), ("running", ""))


def test_a_job_that_keeps_breaking_is_given_up_and_can_be_retried(queued):
    job = queued(["not a number"])
    for _ in range(runner.MAX_TRIES + 1):
        Job.objects.update(seen_at=timezone.now() - timedelta(minutes=5))
        runner.resume_interrupted()
    assert outcome(job) == ("failed", "Interrupted 3 times. See the server's log.")
    Job.objects.update(arguments={"numbers": [7]})
    runner.retry(job)
    assert outcome(job) == ("done", 7)


def test_silence_is_measured_by_the_databases_clock(queued, monkeypatch):
    live = queued([5], status="running")
    ahead = timezone.now() + timedelta(hours=1)
    monkeypatch.setattr(timezone, "now", lambda: ahead)
    runner.resume_interrupted()
    assert outcome(live) == ("running", "")


@pytest.fixture
def spelled(transactional_db, monkeypatch):
    """Runs a job for each word, whose every letter takes a whole turn."""
    letters, messages = [], deque()

    def spell(job, report):
        word = job.arguments["word"]
        report(job.done, len(word))
        for done, letter in enumerate(word[job.done :], job.done + 1):
            letters.append(letter)
            report(done, len(word))

    def spelled(*words):
        for word in words:
            runner.start("test-spell", word, {"word": word})
        while messages:
            runner.run(messages.popleft())
        assert set(Job.objects.values_list("status", flat=True)) == {"done"}
        return "".join(letters)

    monkeypatch.setitem(registry._kinds, "test-spell", JobKind("test-spell", spell))
    monkeypatch.setattr(runner, "_send", messages.append)
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=count(0, turns.TURN_S).__next__))
    return spelled


def test_a_short_job_does_not_wait_for_a_long_one(spelled):
    assert spelled("abcdef", "12", "X") == "a1Xb2cdef"


def test_turns_do_not_count_as_interruptions(spelled):
    assert spelled("abcde", "12345") == "a1b2c3d4e5"
    assert set(Job.objects.values_list("tries", flat=True)) == {1}


def test_with_no_broker_jobs_run_and_resume_on_one_thread(finish_jobs, monkeypatch, settings):
    settings.EMBEDDED = True
    kind = JobKind("test-thread", lambda job, report: threading.get_ident())
    monkeypatch.setitem(registry._kinds, kind.name, kind)
    long_ago = timezone.now() - timedelta(minutes=5)
    Job.objects.create(kind=kind.name, status="running", seen_at=long_ago)
    runner.resume_interrupted()
    for _ in range(4):
        runner.start(kind.name, "Thread", {})
    finish_jobs()
    [(status, thread)] = set(map(outcome, Job.objects.all()))
    assert status == "done" and thread != threading.get_ident()
