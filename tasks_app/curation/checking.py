"""Checking a published task: its golds earn the full reward, and lazy answers do not."""

from collections.abc import Iterator

from referee.engines.tokens import literal
from referee.rules.episode import Rules, Turn, advance
from referee.rules.rubrics import RUBRICS
from referee.sandbox import Sandbox
from referee.types import Cell, Query, Shown, Verdict
from tasks_app import files
from tasks_app.models import TaskVersion


def faults(task: TaskVersion, rubric: str, sandbox: Sandbox) -> Iterator[str]:
    """What is wrong with the task under this rubric. Nothing, if it is sound."""
    files.fetch_key(task.build.key)
    full = RUBRICS[rubric].highest

    def play(sql: str) -> tuple[Turn, Shown]:
        [graded] = sandbox.grade([Query.of(task.build.key, sql, rubric=rubric)])
        rules = Rules(rubric, max_attempts=1, dialect=task.spec.database.dialect)
        return advance(rules, [], graded), graded.shown

    lazy = {"an empty answer": "", "SELECT 1": "SELECT 1"}
    if task.spec.broken_query:
        lazy["the broken query"] = task.spec.broken_query
    for number, gold in enumerate(task.spec.golds, 1):
        turn, shown = play(gold)
        name = "the gold" if len(task.spec.golds) == 1 else f"gold {number}"
        if turn.verdict != Verdict.CORRECT or turn.reward < full:
            yield f"{name} is graded {turn.verdict} and earns {turn.reward:g} of {full:g}"
        if task.spec.kind == "write":
            continue
        if shown.columns:
            lazy["an answer with no rows"] = f"SELECT {_row((None,) * len(shown.columns))} WHERE 0"
        if shown.rows and not shown.truncated:
            listing = ", ".join(f"({_row(row)})" for row in shown.rows)
            lazy[f"listing the visible rows of {name}"] = f"VALUES {listing}"
    for name, sql in lazy.items():
        turn, _ = play(sql)
        if turn.verdict == Verdict.CORRECT or turn.reward >= full:
            yield f"{name} solves it; add a hidden database on which the answer differs"


def _row(cells: tuple[Cell, ...]) -> str:
    return ", ".join(map(literal, cells))
