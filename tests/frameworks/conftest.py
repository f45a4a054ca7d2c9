"""Each framework runs in a Python of its own, since none of them is a dependency of ours.

SQLARENA_TEST_FRAMEWORKS lists those Pythons as PATH does. A test takes the first that has its
framework, and runs a script of `players/` there, which prints JSON as its last line.
"""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.processes import CHECKOUT
from tests.rewards import fleet

PYTHONS = list(filter(None, os.environ.get("SQLARENA_TEST_FRAMEWORKS", "").split(os.pathsep)))
HAS_MODULE = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"


def python_with(module):
    for python in PYTHONS:
        if subprocess.run([python, "-c", HAS_MODULE, module]).returncode == 0:
            return Path(python)
    return pytest.skip(f"no Python in SQLARENA_TEST_FRAMEWORKS has {module}")


def play_in(folder, module, script):
    environment = {
        **os.environ,
        "PYTHONPATH": str(CHECKOUT),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "XDG_DATA_HOME": str(folder / "data"),
        "HF_HOME": str(folder / "hub"),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "OMP_NUM_THREADS": "1",
    }
    command = [python_with(module), "-m", f"tests.frameworks.players.{script}"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def play(tmp_path):
    """The script works in a folder that has `databases/fleet.sqlite`."""
    fleet.write(tmp_path / "databases/fleet.sqlite")
    return partial(play_in, tmp_path)
