"""No container engine is needed: the files are validated, and their commands run directly."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from testbed.processes import CHECKOUT, eventually, free_port, stop
from tests import processes
from tests.settings import POSTGRES_URL, REDIS_URL

SECRETS = {"SECRET_KEY": "k" * 50, "POSTGRES_PASSWORD": "p@ss/word"}


def compose_config(folder, secrets):
    """From another folder, so that a developer's own .env is not read."""
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    candidates = [["docker", "compose"], ["docker-compose"]]
    for program in (command for command in candidates if shutil.which(command[0])):
        if subprocess.run([*program, "version"], capture_output=True).returncode == 0:
            return subprocess.run(
                [*program, "config"],
                cwd=folder,
                env={"PATH": os.environ["PATH"], "HOME": str(Path.home()), **secrets},
                capture_output=True,
                text=True,
            )
    return pytest.skip("Docker Compose is not installed")


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    result = compose_config(tmp_path_factory.mktemp("compose"), SECRETS)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


def dockerfile_command(instruction):
    text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", "")
    return json.loads(re.search(rf"^{instruction} [^[]*(\[.*\])$", text, re.MULTILINE)[1])


class Container:
    """Runs an image's commands here, on loopback and a free port."""

    def __init__(self, folder, environment):
        self.port = str(free_port())
        self.options = {
            "cwd": folder,
            "env": {
                **environment,
                "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
                "PYTHONPATH": str(CHECKOUT),
                "SQLARENA_DATA_DIR": str(folder / "data"),
                "PORT": self.port,
            },
        }

    def local(self, command):
        return [word.replace("8000", self.port).replace("0.0.0.0", "127.0.0.1") for word in command]

    def passes(self, check):
        return not subprocess.run(self.local(check), capture_output=True, **self.options).returncode

    @contextmanager
    def running(self, command, check):
        assert not self.passes(check)
        process = subprocess.Popen(self.local(command), **self.options)
        try:
            eventually(lambda: process.poll() is not None or self.passes(check))
            assert process.poll() is None
            yield
        finally:
            stop(process)

    def plays(self):
        with httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60) as http:
            http.post("/reset", json={"suite": "sql-query-env", "task": "easy_01"})
            return http.post("/step", json={"action": {"sql_query": "SELECT 1"}}).json()["reward"]


def test_every_service_has_a_health_check(services):
    checked = {name for name, service in services.items() if service["healthcheck"]["test"]}
    assert checked == {"web", "worker", "postgres", "redis"}


@pytest.mark.parametrize("missing", SECRETS)
@pytest.mark.slow
def test_no_secret_has_a_default(missing, tmp_path):
    result = compose_config(tmp_path, {name: SECRETS[name] for name in SECRETS.keys() - {missing}})
    assert result.returncode
    assert f"{missing} in .env" in result.stderr


@pytest.mark.slow
def test_the_image_alone_serves_the_embedded_default_on_its_port(tmp_path):
    container = Container(tmp_path, {})
    with container.running(dockerfile_command("CMD"), dockerfile_command("HEALTHCHECK")):
        assert container.plays() == 0.2


@pytest.mark.skipif(
    not (POSTGRES_URL and REDIS_URL), reason="needs SQLARENA_TEST_POSTGRES and SQLARENA_TEST_REDIS"
)
@pytest.mark.deployed
@pytest.mark.slow
def test_the_compose_commands_come_up_healthy_and_play(services, tmp_path):
    with processes.services() as addresses, ExitStack() as stack:
        container = Container(tmp_path, {**services["web"]["environment"], **addresses})
        for name in ("worker", "web"):
            check = services[name]["healthcheck"]["test"][1:]
            stack.enter_context(container.running(services[name]["command"], check))
        assert container.plays() == 0.2
