"""Running an untrusted script into a new database of the cluster, and sealing it afterwards."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from referee.engines.postgres import clock
from referee.engines.postgres.catalog import QUERY, Catalog
from referee.engines.postgres.cluster import Cluster
from referee.engines.postgres.failures import failure_of
from referee.engines.postgres.script import Statement, line_at
from referee.engines.postgres.session import Budget, Refused, Session
from referee.engines.result import QueryFailed
from referee.errors import InputError
from referee.limits import Limits
from referee.spec import DEFAULT_CLOCK
from referee.types import Verdict

NAME_DIGITS = 40
"""A database's name is a letter and so many digits of its stored file's digest."""

_MOST_LOADED = 256
_MOST_QUOTED = 8
_CPU_S_PER_BYTE = 4e-6
_CODE = re.compile(r"do |create (or replace )?(function|procedure) ")
_MAY_FIND_NOTHING = re.compile(r"drop |alter table .* drop ")
_NOT_THERE = ("3F000", "42704", "42883", "42P01")
_HOLDS_NO_ROWS = re.compile(
    r"(create|alter|comment on|refresh) (or replace |unique |constraint |materialized )*"
    r"(function|procedure|aggregate|trigger|view|index|server|foreign|cast|operator|transform) "
    r"|comment on "
)
_NEEDS_A_SUPERUSER = ("permission denied to set parameter", "only superuser can define a leakproof")
# CREATE DATABASE commits by itself, and everyone may connect to a new one.
_CREATE = (
    "CREATE DATABASE {name} ALLOW_CONNECTIONS false",
    """
    REVOKE ALL ON DATABASE {name} FROM PUBLIC;
    ALTER DATABASE {name} ALLOW_CONNECTIONS true;
    CREATE ROLE loader LOGIN;
    GRANT CONNECT, CREATE, TEMPORARY ON DATABASE {name} TO loader;
    ALTER ROLE loader SET temp_file_limit = '8GB';
    """,
)
# A function that ran as the owner could write.
_SEAL = """
    REASSIGN OWNED BY loader TO owner;
    DROP OWNED BY loader;
    DROP ROLE loader;
    UPDATE pg_proc SET prosecdef = false WHERE proowner = 'owner'::regrole;
    DO $$
    DECLARE space text;
    BEGIN
        FOR space IN SELECT oid::regnamespace FROM pg_namespace WHERE nspowner = 'owner'::regrole
        LOOP
            EXECUTE format('GRANT USAGE ON SCHEMA %s TO reader', space);
            EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA %s TO reader', space);
        END LOOP;
    END $$
"""
_DATABASES = """
    SELECT datname, datallowconn AND has_database_privilege('reader', oid, 'CONNECT')
    FROM pg_database WHERE NOT datistemplate AND datname <> 'postgres'
