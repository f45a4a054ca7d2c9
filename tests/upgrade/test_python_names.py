"""A program written against the last release's Python names keeps working."""

import json
import os
import subprocess
import sys

import pytest

from tests.upgrade import signatures
from tests.upgrade.conftest import SECOND

VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
REMOVED = {"sqlarena.client.training.verl_batch_reward"}
"""Each has an upgrade step in the changelog."""


def accepts_the_old_calls(old, new):
    positional = [name for name, kind, _ in old if kind.startswith("POSITIONAL")]
    optional = {name: has_default or kind in VARIADIC for name, kind, has_default in new}
    was_required = {name for name, kind, has_default in old if not has_default}
    return (
        [name for name, *_ in new][: len(positional)] == positional
        and all(name in optional for name, kind, _ in old if kind not in VARIADIC)
        and all(is_optional or name in was_required for name, is_optional in optional.items())
    )


@pytest.mark.parametrize(
    "new",
    [
        [],
        [["b", "POSITIONAL_OR_KEYWORD", True], ["a", "POSITIONAL_OR_KEYWORD", True]],
        [["a", "POSITIONAL_OR_KEYWORD", False]],
        [["a", "POSITIONAL_OR_KEYWORD", True], ["b", "KEYWORD_ONLY", False]],
    ],
)
def test_a_lost_moved_or_newly_required_parameter_is_noticed(new):
    assert not accepts_the_old_calls([["a", "POSITIONAL_OR_KEYWORD", True]], new)


def test_every_released_name_still_takes_the_calls_that_it_took(releases):
    release = releases[SECOND]
    environment = {**os.environ, "PYTHONPATH": str(release)}
    printed = subprocess.check_output([sys.executable, "-P", signatures.__file__], env=environment)
    old, new = json.loads(printed), signatures.signatures()
    assert "sqlarena.client.Client.reset" in old
    lost = {n for n in old if n not in new or not accepts_the_old_calls(old[n], new[n])}
    # Only `Referee.task` makes one, so no program calls its constructor.
    assert "referee.Task" in new and lost - {"referee.Task"} == REMOVED
