"""Making a stored database out of a curator's script or URL. Neither is trusted.

The script is loaded, and what it made is dumped. So the stored file holds values and no code that
computes them, and loads the same on every machine and every day.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryFile

from referee.engines import POSTGRES_HEADER
from referee.engines.cpu import note_wait
from referee.engines.postgres import clock, loading, programs, script
from referee.engines.postgres.catalog import Catalog
from referee.engines.postgres.cluster import Cluster, cluster_beside
from referee.engines.postgres.script import Statement
from referee.engines.postgres.session import Refused, Session, SessionLost, retried
from referee.engines.postgres.values import literal
from referee.errors import InputError
from referee.limits import Limits

_DRAFT = "draft"
# Owners, grants and settings. The few settings that say how to read the rest are obeyed.
_PASSED_OVER = re.compile(
    r"(grant|revoke|reassign|reset|security label|alter default privileges|analyze|vacuum)\b"
    r"|set (?!(local |session )?(search_path|schema|client_encoding|datestyle|timezone|time zone"
    r"|intervalstyle|standard_conforming_strings|constraints)\b)"
    r"|select pg_catalog \. (set_config|lo_\w+|lowrite) "
    r"|(create|alter|drop|comment on) (role|user|group|database|policy|publication|subscription"
    r"|tablespace|event trigger|large object)\b"
    r"|comment on (extension|schema) "
    r"|alter table .* row level security$"
)
_OWNER = re.compile(rb"""\s(OWNER\s+TO|AUTHORIZATION)\s+("[^"]+"|[^\s"'()]+)\s*\Z""", re.IGNORECASE)
_ONLY_FOR_WRITES = re.compile(
    r"(create|comment on) (constraint )?(trigger|rule|procedure) |set |select "
    r"|alter table .* (enable|disable) (always |replica )?(trigger|rule) "
)
_HOLDS_ROWS = re.compile("copy |refresh ")
_SHOWN = re.compile("create (type|domain) ")
_REMARK = re.compile(
    rb'^\s*("[^"\n]+"|\w+)\s(?:[^\n\'-]|\'[^\'\n]*\'|-(?!-))*--+[ \t]*(\S.*)', re.M
)
_REMARK_ON = """
    INSERT INTO pg_description
    SELECT attrelid, 'pg_class'::regclass, attnum, {remark}
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid, parse_ident({table}) name
    WHERE relname = name[cardinality(name)] AND attname = (parse_ident({column}))[1]
        AND (cardinality(name) = 1 OR relnamespace = to_regnamespace(quote_ident(name[1])))
        AND relnamespace <> 'pg_catalog'::regnamespace
        AND col_description(attrelid, attnum) IS NULL
"""
_OTHER_FILES = {
    b"PGDMP": "this is one of pg_dump's archives. Make it a script with pg_restore --file.",
    b"SQLite format 3": "this is a SQLite file, but its dialect is given as postgres.",
    b"\xff\xfe": "this script is UTF-16. Save it as UTF-8.",
}


def run_script(source: Path, draft: Path, schema_of: Path | None, limits: Limits) -> str:
    """See `Engine.run_script`. `draft` is in a scratch folder of the store."""
    with source.open("rb") as file:
        start = file.read(16)
    for mark, message in _OTHER_FILES.items():
        if start.startswith(mark):
            raise InputError(message)
    cluster = cluster_beside(draft)

    def load_and_dump() -> tuple[list[str], Catalog]:
        with cluster.exclusive(), _new_draft(cluster, limits) as loader:
            if schema_of and not any(map(_creates_table, script.statements(source))):
                empty = (s for s in script.statements(schema_of) if not _HOLDS_ROWS.match(s.head))
                loader.run(empty, schema_of)
            loader.run(chain(_obeyed(script.statements(source)), [Statement(b"COMMIT")]), source)
            _keep_remarks(loader.admin, script.statements(source))
            made = loader.catalog()
            _dump(cluster, dump := draft.with_name("dump"))
            return _write(script.statements(dump), draft), made

    shown, found = retried(load_and_dump)
    if all(relation.query is not None for relation in found.relations):
        raise InputError("it has no table. Give a script with CREATE TABLE, or a plain pg_dump.")
    shown += [r.definition() for r in found.relations if not r.whole]
    return "\n".join(f"{sql};" for sql in shown)


@contextmanager
def _new_draft(cluster: Cluster, limits: Limits) -> Iterator[loading.Loader]:
    try:
        with loading.new_database(cluster, _DRAFT, limits) as loader:
            yield loader
    finally:
        # The next load drops a draft that is left.
        with suppress(SessionLost), closing(cluster.admin()) as server:
            server.execute(f"DROP DATABASE IF EXISTS {_DRAFT} WITH (FORCE)")


def _obeyed(statements: Iterable[Statement]) -> Iterator[Statement]:
    for statement in statements:
        if statement.sql[:6].lower() == b"insert":
            yield statement
        elif not _PASSED_OVER.match(head := statement.head):
            owner = (
                _OWNER.search(statement.sql[-200:])
                if head.startswith(("alter", "create s"))
                else None
            )
            if head.startswith("alter table") and head.endswith("able trigger all"):
                # Only a superuser may switch off the triggers of foreign keys.
                yield Statement(statement.sql.rstrip()[:-3] + b"USER", start=statement.start)
            elif not owner:
                yield statement
            elif head.startswith("create schema"):
                yield Statement(statement.sql.removesuffix(owner[0]), start=statement.start)


def _creates_table(statement: Statement) -> bool:
    words = pairwise(statement.head.split())
    return any(pair in {("create", "table"), ("unlogged", "table")} for pair in words)


def _keep_remarks(admin: Session, statements: Iterable[Statement]) -> None:
    """A `--` remark after a column often lists its values, so it becomes the column's comment."""
    for statement in statements:
        if b"--" in statement.sql and _creates_table(statement):
            for found in _REMARK.findall(statement.sql):
                table, column, remark = (
                    literal(part.decode(errors="replace").strip())
                    for part in (statement.name, *found)
                )
                with suppress(Refused):
                    admin.execute(_REMARK_ON.format(table=table, column=column, remark=remark))


def _dump(cluster: Cluster, path: Path) -> None:
    """pg_dump runs none of a database's own code, so a superuser may use it on any."""
    assert cluster.home is not None
    command: list[str | Path] = [
        programs.folder() / "pg_dump",
        *programs.DUMP_OPTIONS,
        cluster.address(_DRAFT, "admin"),
    ]
    with path.open("wb") as file, TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=file, stderr=errors, pass_fds=[cluster.home])
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            note_wait(0.1)
        if process.returncode:
            raise SessionLost(f"pg_dump failed: {os.pread(errors.fileno(), 2000, 0).decode()}")


def _write(statements: Iterable[Statement], draft: Path) -> list[str]:
    """Returns the definitions of its types, which an agent is shown."""
    shown = []
    with draft.open("wb") as file:
        file.write(POSTGRES_HEADER)
        for statement in _obeyed(statements):
            if _ONLY_FOR_WRITES.match(head := statement.head):
                continue
            # A crash would empty an unlogged table.
            sql = re.sub(rb"\ACREATE UNLOGGED ", b"CREATE ", clock.restored(statement.sql))
            file.write(sql + b";\n")
            if head.startswith("copy "):
                file.write(statement.rows)
                file.write(b"\\.\n")
            elif _SHOWN.match(head):
                shown.append(" ".join(sql.decode().split()))
    return shown
