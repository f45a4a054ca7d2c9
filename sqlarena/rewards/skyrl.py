"""A multi-turn environment for skyrl-gym, on SkyRL-SQL's rows. Needs `pip install skyrl-gym`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from skyrl_gym.envs.base_text_env import BaseTextEnv, BaseTextEnvStepOutput

from referee.errors import InputError
from referee.formats.replies import extract_sql, without_reasoning
from sqlarena.client.llm.prompts import table
from sqlarena.rewards.places import find_database
from sqlarena.rewards.results import Result
from sqlarena.rewards.reward import Reward
from sqlarena.rewards.rows import read_row

__all__ = ["SQLArenaEnv"]

DEFAULT_TURNS = 5
USE_THE_TAGS = (
    "Put a query in <sql></sql> to see its result, or in <solution></solution> to answer."
)
NO_FOLDER = (
    "SQLArenaEnv has no folder of databases. Give db_path in env_config, "
    'or register it with kwargs={"db_path": ...}.'
)

_SETTINGS = ("db_path", "rubric", "cache")
_TAG = re.compile(r"<(sql|solution)>", re.IGNORECASE)


class SQLArenaEnv(BaseTextEnv):  # type: ignore[misc]
    """`<sql>` explores and earns 0. `<solution>` answers, earns its reward and ends the episode.

    `db_path`, the folder of databases, `rubric` and `cache` come from `env_config`. A trainer
    that has no place for that passes an empty one, so they may also be registered as `kwargs`.
    """

    def __init__(self, env_config: Any, extras: Mapping[str, Any], **registered: Any) -> None:
        super().__init__()
        config = env_config if hasattr(env_config, "get") else getattr(env_config, "__dict__", {})
        folder, rubric, cache = (config.get(name) or registered.get(name) for name in _SETTINGS)
        self._reward = _shared(folder, rubric, cache)
        self._row = {**extras, "completion": ""}
        self._place = read_row(self._row, {}).task.place
        if not folder:
            try:
                find_database(self._place, None, self._place.dialect or "sqlite")
            except InputError:
                raise InputError(NO_FOLDER) from None
        self._result: Result | None = None
        self.turns, self.max_turns = 0, extras.get("max_turns") or DEFAULT_TURNS

    def step(self, action: str) -> BaseTextEnvStepOutput:
        self.turns += 1
        tags = {tag.lower() for tag in _TAG.findall(without_reasoning(action))}
        if "solution" in tags or self.turns >= self.max_turns:
            return self._end(action if "solution" in tags else "")
        try:
            seen = self._explore(extract_sql(action)) if tags else USE_THE_TAGS
        except InputError:
            return self._end("")
        left = f"Turns left: {self.max_turns - self.turns}."
        message = {"role": "user", "content": f"<observation>\n{seen}\n{left}\n</observation>"}
        return BaseTextEnvStepOutput(observations=[message], reward=0.0, done=False, metadata={})

    def get_metrics(self) -> dict[str, float]:
        """A bad row earns 0 whatever the model does, and is left out of `solved`."""
        if self._result and self._result.problem:
            return {"bad_row": 1.0}
        return {"bad_row": 0.0, "solved": float(bool(self._result and self._result.correct))}

    def _explore(self, sql: str) -> str:
        shown = self._reward.explore(self._place, sql)
        if shown.error:
            return f"The query failed: {shown.error}."
        return table(shown.columns, shown.rows) + ("\n(cut short)" if shown.truncated else "")

    def _end(self, answer: str) -> BaseTextEnvStepOutput:
        [result] = self._reward.score_many([self._row | {"completion": answer}])
        self._result = result
        metadata = {"verdict": result.verdict, "sql": result.sql, "problem": result.problem}
        reward = result.reward or 0.0
        return BaseTextEnvStepOutput(observations=[], reward=reward, done=True, metadata=metadata)


@cache
def _shared(databases: str | None, rubric: str | None, folder: str | None) -> Reward:
    """An environment is made for each rollout, and all of them use the same sandboxes."""
    return Reward(databases, rubric=rubric or "binary", cache=folder)
