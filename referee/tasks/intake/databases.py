"""Bringing databases into the store. Only the sandbox's child ever opens one."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.engines import POSTGRES_HEADER, Schema, Table, TableColumn, engine_for, open_database
from referee.engines.postgres import remote
from referee.engines.sqlite import intake
from referee.engines.urls import Url
from referee.errors import InputError, OutOfTime
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect
from referee.store import digest_of
from referee.tasks.intake.file_versions import JOURNALS, OF_THE_PATH, FileVersion

__all__ = ["Table", "TableColumn", "add_file", "add_script", "schema_text", "tables"]

_CPU_S_PER_BYTE = 2e-6
_COPY_TRIES = 5
_LOOKED_AT_BYTES = 1_000_000
_POSTGRES_ONLY = re.compile(
    rb"postgres|\bpublic\.|\w::\w|'::|\b(serial|jsonb|from stdin|interval '|date_trunc|to_timestamp"
    rb"|comment on|alter table only|create (schema|type|extension|sequence|domain))\b|\bnow\(",
    re.IGNORECASE,
)


def add_file(
    sandbox: Sandbox,
    path: Path | Url,
    *,
    name: str,
    schema_of: DatabaseSpec | None = None,
    dialect: Dialect = "sqlite",
) -> DatabaseSpec:
    """Store a SQLite file, what a SQL script makes, or a copy of a server's database.

    `path` is only read. A script that we exported says its own dialect.
    """
    if isinstance(path, Url):
        with _draft(sandbox, str(path)) as draft:
            remote.dump(path, script := draft.with_name("script"))
            return _run(sandbox, script, draft, name, None, "postgres")
    if schema_of:
        dialect = schema_of.dialect
    elif _starts_with(path, POSTGRES_HEADER):
        dialect = "postgres"
    is_script = not is_sqlite(path) or dialect != "sqlite"
    with _draft(sandbox, path.name) as draft:
        if not is_script:
            return _copy(sandbox, path, draft, name)
        return _run(sandbox, path, draft, name, schema_of, dialect)


def check_in_place(sandbox: Sandbox, path: Path, *, name: str) -> DatabaseSpec:
    """What `add_file` would give for a SQLite file with no journal. Nothing is stored."""
    try:
        cpu_s = _allowance(sandbox, path)
        ddl = sandbox.call(intake.check_file, path, sandbox.limits, True, cpu_s=cpu_s)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return DatabaseSpec(name=name, sha256=digest_of(path), ddl=ddl)


def is_sqlite(path: Path) -> bool:
    return _starts_with(path, engine_for("sqlite").header)


def suffixes(dialect: str) -> tuple[str, ...]:
    """Those that a database's file may have. The first is that of a stored one."""
    return engine_for(dialect).suffixes


def _starts_with(path: Path, mark: bytes) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(mark)) == mark
    except OSError as error:
        if error.errno not in OF_THE_PATH:
            raise
        raise InputError(f"{path.name}: {error.strerror}. Check the path.") from None


def add_script(
    sandbox: Sandbox,
    sql: str,
    *,
    name: str,
    schema_of: DatabaseSpec | None = None,
    dialect: Dialect = "sqlite",
) -> DatabaseSpec:
    """Store the database that a script makes; the same script gives the same file.

    A script with no CREATE TABLE fills an empty copy of `schema_of`.
    """
    with _draft(sandbox, f"database {name}") as draft:
        script = draft.with_name("script")
        script.write_bytes(sql.encode("utf-8", "surrogatepass"))
        dialect = schema_of.dialect if schema_of else dialect
        return _run(sandbox, script, draft, name, schema_of, dialect)


def tables(sandbox: Sandbox, database: str, *, views: bool = False) -> tuple[Table, ...]:
    """A stored database's tables, and its views if asked, in the order of its schema."""
    path = sandbox.store.path(database)
    schema = sandbox.call(_read_schema, path, sandbox.limits, cpu_s=sandbox.limits.cpu_s + 10)
    return tuple(table for table in schema.relations if views or not table.is_view)


def column_keys(sandbox: Sandbox, database: str, *, views: bool = True) -> dict[str, str]:
    """Each `table.column` of a stored database as its schema spells it, by its lower case."""
    found = tables(sandbox, database, views=views)
    keys = [f"{table.name}.{column.name}" for table in found for column in table.columns]
    return {key.lower(): key for key in keys}


def schema_text(database: DatabaseSpec) -> str:
    """What an agent is shown: the DDL, then the column notes as comments."""
    notes = [
        " ".join(f"-- {column}: {note}".split()) for column, note in database.notes.items() if note
    ]
    return "\n".join([database.ddl, "", *notes]) if notes else database.ddl


def _read_schema(path: Path, limits: Limits) -> Schema:
    with open_database(path, limits) as database:
        return database.schema


@contextmanager
def _draft(sandbox: Sandbox, place: str) -> Iterator[Path]:
    with sandbox.store.scratch() as scratch:
        try:
            yield Path(scratch, "draft").absolute()
        except InputError as error:
            joint = ", " if str(error).startswith("line ") else ": "
            raise InputError(f"{place}{joint}{error}") from None


def _copy(sandbox: Sandbox, path: Path, draft: Path, name: str) -> DatabaseSpec:
    if not any(_copy_whole(path, draft) for _ in range(_COPY_TRIES)):
        raise InputError("it keeps changing while it is copied. Give a backup of it.")
    ddl = sandbox.call(intake.check_file, draft, sandbox.limits, cpu_s=_allowance(sandbox, draft))
    return DatabaseSpec(name=name, sha256=sandbox.store.move_in(draft), ddl=ddl)


def _copy_whole(path: Path, draft: Path) -> bool:
    """False if it was written to meanwhile: the copy could then lack committed rows."""
    before, real = FileVersion.of(path), path.resolve()
    shutil.copyfile(real, draft)
    # A database that is open elsewhere, or was not closed, keeps its latest state beside it.
    for suffix in JOURNALS:
        Path(f"{draft}{suffix}").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{real}{suffix}", f"{draft}{suffix}")
    return FileVersion.of(path) == before


def _run(
    sandbox: Sandbox,
    script: Path,
    draft: Path,
    name: str,
    schema_of: DatabaseSpec | None,
    dialect: Dialect,
) -> DatabaseSpec:
    schema = sandbox.store.path(schema_of.sha256).absolute() if schema_of else None
    arguments = (script.absolute(), draft, schema, sandbox.limits)
    cpu_s = _allowance(sandbox, script)
    try:
        ddl = sandbox.call(engine_for(dialect).run_script, *arguments, cpu_s=cpu_s)
    except OutOfTime:
        raise InputError(
            f"the script ran past its time limit of {cpu_s:.0f} s. "
            "Look for a recursion that never ends, or give the SQLite file instead."
        ) from None
    except InputError as error:
        if dialect == "sqlite" and _looks_like_postgres(script):
            raise InputError(
                f"{str(error).rstrip('.')}. If this script is PostgreSQL's, set its dialect to "
                "postgres (--dialect postgres)."
            ) from None
        raise
    return DatabaseSpec(name=name, sha256=sandbox.store.move_in(draft), ddl=ddl, dialect=dialect)


def _looks_like_postgres(script: Path) -> bool:
    with script.open("rb") as file:
        return _POSTGRES_ONLY.search(file.read(_LOOKED_AT_BYTES)) is not None


def _allowance(sandbox: Sandbox, source: Path) -> float:
    return sandbox.limits.cpu_s + source.stat().st_size * _CPU_S_PER_BYTE
