import multiprocessing
import random
import sqlite3
from contextlib import closing

import pytest

from referee.errors import InputError
from referee.limits import Limits
from referee.store import Store
from referee.tasks import cache as caching
from referee.tasks.cache import Cache, name_of, pack, unpack


def entries(numbers, size=1000):
    return {b"%d" % number: random.Random(number).randbytes(size) for number in numbers}


def test_the_oldest_entries_make_room(tmp_path):
    cache = Cache(tmp_path, most_bytes=200_000)
    for start in range(0, 1000, 10):
        cache.put(entries(range(start, start + 10)))
    assert cache.path.stat().st_size < 220_000
    assert cache.get(entries([*range(500), *range(900, 1000)])) == entries(range(900, 1000))


def fill(cache, first):
    for number in range(first, 200, 4):
        cache.put(entries([number]))
        assert cache.get(entries([number])) == entries([number])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_processes_write_at_once_and_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_WAIT_S", 600)
    with multiprocessing.get_context("fork").Pool(4) as processes:
        processes.starmap(fill, [(Cache(tmp_path), first) for first in range(4)])
    assert Cache(tmp_path).get(entries(range(200))) == entries(range(200))


def test_a_cache_that_stays_locked_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_WAIT_S", 0.01)
    (cache := Cache(tmp_path)).put(entries([1]))
    with closing(sqlite3.connect(cache.path)) as stuck:
        stuck.execute("BEGIN EXCLUSIVE")
        cache.put(entries([2]))
        assert cache.get([b"1"]) == {}
    assert cache.get([b"1", b"2"]) == entries([1])


def test_an_entry_is_read_only_whole_and_under_its_own_name(tmp_path):
    store, name = Store(tmp_path), name_of("work", Limits())
    packed = pack(name, 7, [b"a file"])
    assert unpack(name_of("work", Limits(cpu_s=60)), packed, int, store) is None
    assert unpack(name, packed[:-1], int, store) is None
    assert unpack(name, packed, int, store) == 7
    assert [store.read(digest) for digest in store.digests()] == [b"a file"]
    assert str(unpack(name, pack(name, InputError("no good")), int, store)) == "no good"
