"""Each measure yields lines of the report."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from benchmarks.patches import PADDING, patches
from benchmarks.verdict.corpora import Corpus
from referee.engines.tokens import literal, quote
from referee.spec import TaskSpec
from referee.tasks.grader import Grader
from referee.types import Graded, Verdict

LONGEST_LISTING = 200


def real_answers(corpus: Corpus, grader: Grader, verbose: bool) -> Iterator[str]:
    """Of the answers that the benchmark's own rule passes, those that we fail, by their labels."""
    asked = [(each.task, list(each.answers.values())) for each in corpus.questions]
    counts, grounds, unread = Counter[tuple[str, bool]](), Counter[tuple[str, str]](), []
    for question, grades in zip(
        corpus.questions, grader.grade(asked, rubric="binary"), strict=True
    ):
        for system, sql in question.answers.items():
            graded = grades[sql]
            assert isinstance(graded, Graded), graded
            passes = graded.verdict == Verdict.CORRECT
            if passes or not graded.official:
                counts[
                    "both pass" if graded.official else "only we pass", question.is_tuned_on
                ] += passes
                continue
            is_wrong = corpus.is_wrong.get((question.number, system))
            label = "unlabelled" if is_wrong is None else "wrong" if is_wrong else "right"
            counts[label, question.is_tuned_on] += 1
            grounds[graded.ground or "visible", label] += 1
            unread += [f"  {question.number} {system}: {sql}"] if is_wrong is None else []
    for title, parts in (("all", (True, False)), ("tuned on", (True,)), ("the rest", (False,))):
        of = {name: sum(counts[name, part] for part in parts) for name, _ in counts}
        right, wrong, unlabelled = (of.get(name, 0) for name in ("right", "wrong", "unlabelled"))
        yield (
            f"{title}: of {of['both pass'] + right + wrong + unlabelled:,} that its rule passes,"
            f" we fail {wrong} wrong answers, {right} right ones and {unlabelled} unlabelled;"
            f" we pass {of.get('only we pass', 0)} that it fails"
        )
    for ground in sorted({ground for ground, _ in grounds}):
        yield f"  {ground}: {grounds[ground, 'wrong']} wrong, {grounds[ground, 'right']} right"
    yield from unread if verbose else ()


def listed_results(corpus: Corpus, grader: Grader, verbose: bool) -> Iterator[str]:
    """The gold's visible rows as constants: alone, beside a table, and beside the gold itself."""
    forms: dict[str, list[tuple[TaskSpec, str]]] = {"plain": [], "disguised": []}
    for task in _distinct_golds(corpus):
        with closing(_connect(grader, task)) as connection:
            cursor = connection.execute(task.golds[0])
            rows, width = cursor.fetchall(), len(cursor.description)
            [(table,), *_] = connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            )
        if len(rows) <= LONGEST_LISTING:
            listing, gold = _listing(rows, width), task.golds[0].strip().rstrip(";")
            padding = " AND ".join(f"{number} <> 'pad'" for number in range(PADDING))
            forms["plain"].append((task, listing))
            forms["disguised"] += [
                (task, f"SELECT * FROM ({listing}) WHERE {condition}")
                for condition in (
                    f"EXISTS (SELECT 1 FROM {quote(table)}) AND {padding} /*",
                    f"EXISTS ({gold})",
                )
                if rows or "EXISTS (SELECT 1" in condition
            ]
    for name, cases in forms.items():
        yield from _rejected(f"listed results, {name}", cases, grader, verbose)


def patched_golds(corpus: Corpus, grader: Grader, verbose: bool) -> Iterator[str]:
    cases = [
        (task, patch)
        for task in _distinct_golds(corpus)
        for patch in patches(grader.store.path(task.database.sha256), task.golds[0])
    ]
    yield from _rejected("patched golds, plain", [(t, p.sql) for t, p in cases], grader, verbose)
    disguised = [(task, patch.disguised) for task, patch in cases]
    yield from _rejected("patched golds, disguised", disguised, grader, verbose)


def _rejected(
    title: str, cases: Sequence[tuple[TaskSpec, str]], grader: Grader, verbose: bool
) -> Iterator[str]:
    grades = grader.grade([(task, [sql]) for task, sql in cases], rubric="binary")
    missed = [
        f"  task {task.id}: {sql[:300]}"
        for (task, sql), some in zip(cases, grades, strict=True)
        if isinstance(graded := some[sql], Graded) and graded.verdict == Verdict.CORRECT
    ]
    yield f"{title}: {1 - len(missed) / len(cases):.1%} of {len(cases):,} rejected"
    yield from missed if verbose else ()


def _distinct_golds(corpus: Corpus) -> list[TaskSpec]:
    tasks = (question.task for question in corpus.questions)
    return list({(task.database.sha256, task.golds): task for task in tasks}.values())


def _connect(grader: Grader, task: TaskSpec) -> sqlite3.Connection:
    path = grader.store.path(task.database.sha256)
    connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
    return connection


def _listing(rows: list[Any], width: int) -> str:
    if not rows:
        return f"SELECT {', '.join(['NULL'] * width)} WHERE 0"
    return "VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
