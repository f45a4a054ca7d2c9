"""`Reward` beside the script that a researcher would otherwise write.

python -m benchmarks.reward real DATA      DATA has spider-test/, bird-four/ and their predictions
python -m benchmarks.reward large
python -m benchmarks.reward sql-r1 FILE    SQL-R1's example_data/test.parquet

Speeds are by the clock, so run it on a quiet machine. Linux only: it sets its own cores.
"""

import json
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import apsw
from pyarrow import parquet

from benchmarks.hidden_databases.sql_r1 import tables_in
from benchmarks.reward_programs import Rows, plain_script
from benchmarks.verdict.corpora import answers_in
from sqlarena.rewards import Reward

LARGE_ROWS = 1_400_000
BENCHMARKS = {
    "spider-test": ("test.json", "test_database"),
    "bird-four": ("dev.json", "dev_databases"),
}
SYSTEMS = 8


def real(options: Namespace, scratch: Path) -> None:
    """Published systems' answers. Every figure is of a whole new process, on two cores."""
    cache, file = scratch / "cache", scratch / "rows.json"
    for name in [options.only] if options.only else BENCHMARKS:
        questions, databases = (options.path / name / part for part in BENCHMARKS[name])
        systems = sorted((options.path / f"{name}-predictions").iterdir())[:SYSTEMS]
        script = ["benchmarks.reward_programs", databases, file]
        evaluate = ["sqlarena", "eval", systems[0], "--benchmark", questions.parent, "--cache"]
        for label, files, ours in (("Reward", systems, script), ("eval", systems[:1], evaluate)):
            rows = _real_rows(questions, files)
            file.write_text(json.dumps(rows))
            turns = []
            # In turns, so that a drift in the machine's speed falls on all three.
            for _ in range(options.turns):
                shutil.rmtree(cache, ignore_errors=True)
                turns.append([_run(*each) for each in (script, [*ours, cache], [*ours, cache])])
            size = sum(path.stat().st_size for path in cache.iterdir()) * len(files) / len(rows)
            plain_s = median(turn[0][0] for turn in turns)
            print(f"{name}, {label}: {len(rows):,} answers, script {plain_s:.2f} s")
            for place, state in ((1, "empty"), (2, "full")):
                wall, cpu = (median(t[0][n] / t[place][n] for t in turns) for n in (0, 1))
                print(f"  {state} cache: {wall:.2f} times its rate, {cpu:.2f} by CPU time")
            print(f"  the cache has {size:,.0f} bytes a question", flush=True)


def _real_rows(questions: Path, files: Sequence[Path]) -> Rows:
    """A question's answers follow each other, as a trainer's samples do."""
    systems = map(answers_in, files)
    return [
        {
            "database": question["db_id"],
            "gold": question.get("SQL") or question["query"],
            "question": question["question"],
            "hint": question.get("evidence", ""),
            "completion": answer,
        }
        for question, *answers in zip(json.loads(questions.read_text()), *systems, strict=True)
        for answer in answers
    ]


