"""The Celery tasks of the slow queue."""

from contextlib import closing, suppress

from celery import shared_task
from django.db import connection

from referee.errors import EngineMissing
from tasks_app.jobs import runner
from tasks_app.publishing import build_queue


@shared_task(name=runner.CELERY_TASK, ignore_result=True)
def run_job(pk: int) -> None:
    with closing(connection):
        runner.run(pk)


@shared_task(name=build_queue.CELERY_TASK, ignore_result=True)
def help_to_build(name: str) -> None:
    # A worker that lacks a task's engine leaves it to the one that publishes.
    with closing(connection), suppress(EngineMissing):
        build_queue.BuildQueue(name).help()
