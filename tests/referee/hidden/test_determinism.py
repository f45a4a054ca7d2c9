"""A task's hidden databases depend on its content and on nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from referee.tasks.building import build_task, build_tasks
from referee.tasks.hashing import seed_of
from tests.referee.hidden.harness import BIG_CREWS, HARBOUR

GOLDS = [
    "SELECT town, max(crew), min(tons), name FROM boat JOIN port ON port.id = port_id GROUP BY 1",
    "SELECT name FROM boat JOIN trip ON boat.id = boat_id JOIN port ON port.id = port_id"
    " WHERE town IN ('Oban', 'Wick') AND name LIKE '%e%' AND built < '2012'",
    "SELECT country FROM port EXCEPT SELECT country FROM port JOIN boat ON port.id = port_id",
]
# The sandbox gives its child no variable of ours, so this builds in the process itself.
BUILD = """
import pathlib, sys
from referee.tasks.hidden_databases import build_hidden_databases
from referee.limits import Limits
from referee.spec import DatabaseSpec, TaskSpec

folder, digest, *golds = sys.argv[1:]
database = DatabaseSpec(name="", sha256=digest, ddl="")
for gold in golds:
    task = TaskSpec(id="", question="", database=database, golds=(gold,))
    print(build_hidden_databases([task], pathlib.Path(folder), Limits())[0])
"""


@pytest.mark.slow
def test_processes_with_different_hash_seeds_build_the_same_databases(lab):
    trials = [lab(gold, HARBOUR) for gold in GOLDS]
    arguments = [lab.sandbox.store.folder, trials[0].task.database.sha256, *GOLDS]
    for seed in ("1", "2"):
        printed = subprocess.check_output(
            [sys.executable, "-c", BUILD, *arguments],
            cwd=Path(__file__).parents[3],
            env={**os.environ, "PYTHONHASHSEED": seed},
            text=True,
        )
        assert printed.splitlines() == [str(trial.built) for trial in trials]


def test_what_was_built_before_makes_no_difference(lab):
    trials = [lab(gold) for gold in GOLDS]
    backwards = build_tasks([t.task for t in reversed(trials)], lab.sandbox.store, processes=1)
    assert list(backwards)[::-1] == [trial.built for trial in trials]


def test_a_new_wording_keeps_the_databases_and_a_new_gold_does_not(lab):
    trial = lab(question="Name the boats with a crew of six or more.")
    reworded = replace(trial.task, id="other", question="Which boats are big?", hint="Count heads.")
    assert build_task(reworded, lab.sandbox) == trial.built
    assert seed_of(replace(trial.task, golds=(f"{BIG_CREWS}0",))) != seed_of(trial.task)
