"""Requests made up from the OpenAPI description, valid and not. None may cause a 500."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests import processes

pytestmark = [pytest.mark.slow, pytest.mark.deployed]

pytest.importorskip("schemathesis", reason="needs requirements-dev.txt")

# Real names, so that requests get past the 404 and reach the work.
CONFIGURATION = """
[parameters]
"path.slug" = "sql-env"
"path.name" = "sql-env"

[phases.coverage]
unexpected-methods = []
"""
# A public environment differs from the root only in these routes.
OWN_ROUTES = ("--include-path-regex", "^/(reset|step|state|tasks)$")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """A server of its own: the fuzzer leaves runs behind."""
    folder = tmp_path_factory.mktemp("fuzzed")
    with processes.services() as services, processes.prepared_site(folder, **services) as site:
        (folder / "schemathesis.toml").write_text(CONFIGURATION)
        yield site


@pytest.mark.parametrize(("base", "routes"), [("", ()), ("/envs/sql-correction-env", OWN_ROUTES)])
def test_no_generated_request_causes_a_server_error(target, base, routes):
    result = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("run", f"{target.url}{base}/openapi.json", "--url", f"{target.url}{base}"),
            *("--header", f"Authorization: Bearer {target.token('fuzzer')}"),
            *("--checks", "not_a_server_error", "--phases", "coverage,fuzzing"),
            *("--seed", "1", "--max-examples", "8", "--generation-database", "none"),
            *("--suppress-health-check", "all", "--max-redirects", "0"),
            *("--request-timeout", "120", *routes),
        ],
        cwd=target.folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in target.log.read_text()
