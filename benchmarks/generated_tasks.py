"""How fast `sqlarena generate` is, and how good its tasks are.

    python -m benchmarks.generated_tasks make OUT DATABASE...
    python -m benchmarks.generated_tasks grade OUT ANSWERS.jsonl

`make` generates a suite from each database into OUT, and draws `OUT/questions.jsonl` from them all:
questions with their schemas and no golds. `grade` grades `{"id": …, "sql": …}` lines that somebody
wrote from that file alone.
"""

import json
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from typing import get_args

import apsw
from msgspec.structs import replace

from referee.engines.tokens import words
from referee.formats import read_suite, write_suite
from referee.sandbox import Sandbox
from referee.spec import Difficulty, SuiteSpec, TaskKind, TaskSpec
from referee.store import Store
from referee.synthesis.selection import shape_of, sound_tasks
from referee.tasks.building import build_task
from referee.tasks.intake.databases import add_file
from referee.types import Query, Verdict

QUESTIONS = 100
SQL_WORDS = {*apsw.keywords, "COUNT", "SUM", "AVG", "MIN", "MAX", "RANK", "DENSE_RANK", "LAG"}


def make(
    sandbox: Sandbox, out: Path, databases: list[Path], count: int, seed: str, kind: TaskKind
) -> None:
    tasks: list[TaskSpec] = []
    for path in databases:
        began = time.monotonic()
        database = add_file(sandbox, path, name=path.stem)
        kept = sound_tasks(sandbox, database, count, seed, lambda done, total: None, kind)
        seconds = time.monotonic() - began
        made = [replace(one.task, id=f"{path.stem}_{n}") for n, one in enumerate(kept, 1)]
        levels = Counter(task.difficulty for task in made)
        print(
            f"{path.stem}: {len(made)} tasks in {seconds:.0f} s, "
            f"{len({shape_of(task.golds[0]) for task in made})} shapes, "
            f"{len({_outline(task.golds[0]) for task in made})} without names, "
            f"mean strength {mean(one.built.strength for one in kept):.3f}, "
            + ", ".join(f"{levels[level]} {level}" for level in Difficulty),
            flush=True,
        )
        tasks += made
    drawn = Random(seed).sample(tasks, min(QUESTIONS, len(tasks)))
    write_suite(SuiteSpec(name="Drawn", tasks=tuple(drawn)), sandbox.store, out)
    lines = ({"id": t.id, "question": t.question, "schema": t.database.ddl} for t in drawn)
    (out / "questions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def grade(sandbox: Sandbox, out: Path, answers: Path) -> None:
    written = {
        line["id"]: line["sql"] for line in map(json.loads, answers.read_text().splitlines())
    }
    tasks, correct = read_suite(out, sandbox).tasks, 0
    for task in tasks:
        sql = written.get(task.id, "")
        [graded] = sandbox.grade([Query.of(build_task(task, sandbox).key, sql)])
        correct += graded.verdict == Verdict.CORRECT
        if graded.verdict != Verdict.CORRECT:
            print(f"{task.id}: {task.question}\n  gold: {task.golds[0]}\n  {graded.verdict}: {sql}")
    print(f"{correct} of {len(tasks)} correct")


def _outline(sql: str) -> str:
    """A query's keywords and aggregates alone, with no name, constant or operator."""
    return " ".join(word for word in words(sql) if word.upper() in SQL_WORDS)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["make", "grade"])
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--seed", default="benchmark")
    parser.add_argument("--kind", choices=get_args(TaskKind), default="read")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Sandbox(Store(Path(folder))) as sandbox:
        if options.action == "make":
            make(sandbox, options.out, options.files, options.tasks, options.seed, options.kind)
        else:
            grade(sandbox, options.out, options.files[0])


if __name__ == "__main__":
    main()
