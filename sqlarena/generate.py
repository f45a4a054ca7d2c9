"""Compose a suite of tasks from a database's schema and rows, with no model and no network."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from msgspec.structs import replace

from referee.engines.urls import Url, url_or_path
from referee.errors import InputError
from referee.formats import read_suite, write_suite
from referee.formats.records.writing import SUFFIXES
from referee.formats.suites import descriptions
from referee.sandbox import Sandbox
from referee.spec import ENGINE_NAMES, DatabaseSpec, Difficulty, SuiteSpec
from referee.store import Store
from referee.synthesis.selection import Report
from referee.synthesis.suites import MOST_TASKS, Kind, generate_suite, new_seed, repair_suite
from referee.tasks.intake.databases import add_file
from sqlarena.console.parsing import whole_number
from sqlarena.console.terminal import note, one_line, progress_bar
from sqlarena.training_rows import check_suffix, write_rows

_SUITE_SUFFIXES = (".yaml", ".yml", ".json", ".zip")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("database", type=url_or_path, help="a SQLite file, a SQL script, a URL or a suite")
    add("--dialect", choices=list(ENGINE_NAMES), default="sqlite", help="the dialect of a script")
    add(
        "--tasks",
        type=whole_number(1, MOST_TASKS),
        required=True,
        help="how many to make, up to 100,000",
    )
    add(
        "--out",
        type=Path,
        required=True,
        help="a new or empty folder for a suite, or a new .parquet or .jsonl file for rows",
    )
    add("--seed", help="the same seed gives the same suite (default: 128 random bits)")
    add("--kind", choices=get_args(Kind), default="read", help="default: read")


def execute(options: Namespace) -> None:
    out: Path = options.out
    check_suffix(out, SUFFIXES)
    as_rows = out.suffix.lower() in SUFFIXES
    if as_rows and out.exists():
        raise InputError(f"{out} already exists. Name a new file, so that nothing is lost.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Name a new one, so that nothing is lost.")
    (out.parent if as_rows else out).mkdir(parents=True, exist_ok=True)
    seed = new_seed() if options.seed is None else options.seed
    with (
        TemporaryDirectory(prefix="sqlarena-generate-") as folder,
        Sandbox(Store(Path(folder))) as sandbox,
        progress_bar() as bars,
    ):
        bar = bars.add_task("Generating", total=options.tasks)
        suite = _generate(options, sandbox, seed, lambda done, _: bars.update(bar, completed=done))
        if as_rows:
            note(f"The database is in {write_rows(suite, sandbox.store, out)}.")
        else:
            write_suite(suite, sandbox.store, out)
    levels = Counter(task.difficulty for task in suite.tasks)
    counts = ", ".join(f"{levels[level]} {level}" for level in Difficulty)
    print(one_line(f"Wrote {len(suite.tasks)} tasks to {out}: {counts}."))
    if len(suite.tasks) < options.tasks:
        note(f"{options.database.name} yields no more than that of the {options.tasks} asked for.")
    if options.seed is None:
        note(f"To make it again, pass --seed {seed}. Keep the seed from entrants.")


def _generate(options: Namespace, sandbox: Sandbox, seed: str, report: Report) -> SuiteSpec:
    source: Path | Url = options.database
    if isinstance(source, Url):
        database = add_file(sandbox, source, name=source.name[:60])
        return generate_suite(sandbox, database, options.tasks, seed, options.kind, report)
    if not source.is_dir() and source.suffix.lower() not in _SUITE_SUFFIXES:
        database = add_file(sandbox, source, name=source.stem[:60], dialect=options.dialect)
        database = _with_descriptions(database, source, sandbox)
        return generate_suite(sandbox, database, options.tasks, seed, options.kind, report)
    suite = read_suite(source, sandbox, dialect=options.dialect)
    if options.kind == "repair":
        return repair_suite(sandbox, suite, options.tasks, seed, report)
    database = suite.tasks[0].database
    if any(task.database != database for task in suite.tasks):
        raise InputError(f"{source} has several databases. Name one of them, or use --kind repair.")
    return generate_suite(sandbox, database, options.tasks, seed, options.kind, report)


def _with_descriptions(database: DatabaseSpec, file: Path, sandbox: Sandbox) -> DatabaseSpec:
    notes, _ = descriptions.read(file.parent, file.parent, database, sandbox)
    return replace(database, notes=notes)
