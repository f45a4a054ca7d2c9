"""PostgreSQL tasks, on Defog's questions and BIRD mini-dev's, beside a plain psycopg script.

python -m benchmarks.postgres DATA [golds | predictions | cheats | speed]

DATA has defog/, bird/ and bird-predictions/. `labels.csv` has the answers on which we and the
script differ, model-labelled. Speeds are by the clock, so run it on a quiet machine.
"""

import csv
import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
from msgspec.structs import replace

from benchmarks.postgres import plain
from benchmarks.postgres.cheats import Cheats
from referee.errors import InputError
from referee.formats import read_suite
from referee.spec import TaskSpec
from referee.tasks.cache import Cache
from referee.tasks.grader import Grader
from referee.types import Graded, Verdict
from sqlarena.evaluation import cli
from sqlarena.evaluation.grading import GradedAnswer, GradedTask, TaskGrader
from testbed.services import Postgres

BIRD = "mini_dev_postgresql.json"
LABELS = Path(__file__).with_name("labels.csv")
TURNS = 5

Answer = tuple[TaskSpec, str]


@dataclass(frozen=True)
class Timing:
    passed: int
    whole_s: float
    started_s: float
    """For all but the first answer, which also starts the sandbox and the cluster."""


@dataclass
class Benchmark:
    data: Path
    scratch: Path
    server: str
    grader: Grader
    verbose: bool

    def __post_init__(self) -> None:
        files = [*sorted(self.data.glob("defog/*.csv")), *self.data.glob("bird/*.json")]
        with self.grader.pool.borrow() as sandbox:
            self.suites = {f.name: read_suite(f, sandbox, dialect="postgres") for f in files}
        self.tasks = [task for suite in self.suites.values() for task in suite.tasks]
        (self.scratch / "dumps").mkdir()
        for dump in sorted(self.data.glob("*/*.sql")):
            plain.load(self.server, dump)
            (self.scratch / "dumps" / dump.name).symlink_to(dump.absolute())

    def golds(self) -> None:
        """As a subquery too, which is searched as any answer is, and not taken for a copy."""
        for name, suite in self.suites.items():
            golds = [(task, gold) for task in suite.tasks for gold in task.golds]
            runs = [(task, gold) for task, gold in golds if self._runs(task, gold)]
            wrapped = [(task, f"SELECT * FROM {_bracketed(gold)} AS t") for task, gold in runs]
            print(f"{name}: {len(suite.tasks)} tasks, {len(golds)} golds, {len(runs)} that run")
            for label, answers in (("as written", runs), ("as a subquery", wrapped)):
                for exact in (False, True):
                    self._report(f"  {label}", answers, exact, wanted=True)

    def predictions(self) -> None:
        with LABELS.open() as file:
            labels = {(row["system"], row["task"]): row["label"] for row in csv.DictReader(file)}
        for system, answers in self._predicted().items():
            theirs = [plain.passes(self.server, _row(*answer)) for answer in answers]
            ours = self._evaluated(system)
            agreed = sum(a == b.scripts.bird_ex for a, b in zip(theirs, ours, strict=True))
            print(f"{system}: the script passes {sum(theirs)} of {len(answers)}")
            print(f"  eval's bird_ex agrees on {agreed}")
            overturned = Counter(
                ("failed" if passed else "passed", labels.get((system, task.id), f"? {task.id}"))
                for (task, _), passed, answer in zip(answers, theirs, ours, strict=True)
                if passed != answer.correct
            )
            for (what, label), count in sorted(overturned.items()):
                print(f"  we {what} {count}, labelled {label}")

    def cheats(self) -> None:
        listed: list[Answer] = []
        patched: list[Answer] = []
        for task in self.tasks:
            if self._runs(task, task.golds[0]):
                with self._connect(task) as connection:
                    cheats = Cheats(connection, task.golds[0])
                    listed += [(task, sql) for sql in cheats.listed()]
                    patched += [(task, sql) for sql in cheats.patched()]
        for label, answers in (("listed results", listed), ("patched golds", patched)):
            for exact in (False, True):
                self._report(label, answers, exact, wanted=False)

    def speed(self) -> None:
        """Each turn is a new process, so only the cache on disk is full."""
        predicted = [answer for answers in self._predicted().values() for answer in answers]
        golds = [(task, _bracketed(gold)) for task in self.tasks for gold in task.golds]
        for label, answers in (("predictions", predicted), ("golds in brackets", golds)):
            file = self.scratch / "rows.json"
            file.write_text(json.dumps([_row(*answer) for answer in answers]))
            ours = (self.scratch / "dumps", file, self.scratch / "reward-cache")
            first = _timed(*ours)
            print(f"{len(answers)} {label}: Reward passes {first.passed}")
            print(f"  with an empty cache: Reward {first.whole_s:.1f} s")
            turns = [(_timed(self.server, file), _timed(*ours)) for _ in range(TURNS)]
            for part, name in (("the whole process", "whole_s"), ("once started", "started_s")):
                script_s, our_s = (
                    median(getattr(turn, name) for turn in side)
                    for side in zip(*turns, strict=True)
                )
                times = f"script {script_s:.2f} s, Reward {our_s:.2f} s"
                print(f"  {part}: {times}, {script_s / our_s:.2f} times as fast")

    def _evaluated(self, system: str) -> list[GradedAnswer]:
        """What `sqlarena eval` makes of each answer in that file."""
        cli.add_arguments(parser := ArgumentParser())
        file, questions = self.data / f"bird-predictions/{system}.json", self.data / "bird" / BIRD
        options = parser.parse_args([str(file), f"--benchmark={questions}", "--dialect=postgres"])
        with ExitStack() as stack:
            benchmark, systems, tasks = cli.read_inputs(options, self.grader, stack)
            graded = TaskGrader(benchmark, systems, self.grader, with_counterexamples=False)
            return [t.answers[0][0] for t in graded.grade(tasks) if isinstance(t, GradedTask)]

    def _predicted(self) -> dict[str, list[Answer]]:
        tasks = self.suites[BIRD].tasks
        files = {f.stem: json.loads(f.read_text()) for f in self.data.glob("bird-predictions/*")}
        return {
            system: [(task, answers[task.id].partition("\t-----")[0]) for task in tasks]
            for system, answers in sorted(files.items())
        }

    def _report(self, label: str, answers: Sequence[Answer], exact: bool, *, wanted: bool) -> None:
        grades = self._grade(answers, exact=exact)
        missed = [a for a, g in zip(answers, grades, strict=True) if _is_correct(g) != wanted]
        count, standard = len(answers) - len(missed), "exact" if exact else "default"
        share = f"{count} of {len(answers)} ({count / len(answers):.1%})"
        print(f"{label}, {standard} standard: {share} {'pass' if wanted else 'are rejected'}")
        for task, sql in missed if self.verbose else ():
            print(f"    {task.database.name} {task.id}: {' '.join(sql.split())[:400]}")

    def _grade(self, answers: Iterable[Answer], *, exact: bool) -> list[Graded | InputError]:
        asked = [(replace(task, exact_gold=exact), [sql]) for task, sql in answers]
        return [grade for grades in self.grader.grade(asked) for grade in grades.values()]

    def _connect(self, task: TaskSpec) -> psycopg.Connection[Any]:
        return psycopg.connect(plain.url_of(self.server, task.database.name), autocommit=True)

    def _runs(self, task: TaskSpec, gold: str) -> bool:
        with self._connect(task) as connection:
            try:
                return connection.execute(gold.encode()).description is not None
            except psycopg.Error:
                return False


def _row(task: TaskSpec, sql: str) -> dict[str, Any]:
    wording = {"question": task.question, "hint": task.hint}
    return {"database": task.database.name, "gold": task.golds, "completion": sql, **wording}


def _is_correct(grade: Graded | InputError) -> bool:
    return isinstance(grade, Graded) and grade.verdict == Verdict.CORRECT


def _bracketed(gold: str) -> str:
    return f"({gold.rstrip('; ')}\n)"


def _timed(*arguments: object) -> Timing:
    started = time.perf_counter()
    command = [sys.executable, "-m", "benchmarks.postgres.plain", *map(str, arguments)]
    done = subprocess.run(command, check=True, capture_output=True)
    passed, started_s = done.stdout.split()
    return Timing(int(passed), time.perf_counter() - started, float(started_s))


def main() -> None:
    parts = ("golds", "predictions", "cheats", "speed")
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--verbose", action="store_true", help="print each answer that is missed")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(Postgres())
        grader = stack.enter_context(Grader(cache=Cache.at(scratch / "cache")))
        benchmark = Benchmark(options.data, scratch, server.url, grader, options.verbose)
        for part in options.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
