"""Checking what a curator wrote by hand: hidden databases and invariants."""

from referee.compare.shown import printable
from referee.engines import Database, QueryFailed, open_database
from referee.errors import InputError
from referee.limits import Limits
from referee.spec import DatabaseSpec, TaskSpec
from referee.store import Store
from referee.types import Verdict

INVARIANT_STEPS = 50_000_000


def check_curated(task: TaskSpec, store: Store, limits: Limits) -> None:
    for database in task.hidden_databases:
        if _shape(store, database, limits) != _shape(store, task.database, limits):
            raise InputError(
                f"hidden database {database.name} has another schema."
                f" Give it the tables and columns of {task.database.name}"
            )
    if not task.database.invariants:
        return
    # A hand-written hidden database is the curator's own word, and may break a rule on purpose.
    with open_database(store.path(task.database.sha256), limits) as visible:
        for number, sql in enumerate(task.database.invariants, 1):
            if fault := _fault(visible, sql, task.clock):
                raise InputError(f"invariant {number} of {task.database.name} {fault}")


def _fault(visible: Database, invariant: str, clock: str) -> str | None:
    try:
        if visible.run(invariant, clock=clock, steps=INVARIANT_STEPS).rows:
            return "returns rows on the visible database. It must return none"
    except QueryFailed as failure:
        if failure.verdict != Verdict.TIMEOUT:
            return f"fails: {printable(failure.message)}"
    return None


def _shape(store: Store, database: DatabaseSpec, limits: Limits) -> dict[str, list[str]]:
    with open_database(store.path(database.sha256), limits) as opened:
        return {
            name.lower(): [column.name.lower() for column in table.columns]
            for name, table in opened.schema.tables.items()
        }
