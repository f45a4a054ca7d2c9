"""SQLArena installed as a user installs it, into a clean environment outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress

import httpx
import pytest

from testbed.processes import CHECKOUT, eventually, free_port, stop

pytestmark = pytest.mark.slow

uv = pytest.importorskip("uv", reason="needs requirements-dev.txt, and a package index")


def run_uv(*arguments):
    subprocess.run([uv.find_uv_bin(), "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run_uv("build", "--wheel", "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    if request.param == "git" and not (CHECKOUT / ".git").exists():
        pytest.skip("not a git checkout")
    source = (
        f"git+file://{CHECKOUT}" if request.param == "git" else request.getfixturevalue("wheel")
    )
    run_uv("venv", "--python", sys.executable, tmp_path / "venv")
    pins = CHECKOUT / "requirements.txt"
    run_uv("pip", "install", "--python", tmp_path / "venv", "--constraint", pins, source)
    return tmp_path / "venv" / "bin" / "sqlarena"


def test_the_wheel_holds_no_tests_or_benchmarks(wheel):
    folders = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert "templates" in folders
    assert not folders & {"tests", "testbed", "benchmarks", "docs"}


def test_with_no_settings_it_plays_an_episode_and_serves_styled_pages(installed, tmp_path):
    port = free_port()
    bare = {"PATH": os.defpath, "HOME": str(tmp_path)}
    server = subprocess.Popen([installed, "serve", "--port", str(port)], cwd=tmp_path, env=bare)
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60)

    def is_ready():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return http.get("/ready").is_success

    try:
        eventually(is_ready)
        http.post("/reset", json={"suite": "sql-query-env", "task": "easy_01"})
        reply = http.post("/step", json={"action": {"sql_query": "SELECT 1"}}).json()
        assert reply["reward"] == 0.2
        for page in ("/", "/leaderboards/sql-env", "/admin/login/", "/docs", "/manual/api"):
            assert http.get(page).is_success, page
            sheets = re.findall(r'href="(/static/[^"]+\.css)"', http.get(page).text)
            assert sheets, page
            assert all("text/css" in http.get(sheet).headers["Content-Type"] for sheet in sheets)
    finally:
        http.close()
        stop(server)
