"""A Postgres and a Redis of one's own, which may be killed and started again."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg
import redis

from testbed.processes import eventually, free_port


def postgres_programs() -> Path | None:
    on_path = shutil.which("initdb")
    found = (
        Path(on_path).resolve()
        if on_path
        else max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    )
    return found and found.parent


def available() -> bool:
    return bool(postgres_programs() and shutil.which("redis-server"))


class Service:
    url: str
    user: str | None = None
    stop_signal = signal.SIGTERM

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="sqlarena-service-"))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        self.process = self._run(*self.command())
        eventually(lambda: self.process.poll() is not None or self.answers())
        if self.process.returncode is not None:
            raise RuntimeError(f"{self.command()[0]} ended with {self.process.returncode}")

    def kill(self) -> None:
        """SIGKILL, to the server and all its children."""
        # Stopped first, or it could start a child that is not listed.
        (server := psutil.Process(self.process.pid)).suspend()
        eventually(lambda: server.status() == psutil.STATUS_STOPPED)
        family = server.children(recursive=True)
        self.process.kill()
        self.process.wait()
        for child in family:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(family, timeout=10)

    def command(self) -> list[object]:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError

    def _run(self, *command: object) -> subprocess.Popen[Any]:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, user=self.user, **quiet)


class Postgres(Service):
    """With its default durability: fsync and synchronous_commit are on."""

    stop_signal = signal.SIGINT

    def __init__(self) -> None:
        super().__init__()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self._programs = postgres_programs() or Path()
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        if self._run(self._programs / "initdb", "data", *options).wait():
            raise RuntimeError("initdb failed")

    def command(self) -> list[object]:
        return [
            self._programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            self.port,
            "-k",
            "",
        ]

    def answers(self) -> bool:
        with suppress(psycopg.OperationalError), self.connect():
            return True
        return False

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True)


class Redis(Service):
    def __init__(self) -> None:
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[object]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def answers(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False
