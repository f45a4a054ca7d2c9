import os
import subprocess
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest

from sqlarena.cli import PLAIN_COMMANDS
from sqlarena.client import Client
from sqlarena.client.transport import sans_io
from sqlarena.console import run_command
from tests.client import harbour, stand_ins
from tests.conftest import HARBOUR

SETTINGS = ("SQLARENA_URL", "SQLARENA_TOKEN", "ENV_URL", "API_BASE_URL", "MODEL_NAME")
KEYS = ("OPENAI_API_KEY", "TOGETHER_API_KEY", "HF_TOKEN")


@pytest.fixture(autouse=True)
def surroundings(monkeypatch):
    """None of the developer's own keys or servers, and hardly a pause between retries."""
    for name in {*SETTINGS, *KEYS} & set(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setattr(sans_io, "FIRST_PAUSE_S", 0.0001)


@pytest.fixture(scope="session")
def token(site):
    return site.token("client-tests")


@pytest.fixture
def client(site, token):
    with Client(site.url, token) as client:
        yield client


@pytest.fixture
def proxy(site):
    with closing(stand_ins.Proxy(site.url)) as proxy:
        yield proxy


@pytest.fixture
def model():
    """Solves every task of harbour, unless a test gives it something else to `say`."""
    with closing(stand_ins.Model()) as model:
        model.say = lambda messages: f"Here it is:\n```sql\n{harbour.solution(messages)}\n```"
        yield model


@pytest.fixture
def command(capsys):
    """Runs a command that needs no Django, in this process."""

    def command(*arguments):
        try:
            module = import_module(PLAIN_COMMANDS[arguments[0]])
            status = run_command(module, [str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return command


@pytest.fixture
def sqlarena(command, site, token, monkeypatch):
    """The same, against the site."""
    monkeypatch.setenv("SQLARENA_URL", site.url)
    monkeypatch.setenv("SQLARENA_TOKEN", token)
    return command


@pytest.fixture
def traces(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "traces.jsonl"


@pytest.fixture
def run_here(command, model, traces):
    """Plays with no server, into `traces`."""

    def run_here(*arguments, benchmark=HARBOUR):
        where = ("--base-url", f"{model.url}/v1", "--model", "stand-in", "--retries", 1)
        played = ("--benchmark", benchmark, "--out", traces, "--concurrency", 1)
        return command("run", *played, *where, *arguments)

    return run_here


@pytest.fixture
def my_runs(client):
    """The runs declared since the test began, newest first."""

    def ids():
        return [run["id"] for run in client.get("runs")["results"]]

    before = ids()
    return lambda: [client.run(id) for id in ids() if id not in before]


@pytest.fixture(scope="session")
def held_out(site, token):
    """A suite of two tasks, the second blind, which `token` may enter."""
    entry = ("--held-out", "--entrant", "client-tests")
    site.command("import_suite", Path(__file__).with_name("vault.yaml"), "--slug", "vault", *entry)
    return "vault"
