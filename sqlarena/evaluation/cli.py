"""Grade predictions files on a benchmark and print the results. It needs no server."""

import dataclasses
import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from referee.engines.urls import url_or_path
from referee.errors import InputError
from referee.formats import FORMATS, parse_columns
from referee.formats.suites.reading import unzipped
from referee.formats.suites.record_files import OnRecord
from referee.spec import ENGINE_NAMES, Skipped, SuiteSpec, TaskSpec
from referee.tasks.cache import Cache
from referee.tasks.grader import Grader
from sqlarena.console import run_command, terminal
from sqlarena.console.parsing import whole_number
from sqlarena.evaluation import tables
from sqlarena.evaluation.figures import summarise
from sqlarena.evaluation.grading import GradedTask, TaskGrader
from sqlarena.evaluation.inputs import Benchmark, Inputs, System

LOGGED_EVERY_S = 15
SHOWN_REASONS = 5

_T = TypeVar("_T")


def main(argv: list[str]) -> int:
    return run_command(sys.modules[__name__], argv)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="predictions; several files are compared")
    add_input_arguments(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one object for each file")
    output.add_argument(
        "--table", choices=tables.STYLES, default="text", help="how to print tables"
    )
    add("--report", type=Path, metavar="FILE.html", help="write a page with every failure")


def add_input_arguments(parser: ArgumentParser) -> None:
    """Those that `audit` shares."""
    add = parser.add_argument
    add(
        "--benchmark",
        type=Path,
        required=True,
        metavar="PATH",
        help="a suite file, a data set or a zip",
    )
    add("--format", choices=FORMATS, help="default: told from the files")
    add(
        "--database",
        type=url_or_path,
        metavar="PATH",
        help="a sheet's database or URL, or a folder of them",
    )
    add("--split", help="grade only the tasks of this split")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=THEIRS",
        help="which column holds sql (the answer), question, gold_sql and so on; may be repeated",
    )
    add(
        "--dialect",
        choices=list(ENGINE_NAMES),
        default="sqlite",
        help="the dialect of scripts and golds",
    )
    add("--exact-golds", action="store_true", help="any difference from a gold counts")
    add("--replies", action="store_true", help="the answers are a model's whole replies")
    add("--cache", type=Path, metavar="FOLDER", help="where built tasks are kept")
    add("--processes", type=whole_number(1, 1024), metavar="N", help="default: one for each core")


def execute(options: Namespace) -> None:
    _check_paths(options)
    with ExitStack() as stack:
        core = stack.enter_context(
            Grader(cache=Cache.at(options.cache), processes=options.processes)
        )
        benchmark, systems, tasks = read_inputs(options, core, stack)
        suite = benchmark.suite
        grader = TaskGrader(benchmark, systems, core, with_counterexamples=bool(options.report))
        done = stack.enter_context(closing(grader.grade(tasks)))
        outcomes = list(with_progress(done, len(tasks)))

    graded = [outcome for outcome in outcomes if isinstance(outcome, GradedTask)]
    skipped = [*suite.skipped, *(outcome for outcome in outcomes if isinstance(outcome, Skipped))]
    note_skipped(skipped)
    if not graded:
        raise InputError(f"{options.benchmark}: none of its tasks can be graded.")
    results = summarise(benchmark, systems, graded, skipped=len(skipped))
    if options.json:
        print(json.dumps(msgspec.to_builtins(results), indent=2))
    else:
        part = f", {len(graded):,} of {len(graded) + len(skipped):,} questions" if skipped else ""
        tables.write(results, suite.name + part, options.table, sys.stdout)
    if options.report:
        # Jinja is slow to import.
        from sqlarena.evaluation.report import write_report

        write_report(options.report, suite, results, graded, skipped)
        terminal.note(f"Wrote {options.report}.")


def read_inputs(
    options: Namespace, core: Grader, stack: ExitStack, on_record: OnRecord | None = None
) -> tuple[Benchmark, list[System], list[TaskSpec]]:
    """The benchmark, the predictions and the chosen tasks. The readers' notes are printed."""
    inputs = Inputs(parse_columns(options.column))
    # Spider's test suite is read in place, so a zip stays unpacked until the end.
    path = stack.enter_context(unzipped(options.benchmark, core.store))
    with core.pool.borrow() as sandbox:
        benchmark = inputs.benchmark(
            path,
            sandbox,
            format=options.format,
            database=options.database,
            dialect=options.dialect,
            exact_golds=options.exact_golds,
            on_record=on_record,
        )
    suite = benchmark.suite
    if suite.name == path.name and path != options.benchmark:
        suite = replace(suite, name=options.benchmark.stem)
    systems = inputs.systems(options.files, suite, replies=options.replies)
    for note in (
        *suite.notes,
        *(f"{s.file}: {n}" for s in systems for n in s.predictions.notes),
    ):
        terminal.note(note)
    return dataclasses.replace(benchmark, suite=suite), systems, _chosen_tasks(suite, options.split)


def _check_paths(options: Namespace) -> None:
    """Before the benchmark is read and built, which may take minutes."""
    for file in options.files:
        Path(file).stat()
    if report := options.report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report {report}: name a file that ends in .html.")
        if report.is_dir() or not report.parent.is_dir():
            raise InputError(f"--report {report}: name a file in a folder that exists.")


def _chosen_tasks(suite: SuiteSpec, split: str | None) -> list[TaskSpec]:
    tasks = [task for task in suite.tasks if split in (None, task.split)]
    if not tasks:
        splits = ", ".join(sorted({task.split for task in suite.tasks}))
        raise InputError(f"{suite.name} has no split {split!r}. It has {splits}.")
    return tasks


def with_progress(items: Iterable[_T], total: int) -> Iterator[_T]:
    """A bar on a terminal, and an occasional line in a log."""
    logged_at = time.monotonic()
    with terminal.progress_bar() as bar:
        grading = bar.add_task("Building and grading", total=total)
        for done, item in enumerate(items, 1):
            yield item
            bar.advance(grading)
            if bar.disable and time.monotonic() > logged_at + LOGGED_EVERY_S:
                terminal.note(f"Graded {done:,} of {total:,} tasks.")
                logged_at = time.monotonic()


def note_skipped(skipped: Sequence[Skipped]) -> None:
    by_reason: dict[str, list[str]] = {}
    for question in skipped:
        by_reason.setdefault(question.reason, []).append(question.id)
    shown = list(by_reason.items())[:SHOWN_REASONS]
    for reason, ids in shown:
        others = f" and {len(ids) - 1:,} like it" if ids[1:] else ""
        terminal.note(f"Skipped question {ids[0]}{others}: {reason}")
    if rest := len(skipped) - sum(len(ids) for _, ids in shown):
        terminal.note(f"Skipped {rest:,} more. --report lists them all.")
