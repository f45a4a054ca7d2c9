"""What the parent and the child say to each other.

Messages go through a file with no name, which both hold open: the parent writes a request at its
start, and the child appends replies. Appending wakes nobody, and what was appended outlives the
child. A socket carries only signals, one each way for a whole batch.
"""

import os
import struct
from collections.abc import Iterator

from msgspec import Struct

from referee.limits import Limits
from referee.types import Graded, Query, Searched

LENGTH = struct.Struct("<Q")
WORKING = b"."
FINISHED = b"!"


class Start(Struct, frozen=True):
    """The first thing that a child reads from its socket, as a line of JSON."""

    folder: str
    limits: Limits
    search_path: list[str]
    environment: dict[str, str]
    """What says where PostgreSQL's programs are."""


class QuickBudget(Struct, frozen=True, array_like=True):
    """Give up on a query after `query_s`, and on the batch at either of the other two."""

    query_s: float
    overruns: int
    total_s: float


class GradeRequest(Struct, frozen=True, array_like=True, tag=True):
    queries: list[Query]
    budget: QuickBudget | None
    keys: dict[str, bytes] = {}
    """The answer keys that are not in the store, by their digests."""
    searched: Searched = {}
    """What earlier searches found. The reply ends with this, and with what the batch's add."""


class CallRequest(Struct, frozen=True, array_like=True, tag=True):
    """A pickled function and its arguments. The reply is a pickled value and exception."""

    pickled: bytes
    cpu_s: float


class GradeReply(Struct, frozen=True, array_like=True):
    """A query's outcome if nothing more is heard of it. A later entry for `index` replaces it.

    `graded` is None for a query that overran a quick budget.
    """

    index: int
    graded: Graded | None


def append(file: int, message: bytes) -> None:
    unwritten = LENGTH.pack(len(message)) + message
    while unwritten:
        unwritten = unwritten[os.write(file, unwritten) :]


def messages(file: int, start: int) -> Iterator[memoryview]:
    """All that was appended from `start` on, but for a message that a kill cut short."""
    content = memoryview(os.pread(file, os.lseek(file, 0, os.SEEK_CUR) - start, start))
    position = 0
    while (body := position + LENGTH.size) <= len(content):
        position = body + LENGTH.unpack_from(content, position)[0]
        if position <= len(content):
            yield content[body:position]
