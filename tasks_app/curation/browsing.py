"""Looking into stored databases, always through the sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings
from msgspec.structs import replace

from referee.sandbox import Sandbox
from referee.spec import DEFAULT_CLOCK
from referee.store import Store
from referee.tasks.intake import databases
from referee.types import Shown
from tasks_app import files


@dataclass(frozen=True, slots=True)
class TableSample:
    table: databases.Table
    shown: Shown


def run(
    digest: str,
    queries: Sequence[str],
    *,
    clock: str = DEFAULT_CLOCK,
    timeout_s: float | None = None,
    as_golds: bool = False,
    kind: str = "read",
    store: Store | None = None,
) -> list[Shown]:
    """A gold may use all that publishing would allow it. `store` is for a file not yet stored."""
    if store is None:
        files.fetch(digest)
    limits = settings.LIMITS.ceilings if as_golds else settings.LIMITS
    limits = replace(limits, cpu_s=timeout_s or limits.cpu_s)
    with Sandbox(store or files.local(), limits) as sandbox:
        return [
            sandbox.preview(digest, sql, clock=clock, writes=kind == "write") for sql in queries
        ]


def is_write(digest: str, sql: str) -> bool:
    """For SQL that has failed as a query: whether it runs as a write."""
    return not run(digest, [sql], kind="write")[0].error


@lru_cache(maxsize=128)
def tables(digest: str) -> tuple[databases.Table, ...]:
    files.fetch(digest)
    with files.sandbox() as sandbox:
        return databases.tables(sandbox, digest, views=True)


@lru_cache(maxsize=16)
def samples(digest: str, rows: int) -> tuple[TableSample, ...]:
    files.fetch(digest)
    with files.sandbox() as sandbox:
        found = databases.tables(sandbox, digest, views=True)
        return tuple(_sample(sandbox, digest, table, rows) for table in found)


def _sample(sandbox: Sandbox, digest: str, table: databases.Table, rows: int) -> TableSample:
    shown = sandbox.preview(digest, f"SELECT * FROM {table.sql_name} LIMIT {rows + 1}")
    is_cut = shown.truncated or len(shown.rows) > rows
    return TableSample(table, replace(shown, rows=shown.rows[:rows], truncated=is_cut))
