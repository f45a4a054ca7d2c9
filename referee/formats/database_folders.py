"""Where in a folder a row's database may be."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

SPIDER2_DATABASES = "resource/databases/spider2-localdb"


class DatabaseFolder:
    """The one that the user gave, or that of the file `beside`. It is listed at most once."""

    def __init__(self, path: Path, beside: str | None = None) -> None:
        self.path, self._beside = path, beside
        self._of_data_set = cache(self._data_set_homes)

    def files(self, name: str, data_set: str, suffixes: Sequence[str]) -> Iterator[str]:
        """Paths to try inside it, the likeliest first.

        As text, since `Reward` asks for every batch and pathlib would take longer than a query.
        """
        if data_set and "/" not in name and "\\" not in name:
            yield from files_in(self._of_data_set(data_set.lower()), name, suffixes)
        if self._beside is None:
            yield from files_in(["."], name, suffixes)
        # Unzipping BIRD's dev_databases.zip often leaves that folder inside another of its name.
        homes = [*self.homes, *(f"{home}/{home}" for home in self.homes), "."]
        yield from files_in(homes, name, suffixes)

    @cached_property
    def homes(self) -> list[str]:
        """`database/`, `dev_databases/` and their like; one named after the file comes first."""
        names = [name for name in self._names if "database" in name.lower()] + [SPIDER2_DATABASES]
        found = [name for name in names if (self.path / name).is_dir()]
        return sorted(found, key=lambda name: (not name.startswith(self._beside or ""), name))

    @cached_property
    def _names(self) -> list[str]:
        return [entry.name for entry in self.path.glob("*")]

    def _data_set_homes(self, data_set: str) -> list[str]:
        """As SkyRL-SQL keeps them: `SynSQL-2.5M/databases`, `bird/train/train_databases`.

        Its `spider` is not `Spider-DK`, which has databases of the same names, and its `bird` is
        the training split.
        """
        alike = [name for name in self._names if data_set in name.lower()]
        own = [self.path / name for name in [n for n in alike if n.lower() == data_set] or alike]
        patterns = ("*database*/", "*/*database*/")
        homes = (home for each in own for pattern in patterns for home in each.glob(pattern))
        ranked = sorted(homes, key=lambda home: ("train" not in home.name, home))
        return [str(home.relative_to(self.path)) for home in ranked]


def files_in(homes: Sequence[str], name: str, suffixes: Sequence[str]) -> Iterator[str]:
    for suffix in suffixes:
        yield from (f"{home}/{name}/{name}{suffix}" for home in homes)
        yield from (f"{home}/{name}{suffix}" for home in homes)