def _run(*module: object) -> tuple[float, float]:
    """Seconds by the clock, and of the CPU time of all its processes."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    with _on_cores(2):
        subprocess.run([sys.executable, "-m", *map(str, module)], check=True, capture_output=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def large(options: Namespace, scratch: Path) -> None:
    path = scratch / "survey/survey.sqlite"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "CREATE TABLE sounding (id INTEGER PRIMARY KEY, depth INT, zone INT, note TEXT);"
            f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {LARGE_ROWS})"
            " INSERT INTO sounding SELECT i, i * 7919 % 1000, i % 7, printf('%0200d', i) FROM n"
        )
    rows = [row for depth in range(100, 850, 15 * options.every) for row in _group(depth)]
    began = time.perf_counter()
    expected = plain_script(scratch, rows)
    plain = time.perf_counter() - began
    with _on_cores(2), Reward(scratch, cache=scratch / "cache") as reward:
        columns = {name: [row[name] for row in rows] for name in ("database", "gold")}
        began = time.perf_counter()
        rewards = reward.trl([], [row["completion"] for row in rows], **columns)
        ours = time.perf_counter() - began
        scans = _lone_scans(path, reward, rows[1])
    if rewards != expected:
        raise RuntimeError(f"The script gave {expected}, and Reward {rewards}")
    print(f"{path.stat().st_size / 1e6:.0f} MB, {len(rows)} answers, {sum(expected):.0f} right")
    print(
        f"script {plain:.1f} s, Reward from an empty cache {ours:.1f} s, ratio {plain / ours:.2f}"
    )
    lone = scans.pop("Reward")
    for name, seconds in scans.items():
        print(f"a scan: {name} {seconds:.3f} s, Reward {lone:.3f} s, {lone / seconds:.2f} times")


def _lone_scans(path: Path, reward: Reward, row: dict[str, Any]) -> dict[str, float]:
    """Median seconds for one right answer, on an open database. apsw has our own SQLite."""
    sql = row["completion"]
    with closing(sqlite3.connect(path)) as stock, closing(apsw.Connection(str(path))) as same:
        ways: dict[str, Callable[[], object]] = {
            "sqlite3": lambda: stock.execute(sql).fetchall(),
            "apsw": lambda: same.execute(sql).fetchall(),
            "Reward": lambda: reward.score_many([row]),
        }
        turns = [list(map(_timed, ways.values())) for _ in range(21)]
    return dict(zip(ways, map(median, zip(*turns, strict=True)), strict=True))


def _group(depth: int) -> Rows:
    gold = f"SELECT count(*) FROM sounding WHERE depth > {depth}"
    answers = [
        gold,
        f"SELECT count(id) FROM sounding WHERE depth > {depth}",
        f"SELECT count(*) FROM sounding s WHERE {depth} < s.depth",
        f"SELECT count(*) AS n FROM sounding WHERE NOT depth <= {depth}",
        f"SELECT count(*) FROM sounding WHERE depth >= {depth}",
        f"SELECT count(*) FROM sounding WHERE depth < {depth}",
        f"SELECT sum(depth) FROM sounding WHERE depth > {depth}",
        f"SELECT count(*) FROM sounding WHERE depth > {depth} AND zone > 0",
    ]
    return [{"database": "survey", "gold": gold, "completion": answer} for answer in answers]


def sql_r1(options: Namespace, scratch: Path) -> None:
    """Four processes score every row's own reasoning and gold, on one cache."""
    rows = parquet.read_table(options.path).to_pylist()[:: options.every]
    for row in rows:
        script = scratch / f"{row['db_id']}.sql"
        tables = tables_in(row)
        # A prompt may show only some of its database's tables.
        with script.open("a") as file:
            file.writelines(f"CREATE TABLE IF NOT EXISTS{table[12:]};\n" for table in tables)
        row["completion"] = f"{row['cot']}\n</think>\n<answer>```sql\n{row['sql']}\n```</answer>"
    reward = Reward(scratch, cache=scratch / "cache", processes=1)
    # Each begins at another row, as workers with different batches would.
    starts = [len(rows) * quarter // 4 for quarter in range(4)]
    began = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(4) as pool:
        scored = pool.map(reward.score_many, [rows[n:] + rows[:n] for n in starts], chunksize=1)
    seconds = time.perf_counter() - began
    if any(mine != scored[0][n:] + scored[0][:n] for n, mine in zip(starts, scored, strict=True)):
        raise RuntimeError("The processes disagree")
    print(f"{len(rows):,} rows from four processes, which agree, in {seconds:.1f} s")
    causes = (r.verdict or (r.problem or "").rpartition("': ")[2][:60] for r in scored[0])
    for cause, count in Counter(causes).most_common():
        print(f"{count:6}  {cause}")


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def main() -> None:
    measures = {"real": real, "large": large, "sql-r1": sql_r1}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path, nargs="?")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="every Nth task (not for `real`)"
    )
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--only", choices=BENCHMARKS, help="for `real`")
    options = parser.parse_args()
    if options.measure != "large" and not options.path:
        parser.error(f"{options.measure} needs a path")
    with TemporaryDirectory() as scratch:
        measures[options.measure](options, Path(scratch))


if __name__ == "__main__":
    main()
