"""A task's content hash, and the seed of its hidden databases.

Suite fingerprints are made of these hashes and papers cite them, so the hashed form is written
out here and does not follow the structs. The fields of the first release are always in it, under
the names that they had then. A later field is in it only when it differs from its default, so
adding one changes no existing hash.
"""

import hashlib
from functools import cache

from msgspec import Struct, json
from msgspec.structs import fields, replace

from referee.compare.gold import Gold
from referee.spec import DatabaseSpec, Difficulty, TaskSpec
from referee.version import GENERATOR_VERSION
from referee.wording.cues import cues_of, sets_precision

_fields_of = cache(fields)


def content_hash(task: TaskSpec, generator: int = GENERATOR_VERSION) -> str:
    """A digest of what was authored, and of the version of the generator that builds it."""
    return hashlib.sha256(json.encode([generator, _task_form(task)], order="sorted")).hexdigest()


def seed_of(task: TaskSpec) -> str:
    """What generated databases are drawn from: the database, the golds and the wording's cues."""
    database = task.database
    parts = [database.sha256, database.invariants, task.golds, cues_of(task), task.exact_gold]
    return hashlib.sha256(json.encode(parts, order="sorted")).hexdigest()


def build_hash(task: TaskSpec) -> str:
    """The hash of all that bears on a task's hidden databases and mutants.

    Most wordings of one gold share it. Their answer keys then differ only in the wording itself.
    """
    orders = [Gold.of(sql, task, None).ordered for sql in task.golds]
    stated = [cues_of(task), sets_precision(task), orders]
    wording = stated if task.golds else [task.question, task.hint]
    question = json.encode(wording, order="sorted").decode()
    return content_hash(
        replace(without_wording(task), question=question, broken_query=task.broken_query)
    )


def without_wording(task: TaskSpec) -> TaskSpec:
    """The task without its wording, its labels and all else that no verdict depends on."""
    return replace(
        task,
        id="",
        question="",
        database=replace(task.database, name="", ddl="", notes={}),
        hidden_databases=tuple(
            replace(hidden, name="", ddl="") for hidden in task.hidden_databases
        ),
        hint="",
        broken_query="",
        difficulty=Difficulty.MEDIUM,
        split="",
        tags=(),
        blind=False,
        max_attempts=None,
    )


def _task_form(task: TaskSpec) -> dict[str, object]:
    form: dict[str, object] = {
        "id": task.id,
        "question": task.question,
        "database": _database_form(task.database),
        "golds": task.golds,
        "difficulty": task.difficulty,
        "split": task.split,
        "tags": task.tags,
        "hint": task.hint,
        "broken_query": task.broken_query,
        "blind": task.blind,
        "max_attempts": task.max_attempts,
        "timeout_s": task.timeout_s and float(task.timeout_s),
        "ordered": task.ordered,
        "column_order": task.column_order,
        "decimals": task.decimals,
        "clock": task.clock,
        "hidden_databases": [_database_form(database) for database in task.hidden_databases],
        "official": task.official,
    }
    return _with_later_fields(form, task)


def _database_form(database: DatabaseSpec) -> dict[str, object]:
    """Without the name, which is only a label, or the DDL, which follows from the file."""
    form: dict[str, object] = {
        "name": "",
        "sha256": database.sha256,
        "ddl": "",
        "notes": database.notes,
        "invariants": database.invariants,
    }
    return _with_later_fields(form, database)


def _with_later_fields(form: dict[str, object], spec: Struct) -> dict[str, object]:
    """A later field must have a plain default, not a factory."""
    return form | {
        field.name: getattr(spec, field.name)
        for field in _fields_of(type(spec))
        if field.name not in form and getattr(spec, field.name) != field.default
    }
