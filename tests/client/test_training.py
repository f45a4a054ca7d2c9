"""The calls here have the shapes that TRL 1.20 and verl's reward managers use."""

import inspect
import os
import runpy
import subprocess
import sys

import pytest

from sqlarena.client import ArenaError
from sqlarena.client.training import ToolEnvironment, prompt_rows, trl_reward
from tests.client.harbour import BIG_CREWS, FLEET_SIZE
from tests.client.stand_ins import refuse
from tests.processes import CHECKOUT

# Two of the four names are expected: F1 is 2/3, and the reward 0.1 + 0.4 * 2/3.
ALL_NAMES, PARTIAL = "SELECT name FROM boat", pytest.approx(0.3667, abs=1e-4)


@pytest.fixture(autouse=True)
def server(surroundings, site, monkeypatch):
    monkeypatch.setenv("SQLARENA_URL", site.url)


def columns(rows):
    return {key: [row[key] for row in rows] for key in rows[0] if key != "prompt"}


def test_trl_gets_a_reward_for_each_completion_in_either_form():
    crews, fleet, _ = prompt_rows("harbour")
    chat = [{"role": "assistant", "content": f"```sql\n{FLEET_SIZE}\n```"}]
    completions = [BIG_CREWS, ALL_NAMES, "No idea.", chat, [{"role": "assistant", "content": None}]]
    given = columns([crews] * 3 + [fleet] * 2)
    rewards = trl_reward(prompts=[], completions=completions, trainer_state=None, **given)
    assert rewards == [1.0, PARTIAL, 0.0, 1.0, 0.0]


def test_a_write_tasks_reward_is_for_its_change_and_not_for_a_check_after_it():
    change = "DELETE FROM reorders WHERE quantity < 6"
    reply = f"```sql\n{change}\n```\nCheck:\n```sql\nSELECT * FROM reorders\n```"
    assert trl_reward([reply], suite=["sql-writes"], task=["drop_small_reorders"]) == [1.0]


def test_verl_gets_a_reward_from_the_example():
    example = runpy.run_path(str(CHECKOUT / "examples/verl_reward.py"))
    row = prompt_rows("harbour")[0]
    source, truth = row["data_source"], row["reward_model"]["ground_truth"]
    one = example["compute_score"](
        data_source=source, solution_str=BIG_CREWS, ground_truth=truth, extra_info={}
    )
    assert one == {"score": 1.0, "acc": 1.0}
    assert example["compute_score"](source, "SELECT 0 FROM boat", truth) == {"score": 0.1, "acc": 0}


def test_an_answer_that_could_not_be_graded_is_given_no_reward():
    with pytest.raises(ArenaError, match="no task"):
        trl_reward([FLEET_SIZE] * 2, suite=["harbour"] * 2, task=["fleet_size", "gone"])


@pytest.mark.slow
def test_a_held_out_suite_gives_no_prompts(held_out):
    with pytest.raises(ArenaError, match="held out"):
        prompt_rows(held_out)


def test_the_tools_are_explore_and_answer_and_nothing_else():
    methods = {name for name, _ in inspect.getmembers(ToolEnvironment, inspect.isfunction)}
    public = {name for name in methods if not name.startswith("_")}
    assert public - {"reset", "get_reward"} == {"explore", "answer"}


def test_a_rollout_returns_its_best_attempt_and_the_next_starts_afresh():
    environment, row = ToolEnvironment(), prompt_rows("harbour", tools=True)[0]
    assert "crew of more than five" in environment.reset(**row)
    assert "Oban" in environment.explore("SELECT town FROM port")
    assert environment.answer(ALL_NAMES).endswith("Attempts left: 2.")
    environment.answer(ALL_NAMES)
    environment.answer("SELEC")
    assert "done" in environment.answer(BIG_CREWS)
    assert environment.get_reward() == PARTIAL
    environment.reset(**row)
    assert environment.get_reward() == 0.0


def test_never_answering_is_no_better_than_an_answer_that_fails():
    environment = ToolEnvironment()
    environment.reset(suite="sql-env", task="select_basics")
    environment.explore("SELECT 1")
    assert environment.get_reward() == -0.10
    environment.answer("SELEC")
    assert environment.get_reward() == -0.05


def test_an_outage_that_trl_swallows_in_a_tool_is_raised_for_the_reward(proxy):
    environment = ToolEnvironment(proxy.url)
    environment.reset(suite="harbour", task="fleet_size")
    proxy.faults += [refuse(503)] * 11
    with pytest.raises(ArenaError):
        environment.answer(FLEET_SIZE)
    with pytest.raises(ArenaError):
        environment.get_reward()


@pytest.mark.parametrize(
    ("example", "printed"), [("play.py", "1.00  Correct."), ("own_agent.py", "Solved 1 of 40")]
)
@pytest.mark.slow
def test_the_examples_run(token, example, printed):
    environment = {**os.environ, "PYTHONPATH": str(CHECKOUT), "SQLARENA_TOKEN": token}
    command = [sys.executable, CHECKOUT / "examples" / example]
    assert printed in subprocess.check_output(command, env=environment, text=True)