"""


class Loader:
    """A new database, and the unprivileged session that fills it."""

    def __init__(self, admin: Session, session: Session, limits: Limits) -> None:
        self.admin = admin
        """A superuser's session in the same database. It must never run the script's code."""
        self._session = session
        self._limits = limits
        self._budget = Budget(0.0, limits.ceiling_heap_bytes)
        self._lacking: list[str] = []

    def run(self, statements: Iterable[Statement], script: Path, slowness: float = 1) -> None:
        """Raises `InputError`, with the line of `script`. The time allowed grows with its size."""
        allowed_s = slowness * (2 * self._limits.cpu_s + script.stat().st_size * _CPU_S_PER_BYTE)
        self._budget.cpu_s = allowed_s
        for statement in statements:
            try:
                self._run(statement)
            except QueryFailed as failure:
                cause = failure.message[:500]
                if failure.verdict == Verdict.TIMEOUT:
                    cause = f"the script ran past its time limit of {allowed_s:.0f} s"
                raise InputError(f"line {line_at(script, statement.start)}: {cause}") from None

    def catalog(self) -> Catalog:
        """What the script has made. Its settings and temporary tables end here."""
        self._session.execute("DISCARD ALL")
        return Catalog.of(self._session.execute(QUERY)[0][0])

    def _run(self, statement: Statement) -> None:
        head = "" if statement.sql[:6].lower() == b"insert" else statement.head
        try:
            with self._session.watched(self._budget):
                types_of, is_code = self._session.parameter_types, bool(_CODE.match(head))
                sql = clock.fixed(statement.sql, DEFAULT_CLOCK, types_of, is_code=is_code)
            self._session.load(sql, statement.rows, self._budget)
        except Refused as refusal:
            if self._can_do_without(head, refusal):
                self._lacking.append(str(refusal))
            elif not _is_harmless(head, refusal):
                raise QueryFailed(Verdict.ERROR, self._explain(refusal)) from None
        if self._budget.cpu_s < 0:
            raise QueryFailed(Verdict.TIMEOUT, "")

    def _can_do_without(self, head: str, refusal: Refused) -> bool:
        """What is absent or needs a superuser, and what is built on that, unless it holds rows."""
        if not _HOLDS_NO_ROWS.match(head):
            return head.startswith("create extension")
        is_built_on_it = bool(self._lacking) and refusal.state in _NOT_THERE
        return is_built_on_it or str(refusal).startswith(_NEEDS_A_SUPERUSER)

    def _explain(self, refusal: Refused) -> str:
        if failure_of(refusal, self._limits).verdict == Verdict.FORBIDDEN:
            return f"{refusal}. A script may not reach files, programs or the server. Remove it."
        more = [refusal.detail, refusal.context]
        more += self._lacking[:_MOST_QUOTED] if refusal.state in _NOT_THERE else []
        return " ".join([str(refusal), *(f"({part})" for part in more if part)])


@contextmanager
def new_database(cluster: Cluster, name: str, limits: Limits) -> Iterator[Loader]:
    """No one else can connect to it until `seal`. Call it inside `cluster.exclusive()`.

    A crash loses the latest commits, and ends every session. So seal or dump the database inside
    this block, which raises `SessionLost` unless its first session has lasted to its end.
    """
    with closing(cluster.admin()) as server:
        _drop_unused(cluster, server)
        for sql in _CREATE:
            server.execute(sql.format(name=name))
    with (
        closing(cluster.connect(name, "admin")) as admin,
        closing(cluster.connect(name, "loader")) as session,
    ):
        admin.execute("ALTER SCHEMA public OWNER TO loader")
        session.execute("SET check_function_bodies = off; SET seed = 0")
        yield Loader(admin, session, limits)
        admin.execute("SELECT")


def seal(admin: Session, name: str) -> None:
    """Leave a loaded database to `reader`, who can only read it. `admin` is its loader's."""
    admin.execute(_SEAL)
    # In this order, a crash never leaves a database that is open but not whole.
    admin.execute("CHECKPOINT")
    admin.execute(f"SET synchronous_commit = on; GRANT CONNECT ON DATABASE {name} TO reader")


def is_sealed(cluster: Cluster, name: str) -> bool:
    with closing(cluster.admin()) as server:
        return [name, "t"] in server.execute(_DATABASES)


def _drop_unused(cluster: Cluster, server: Session) -> None:
    """What an earlier load left unfinished, and the databases that were opened longest ago."""
    old = {mark.stem: mark for mark in cluster.least_used(_MOST_LOADED)}
    for name, sealed in server.execute(_DATABASES):
        if sealed != "t" or name in old:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
    for mark in old.values():
        mark.unlink()
    server.execute("DROP ROLE IF EXISTS loader")


def _is_harmless(head: str, refusal: Refused) -> bool:
    """`pg_dump --clean` drops what is not there yet, and makes the schema that is."""
    if refusal.state in _NOT_THERE:
        return bool(_MAY_FIND_NOTHING.match(head))
    return head == "create schema public"
