"""Rows from `generate`, loaded as TRL's users and verl's `RLHFDataset` load them."""

import json
import subprocess
import sys

from datasets import load_dataset

from sqlarena.rewards import Reward

rewards = {}
for loader, out in (("parquet", "rows/a.parquet"), ("json", "rows/a.jsonl")):
    options = ["--tasks", "3", "--seed", "1", "--out", out]
    command = [sys.executable, "-m", "sqlarena", "generate", "databases/fleet.sqlite", *options]
    subprocess.run(command, check=True)
    rows = load_dataset(loader, data_files=out)["train"]
    columns = rows[:]
    with Reward("rows/databases") as reward:
        golds = columns["gold_sql"]
        rewards[loader] = reward.trl(prompts=columns.pop("prompt"), completions=golds, **columns)
        for row in rows:
            truth = row["reward_model"]["ground_truth"]
            scored = reward.verl(row["data_source"], row["gold_sql"], truth, row["extra_info"])
            rewards[loader].append(scored["score"])
print(json.dumps(rewards))
