"""For the tests of PostgreSQL tasks, which start clusters of their own."""

import pytest

from referee.engines.postgres import programs

needs_postgres = pytest.mark.skipif(
    not programs.find(), reason="PostgreSQL's programs are not installed"
)
