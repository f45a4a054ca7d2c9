"""The published faults of other graders, each as a small task with a known verdict."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.hidden_databases.measures import is_correct, share
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.databases import add_script
from referee.types import Query


@dataclass(frozen=True)
class Case:
    id: str
    script: str
    gold: str
    answer: str
    correct: bool
    options: dict[str, Any]


def known_verdicts(cases: Path, folder: Path) -> Iterator[str]:
    with Sandbox(Store(folder)) as sandbox:
        for name in ("verdicts", "spellings"):
            known = read_cases(cases / f"{name}.json")
            broken = [case.id for case in known if _is_correct(case, sandbox) != case.correct]
            yield f"known {name} that hold: {share(len(known) - len(broken), len(known))}"
            yield from (f"  {case}" for case in broken)


def read_cases(path: Path) -> list[Case]:
    """The two files name their keys differently."""
    return [
        Case(
            case["id"],
            case.get("script") or case["setup_sql"],
            case.get("gold") or case["gold_sql"],
            case["answer"] if "answer" in case else case["candidate_sql"],
            case["correct"],
            {"question": case.get("question", ""), **case.get("task", {})},
        )
        for case in json.loads(path.read_text())
    ]


def _is_correct(case: Case, sandbox: Sandbox) -> bool:
    database = add_script(sandbox, case.script, name=case.id)
    task = TaskSpec(id="", database=database, golds=(case.gold,), **case.options)
    [graded] = sandbox.grade([Query.of(build_task(task, sandbox).key, case.answer)])
    return is_correct(graded)
