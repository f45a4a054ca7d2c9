"""What searches found, kept in the cache so that a later process need not search again.

An answer still runs on its task's databases. Only its search is spared, which takes ten times as
long, and that for any answer that differs from it only in aliases and layout.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from referee.sandbox import Sandbox
from referee.tasks.cache import Cache, name_of, pack, unpack
from referee.types import Searched, SearchOutcome

MOST_PER_TASK = 100
"""The latest are kept. Each takes about 20 bytes."""

_Outcomes = dict[bytes, SearchOutcome]


@contextmanager
def kept_searches(cache: Cache | None, keys: Iterable[str], sandbox: Sandbox) -> Iterator[Searched]:
    """Those of these answer keys. What the block adds is stored."""
    if cache is None:
        yield {}
        return
    names = {key: name_of(("Searched", key), sandbox.limits) for key in keys}
    entries = cache.get(names.values())
    found = {
        key: unpack(name, entries[name], _Outcomes, sandbox.store)
        for key, name in names.items()
        if name in entries
    }
    before = {key: outcomes for key, outcomes in found.items() if isinstance(outcomes, dict)}
    yield (searched := dict(before))
    cache.put(
        {
            names[key]: pack(names[key], dict(list(outcomes.items())[-MOST_PER_TASK:]))
            for key, outcomes in searched.items()
            if len(outcomes) > len(before.get(key, ()))
        }
    )
