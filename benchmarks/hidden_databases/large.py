"""Building tasks on a generated database of a gigabyte, which must be sampled and not loaded."""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import apsw

from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.types import Query

SCRIPT = """
PRAGMA journal_mode = OFF;
CREATE TABLE station(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT NOT NULL);
CREATE TABLE reading(id INTEGER PRIMARY KEY, station_id INTEGER, day TEXT, rain REAL, log TEXT);
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
INSERT INTO station SELECT i, 'Station ' || i, 'Region ' || char(65 + i % 20) FROM n;
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 4400000)
INSERT INTO reading SELECT i, 1 + i * 7919 % 50000, date('2015-01-01', (i / 1300) || ' days'),
    i * 104729 % 9973 / 10.0, printf('%0190d', i) FROM n;
"""
# Each gold, with an answer that is wrong although the visible rows do not show it.
QUESTIONS = {
    "SELECT count(*) FROM reading WHERE rain > 998": "SELECT sum(rain >= 998) FROM reading",
    "SELECT max(r.rain) FROM reading r JOIN station s ON s.id = r.station_id"
    " WHERE s.name = 'Station 41234'": "SELECT max(rain) FROM reading"
    " WHERE station_id = 41234 AND day < '2024-05'",
    "SELECT s.region, count(*) FROM station s JOIN reading r ON r.station_id = s.id"
    " WHERE r.day >= '2024-04-01' GROUP BY s.region": "SELECT s.region, count(*) FROM station s"
    " JOIN reading r ON r.station_id = s.id WHERE r.day LIKE '2024-04%' GROUP BY s.region",
}


def large_database(folder: Path) -> Iterator[str]:
    store = Store(folder)
    with store.scratch() as scratch:
        with closing(apsw.Connection(f"{scratch}/large")) as connection:
            connection.execute(SCRIPT).fetchall()
        digest = store.move_in(Path(scratch, "large"))
    yield f"visible database: {store.path(digest).stat().st_size / 1e9:.2f} GB"
    database = DatabaseSpec(name="weather", sha256=digest, ddl="")
    with Sandbox(store) as sandbox:
        for number, (gold, wrong) in enumerate(QUESTIONS.items(), 1):
            task = TaskSpec(id="", question="", database=database, golds=(gold,), timeout_s=30)
            before, _ = sandbox.call(_usage, cpu_s=5)
            built = build_task(task, sandbox)
            after, peak = sandbox.call(_usage, cpu_s=5)
            graded = sandbox.grade([Query.of(built.key, sql) for sql in (gold, wrong)])
            size = sum(store.path(hidden).stat().st_size for hidden in built.hidden)
            yield (
                f"task {number}: {after - before:.1f} s of CPU, child's peak {peak / 1e6:.0f} MB,"
                f" {len(built.hidden)} hidden ({size / 1e3:.0f} kB),"
                f" strength {built.strength:.2f}, gold {graded[0].verdict},"
                f" lucky answer {graded[1].verdict}"
                f" (fits the visible rows: {bool(graded[1].fit and graded[1].fit.matches)})"
            )


def _usage() -> tuple[float, int]:
    """This process's CPU time, and its peak memory in bytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time(), peak * (1 if sys.platform == "darwin" else 1024)
