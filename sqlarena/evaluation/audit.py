"""Rank a data set's doubtful golds, and write the rows that remain. It needs no server."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee.audit.evidence import TaskDoubts, evidence_of
from referee.errors import InputError
from referee.formats import write_suite
from referee.formats.records import writing
from referee.sandbox import Sandbox
from referee.spec import Skipped, SuiteSpec, TaskSpec
from referee.store import Store
from referee.tasks.cache import Cache
from referee.tasks.grader import Grader
from sqlarena.console import terminal
from sqlarena.evaluation import cli
from sqlarena.evaluation.inputs import System
from sqlarena.training_rows import check_suffix, write_rows

_FILES = (*writing.SUFFIXES, ".json")


class Finding(Struct, frozen=True, kw_only=True):
    task_id: str
    reasons: list[str]
    codes: list[str]
    """One for each reason."""
    question: str
    gold_sql: list[str]
    commonest_answer: str | None = None
    """An answer whose result is not the gold's, and which the most `systems` share."""
    systems: list[str] = []


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="predictions; the more systems, the better")
    cli.add_input_arguments(parser)
    add("--json", action="store_true", help="print a list of the doubtful golds, the worst first")
    add("--out", type=Path, help="for the other tasks: a new .json, .jsonl, .parquet or folder")


def execute(options: Namespace) -> None:
    _check_paths(options)
    records: dict[str, Any] = {}
    with ExitStack() as stack:
        grader = stack.enter_context(
            Grader(cache=Cache.at(options.cache), processes=options.processes)
        )
        on_record = records.__setitem__ if options.out else None
        benchmark, systems, tasks = cli.read_inputs(options, grader, stack, on_record)
        cli.note_skipped(benchmark.suite.skipped)
        done = stack.enter_context(closing(grader.pool.map(partial(_audit, systems), tasks)))
        findings = list(_findings(tasks, list(cli.with_progress(done, len(tasks)))))
        if options.json:
            print(json.dumps(msgspec.to_builtins(findings), indent=2))
        else:
            print(*map(_described, findings), sep="\n\n", end="\n" * bool(findings))
        terminal.note(f"{len(findings):,} of {len(tasks):,} golds are doubtful.")
        if options.out:
            doubtful = {finding.task_id for finding in findings}
            rest = replace(benchmark.suite, tasks=tuple(t for t in tasks if t.id not in doubtful))
            _write(rest, records, grader.store, options.out)


def _check_paths(options: Namespace) -> None:
    for file in options.files:
        Path(file).stat()
    if out := options.out:
        check_suffix(out, _FILES)
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(
                f"--out {out} already exists. Name a new one, so that nothing is lost."
            )
        if not out.parent.is_dir():
            raise InputError(f"--out {out}: there is no folder {out.parent}.")


def _audit(systems: Sequence[System], sandbox: Sandbox, task: TaskSpec) -> TaskDoubts | Skipped:
    answers = {system.name: system.samples_for(task.id)[0] for system in systems}
    if len(systems) == 1:
        samples = enumerate(systems[0].samples_for(task.id), 1)
        answers = {f"{systems[0].name} #{number}": sql for number, sql in samples}
    try:
        return evidence_of(sandbox, task, answers)
    except InputError as error:
        return Skipped(task.id, str(error))


def _findings(tasks: Sequence[TaskSpec], outcomes: list[TaskDoubts | Skipped]) -> Iterator[Finding]:
    """Golds that fail come first."""
    for task, outcome in zip(tasks, outcomes, strict=True):
        if isinstance(outcome, Skipped):
            yield _finding(task, [("fails", outcome.reason)])
    suspects = [one for one in outcomes if isinstance(one, TaskDoubts) and one.suspect]
    for evidence in sorted(suspects, key=lambda one: (not one.disputed, one.urgency)):
        finding = _finding(evidence.task, list(_reasons(evidence)))
        for agreement in evidence.agreements[:1]:
            sql = min((answer.sql for answer in agreement.answers), key=len)
            finding = replace(finding, commonest_answer=sql, systems=list(agreement.models))
        yield finding


def _reasons(evidence: TaskDoubts) -> Iterator[tuple[str, str]]:
    if evidence.disputed:
        agreeing, solving = evidence.agreeing, evidence.solved_by
        yield (
            "disputed",
            f"{agreeing} answers agree on another result, and {solving} on the gold's.",
        )
    elif evidence.unsolved:
        yield "unsolved", f"None of the {evidence.episodes} answers that ran has the gold's result."
    yield from ((warning.code, warning.message) for warning in evidence.warnings)


def _finding(task: TaskSpec, reasons: list[tuple[str, str]]) -> Finding:
    return Finding(
        task_id=task.id,
        reasons=[reason for _, reason in reasons],
        codes=[code for code, _ in reasons],
        question=task.question,
        gold_sql=list(task.golds),
    )


def _described(finding: Finding) -> str:
    lines = [*finding.reasons, *(f"Gold: {gold}" for gold in finding.gold_sql)]
    if finding.commonest_answer:
        lines.append(f"{len(finding.systems)} answers are like: {finding.commonest_answer}")
    return "\n  ".join(map(terminal.one_line, [f"{finding.task_id}: {finding.question}", *lines]))


def _write(suite: SuiteSpec, records: dict[str, Any], store: Store, out: Path) -> None:
    """A file of records keeps its own columns, and its databases stay where they are."""
    if not suite.tasks:
        raise InputError(f"No task remains, so {out} was not written.")
    if out.suffix.lower() not in _FILES:
        write_suite(suite, store, out)
    elif records:
        writing.write_records((records[task.id] for task in suite.tasks), out)
    else:
        write_rows(suite, store, out)
    terminal.note(f"Wrote the other {len(suite.tasks):,} tasks to {out}.")
