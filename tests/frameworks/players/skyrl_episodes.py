"""Scripted episodes through skyrl-gym's own registry."""

import json

import skyrl_gym
from omegaconf import OmegaConf

from tests.rewards.fleet import BAD_GOLD, GOLD, LUCKY, RIGHT

skyrl_gym.register(id="sqlarena", entry_point="sqlarena.rewards.skyrl:SQLArenaEnv")
skyrl_gym.register(
    id="told", entry_point="sqlarena.rewards.skyrl:SQLArenaEnv", kwargs={"db_path": "databases"}
)


def episode(gold, *actions, id="sqlarena"):
    extras = {"db_id": "fleet", "data": "synsql", "reward_spec": {"ground_truth": gold}}
    config = OmegaConf.create({"db_path": "databases"}) if id == "sqlarena" else {}
    env = skyrl_gym.make(id, env_config=config, extras=extras | {"max_turns": 3})
    env.init([{"role": "user", "content": "Big boats?"}])
    return {"steps": [env.step(action) for action in actions], "metrics": env.get_metrics()}


look = "<think>Then I give a <solution>.</think><sql>SELECT max(crew) AS most FROM boat</sql>"
episodes = {
    "solves": episode(GOLD, look, "Hm.", f"<solution>{RIGHT}</solution>"),
    "no config": episode(GOLD, f"<solution>{RIGHT}</solution>", id="told"),
    "lucky": episode(GOLD, f"<solution>{LUCKY}</solution>"),
    "only explores": episode(GOLD, *[f"<sql>{RIGHT}</sql>"] * 3),
    "bad row": episode(BAD_GOLD, f"<solution>{RIGHT}</solution>"),
}
try:
    skyrl_gym.make("sqlarena", env_config={}, extras={"db_id": "fleet", "gold": GOLD})
except ValueError as error:
    episodes["no config"]["with no folder"] = str(error)
print(json.dumps(episodes))
