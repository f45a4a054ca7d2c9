"""Published systems' answers that were read and model-labelled, graded by the exact standard."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks.hidden_databases.measures import is_correct, share
from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.building import build_task
from referee.types import Query

RELIED_ON_A_FACT = ("derived column", "two join paths", "pair is unique", "invented text")
MISTAKE = "mistake"


def labelled(data: Path, folder: Path, every: int, *, verbose: bool) -> Iterator[str]:
    """Right answers that rely on a fact should pass, and the mistakes should still fail."""
    lines = (data / "labels" / "bird-four.jsonl").read_text().splitlines()
    labels = [json.loads(line) for line in lines]
    mistakes = [label for label in labels if label["cause"] == MISTAKE]
    labels = [label for label in labels if label["cause"] in RELIED_ON_A_FACT] + mistakes[::every]
    source = data / "bird-four" / "dev.json"
    places = {q["question_id"]: n for n, q in enumerate(json.loads(source.read_text()))}
    systems = {
        path.stem: json.loads(path.read_text())
        for path in (data / "bird-four-predictions").glob("*.json")
    }
    passed: dict[str, list[bool]] = defaultdict(list)
    with Sandbox(Store(folder)) as sandbox:
        tasks = {task.id: task for task in read_suite(source, sandbox).tasks}
        keys: dict[int, str] = {}
        for label in labels:
            place = places[label["question"]]
            if place not in keys:
                task = tasks[str(place)]
                keys[place] = build_task(replace(task, exact_gold=True), sandbox).key
            sql = systems[label["system"]][str(place)].split("\t----- bird")[0]
            [graded] = sandbox.grade([Query.of(keys[place], sql)])
            passed[label["cause"]].append(is_correct(graded))
            if verbose and is_correct(graded) == (label["cause"] == MISTAKE):
                yield "  {database} {question} {system}: {cause}".format(**label)
    right = [outcome for cause in RELIED_ON_A_FACT for outcome in passed[cause]]
    yield f"right answers that rely on a fact, passed: {share(sum(right), len(right))}"
    for cause in RELIED_ON_A_FACT:
        yield f"  {cause}: {share(sum(passed[cause]), len(passed[cause]))}"
    yield f"mistakes, rejected: {share(passed[MISTAKE].count(False), len(passed[MISTAKE]))}"
