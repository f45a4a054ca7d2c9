"""Runs the code blocks of the README and the manual, each page's in order, as a reader would.

A `text` block is how the output of the block before it begins. A `yaml` block is a file, named in
its first line. The server and the model are on loopback, and the public data sets are tiny copies
of their layouts.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests import processes
from tests.client.stand_ins import Model, tool_calls
from tests.frameworks.conftest import python_with
from tests.postgres import needs_postgres
from tests.processes import CHECKOUT

pytestmark = pytest.mark.slow

BLOCKS = {
    path.name: re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.MULTILINE | re.DOTALL)
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
}
PROGRAMS = ("sh", "python")
SINGERS = """
CREATE TABLE singer (name TEXT, age INT);
INSERT INTO singer VALUES ('Ada', 31), ('Bo', 45), ('Cy', 27);
"""
COUNT = "SELECT count(*) FROM singer"
QUESTIONS = {"How many singers are there?": COUNT, "Name the singers.": "SELECT name FROM singer"}
# `make` would install packages and run these very tests, and a request that fails must fail curl.
SHELL = """
set -euo pipefail
make() { command make --dry-run --directory "$PYTHONPATH" "$@"; }
curl() { command curl --fail-with-body --silent --show-error "$@"; }
"""


def is_run_here(language, code):
    """Trainers and PostgreSQL have tests of their own. The benchmarks need the public data sets."""
    elsewhere = "import skyrl_gym|from trl|--dialect postgres|-m benchmarks"
    return language in PROGRAMS and not re.search(elsewhere, code)


def write_data_sets(folder):
    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    def records(gold_key):
        rows = [
            {"db_id": "concert_singer", "question": q, gold_key: g} for q, g in QUESTIONS.items()
        ]
        return json.dumps(rows)

    write("spider/dev.json", records("query"))
    (database := folder / "spider/database/concert_singer").mkdir(parents=True)
    with closing(sqlite3.connect(database / "concert_singer.sqlite")) as connection:
        connection.executescript(SINGERS)
    write("first.txt", "\n".join(QUESTIONS.values()))
    write("second.txt", f"{COUNT}\nSELECT age FROM singer")
    write("bird/mini_dev_postgresql.json", records("SQL"))
    write("bird/concert_singer.sql", SINGERS)
    write("gpt-4.json", json.dumps({"0": COUNT}))
    write("defog/questions_gen_postgres.csv", f"question,query,db_name\nHow many?,{COUNT},band\n")
    write("defog/band.sql", SINGERS)


class Reader:
    """A folder that looks like a checkout, with the data sets beside it."""

    def __init__(self, folder):
        self.folder, self.addresses = folder, {}
        for name in ("examples", "tasks_app/builtin"):
            shutil.copytree(CHECKOUT / name, folder / name)
        write_data_sets(folder)
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(CHECKOUT),
            "HOME": str(folder),
            "HF_HUB_OFFLINE": "1",
            "OMP_NUM_THREADS": "1",
        }

    def run(self, language, code, python=sys.executable):
        for documented, real in self.addresses.items():
            code = code.replace(documented, real)
        assert not re.search(r":800[01]\b|https://", code), "It would call a server of another's."
        # What a shell's block exports holds for the blocks after it.
        keep = f"\nenv -0 > {self.folder}/exported"
        command = ["bash", "-c", SHELL + code + keep] if language == "sh" else [python, "-c", code]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, f"{code}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        if language == "sh":
            exported = (self.folder / "exported").read_text().split("\0")[:-1]
            self.environment = dict(line.split("=", 1) for line in exported)
        return done.stdout

    def follow(self, blocks, chosen, python=sys.executable):
        """Runs the chosen blocks, and checks what they print. Gives how many there were."""
        count = 0
        for (language, code), (next_language, shown) in zip(
            blocks, [*blocks[1:], ("", "")], strict=True
        ):
            if language == "yaml":
                (self.folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
            elif chosen(language, code):
                printed, count = self.run(language, code, python), count + 1
                if next_language == "text":
                    assert printed[: len(shown)] == shown
        return count


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The pages import suites and rank runs, which the shared site's other tests must not see."""
    folder = tmp_path_factory.mktemp("manual")
    with processes.prepared_site(folder) as site, closing(Model()) as model:
        model.say = lambda _: tool_calls(("answer", COUNT))
        yield site, model


@pytest.mark.parametrize(
    "page", [page for page, blocks in BLOCKS.items() if any(is_run_here(*b) for b in blocks)]
)
def test_a_pages_snippets_run_and_print_what_it_shows(page, reader, servers):
    site, model = servers
    reader.environment |= site.environment
    for port, server in ((8000, site), (8001, model)):
        reader.addresses[f"127.0.0.1:{port}"] = server.url.removeprefix("http://")
    assert reader.follow(BLOCKS[page], is_run_here)


@needs_postgres
def test_the_snippet_for_postgres_runs(reader, servers):
    reader.environment |= servers[0].environment
    assert reader.follow(BLOCKS["README.md"], lambda _, code: "--dialect postgres" in code)


def test_the_snippet_for_skyrl_gym_runs(reader):
    python = python_with("skyrl_gym")
    assert reader.follow(BLOCKS["training.md"], lambda _, code: "import skyrl_gym" in code, python)


def test_the_snippet_for_trl_runs_on_a_tiny_model_of_that_name(reader):
    python = python_with("trl")
    [generate] = [code for _, code in BLOCKS["training.md"] if "sqlarena generate" in code]
    reader.run("sh", generate.splitlines()[0])
    tiny_model = "from tests.frameworks.players.tiny_model import save; save('Qwen/Qwen3-0.6B')"
    reader.run("python", tiny_model, python)
    assert reader.follow(BLOCKS["training.md"], lambda _, code: "from trl" in code, python)


def test_the_settings_for_a_deployment_are_read_as_meant(reader):
    [settings] = [code for _, code in BLOCKS["operating.md"] if "DATABASE_URL=" in code]
    (reader.folder / ".env").write_text(settings)
    reader.environment["SQLARENA_DATA_DIR"] = str(reader.folder / "data")
    show = "from sqlarena.settings import *; print(DATABASES['default']['NAME'], CELERY_BROKER_URL)"
    assert reader.run("python", show) == "sqlarena redis://localhost:6379/0\n"


def test_every_block_is_of_a_kind_that_a_test_reads():
    """tests/deployments runs the `nginx` and `dotenv` blocks. `json` and `sql` are no programs."""
    kinds = {language for blocks in BLOCKS.values() for language, _ in blocks}
    assert kinds <= {*PROGRAMS, "text", "yaml", "dotenv", "nginx", "json", "sql"}
