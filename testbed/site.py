import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx

from sqlarena.client.transport import tls
from testbed.processes import eventually, free_port, spawn, stop


class Site:
    """`sqlarena serve`, and `sqlarena worker` if there is a broker. Their output is in `log`."""

    web: subprocess.Popen[Any]
    worker: subprocess.Popen[Any]

    def __init__(self, folder: Path, *, port: int | None = None, **environment: str) -> None:
        self.folder = Path(folder)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "log"
        self.environment = {
            "SQLARENA_DATA_DIR": str(self.folder / "data"),
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": "",
            "SQLARENA_URL": self.url,
            **environment,
        }
        self._started: list[subprocess.Popen[Any]] = []

    def __enter__(self) -> Self:
        try:
            if self.environment["CELERY_BROKER_URL"]:
                self.start_worker()
            self.start_web()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        while self._started:
            stop(self._started.pop())

    def start_web(self, *arguments: object) -> None:
        self.web = self._background("serve", "--port", self.port, *arguments)
        eventually(self.is_ready)

    def start_worker(self) -> None:
        self.worker = self._background("worker")

    def is_ready(self) -> bool:
        if self.web.poll() is not None:
            raise RuntimeError(f"The server ended:\n{self.log.read_text()}")
        with suppress(httpx.TransportError), self.client() as http:
            return http.get("/ready", timeout=30).is_success
        return False

    def command(
        self, *arguments: object, check: bool = True, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = spawn(self.folder, {**self.environment, **environment}, *arguments, **pipes)
        stdout, stderr = process.communicate()
        if check and process.returncode:
            raise RuntimeError(f"{arguments} failed:\n{stdout}{stderr}")
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def token(self, username: str) -> str:
        return self.command("create_token", username).stdout.strip()

    def client(self, token: str | None = None) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, verify=tls.context())

    def _background(self, *arguments: object) -> subprocess.Popen[Any]:
        with self.log.open("a") as log:
            process = spawn(self.folder, self.environment, *arguments, stdout=log, stderr=log)
        self._started.append(process)
        return process
