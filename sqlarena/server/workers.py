"""One single-task Celery process for each place on a queue, restarted when it dies.

The queries already run in child processes, so a prefork pool would only add a hop. And with
processes of its own, no queue can starve another. Celery has nothing that keeps several such
workers running under one command: `celery multi` leaves them as daemons, and restarts none.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from sys import platform

import django
from celery.exceptions import SecurityWarning

from sqlarena.server import memory
from tasks_app.queues import SLOW, announce_slow_worker, served_here

log = logging.getLogger(__name__)

GRACE_S = 8

# Forked workers share Django's memory. Forking is not safe on macOS.
_processes = (
    multiprocessing.get_context("fork") if platform == "linux" else multiprocessing.get_context()
)


def supervise(queues: Sequence[str]) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    if os.geteuid() == 0:
        log.warning("The workers are running as root. Give them a user of their own.")
    gc.freeze()
    workers = [_start(queue) for queue in queues]
    while not stopping.is_set():
        wait([worker.sentinel for worker in workers], timeout=0.2)
        for place, worker in enumerate(workers):
            if not worker.is_alive() and not stopping.wait(0.2):
                log.warning(
                    "A %s worker ended with %s; restarting it", worker.name, worker.exitcode
                )
                workers[place] = _start(queues[place])
    _stop(workers)


def _start(queue: str) -> BaseProcess:
    worker = _processes.Process(target=_work, args=[queue, os.getpid()], name=queue)
    worker.start()
    return worker


def _stop(workers: Sequence[BaseProcess]) -> None:
    """Each may finish its task. One that is cut short loses nothing: its work is sent again."""
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + GRACE_S
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
        worker.join()


def _work(queue: str, supervisor: int) -> None:
    from sqlarena.celery import app

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Celery's warning about root, which the supervisor has given once for all.
    warnings.simplefilter("ignore", SecurityWarning)
    django.setup()
    memory.collect_less_often()
    threading.Thread(target=_end_with, args=[supervisor], daemon=True).start()
    if queue == SLOW:
        threading.Thread(target=announce_slow_worker, daemon=True).start()
    app.worker_main(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            "--concurrency=1",
            f"--queues={','.join(served_here(queue))}",
            f"--hostname={queue}-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _end_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os._exit(1)
