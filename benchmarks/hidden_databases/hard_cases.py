"""Answers on Chinook that are costly to grade, or that an invariant could let pass."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypeVar

from msgspec.structs import replace

from benchmarks.hidden_databases.published import Published, publish
from referee.sandbox import Sandbox
from referee.tasks.building import build_task
from referee.types import Query

T = TypeVar("T")

CAP = 1_000
LISTED = range(1, 3_001)
LONG_TRACKS = "SELECT Name FROM Track WHERE Milliseconds > 300000"
HARMLESS = {
    "numbers that the gold excludes too": ("AND Milliseconds NOT IN", [str(n) for n in LISTED]),
    "numbers that the gold includes too": ("OR Milliseconds IN", [f"30{n:04}" for n in LISTED]),
    "negative keys": ("AND TrackId NOT IN", [f"-{n}" for n in LISTED]),
    "texts beside a constant": ("AND 'x' NOT IN", [f"'name {n}'" for n in LISTED]),
}
TOTALS_ADD_UP = """SELECT 1 FROM Invoice i WHERE abs(Total - (
    SELECT total(UnitPrice * Quantity) FROM InvoiceLine l WHERE l.InvoiceId = i.InvoiceId
)) > 0.001"""


def hard_cases(data: Path, folder: Path) -> Iterator[str]:
    """Times are a sandbox's CPU once it has profiled the database."""
    published = publish("chinook", data, folder)
    with Sandbox(published.store) as sandbox:
        yield from _long_lists(published, sandbox)
        yield from _caps(published, sandbox)
        yield from _bound_on_a_total(published, sandbox)


def _long_lists(published: Published, sandbox: Sandbox) -> Iterator[str]:
    key = build_task(replace(published.tasks[0], golds=(LONG_TRACKS,)), sandbox).key
    for name, (start, values) in HARMLESS.items():
        query = Query.of(key, f"{LONG_TRACKS} {start} ({', '.join(values)})")
        [graded], seconds = _timed(sandbox, partial(sandbox.grade, [query]))
        yield f"an IN list of {len(LISTED):,} {name}: {graded.verdict}, {seconds:.2f} s"


def _caps(published: Published, sandbox: Sandbox) -> Iterator[str]:
    """Each time includes the search that finds the difference."""
    found = [
        _timed(sandbox, partial(sandbox.counterexample, key, f"{task.golds[0]} LIMIT {CAP}"))
        for task in published.tasks
        if "LIMIT" not in task.golds[0] and (key := published.built[task.id].key)
    ]
    times = [seconds for _, seconds in found]
    yield (
        f"LIMIT {CAP} after {len(found)} golds: {sum(bool(each) for each, _ in found)}"
        f" counterexamples, median {median(times):.2f} s, slowest {max(times):.2f} s"
    )


def _bound_on_a_total(published: Published, sandbox: Sandbox) -> Iterator[str]:
    model = published.tasks[0]
    for name, invariants in (("no invariant", ()), ("totals that add up", (TOTALS_ADD_UP,))):
        verdicts = []
        for output in ("InvoiceId", "count(*)", "DISTINCT CustomerId"):
            gold = f"SELECT {output} FROM Invoice WHERE Total >= 10"
            database = replace(model.database, invariants=invariants)
            key = build_task(replace(model, golds=(gold,), database=database), sandbox).key
            [graded] = sandbox.grade([Query.of(key, gold.replace(">=", ">"))])
            verdicts.append(str(graded.verdict))
        yield f"Total > 10 for Total >= 10 in three golds, with {name}: {', '.join(verdicts)}"


def _timed(sandbox: Sandbox, work: Callable[[], T]) -> tuple[T, float]:
    before = sandbox.call(time.process_time, cpu_s=5)
    outcome = work()
    return outcome, sandbox.call(time.process_time, cpu_s=5) - before
