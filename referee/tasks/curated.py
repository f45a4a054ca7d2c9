"""Checking what a curator wrote by hand: hidden databases and invariants."""

from collections.abc import Iterator

from referee.engines import Database, QueryFailed, open_database
from referee.engines.result import printable
from referee.errors import InputError
from referee.facts.check import broken
from referee.facts.fact import Fact
from referee.facts.invariants import invariant
from referee.facts.profile.visible import open_visible
from referee.facts.templates.references import Reference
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
    if task.database.invariants:
        with open_database(store.path(task.database.sha256), limits) as visible:
            for number, sql in enumerate(task.database.invariants, 1):
                if fault := _fault(visible, sql, task.clock):
                    raise InputError(f"invariant {number} of {task.database.name} {fault}")
    for database in task.hidden_databases:
        with open_database(store.path(database.sha256), limits) as opened:
            for fact, name in _declared(task, store):
                if broken([fact], opened, task.clock):
                    raise InputError(
                        f"hidden database {database.name} breaks {name}, so it could fail a right"
                        " answer. Mend its rows"
                    )


def _declared(task: TaskSpec, store: Store) -> Iterator[tuple[Fact, str]]:
    """The invariants, and the declared foreign keys that the visible database keeps.

    A hand-written database is the curator's own word, so it may break what was only observed.
    """
    visible = open_visible(store.path(task.database.sha256))
    for number, sql in enumerate(task.database.invariants, 1):
        yield invariant(visible, sql), f"invariant {number} of {task.database.name}"
    for fk in visible.schema.foreign_keys:
        fact = Reference(visible, fk.child, fk)
        if not broken([fact], visible.database, task.clock):
            child, parent = ", ".join(fk.columns), ", ".join(fk.keys)
            yield fact, printable(f"the foreign key {fk.child}({child}) to {fk.parent}({parent})")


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
