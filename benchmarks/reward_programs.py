"""The two programs that `benchmarks.reward` times, each in a new process.

python -m benchmarks.reward_programs DATABASES ROWS.json           the plain script
python -m benchmarks.reward_programs DATABASES ROWS.json CACHE     `Reward`
"""

import json
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

Rows = Sequence[dict[str, Any]]


def plain_script(folder: Path, rows: Rows) -> list[float]:
    """One process, and a new connection for each answer."""
    rewards = []
    for row in rows:
        name = row["database"]
        uri = f"file:{folder}/{name}/{name}.sqlite?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as db:
            try:
                answer, gold = (set(db.execute(row[sql])) for sql in ("completion", "gold"))
                rewards.append(float(answer == gold))
            except sqlite3.Error:
                rewards.append(0.0)
    return rewards


def with_reward(folder: Path, rows: Rows, cache: str) -> list[float]:
    from sqlarena.rewards import Reward

    with Reward(folder, cache=cache) as reward:
        return [result.reward or 0.0 for result in reward.score_many(rows)]


def main() -> None:
    folder, file, *cache = sys.argv[1:]
    arguments = Path(folder), json.loads(Path(file).read_bytes())
    print(sum(with_reward(*arguments, cache[0]) if cache else plain_script(*arguments)))


if __name__ == "__main__":
    main()
