"""A session of the role `reader`, which runs untrusted queries, and the few that are kept open.

Each query runs in a read-only transaction that is then rolled back, all in one round trip.
"""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

from psycopg import pq
from psycopg.pq.abc import PGresult

from referee.engines.postgres.cluster import Cluster
from referee.engines.postgres.session import Budget, Refused, Session
from referee.engines.postgres.values import decoder, driver_digest, literal
from referee.engines.result import Row, too_many_bytes, too_many_rows

_MOST_OPEN = 24
_MOST_PREPARED = 32
_HEAVY_BYTES = 32_000_000
_DRAINED_ROWS = 2000
"""Reading so many rows that are not wanted costs less than a new session does."""
_PRINT_TREES = (b"SET LOCAL debug_print_rewritten = on", b"SET LOCAL client_min_messages = log")
_RELATIONS = """
    SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm')
"""


@dataclass(frozen=True)
class Field:
    """A result column. `relation` and `number` are its source's, or 0 for an expression."""

    name: str
    type: int
    relation: int
    number: int


@dataclass
class Fetched:
    fields: list[Field] = field(default_factory=list)
    texts: list[list[bytes | None]] = field(default_factory=list)

    def rows(self) -> list[Row]:
        decoders = [decoder(each.type) for each in self.fields]
        columns = (
            [None if text is None else decode(text) for text in texts]
            for decode, texts in zip(decoders, zip(*self.texts, strict=True), strict=False)
        )
        return list(zip(*columns, strict=True))

    def driver_digest(self) -> str:
        return driver_digest([each.type for each in self.fields], self.texts)


class Reader:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._settings: dict[str, str] = {}
        self._prepared: dict[bytes, bytes] = {}
        self._names = count()
        session.execute("BEGIN READ ONLY")

    @cached_property
    def relations(self) -> dict[int, tuple[str, str]]:
        """The namespace and name of each table and view, by its number in this database."""
        return {int(oid): (space, name) for oid, space, name in self.execute(_RELATIONS)}

    def execute(self, sql: str) -> list[list[str]]:
        """For a query of our own on the catalogue."""
        try:
            return self.session.execute(sql)
        finally:
            self._roll_back()

    def fetch(
        self, sql: bytes, settings: Mapping[str, str], budget: Budget, max_rows: int, max_bytes: int
    ) -> Fetched:
        """Raises `Refused`, `QueryFailed` for a limit, or `SessionLost`."""
        session, connection = self.session, self.session.connection
        changed = dict(settings.items() - self._settings.items())
        before = [f"SET {name} = {literal(value)}" for name, value in changed.items()]
        before += ["COMMIT AND CHAIN"] * bool(changed)
        if len(self._prepared) >= _MOST_PREPARED:
            before.append("DEALLOCATE ALL")
            self._prepared.clear()
        before.append("SET seed = 0")
        is_new = sql not in self._prepared
        name = b"q%d" % next(self._names) if is_new else self._prepared[sql]
        try:
            with self._pipeline(budget):
                for statement in before:
                    connection.send_query_params(statement.encode(), None)
                if is_new:
                    connection.send_prepare(name, sql)
                connection.send_query_prepared(name, None)
                self._send_last()
                for _ in before:
                    session.finish_statement()
                self._settings |= changed
                if is_new:
                    session.finish_statement()
                    self._prepared[sql] = name
                connection.set_single_row_mode()
                fetched = _received(session.results(), max_rows, max_bytes)
        finally:
            # Memory that a process has once taken would count against the next query.
            if budget.heap_used > _HEAVY_BYTES:
                session.close()
        if len(fetched.texts) > max_rows:
            raise too_many_rows(max_rows)
        return fetched

    def compiled(self, sql: bytes, budget: Budget) -> bytes:
        """The server's own tree of a query: see `trees`. It is not planned, so nothing runs."""
        trees: list[bytes] = []
        connection = self.session.connection
        connection.notice_handler = lambda notice: trees.append(
            notice.error_field(pq.DiagnosticField.MESSAGE_DETAIL) or b""
        )
        try:
            with self._pipeline(budget):
                for statement in _PRINT_TREES:
                    connection.send_query_params(statement, None)
                connection.send_prepare(b"", sql)
                self._send_last()
                for _ in (*_PRINT_TREES, sql):
                    self.session.finish_statement()
        finally:
            connection.notice_handler = None
        return b"".join(trees)

    def parameter_types(self, sql: bytes, budget: Budget) -> list[int]:
        try:
            with self.session.watched(budget):
                return self.session.parameter_types(sql)
        finally:
            self._roll_back()

    @contextmanager
    def _pipeline(self, budget: Budget) -> Iterator[None]:
        """For statements that are sent together, up to `_send_last`."""
        try:
            with self.session.watched(budget):
                self.session.connection.enter_pipeline_mode()
                yield
                self.session.leave_pipeline()
        except Refused:
            with self.session.watched(Budget()):
                self.session.leave_pipeline()
            self._roll_back()
            raise

    def _send_last(self) -> None:
        self.session.connection.send_query_params(b"ROLLBACK AND CHAIN", None)
        self.session.connection.pipeline_sync()

    def _roll_back(self) -> None:
        if self.session.is_open:
            self.session.execute("ROLLBACK AND CHAIN")


_open: OrderedDict[tuple[Cluster, str], Reader] = OrderedDict()


def reader_of(cluster: Cluster, database: str) -> Reader:
    """Raises `SessionLost` if the cluster is not up or lacks the database. May close another."""
    reader = _open.pop((cluster, database), None)
    if reader is None or not reader.session.is_open:
        while len(_open) >= _MOST_OPEN:
            close_reader(*next(iter(_open)))
        reader = Reader(cluster.connect(database, "reader"))
        cluster.mark_used(database)
    _open[cluster, database] = reader
    return reader


def close_reader(cluster: Cluster, database: str) -> None:
    if reader := _open.pop((cluster, database), None):
        reader.session.close()


def _received(results: Iterator[PGresult], max_rows: int, max_bytes: int) -> Fetched:
    """Rows arrive one at a time, so that no more than the limits allow is ever held."""
    first = next(results)
    fetched, room = Fetched(_fields(first)), max_bytes
    texts, places, most = fetched.texts, range(first.nfields), max_rows + _DRAINED_ROWS
    for result in chain([first], results):
        if result.ntuples:
            texts.append(row := [])
            for place in places:
                row.append(text := result.get_value(0, place))
                room -= len(text) + 8 if text else 8
            if room < 0:
                raise too_many_bytes(max_bytes)
            if len(texts) > most:
                raise too_many_rows(max_rows)
    return fetched


def _fields(result: PGresult) -> list[Field]:
    return [
        Field(
            (result.fname(n) or b"").decode(),
            result.ftype(n),
            result.ftable(n),
            result.ftablecol(n),
        )
        for n in range(result.nfields)
    ]
