import json

import pytest

from tests.openenv_clients.solutions import FIELDS
from tests.processes import CHECKOUT

pytestmark = [pytest.mark.slow, pytest.mark.deployed]

BASES = ["", *(f"/envs/{name}" for name in FIELDS)]


@pytest.fixture(scope="module")
def validate():
    """OpenEnv's own command, in this process: it takes seconds to import."""
    cli = pytest.importorskip("openenv.cli.__main__", reason="openenv is not installed")
    from typer.testing import CliRunner

    return lambda *arguments: CliRunner().invoke(cli.app, ["validate", *arguments])


def check(validate, url):
    result = validate("--url", url, "--json", "--timeout", "60")
    assert result.exit_code == 0, result.output
    assert all(criterion["passed"] for criterion in json.loads(result.stdout)["criteria"])


@pytest.mark.parametrize("base", BASES)
def test_every_base_url_passes(validate, site, base):
    check(validate, site.url + base)


@pytest.mark.parametrize("base", BASES)
def test_every_base_url_of_a_run_passes(validate, owner, base):
    run = owner.create_run(base.removeprefix("/envs/") or "harbour", "validated")
    check(validate, run.env_url + base)


def test_an_environment_at_the_root_passes(validate, rooted, owner, site):
    check(validate, rooted.url)
    run = owner.create_run("sql-correction-env", "validated")
    check(validate, run.env_url.replace(site.url, rooted.url))


def test_a_url_that_is_no_environment_fails(validate, site):
    assert validate("--url", f"{site.url}/envs/none", "--timeout", "60").exit_code == 1


def test_the_manifest_passes(validate):
    result = validate(str(CHECKOUT), "--level", "static", "--skip-build")
    assert result.exit_code == 0, result.output
