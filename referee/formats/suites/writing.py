"""Writing a suite so that reading it gives the same tasks."""

import csv
import json
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from shutil import copyfile
from typing import Any, TextIO

import msgspec
import yaml

from referee.errors import InputError
from referee.formats.records import guard_cell
from referee.formats.statements import split_golds
from referee.formats.suites import suite_file
from referee.formats.suites.fields import Fields, SuiteFields, TaskFields
from referee.spec import DatabaseSpec, SuiteSpec, TaskSpec
from referee.store import Store
from referee.tasks.intake.databases import suffixes


def write_suite(suite: SuiteSpec, store: Store, folder: Path) -> None:
    """Write `suite.yaml`, and each database as the very file that is stored."""
    named: dict[str, DatabaseSpec] = {}
    tasks = [
        _task(task, lambda database: unique_name(database, named), suite.official)
        for task in suite.tasks
    ]
    settings = {name: getattr(suite, name, None) for name in SuiteFields.model_fields}
    document = {
        "format": suite_file.VERSION,
        **_without_defaults(SuiteFields, settings | {"tasks": None}),
        "databases": {name: _database(database) for name, database in named.items()},
        "tasks": tasks,
    }
    (folder / "databases").mkdir(parents=True, exist_ok=True)
    for database in named.values():
        copyfile(store.path(database.sha256), folder / _file_name(database))
    with (folder / "suite.yaml").open("w", encoding="utf-8") as file:
        yaml.dump(document, file, _Dumper, sort_keys=False, allow_unicode=True, width=100)


def write_sheet(suite: SuiteSpec, file: TextIO, *, format: str) -> None:
    """Write the tasks alone: a sheet names its databases, and holds none."""
    rows = [_task(task, lambda database: database.name, "") for task in suite.tasks]
    if format == "jsonl":
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    elif format == "csv":
        used = {"id", "question", "gold_sql"}.union(*rows)
        columns = [name for name in TaskFields.model_fields if name in used]
        # Quoting every cell keeps a spreadsheet that splits on `;` from finding a formula in one.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column, "")) for column in columns] for row in rows)
    else:
        raise InputError(f"A sheet is csv or jsonl, not {format!r}.")


def sheet_rows(suite: SuiteSpec, name: Callable[[DatabaseSpec], str]) -> list[dict[str, Any]]:
    """The tasks with the same columns in each, and one type in each column, as Arrow needs."""
    rows = [_task(task, name, "") for task in suite.tasks]
    used = set[str]().union(*rows)
    fields = {key: field for key, field in TaskFields.model_fields.items() if key in used}
    blank = {
        k: None if f.is_required() else msgspec.to_builtins(f.default) for k, f in fields.items()
    }
    if any(isinstance(row["gold_sql"], list) for row in rows):
        rows = [row | {"gold_sql": list(t.golds)} for row, t in zip(rows, suite.tasks, strict=True)]
    return [blank | row for row in rows]


def _task(task: TaskSpec, name: Callable[[DatabaseSpec], str], official: str) -> dict[str, Any]:
    # In a cell, a leading bracket opens a list, and a semicolon may separate golds.
    lone_gold = any(split_golds(g) == task.golds and not g.startswith("[") for g in task.golds)
    written = {field: getattr(task, field, None) for field in TaskFields.model_fields} | {
        "database": name(task.database),
        "gold_sql": task.golds[0] if lone_gold else task.golds,
        "official": None if task.official == official else task.official or "none",
        "hidden_databases": [name(database) for database in task.hidden_databases],
    }
    return _without_defaults(TaskFields, written) | ({} if task.golds else {"gold_sql": []})


def _without_defaults(fields: type[Fields], written: dict[str, Any]) -> dict[str, Any]:
    return {
        name: msgspec.json.decode(msgspec.json.encode(value))
        for name, value in written.items()
        if value is not None and value != fields.model_fields[name].default
    }


def unique_name(database: DatabaseSpec, named: dict[str, DatabaseSpec]) -> str:
    """The database's name in the file: its own, numbered if another already has it."""
    name = database.name
    numbers = count(2)
    while named.setdefault(name, database) != database:
        name = f"{database.name[:90]}-{next(numbers)}"
    return name


def _file_name(database: DatabaseSpec) -> str:
    stem = re.sub(r"[^\w-]", "_", database.name[:50], flags=re.ASCII)
    return f"databases/{stem}-{database.sha256[:12]}{suffixes(database.dialect)[0]}"


def _database(database: DatabaseSpec) -> dict[str, Any]:
    extras: dict[str, Any] = {
        "notes": dict(database.notes),
        "invariants": list(database.invariants),
    }
    extras["dialect"] = database.dialect != "sqlite" and database.dialect
    return {"file": _file_name(database)} | {key: value for key, value in extras.items() if value}


def _cell(value: object) -> str:
    return guard_cell(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Outside double quotes, YAML reads these line breaks back as something else.
        style = '"' if re.search("[\r\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
