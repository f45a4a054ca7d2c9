"""A suite as rows that `Reward`, TRL and verl take as they are, and that import as a sheet."""

import filecmp
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from shutil import copyfile
from typing import Any

import msgspec
from msgspec.structs import replace

from referee.errors import InputError
from referee.formats.records.writing import write_records
from referee.formats.suites.reading import SUFFIXES
from referee.formats.suites.writing import sheet_rows, unique_name
from referee.formats.task_rows import OPTIONS, PackedOptions
from referee.formats.traces import Message
from referee.rules.clock import visible_clock
from referee.spec import DatabaseSpec, SuiteSpec, TaskSpec
from referee.store import Store
from referee.tasks.intake.databases import schema_text, suffixes
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.responses import Task

DATABASES = "databases"
_FILE_SUFFIXES = {suffix for known in SUFFIXES.values() for suffix in known} | {
    *(".zip", ".gz", ".tar", ".txt", ".xls", ".arrow", ".pq", ".sqlite", ".db", ".sql")
}


def check_suffix(path: Path, written: Sequence[str]) -> None:
    """A path that is named like another kind of file would become a folder."""
    suffix = path.suffix.lower()
    if suffix in _FILE_SUFFIXES and suffix not in written:
        raise InputError(
            f"{path.name}: {suffix} files are not written. "
            f"Name a folder, or a file that ends in {' or '.join(written)}."
        )


def write_rows(suite: SuiteSpec, store: Store, path: Path) -> Path:
    """Write a row for each task, and give the folder beside them that has their databases."""
    folder, named = path.absolute().parent / DATABASES, dict[str, DatabaseSpec]()

    def name(database: DatabaseSpec) -> str:
        safe = re.sub(r"^\.|[/\\]", "_", database.name)
        return unique_name(replace(database, name=safe), named)

    sheet = sheet_rows(suite, name)
    _copy(named, store, folder)
    write_records(_rows(suite, sheet, folder), path)
    return folder


def _copy(named: dict[str, DatabaseSpec], store: Store, folder: Path) -> None:
    files = {
        folder / f"{name}{suffixes(db.dialect)[0]}": store.path(db.sha256)
        for name, db in named.items()
    }
    for target, source in files.items():
        if target.exists() and not filecmp.cmp(source, target, shallow=False):
            raise InputError(f"{target} is another database. Write the rows to another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for target, source in files.items():
            if not target.exists():
                copyfile(source, target.with_suffix(".part")).replace(target)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None


def _rows(suite: SuiteSpec, sheet: list[dict[str, Any]], folder: Path) -> Iterator[dict[str, Any]]:
    for index, (task, row) in enumerate(zip(suite.tasks, sheet, strict=True)):
        row = {**row, "task_options": _options(task, row, folder)}
        truth = {"db_id": row["database"], "sql": row["gold_sql"]}
        graded_by = ("question", "hint", "exact_gold", "task_options")
        yield row | {
            "prompt": _prompt(task),
            "data_source": suite.name,
            "reward_model": {"style": "rule", "ground_truth": truth},
            "extra_info": {"index": index, **{key: row[key] for key in graded_by if key in row}},
        }


def _options(task: TaskSpec, row: dict[str, Any], folder: Path) -> str:
    """As text, so that every row's has one type, and no loader takes a clock for a timestamp."""
    defaults = TaskSpec(id="", question="", database=task.database, golds=())
    names = [name for name in OPTIONS if name != "exact_gold"]
    options = {n: getattr(task, n) for n in names if getattr(task, n) != getattr(defaults, n)}
    own = PackedOptions(
        options=options | {"dialect": task.database.dialect},
        invariants=task.database.invariants,
        hidden_databases=tuple(row.get("hidden_databases", ())),
        folder=str(folder),
    )
    return json.dumps(msgspec.to_builtins(own))


def _prompt(task: TaskSpec) -> list[Message]:
    shown = Task(
        id=task.id,
        question=task.question,
        difficulty=task.difficulty,
        split=task.split,
        tags=task.tags,
        database=task.database.name,
        max_attempts=1,
        # A row is answered in one turn, so nothing could be explored.
        blind=False,
        hint=task.hint,
        schema=schema_text(task.database),
        broken_query=task.broken_query,
        kind=task.kind,
        dialect=task.database.dialect,
        clock=visible_clock(task),
    )
    return Prompter().opening(shown)
