"""A minimal stock OpenEnv server: one in-memory database a task, rows compared, nothing stored.

Run as: python -m benchmarks.throughput.baseline TASKS_JSON PORT
"""

import json
import sqlite3
import sys
import threading
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

TASKS = {(task["suite"], task["id"]): task for task in json.loads(Path(sys.argv[1]).read_text())}
_lock = threading.Lock()


@cache
def in_memory(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.deserialize(Path(path).read_bytes())
    connection.text_factory = bytes
    return connection


def rows(database: str, sql: str) -> list[Any]:
    with _lock:
        return in_memory(database).execute(sql).fetchall()


expected = cache(rows)


class Query(Action):  # type: ignore[misc]
    sql_query: str


class Seen(Observation):  # type: ignore[misc]
    solved: bool = False


class Baseline(Environment):  # type: ignore[misc]
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, suite: str = "", task_id: str = "", **ignored: Any) -> Seen:
        self.task = TASKS[suite, task_id]
        return Seen()

    def step(self, action: Query, **ignored: Any) -> Seen:
        database = self.task["database"]
        try:
            answer = rows(database, action.sql_query)
        except sqlite3.Error:
            return Seen(reward=0.0)
        solved = Counter(answer) == Counter(expected(database, self.task["gold"]))
        return Seen(solved=solved, reward=float(solved), done=solved)

    @property
    def state(self) -> State:
        return State()


if __name__ == "__main__":
    app = create_fastapi_app(Baseline, Query, Seen, max_concurrent_envs=1024)
    uvicorn.run(app, port=int(sys.argv[2]), log_level="critical", ws_per_message_deflate=False)
