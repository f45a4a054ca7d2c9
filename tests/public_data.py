"""Spider, BIRD and Chinook are read in place, from a folder outside the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("SQLARENA_TEST_DATA", ""))

needs_public_data = pytest.mark.skipif(
    "SQLARENA_TEST_DATA" not in os.environ,
    reason="the public data is absent: set SQLARENA_TEST_DATA",
)
