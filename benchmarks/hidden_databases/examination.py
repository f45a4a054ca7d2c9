"""The figures for the search and for counterexamples. Each measure yields lines of the report."""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import permutations
from statistics import median
from typing import Any

from msgspec.structs import replace

from benchmarks.hidden_databases.measures import is_correct, share
from benchmarks.hidden_databases.patches import Patch, patches
from benchmarks.hidden_databases.published import Published
from referee.answer_key import AnswerKey
from referee.sandbox import Sandbox
from referee.store import Store
from referee.types import Graded, Query, Search

CPU_S = 600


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


def search_cost(published: Published) -> Iterator[str]:
    """The corpus's real answers, graded with the search and with keys that have none."""
    answers = [answer for answer in published.corpus.answers if answer.task in published.built]
    if not answers:
        return
    keys = {task: built.key for task, built in published.built.items()}
    with Sandbox(published.store) as sandbox:
        plain = sandbox.call(_without_search, published.store, keys, cpu_s=CPU_S)
    (cpu_s, graded), (plain_s, unsearched) = (
        _timed(published.store, [Query.of(each[answer.task], answer.sql) for answer in answers])
        for each in (keys, plain)
    )
    passed = sum(map(is_correct, unsearched))
    searched = sum(outcome.search is not Search.NONE for outcome in graded)
    yield f"answers that pass their task's databases and are searched: {share(searched, passed)}"
    yield f"  not searched in full: {sum(outcome.search is Search.FALLBACK for outcome in graded)}"
    yield f"  failed by the search: {passed - sum(map(is_correct, graded))}"
    yield f"grading {len(answers):,} answers: {cpu_s:.2f} s of CPU, {plain_s:.2f} s with no search"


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
            if not _differ_in_sqlite3(example.script, golds[task], sql):
                unshown.append(f"    task {task}: {sql}")
    yield f"counterexamples: {len(sizes)}, median {median(sizes):g} rows, most {max(sizes)}"
    yield f"  show their difference in sqlite3: {share(len(sizes) - len(unshown), len(sizes))}"
    yield from unshown


def _without_search(store: Store, keys: dict[str, str]) -> dict[str, str]:
    return {
        task: replace(AnswerKey.load(store, key), examination=None).save(store)
        for task, key in keys.items()
    }


def _timed(store: Store, queries: Sequence[Query]) -> tuple[float, list[Graded]]:
    """In a new sandbox, so that starting it, its imports and its first searches all count."""
    before = sum(os.times()[:4])
    with Sandbox(store) as sandbox:
        graded = sandbox.grade(queries)
    return sum(os.times()[:4]) - before, graded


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
