"""The sets of tasks that are measured, each with the answers that others gave to it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.tasks.intake.databases import add_file

BUILT_IN = Path(__file__).parents[2] / "tasks_app" / "builtin"
SPIDER_SYSTEMS = ("c3", "dail_gpt4", "graphix")
BIRD_TICKS = 1_000


@dataclass(frozen=True)
class Answer:
    """`passes` is the benchmark's own verdict or, on Chinook, that of the answer's author."""

    system: str
    task: str
    sql: str
    passes: bool


@dataclass(frozen=True)
class Corpus:
    name: str
    tasks: list[TaskSpec]
    answers: list[Answer]


def spider(data: Path, sandbox: Sandbox) -> Corpus:
    answers = []
    for system in SPIDER_SYSTEMS:
        stem = data / "spider-predictions" / system
        lines = stem.with_suffix(".txt").read_text().splitlines()
        verdicts = json.loads(stem.with_suffix(".verdicts.json").read_text())
        answers += [
            Answer(system, str(index), sql, bool(verdict))
            for index, (sql, verdict) in enumerate(zip(lines, verdicts, strict=True))
            if verdict is not None
        ]
    return Corpus("spider", list(read_suite(data / "spider" / "dev.json", sandbox).tasks), answers)


def superhero(data: Path, sandbox: Sandbox) -> Corpus:
    tasks = list(read_suite(data / "bird" / "dev.json", sandbox).tasks)
    answers = []
    uri = f"{sandbox.store.path(tasks[0].database.sha256).absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        expected = {task.id: _row_set(connection, task.golds[0]) for task in tasks}
        for path in sorted((data / "bird-predictions").glob("*.json")):
            answers += [
                Answer(path.stem, task, sql, _row_set(connection, sql) == expected[task])
                for task, sql in json.loads(path.read_text()).items()
            ]
    return Corpus("superhero", tasks, answers)


def _row_set(connection: sqlite3.Connection, sql: str) -> set[object] | None:
    """What BIRD's rule compares. None if the query fails or runs away."""
    ticks = count()
    connection.set_progress_handler(lambda: next(ticks) > BIRD_TICKS, 100_000)
    try:
        return set(connection.execute(sql))
    except sqlite3.Error:
        return None


def superhero_mini(data: Path, sandbox: Sandbox) -> Corpus:
    """GPT-4 answered mini-dev, whose golds are revised, so those questions are a corpus apart."""
    stem = data / "bird" / "predict_mini_dev_gpt-4_sqlite"
    predictions = json.loads(stem.with_suffix(".json").read_text())
    verdicts = json.loads(stem.with_suffix(".verdicts.json").read_text())
    answers = [
        Answer("gpt4", str(index), predictions[str(index)].split("\t----- bird")[0], bool(verdict))
        for index, verdict in enumerate(verdicts)
        if verdict is not None
    ]
    tasks = read_suite(data / "bird" / "mini_dev_sqlite.json", sandbox).tasks
    return Corpus("superhero-mini", list(tasks), answers)


def chinook(data: Path, sandbox: Sandbox) -> Corpus:
    database = add_file(sandbox, data / "chinook" / "chinook.sqlite", name="chinook")
    questions = yaml.safe_load(Path(__file__).with_name("chinook.yaml").read_text())
    tasks = [
        TaskSpec(
            id=str(index), question=entry["question"], database=database, golds=(entry["gold"],)
        )
        for index, entry in enumerate(questions)
    ]
    answers = [
        Answer(f"{kind}-{number}", str(index), sql, kind == "right")
        for index, entry in enumerate(questions)
        for kind in ("right", "wrong")
        for number, sql in enumerate(entry.get(kind, ()), 1)
    ]
    return Corpus("chinook", tasks, answers)


def built_in(_: Path, sandbox: Sandbox) -> Corpus:
    paths = (
        path for path in sorted(BUILT_IN.glob("*/suite.yaml")) if "postgres" not in path.parent.name
    )
    suites = [read_suite(path, sandbox) for path in paths]
    return Corpus("built-in", [task for suite in suites for task in suite.tasks], [])


CORPORA = {
    "spider": spider,
    "superhero": superhero,
    "superhero-mini": superhero_mini,
    "chinook": chinook,
    "built-in": built_in,
}
