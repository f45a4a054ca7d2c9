"""Reading an import's file, which may name the server's databases."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from referee.engines.urls import Url
from referee.formats import read_suite
from referee.spec import DatabaseSpec, Dialect, SuiteSpec
from referee.store import Store
from tasks_app import files
from tasks_app.models import Database
from tasks_app.publishing.drafts import Drafts


def read(
    path: Path,
    staging: Store,
    before: Drafts,
    *,
    format: str | None = None,
    database: Path | Url | DatabaseSpec | None = None,
    dialect: Dialect = "sqlite",
    columns: Mapping[str, str] | None = None,
    exact_golds: bool = False,
    confined: bool = False,
) -> SuiteSpec:
    """A sheet may name stored databases: the suite's own first, then any with a name of its own."""
    if isinstance(database, DatabaseSpec):
        files.link([database.sha256], staging)
    with files.sandbox(staging) as sandbox:
        return read_suite(
            path,
            sandbox,
            format=format,
            database=database,
            dialect=dialect,
            columns=columns or {},
            exact_golds=exact_golds,
            existing=before.specs,
            stored=_StoredDatabases(),
            confined=confined,
        )


class _StoredDatabases(Mapping[str, DatabaseSpec]):
    """By name, or as `name (digest)` where several files have it. Read only if a sheet asks."""

    @cached_property
    def _rows(self) -> dict[str, int]:
        rows = list(Database.objects.order_by("-pk").values_list("name", "sha256", "pk"))
        oldest = {name: (digest, pk) for name, digest, pk in rows}
        unclear = {name for name, digest, _ in rows if digest != oldest[name][0]}
        return {name: pk for name, (_, pk) in oldest.items() if name not in unclear}

    def __getitem__(self, name: str) -> DatabaseSpec:
        if name not in self._rows and (labelled := re.fullmatch(r".* \((\w{8})\)", name)):
            for database in Database.objects.filter(sha256__startswith=labelled[1]).order_by("pk"):
                return database.spec
        return Database.objects.get(pk=self._rows[name]).spec

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
