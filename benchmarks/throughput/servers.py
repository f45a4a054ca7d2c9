"""What is measured, started on loopback with a Postgres and a Redis of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
import redis

from benchmarks.throughput.workload import Task
from testbed.processes import CHECKOUT, eventually, free_port, stop
from testbed.services import Postgres, Redis
from testbed.site import Site


@dataclass(frozen=True)
class Deployment:
    site: Site
    postgres: Postgres
    redis: Redis

    def cpu_seconds(self) -> dict[str, float]:
        """What each part has used so far."""
        supervisor = psutil.Process(self.site.worker.pid)
        workers = supervisor.children()
        postgres = psutil.Process(self.postgres.process.pid)
        parts = {
            "web": [psutil.Process(self.site.web.pid)],
            "workers": [supervisor, *workers],
            "sandboxes": [child for worker in workers for child in worker.children(recursive=True)],
            "Postgres": [postgres, *postgres.children()],
            "Redis": [psutil.Process(self.redis.process.pid)],
            "load": [psutil.Process()],
        }
        return {part: sum(map(_cpu_s, processes)) for part, processes in parts.items()}

    def bytes_written(self) -> dict[str, float]:
        with self.postgres.connect() as database:
            [(log, tables)] = database.execute(
                "SELECT pg_current_wal_lsn() - '0/0', pg_database_size(current_database())"
            )
        with redis.Redis.from_url(self.redis.url) as client:
            stats: Any = client.info("stats")
        sent = stats["total_net_input_bytes"] + stats["total_net_output_bytes"]
        return {"Postgres's log": int(log), "its tables": tables, "Redis": sent}

    def megabytes(self) -> float:
        """Of the web and worker processes and their children. A shared page counts once."""
        parents = [psutil.Process(process.pid) for process in (self.site.web, self.site.worker)]
        family = [each for parent in parents for each in (parent, *parent.children(recursive=True))]
        return float(sum(process.memory_full_info().pss for process in family)) / 1e6

    def forget_steps(self) -> None:
        with self.postgres.connect() as database:
            database.execute("TRUNCATE episodes_step, episodes_episode")

    def stored_steps(self) -> int:
        with self.postgres.connect() as database:
            [(count,)] = database.execute("SELECT count(*) FROM episodes_step")
        return int(count)


def _cpu_s(process: psutil.Process) -> float:
    """With its children that have ended."""
    with suppress(psutil.NoSuchProcess):
        used = process.cpu_times()
        return float(used.user + used.system + used.children_user + used.children_system)
    return 0.0


@contextmanager
def deployed(folder: Path) -> Iterator[Deployment]:
    with (
        Postgres() as postgres,
        Redis() as broker,
        Site(folder, DATABASE_URL=postgres.url, CELERY_BROKER_URL=broker.url) as site,
    ):
        yield Deployment(site, postgres, broker)


@contextmanager
def baseline(tasks: Sequence[Task], folder: Path) -> Iterator[str]:
    listing, port = folder / "tasks.json", free_port()
    listing.write_text(json.dumps([asdict(task) for task in tasks]))
    command = [sys.executable, "-m", "benchmarks.throughput.baseline", str(listing), str(port)]
    process, url = subprocess.Popen(command, cwd=CHECKOUT), f"http://127.0.0.1:{port}"

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health").is_success
        return False

    try:
        eventually(answers)
        yield url
    finally:
        stop(process)
