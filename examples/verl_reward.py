"""The file that verl loads its reward function from. See docs/training.md for the settings."""

from functools import cache
from typing import Any

from sqlarena.client.training import verl_result
from sqlarena.rewards import Reward

# For prompts exported from a server's suite.
compute_score = verl_result


def score_own_rows(databases: str, rubric: str = "binary", **arguments: Any) -> dict[str, float]:
    """For rows that hold their golds. `databases` and `rubric` come from `reward_kwargs`."""
    return _reward(databases, rubric).verl(**arguments)


@cache
def _reward(databases: str, rubric: str) -> Reward:
    return Reward(databases, rubric=rubric)
