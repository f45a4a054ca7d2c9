"""The databases that a child keeps open: reuse is ten times cheaper than opening."""

import resource
from collections import OrderedDict

from referee.engines import Database, open_database
from referee.engines.sqlite.connection import heap_in_use
from referee.limits import Limits
from referee.store import Store

_MOST_OPEN = 1500
_MOST_BYTES = 120_000_000


class OpenDatabases:
    def __init__(self, store: Store, limits: Limits) -> None:
        self.store = store
        self.limits = limits
        self._open: OrderedDict[str, Database] = OrderedDict()
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._capacity = _MOST_OPEN if files < 0 else min(_MOST_OPEN, files * 3 // 4)

    def find(self, name: str) -> Database | None:
        database = self._open.get(name)
        if database is not None:
            self._open.move_to_end(name)
        return database

    def open(self, digest: str) -> Database:
        """Open a stored database. This may close any other that was handed out."""
        return self._keep(digest, open_database(self.store.path(digest), self.limits))

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _keep(self, name: str, database: Database) -> Database:
        while self._open and (len(self._open) >= self._capacity or heap_in_use() > _MOST_BYTES):
            self._open.popitem(last=False)[1].close()
        self._open[name] = database
        return database
