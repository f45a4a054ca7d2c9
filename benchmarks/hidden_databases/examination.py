"""The figures for the search and for counterexamples. Each measure yields lines of the report."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import permutations
from statistics import median
from typing import Any

from benchmarks.hidden_databases.measures import is_correct, share
from benchmarks.hidden_databases.published import Published
from benchmarks.patches import Patch, patches
from referee.sandbox import Sandbox
from referee.types import Search


def patched_golds(
    published: Published, cases: list[tuple[str, Patch]], *, verbose: bool
) -> Iterator[str]:
    digest = hashlib.sha256(repr([patch for _, patch in cases]).encode()).hexdigest()[:12]
    yield f"patched golds that fit the visible data and can differ: {len(cases):,} ({digest})"
    for form in ("sql", "disguised"):
        graded = published.grade([(task, getattr(patch, form)) for task, patch in cases])
        missed = [case for case, outcome in zip(cases, graded, strict=True) if is_correct(outcome)]
        name = "plain" if form == "sql" else form
        yield f"  {name}, rejected: {share(len(cases) - len(missed), len(cases))}"
        yield f"    missed: {dict(Counter(patch.kind for _, patch in missed))}"
        yield f"    not searched in full: {sum(g.search is Search.FALLBACK for g in graded)}"
        for task, patch in missed if verbose else ():
            yield f"    task {task}, {patch.disguise if form != 'sql' else ''}: {patch.sql}"


def draw_patches(published: Published) -> list[tuple[str, Patch]]:
    """Two wordings of one question have the same patches, which are counted once."""
    tasks = {(task.database.sha256, task.golds[0]): task.id for task in published.tasks}
    return [
        (task, patch)
        for (database, gold), task in tasks.items()
        for patch in patches(published.store.path(database), gold)
    ]


def counterexamples(published: Published) -> Iterator[str]:
    """For the answers that the benchmark's own rule passes and the verdict fails."""
    golds = {task.id: task.golds[0] for task in published.tasks}
    answers = [(a.task, a.sql) for a in published.corpus.answers if a.passes and a.task in golds]
    graded = published.grade(answers)
    overturned = [pair for pair, g in zip(answers, graded, strict=True) if g.verdict == "wrong"]
    if not overturned:
        return
    sizes, unshown = [], []
    with Sandbox(published.store) as sandbox:
        for task, sql in overturned:
            example = sandbox.counterexample(published.built[task].key, sql)
            assert example is not None, "a wrong answer has a counterexample"
            sizes.append(example.row_count)
            if example.script and not _differ_in_sqlite3(example.script, golds[task], sql):
                unshown.append(f"    task {task}: {sql}")
    yield f"counterexamples: {len(sizes)}, median {median(sizes):g} rows, most {max(sizes)}"
    yield f"  show their difference in sqlite3: {share(len(sizes) - len(unshown), len(sizes))}"
    yield from unshown


def _differ_in_sqlite3(script: str, gold: str, answer: str) -> bool:
    """Under every order of the answer's columns. The order of rows counts if the gold sorts."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        wanted, offered = (connection.execute(sql).fetchall() for sql in (gold, answer))
    if len(wanted) != len(offered):
        return True
    collect: Any = list if "order by" in gold.lower() else Counter
    return bool(wanted) and all(
        collect(wanted) != collect(tuple(row[n] for n in order) for row in offered)
        for order in permutations(range(len(offered[0])))
    )
