"""What a write task must be, to be published."""

import json

from referee.answer_key import AnswerKey
from referee.engines.result import printable
from referee.engines.sqlite.writes.running import LARGEST_DATABASE_BYTES
from referee.errors import InputError
from referee.spec import DatabaseSpec, TaskSpec
from referee.store import Store


def check_task(task: TaskSpec, store: Store) -> None:
    if task.official:
        raise InputError(f"a write task has no official rule, and this one has {task.official}")
    for database in (task.database, *task.hidden_databases):
        check_size(database, store)


def check_size(database: DatabaseSpec, store: Store) -> None:
    if (size := store.path(database.sha256).stat().st_size) > LARGEST_DATABASE_BYTES:
        raise InputError(
            f"{database.name} has {size:,} bytes, and a write task's database may have"
            f" {LARGEST_DATABASE_BYTES:,}, since every attempt copies it"
        )


def check_changes(key: AnswerKey) -> None:
    """Columns are compared by name, and no question can ask for one called `count(*)`."""
    for gold in key.golds:
        changes = gold.expected[0].rows
        if not changes:
            raise InputError("gold_sql changes nothing in the visible database")
        made = {table for table, change, _ in changes if change in ("table added", "view added")}
        rows = [
            str(row) for table, change, row in changes if change == "row added" and table in made
        ]
        for column in (column for row in rows for column in json.loads(row) if "(" in column):
            raise InputError(f"gold_sql makes a column called {printable(column)}. Name it with AS")
